"""Let a language model choose sections from the outline, in place of the fitted scorer."""

from __future__ import annotations

from dataclasses import replace
from heapq import nlargest
from typing import Any

from crawlproject.focus.instructions.queries import Concept
from crawlproject.focus.matching.candidates import SectionCandidate
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.matching.page_features import WANTED
from crawlproject.focus.models.questions import ModelQuestion
from crawlproject.focus.policy.selection import Choice, Selection, rank_sections
from crawlproject.site.outline.description import describe_section, name_of
from crawlproject.site.outline.hubs import hub_score
from crawlproject.site.outline.nodes import Node, Section
from crawlproject.site.outline.overview import Overview

_MOST_QUESTIONS = 2
_SECTIONS, _BEST_NAMED, _PAGES = 30, 12, 25
_MOST_CHOSEN = 12
_AGREEMENT = 0.9


class Advice:
    """Its first answer may ask to see some pages before it chooses."""

    def __init__(self, instruction: str, matcher: Matcher) -> None:
        self._instruction = instruction
        self._matcher = matcher
        self._questions_left = _MOST_QUESTIONS
        self._offered: list[Section] = []
        self.selections: list[Selection] = []

    @property
    def is_given(self) -> bool:
        return not self._questions_left

    def question(self) -> ModelQuestion | None:
        if not self._questions_left:
            return None
        matcher, outline = self._matcher, self._matcher.outline
        matcher.refresh()
        overview = Overview(outline, matcher.may_open)
        shown = [*overview.sections()[:_SECTIONS], *overview.templates([])]
        sections = (outline.sections[each.section.source, each.section.path] for each in shown)
        allowed = [each for each in matcher.sections if each.source in ("page", "folder", "listing", "menu")]
        allowed = [each for each in allowed if matcher.may_open(each.head or next(iter(each.members)))]
        pages = nlargest(
            _PAGES,
            (each for each in allowed if each.source == "page"),
            key=lambda each: hub_score(next(iter(each.members))),
        )
        best_named = nlargest(_BEST_NAMED, allowed, key=matcher.interest)
        self._offered = list(dict.fromkeys([outline.site, *sections, *best_named, *pages]))
        described = [
            {
                "number": number,
                **{name: value for name, value in describe_section(each, matcher.may_open).items() if value},
            }
            for number, each in enumerate(self._offered)
        ]
        titles = [title for each in described for title in each.get("samples", ())]
        rarest = min(reversed(titles), key=titles.count, default="")
        material = {
            "instruction": self._instruction,
            "may_open": self._questions_left > 1,
            "sections": described,
            "find": rarest,
        }
        return ModelQuestion("sections", material)

    def take(self, answer: dict[str, Any]) -> list[Node]:
        """The pages that it wants to see first."""
        wanted, unwanted, to_open = (
            [self._offered[number] for number in answer.get(name, ()) if number in range(len(self._offered))][
                :_MOST_CHOSEN
            ]
            for name in ("wanted", "unwanted", "open")
        )
        unread = [each.head for each in to_open if each.head and not each.head.is_opened]
        self._questions_left = self._questions_left - 1 if unread else 0
        if self._questions_left:
            return unread
        self.selections = [self._selection(section, unwanted, answer.get("topic", [])) for section in wanted]
        return []

    def doubts(self) -> list[str]:
        """A note if the scorer would have chosen other pages, as the model may be the one that is wrong."""
        own = Selection(self._matcher, *rank_sections(self._matcher))
        advised, scored = (
            {node for node in self._matcher.pages if any(each.chance(node) >= WANTED for each in selections)}
            for selections in (self.selections, [own])
        )
        if not self.selections or len(advised & scored) >= _AGREEMENT * len(advised | scored):
            return []
        other = f"chosen {name_of(own.sections[0])}" if own.sections else "found no match"
        return [
            f"The language model chose the sections. Words and structure alone would have {other}: of the pages known "
            f"then, {len(scored - advised):,} that the model left out, and not {len(advised - scored):,} that it took."
        ]

    def _selection(self, section: Section, unwanted: list[Section], topic: list[str]) -> Selection:
        """The instruction's conditions and its words for kinds of page stay."""
        query, is_filtered = self._matcher.query, bool(topic) and section.source != "page"
        kinds = [each._replace(alternative=-2) for each in query.concepts if each.kind and each.intent == "wanted"]
        words = [Concept(text.lower(), "wanted", number, is_topic=True) for number, text in enumerate(topic)]
        own = [each for each in query.concepts if each.intent == "wanted"]
        matcher = Matcher(replace(query, concepts=[*kinds, *words] if is_filtered else own), self._matcher.outline)
        candidate = SectionCandidate(section, is_filtered, (1 << len(kinds)) - 1, {})
        return Selection(matcher, [Choice(candidate, 1)], [], unwanted)
