"""Describe a section as a whole, for the model that says whether a query means it."""

from __future__ import annotations

from collections import Counter
from functools import reduce
from math import log, log1p
from operator import or_
from statistics import fmean

from crawlproject.focus.matching.eligibility import is_eligible
from crawlproject.focus.matching.evidence import Evidence
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.matching.page_features import Contrast, query_features
from crawlproject.focus.matching.scorer import Features
from crawlproject.site.outline.nodes import Node, Section, sample_of

_PAGES_COMPARED = 1500
_FEW_WORDS = 2
_MOST_OF_THEM = 0.7
_TRAITS = ("among listings", "addressed as a listing", "housekeeping", "in a menu", "an entry", "a card")


def pages_of(matcher: Matcher, section: Section) -> list[Node]:
    """Those that may be results, or a sample of them. None if all that were tried were dead links."""
    in_play = [node for node in section.extent() if node not in matcher.aside] or list(section.members)
    # A shop's filters would outnumber its products.
    in_play = in_play if matcher.wants_listings else [node for node in in_play if not node.is_view]
    allowed = list(filter(matcher.may_open, sample_of(in_play, _PAGES_COMPARED)))
    dead = {node for node in allowed if node.is_opened and node.page is None}
    if len(dead) > 2 and not any(node.page for node in allowed):
        return []
    alive = (node for node in allowed if node not in dead)
    return [node for node in alive if is_eligible(matcher, section, node, matcher.known_evidence(node))]


