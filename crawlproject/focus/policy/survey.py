"""Choose the few pages to read before the sections are chosen, the most telling first."""

from __future__ import annotations

from collections import Counter
from heapq import nlargest
from math import log

from crawlproject.focus.matching.candidates import groups_of
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.matching.meanings import label_of, labels_of
from crawlproject.focus.matching.start_listing import start_listing
from crawlproject.focus.policy.selection import rank_sections
from crawlproject.site.outline.hubs import hub_score, link_kind, peer_groups
from crawlproject.site.outline.nodes import Node, Section, sample_of

MOST_SURVEYED = 40

_SECTIONS_EMBEDDED, _PAGES_EMBEDDED = 150, 250
_WELL_NAMED = 0.45
_MOST_WELL_NAMED = 6
_SECTIONS_SAMPLED, _TEMPLATES_SAMPLED, _MOST_SAMPLINGS = 3, 3, 4
_BATCH, _FEWEST_ITEMS = 3, 3
# How many hubs are read if the best name's interest is above each figure.
_HUBS_BY_FIT, _MOST_HUBS = ((1, 2), (0.6, 4), (0.3, 8)), 24


class Survey:
    """Reads the best named pages, samples of the best named sections, and, the less any name fits, the more hubs."""

    def __init__(self, matcher: Matcher, most_pages: int) -> None:
        self._matcher = matcher
        self._room = most_pages
        self._well_named = self._hubs = self._samplings = 0
        self._is_wide = False

    def labels(self) -> list[str]:
        """Those whose meaning matters now. None does while a name is just what was asked for."""
        matcher = self._matcher
        matcher.refresh()
        if not matcher.meanings.is_available or (self._has_exact_name() and not matcher.meanings.is_used):
            return []
        groups = nlargest(
            _SECTIONS_EMBEDDED, groups_of(matcher), key=lambda each: matcher.interest(each) + log(len(each.members))
        )
        pages = nlargest(
            _PAGES_EMBEDDED, self._matcher.pages, key=lambda node: 3 * self._interest(node) + hub_score(node)
        )
        samples = (node for section in groups[:30] for node in sample_of(section.members, 4))
        return [*(label for each in groups for label in labels_of(each)), *map(label_of, (*pages, *samples))]

    def next_pages(self) -> list[Node]:
        matcher = self._matcher
        matcher.refresh()
        unread = [node for node in matcher.pages if not (node.is_opened or node.is_later_page)]
        pages = self._well_named_among(unread) or self._hubs_among(unread) or self._samples()
        pages = pages[: max(0, self._room)]
        self._room -= len(pages)
        return pages

    def widen(self) -> bool:
        """Go on as if no name had fitted. False if that was done before."""
        was_wide, self._is_wide, self._samplings = self._is_wide, True, 0
        return not was_wide and not start_listing(self._matcher)

    def _interest(self, node: Node) -> float:
        return max((self._matcher.interest(each) for each in node.headed), default=0)

    def _has_exact_name(self) -> bool:
        matcher = self._matcher
        asked = matcher.wanted & ~matcher.spent & ~matcher.mask(kind="documentation")
        if matcher.unwanted or asked & matcher.mask(is_topic=True):
            return False
        sections = (each for each in matcher.sections if len(each.members) > matcher.wants_items)
        hits = (matcher.of_section(each)[0] for each in sections)
        return not asked or any(hit.explained > 0.99 and not asked & ~hit.concepts for hit in hits)

    def _well_named_among(self, unread: list[Node]) -> list[Node]:
        best = max(map(self._interest, self._matcher.pages), default=0)
        least = max(_WELL_NAMED, 0.7 * best)
        named = [node for node in unread if self._interest(node) >= least]
        # An entry of a listing seldom leads on, and two of a kind show what the rest are.
        read = Counter(
            link_kind(node) for node in self._matcher.pages if node.is_opened and self._interest(node) >= least
        )
        named = [node for node in named if read[link_kind(node)] < 2 + (node.link.place == "menu")]
        chosen = nlargest(
            min(2, _MOST_WELL_NAMED - self._well_named),
            named,
            key=lambda node: self._interest(node) + 0.3 * hub_score(node),
        )
        self._well_named += len(chosen)
        return chosen

    def _hubs_among(self, unread: list[Node]) -> list[Node]:
        matcher = self._matcher
        # A well named page or two are not yet the items.
        sections = (each for each in matcher.sections if not matcher.wants_items or len(each.members) > _FEWEST_ITEMS)
        best = max(map(matcher.interest, sections), default=0)
        allowed = next((count for least, count in _HUBS_BY_FIT if best > least), _MOST_HUBS)
        allowed = _MOST_HUBS if self._is_wide else 0 if self._has_exact_name() or start_listing(matcher) else allowed
        read = Counter(key for node in self._matcher.pages if node.is_opened for key in peer_groups(node))
        scores = {
            node: hub_score(node) + 2 * self._interest(node)
            for node in unread
            if not (node.seems_an_item or node.is_view)
        }
        chosen: list[Node] = []
        while scores and len(chosen) < min(_BATCH, allowed - self._hubs):
            node = max(scores, key=lambda node: scores[node] - sum(0.4 * read[key] for key in peer_groups(node)))
            chosen.append(node)
            read.update(peer_groups(node))
            del scores[node]
        self._hubs += len(chosen)
        return chosen

    def _samples(self) -> list[Node]:
        """The front page and a few others of each likely section, and of the templates that may be the site's items."""
        matcher = self._matcher
        self._samplings += 1
        if self._samplings > _MOST_SAMPLINGS:
            return []
        if self._samplings == 1 and (matcher.wants_items or matcher.wants_listings) and not start_listing(matcher):
            templates = (each for each in groups_of(matcher) if each.source == "template" and len(each.members) > 3)
            if samples := self._sample(nlargest(_TEMPLATES_SAMPLED, templates, key=lambda each: len(each.members)), 1):
                return samples
        chosen, others = rank_sections(matcher)
        likely = chosen[:_SECTIONS_SAMPLED] or others[:_SECTIONS_SAMPLED]
        return self._sample([each.candidate.section for each in likely], 2)

    def _sample(self, sections: list[Section], size: int) -> list[Node]:
        chosen: dict[Node, None] = {}
        for section in (each for each in sections if each.source != "site"):
            allowed = [node for node in section.members if self._matcher.may_open(node) and node.first_page is None]
            others = [node for node in allowed if node is not section.head]
            missing = size - sum(node.is_opened or node in chosen for node in others)
            unread = [node for node in others if not node.is_opened]
            chosen |= dict.fromkeys(sample_of(unread[len(unread) // 4 :], missing) if missing > 0 else ())
            chosen |= dict.fromkeys(node for node in allowed if node is section.head and not node.is_opened)
        return list(chosen)
