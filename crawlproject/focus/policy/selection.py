"""The sections that were chosen for a query, and the chance that it wants a page."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from crawlproject.focus.matching.candidates import SectionCandidate, candidates_for
from crawlproject.focus.matching.conditions import meets_conditions
from crawlproject.focus.matching.eligibility import is_eligible
from crawlproject.focus.matching.listing_families import listing_families
from crawlproject.focus.matching.matcher import EXACT, Matcher
from crawlproject.focus.matching.page_features import Contrast
from crawlproject.focus.matching.scorer import section_score
from crawlproject.focus.matching.section_features import pages_of
from crawlproject.focus.matching.start_listing import start_listing
from crawlproject.site.outline.nodes import Node, Section, sample_of

# A query matches nothing if no candidate scores higher.
_LEAST_SCORE = -2.2
_WELL_NAMED = 0.7
_SHARPNESS = 2.5
_MOST_CHOICES = 8
_LEAST_SHARE_OF_BEST = 0.12
_IN_SCOPE = 0.3
_MAJORITY = 0.6


class Choice(NamedTuple):
    candidate: SectionCandidate
    chance: float


def rank_sections(matcher: Matcher) -> tuple[list[Choice], list[Choice]]:
    """The chosen candidates, and the others, the likeliest first."""
    candidates = candidates_for(matcher)
    scores = [section_score(each.features) if each.features else 0 for each in candidates]
    odds = [math.exp(_SHARPNESS * (score + _head_start(each))) for score, each in zip(scores, candidates, strict=True)]
    total = sum(odds)
    ranked = sorted(
        (Choice(each, own / total) for each, own in zip(candidates, odds, strict=True)),
        key=lambda choice: -choice.chance,
    )
    # Pages that show the words prove themselves, and a start listing is the user's own choice.
    is_safe = matcher.required or start_listing(matcher) or not matcher.wanted & matcher.subject
    is_safe = is_safe or listing_families(matcher, [each.section for each in candidates])
    is_well_named = ranked and ranked[0].candidate.features.get("interest", 0) >= _WELL_NAMED
    if not ranked or not (is_safe or is_well_named or max(scores) > _LEAST_SCORE):
        return [], ranked
    count = sum(choice.chance >= _LEAST_SHARE_OF_BEST * ranked[0].chance for choice in ranked[:_MOST_CHOICES])
    return _one_reading_each(ranked[:count]), ranked[count:]


def _one_reading_each(choices: list[Choice]) -> list[Choice]:
    """Where a part of a section is likelier than the whole, the whole must not bring in the rest with its votes."""
    likeliest = {each.candidate.section: each.candidate for each in reversed(choices)}
    chances: dict[tuple[Section, bool], Choice] = {}
    for candidate, chance in choices:
        own = likeliest[candidate.section] if likeliest[candidate.section].is_filtered else candidate
        known = chances.get(key := (own.section, own.is_filtered), Choice(own, 0))
        chances[key] = Choice(own, known.chance + chance)
    return list(chances.values())


def named_parts(matcher: Matcher) -> list[Matcher]:
    """A matcher for each alternative, if the start page names each, as in "the tutorials and the FAQ"."""
    matcher.refresh()
    parts = [each & ~matcher.spent & ~matcher.mask(is_vague=True) for each in matcher.alternatives]
    # In "travel and poetry books", the last word is shared.
    is_shared = any(part & matcher.subject and part & ~matcher.subject for part in parts)
    if len(parts) < 2 or is_shared or matcher.mask(is_topic=True):
        return [matcher]
    linked = (node for node in matcher.pages if node.found_on is matcher.outline.start)
    hits = {matcher.of_section(each)[0] for node in linked for each in node.sections if each.head in (node, None)}
    if not all(any(part and not part & ~hit.concepts and hit.explained >= EXACT for hit in hits) for part in parts):
        return [matcher]
    query = matcher.query
    exceptions = [each for each in query.concepts if each.intent == "unwanted"]
    return [Matcher(replace(query, concepts=own + exceptions), matcher.outline) for own in query.alternatives("wanted")]


def _head_start(candidate: SectionCandidate) -> float:
    """The trees are coarse between near equals. There the better name wins, and a whole section over a part of one."""
    features = candidate.features
    is_whole = not candidate.is_filtered
    return 0.3 * (features.get("interest", 0) + features.get("own interest", 0)) + is_whole * (
        0.3 + 0.5 * features.get("name is exact and whole", 0)
    )


class Selection:
    """Several likely sections vote on each page, as they often overlap."""

    def __init__(
        self, matcher: Matcher, choices: list[Choice], passed_over: list[Choice], unwanted: Sequence[Section] = ()
    ) -> None:
        self.unwanted = unwanted
        self.matcher = matcher
        total = sum(choice.chance for choice in choices)
        self.choices = [choice._replace(chance=choice.chance / total) for choice in choices]
        self.passed_over = passed_over
        self.sections = [choice.candidate.section for choice in choices]
        self.is_filtered = sum(each.chance for each in self.choices if each.candidate.is_filtered) > _IN_SCOPE
        # Sections with no page in common would otherwise cancel each other out.
        best = max((self._votes(node) for each in self.sections for node in sample_of(each.members)), default=1)
        self.choices = [each._replace(chance=each.chance * max(1, _MAJORITY / best)) for each in self.choices]
        self._contrasts: list[Contrast] = []
        self.compare_pages()

    def compare_pages(self) -> None:
        """Find what tells the sections' pages apart, among those that are known now."""
        matcher = self.matcher
        matcher.refresh()
        self._contrasts = []
        for (section, is_filtered, accounted, *_), _ in self.choices:
            pages = pages_of(matcher, section) if is_filtered else ()
            evidence = Counter(map(matcher.known_evidence, pages))
            self._contrasts.append(Contrast(matcher, evidence, accounted))

    def is_in_scope(self, node: Node) -> bool:
        return self._votes(node) > _IN_SCOPE

    def _votes(self, node: Node) -> float:
        sections = self._sections_of(node)
        return sum(each.chance for each in self.choices if each.candidate.section in sections)

    def _sections_of(self, node: Node) -> dict[Section, None]:
        if node.first_page and self.matcher.wants_listings:
            return node.sections | node.first_page.sections
        return node.enclosing() if any(section.nests for section in (*self.sections, *self.unwanted)) else node.sections

    def chance(self, node: Node) -> float:
        sections = self._sections_of(node)
        holding = [
            (choice, contrast, section)
            for choice, contrast in zip(self.choices, self._contrasts, strict=True)
            if (section := _holder(choice.candidate, node, sections))
        ]
        if not holding or not sections.keys().isdisjoint(self.unwanted):
            return 0
        if not meets_conditions(self.matcher.query, node, node.page is not None):
            return 0
        evidence = self.matcher.evidence(node)
        return sum(
            share * (contrast.chance(evidence) if candidate.is_filtered else 1)
            for (candidate, share), contrast, section in holding
            if is_eligible(self.matcher, section, node, evidence)
        )


def _holder(candidate: SectionCandidate, node: Node, sections: dict[Section, None]) -> Section | None:
    if candidate.section in sections:
        return candidate.section
    return candidate.twin if candidate.twin and candidate.twin.head is node else None