class SiteView:
    """What the whole outline shows of a query, against which each section is measured."""

    def __init__(self, matcher: Matcher, sections: list[Section]) -> None:
        self._matcher = matcher
        outline = matcher.outline
        self._pages = pages_of(matcher, outline.site)
        evidence = list(map(matcher.known_evidence, self._pages))
        names = [matcher.of_section(section) for section in sections]
        self._asked = matcher.wanted & ~matcher.spent
        self._positive = matcher.positive & ~matcher.spent
        self._seen = reduce(
            or_, [*(each.named | each.filed for each in evidence), *(found for _, found, _ in names)], 0
        )
        start = outline.start
        self._best_interest = max((matcher.interest(section) for section in sections), default=0)
        self._nearest = max((nearness.whole for _, _, nearness in names), default=0)
        self._subject = self._positive & matcher.subject
        self._best_page = max((matcher.weight(each.named & self._subject) for each in evidence), default=0)
        self._named = sum(map(self._is_named_well, evidence))
        self._of_the_kind = sum(node.kind in matcher.item_kinds for node in self._pages)
        self._template_sizes = Counter(node.template for node in self._pages)
        measured = sorted((each.nearness.whole for each in evidence if each.nearness.whole), reverse=True) or [0]
        self._usual_nearness, self._high_nearness = fmean(measured), measured[len(measured) // 10]
        self._near_pages = sum(each >= self._high_nearness for each in measured)
        self._menu = {node for node in self._pages if node.found_on is start and node.link.place == "menu"}
        subject = self._subject & self._asked
        is_plain = subject.bit_count() <= _FEW_WORDS or bool(subject & matcher.mask(is_topic=True))
        # What a site never calls by name may be the items that it lists.
        may_mean_items = (
            "each" in matcher.query.cues and subject == self._asked and not subject & matcher.mask(is_topic=True)
        )
        has_name = any(
            hit.concepts & self._asked & matcher.mask(kind="") and hit.explained > 0.99 for hit, _, _ in names
        )
        # "I need a gift, so get the products" ends in all that it asks for.
        ends_in_a_kind = len(matcher.alternatives) > 1 and not matcher.alternatives[-1] & matcher.mask(kind="")
        is_known = has_name or self._subject & self._seen or ends_in_a_kind
        self.unknown_words = subject if is_plain and not (may_mean_items or is_known) else 0
        self.features = query_features(matcher) | {
            "site: words seen": self._share(self._seen, self._asked),
            "site: subject seen": self._share(self._seen, self._subject & self._asked),
            "site: best page": self._best_page / max(1, matcher.weight(self._subject & self._asked)),
            "site: best section": self._best_interest,
            "site: nearest section": self._nearest / 50,
            "site: nearest page": max((each.nearness.subject for each in evidence), default=0) / 50,
            "site: pages named": log1p(self._named) / 2,
            "site: has the kind": bool(self._of_the_kind),
            "site: starts on a listing": bool(start and start.kind == "listing" and not start.is_front),
        }

    def _share(self, concepts: int, among: int) -> float:
        return self._matcher.weight(concepts & among) / self._matcher.weight(among) if among else 1

    def _is_named_well(self, evidence: Evidence) -> bool:
        return self._matcher.weight(evidence.named & self._subject) > 0.6 * self._best_page

    def accounted_for(self, section: Section) -> int:
        """The concepts that all of the section's pages are taken to have."""
        return self._matcher.of_section(section)[1] | self._matcher.mask(kind="documentation")

    def describe(self, section: Section, alike: list[Section], pages: list[Node], contrast: Contrast) -> Features:
        """`alike` are the sections with the same pages, whose names are its names too. The best named is first."""
        matcher = self._matcher
        evidence = list(map(matcher.known_evidence, pages))
        sample = evidence[:: max(1, len(evidence) // 40)]
        hit, in_names, nearness = matcher.of_section(alike[0])
        common = _in_most(Counter(each.named | each.filed for each in sample))
        covered = in_names | common
        inside = reduce(or_, (each.named | each.filed | each.mentioned for each in evidence), 0)
        seen, head_noun = self._asked & self._seen, _head_noun(matcher)
        read = [node for node in pages if node.page and node is not section.head]
        head, measured = section.head, [each.nearness.whole for each in evidence if each.nearness.whole]
        template, in_template = Counter(node.template for node in pages).most_common(1)[0]
        return {
            **self.features,
            **contrast.summary,
            f"is a {section.source}": 1,
            "name covers": self._share(hit.concepts, self._asked) * bool(hit.concepts & self._asked),
            "name covers, of those seen": self._share(hit.concepts, seen) * bool(seen),
            "name covers literally": self._share(hit.literal, self._asked) * bool(self._asked),
            "name is explained": hit.explained * bool(hit.concepts & self._positive),
            "name is exact and whole": hit.explained > 0.99 and not seen & ~covered,
            "name has the head noun": bool(in_names & head_noun),
            "interest, below the best": matcher.interest(alike[0]) - self._best_interest,
            "own interest": matcher.interest(section),
            "interest": matcher.interest(alike[0]),
            "sections alike": len(alike),
            "covers": self._share(covered, self._asked),
            "covers, of those seen": self._share(covered, seen),
            # Where a site has a Blog, "blog posts" are in it.
            "covers its part": len(matcher.alternatives) > 1
            or not matcher.labels.literal_only & self._asked & ~covered,
            "holds every alternative": all(
                (covered | inside) & each & self._subject
                for each in matcher.alternatives
                if each & self._subject & self._seen
            ),
            "covers the head noun": bool(covered & head_noun),
            "covers the first word": bool(covered & self._asked & -self._asked),
            "covers alternatives": fmean(
                [bool(covered & each & self._subject) for each in matcher.alternatives] or [1]
            ),
            "pages cover": self._share(covered | inside, self._positive & self._seen),
            "pages cover the rest": self._share(inside & ~covered, self._positive & self._seen)
            * bool(self._positive & self._seen),
            "pages have words left": fmean(bool(each.named & self._subject & ~covered) for each in sample),
            "holds the named pages": sum(map(self._is_named_well, evidence)) / max(1, self._named),
            "pages are named well": fmean(map(self._is_named_well, sample)),
            "pages are unwanted": fmean(bool((each.named | each.filed) & matcher.unwanted) for each in sample),
            "near": nearness.whole / 50,
            "near, below the best": (nearness.whole - self._nearest) / 25,
            "near the subject": nearness.subject / 50,
            "near what is unwanted": nearness.unwanted / 50,
            "pages are near": fmean(measured or [self._usual_nearness]) - self._usual_nearness,
            "pages are near, the farthest": sorted(measured or [0])[len(measured) // 4] - self._usual_nearness,
            "holds the nearest pages": sum(each >= self._high_nearness for each in measured) / self._near_pages,
            "share of the site": len(pages) / max(1, len(self._pages)),
            "pages with its navigation": log(len(section.extent())) / 3,
            "is of one template": in_template / len(pages),
            "holds its template": in_template / max(in_template, self._template_sizes[template]),
            "name has a subject word": bool(in_names & self._subject),
            "name has a kind word": bool(in_names & self._positive & ~self._subject),
            "is in one folder": Counter(node.address.segments[:-1] for node in pages).most_common(1)[0][1] / len(pages),
            "depth": min(len(node.address.segments) for node in pages) / 3,
            "read listings": fmean([node.kind == "listing" for node in read] or [0]),
            "read of the kind": fmean([node.kind in matcher.item_kinds for node in read] or [0]),
            "read of another kind": fmean(
                [node.kind not in ("page", "listing", *matcher.item_kinds) for node in read] or [0]
            ),
            "share of the pages of the kind": sum(node.kind in matcher.item_kinds for node in read)
            / max(1, self._of_the_kind),
            "none read": not read,
            "head is in the menu": head in self._menu,
            "head is the start": head is not None and head is matcher.outline.start,
            "head is the front page": head is not None and head.is_front,
            "head is unread": head is not None and head.page is None,
            "head is a listing": head is not None and head.kind == "listing",
            "head has a pager": head is not None and head.has_later_pages,
            "head heads more": head is not None
            and any(len(each.members) > 2 for each in head.headed if each is not section),
            "is nested": section.is_nested,
            **{f"pages: {trait}": fmean(trait in each.traits for each in sample) for trait in _TRAITS},
        }


def _head_noun(matcher: Matcher) -> int:
    """The last telling word of the first alternative, as "notes" in "release notes about replication"."""
    first = next(iter(matcher.alternatives), 0)
    nouns = first & matcher.mask(is_topic=False, is_vague=False) & ~matcher.mask(kind="documentation") or first
    return 1 << nouns.bit_length() >> 1


def _in_most(found: Counter[int]) -> int:
    bits = (1 << number for number in range(max(found).bit_length()))
    return sum(
        bit
        for bit in bits
        if sum(count for each, count in found.items() if each & bit) >= _MOST_OF_THEM * found.total()
    )
