"""The instruction as it is read at present, and the next reading to try when that finds nothing."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from crawlproject.discover.addresses import is_front_page
from crawlproject.discover.facts import LinkFacts, PageFacts
from crawlproject.discover.focus import Focus
from crawlproject.discover.judge import Judge
from crawlproject.discover.leads import Kind
from crawlproject.discover.questions import Consultation, about_kinds, about_meaning
from crawlproject.discover.rereading import (
    eased,
    itemised,
    may_stand_for,
    narrowed,
    widened,
    with_languages,
    with_synonyms,
)
from crawlproject.discover.survey import Survey
from crawlproject.discover.wish import Wish
from crawlproject.discover.wishes import Wishes
from crawlproject.model.urls import split

_MOST_MODEL_QUESTIONS = 5
_KINDS_A_QUESTION = 30


class Interpreter:
    """Each new reading brings a new `judge`."""

    def __init__(
        self, instruction: str, wishes: Wishes, survey: Survey, focus: Focus, has_language_model: bool
    ) -> None:
        self.judge = Judge(wishes, "")
        self.notes: list[str] = []
        self.model_questions_left = _MOST_MODEL_QUESTIONS if has_language_model else 0
        self._instruction = instruction
        self._survey = survey
        self._focus = focus
        self._site_name = self._start_url = self._start_title = ""
        self._starts_on_cards = False
        self._asked_kinds: list[Kind] = []
        self._has_keywords = False
        self._has_asked_meaning = False

    def fit_to_start(self, url: str, page: PageFacts, links: dict[str, LinkFacts], language: str | None) -> None:
        self._start_url, self._start_title = url, page.title
        self._starts_on_cards = page.is_listing and page.has_cards and not is_front_page(url)
        host = split(url).host.replace(".", " ")
        self._site_name = f"{host} {page.title}" if is_front_page(url) and not page.has_cards else host
        inside = {target: link for target, link in links.items() if self._survey.locate(target) == "inside"}
        wishes = with_languages(self.judge.wishes, language, links)
        wanted, unwanted = ([narrowed(wish, url, inside) for wish in side] for side in (wishes.wanted, wishes.unwanted))
        wanted = [widened(wish, f"{host} {page.title}", inside) for wish in wanted]
        wanted = [itemised(wish, links, self._starts_on_cards) for wish in wanted]
        self.judge = Judge(Wishes(wanted, unwanted, wishes.languages), self._site_name)

    def ask_about(self, kinds: set[Kind]) -> Consultation:
        in_order = (kind for kind in self._survey.kinds.values() if kind in kinds)
        self._asked_kinds = sorted(in_order, key=lambda kind: -kind.count)[:_KINDS_A_QUESTION]
        return about_kinds(self._instruction, self._start_url, self._start_title, self._asked_kinds)

    def hear(self, question: Consultation, answer: dict[str, Any]) -> bool:
        """Whether the answer led to a new reading."""
        if note := answer.get("note"):
            self.notes.append(note)
        return self._hear_kinds(answer) if question.subject == "kinds" else self._hear_meaning(answer)

    def doubt(self) -> bool | Consultation:
        """Whether there was another reading of the wishes that have found nothing, or a question that may give one."""
        failing = [matcher for matcher in self.judge.wanted if not matcher.found and not matcher.has_section]
        wanted, leads = self.judge.wishes.wanted, self._survey.leads.values()
        if len(failing) == len(wanted) and (self._drop_verdicts() or self._focus.give_up()):
            return self._read_as(wanted)
        unseen = [
            matcher.wish.wording for matcher in failing if matcher.has_strange_words and not matcher.has_seen_passage
        ]
        if unseen and not self._has_asked_meaning:
            self._has_asked_meaning = True
            return about_meaning(unseen, leads)
        labels = [lead.link.text for lead in leads]
        for matcher in failing:
            if reading := eased(matcher, labels, self._starts_on_cards):
                easier, note = reading
                self.notes.append(note)
                return self._read_as([easier if wish is matcher.wish else wish for wish in wanted])
        return False

    def _drop_verdicts(self) -> bool:
        kinds = self._survey.kinds.values()
        if all(kind.verdict in (None, "some") for kind in kinds):
            return False
        self.notes.append("The language model's choice of links led nowhere, so words and structure decided.")
        self.model_questions_left = 0
        for kind in kinds:
            kind.verdict = None
        return True

    def _hear_kinds(self, answer: dict[str, Any]) -> bool:
        self.model_questions_left = self.model_questions_left - 1 if "verdicts" in answer else 0
        for number, kind in enumerate(self._asked_kinds):
            kind.verdict = answer.get("verdicts", {}).get(str(number), "some")
        if not answer.get("keywords") or self._has_keywords or any(matcher.found for matcher in self.judge.wanted):
            return False
        self._has_keywords = True
        return self._read_as([with_synonyms(wish, answer["keywords"]) for wish in self.judge.wishes.wanted])

    def _hear_meaning(self, answer: dict[str, Any]) -> bool:
        wanted = []
        for matcher in self.judge.wanted:
            wish, meaning = matcher.wish, answer.get("meanings", {}).get(matcher.wish.wording, {})
            if synonyms := [text for text in meaning.get("synonyms", ()) if may_stand_for(matcher, text)]:
                self.notes.append(f'"{wish.wording}" was taken to mean: {"; ".join(synonyms)}.')
                wish = with_synonyms(wish, synonyms)
            elif meaning.get("item") and not wish.is_topic and not wish.item:
                self.notes.append(f'"{wish.wording}" was taken to mean {meaning["item"]} pages.')
                wish = replace(wish, item=meaning["item"], terms=[])
            wanted.append(wish)
        return wanted != self.judge.wishes.wanted and self._read_as(wanted)

    def _read_as(self, wanted: list[Wish]) -> bool:
        """A wish that has found something keeps its matcher."""
        before = self.judge.wanted
        self.judge = Judge(self.judge.wishes._replace(wanted=wanted), self._site_name, self._has_keywords)
        self.judge.wanted[:] = [old if old.found else new for old, new in zip(before, self.judge.wanted, strict=True)]
        return True
