"""The crawl policy of a job with an instruction."""

from __future__ import annotations

from typing import Any

from crawlproject.focus.instructions.queries import Query
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.models.questions import ModelQuestion
from crawlproject.focus.policy.advice import Advice
from crawlproject.focus.policy.allowance import Allowance
from crawlproject.focus.policy.harvest import Harvest, opened
from crawlproject.focus.policy.selection import Selection, named_parts, rank_sections
from crawlproject.focus.policy.survey import MOST_SURVEYED, Survey
from crawlproject.site.outline.facts import LinkFacts, PageFacts
from crawlproject.site.outline.nodes import Node
from crawlproject.site.outline.outline import SiteOutline


class CrawlPolicy:
    """Decides which pages are wanted and which links to open next.

    It surveys the site, chooses sections of its outline, and harvests them. A method that returns nodes wants them
    fetched, or read again if they have been. Each choice follows only from the order in which pages settle and from
    the models' answers, so a resumed job makes the same ones.
    """

    def __init__(
        self,
        instruction: str,
        queries: list[Query],
        outline: SiteOutline,
        allowance: Allowance,
        has_language_model: bool,
    ) -> None:
        self.outline = outline
        self.queries = queries
        self._allowance = allowance
        self.harvests: list[Harvest] = []
        self.notes: list[str] = []
        self._matchers = [Matcher(query, outline) for query in queries]
        self._surveys = [
            Survey(each, min(MOST_SURVEYED, allowance.max_pages // 3) // len(queries)) for each in self._matchers
        ]
        self._advice = Advice(instruction, self._matchers[0]) if has_language_model and len(queries) == 1 else None
        # The pages that the language model wants to see, and the matcher whose question is under way.
        self._advised: list[Node] = []
        self._asking = self._matchers[0]
        self._current: Node | None = None

    def read(
        self, node: Node, page: PageFacts, links: dict[str, LinkFacts], language: str | None
    ) -> tuple[bool, list[Node]]:
        """Whether the page is wanted, and the nodes that it has told more of."""
        if not any(each.in_any_text for each in self._matchers):
            page = page.with_telling_words()
        changed = self.outline.add_page(node, page, links, language) if node.page is None else []
        node.is_queued, self._current = False, node
        for harvest in self.harvests:
            if harvest.wants(node):
                harvest.found += 1
                node.is_returned = True
        return node.is_returned, changed

    def consider(self, changed: list[Node], is_from_page: bool = True) -> list[Node]:
        parent = self._current if is_from_page else None
        return self._allowance.let_out([node for each in self.harvests for node in each.consider(parent, changed)])

    def next_step(self) -> list[Node] | ModelQuestion:
        """What to do when the queue is empty. An empty list ends the crawl."""
        if not self.harvests and not self._allowance.is_spent and (step := self._survey() or self._ask_advice()):
            return step
        step = self._harvest()
        if isinstance(step, ModelQuestion):
            return step
        if not (nodes := self._allowance.let_out(step)) and self._allowance.is_short:
            nodes = self.choose_now(self._allowance.is_spent) or self._allowance.next_pages(self._chance)
        return nodes or self._start_anew()

    def choose_now(self, is_final: bool = True) -> list[Node]:
        """End the survey and any comparison with what is known, as few pages or none can still be read."""
        chosen = [] if self.harvests else self._begin()
        return self._allowance.let_out(chosen + [node for each in self.harvests for node in each.choose_now(is_final)])

    def apply_answer(self, question: ModelQuestion, answer: dict[str, Any]) -> None:
        if (note := answer.get("note")) and note not in self.notes:
            self.notes.append(note)
        if question.subject == "meaning":
            self._asking.meanings.take(question, answer)
        elif self._advice and not note:
            self._advised = self._advice.take(answer)
        else:
            self._advice = None

    def _chance(self, node: Node) -> float:
        return max(harvest.selection.chance(node) for harvest in self.harvests)

    def _harvest(self) -> list[Node] | ModelQuestion:
        if not self.harvests and (first := self._begin()):
            return first
        for harvest in self.harvests if not self._allowance.is_holding else ():
            self._asking = harvest.selection.matcher
            if step := harvest.next_pages():
                return step
        return []

    def _start_anew(self) -> list[Node] | ModelQuestion:
        """A choice that has led to nothing is made once more: by the scorer, or after a wider survey."""
        if any(each.found or each.has_searched_texts for each in self.harvests) or self._allowance.is_spent:
            return []
        if self._advice:
            self.notes.append("The language model's choice of sections led nowhere, so words and structure decided.")
        elif not sum(survey.widen() for survey in self._surveys):
            return []
        self._advice, self.harvests = None, []
        return self.next_step()

    def _survey(self) -> list[Node] | ModelQuestion:
        for matcher, survey in zip(self._matchers, self._surveys, strict=True):
            self._asking = matcher
            if step := matcher.meanings.question(survey.labels()) or opened(survey.next_pages()):
                return step
        return []

    def _ask_advice(self) -> list[Node] | ModelQuestion | None:
        nodes, self._advised = self._advised, []
        return opened(nodes) or (self._advice.question() if self._advice else None)

    def _begin(self) -> list[Node]:
        if self._advice and self._advice.is_given:
            self.harvests = [Harvest(each, is_final=True) for each in self._advice.selections]
            self.notes += self._advice.doubts()
        else:
            parts = (part for each in self._matchers for part in named_parts(each))
            self._advice, self.harvests = None, [Harvest(Selection(each, *rank_sections(each))) for each in parts]
        return [node for harvest in self.harvests for node in harvest.begin()]
