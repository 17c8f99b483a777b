"""Fill the fields that need a language model, and induce rules from its answers so that it is seldom asked."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from crawlproject.extraction.learning import page_tasks, questions
from crawlproject.extraction.learning.induced_rules import CheckedValue, TemplateRules
from crawlproject.extraction.learning.leaves import Leaf, put
from crawlproject.extraction.learning.model_input import halves, page_markup, page_text, pieces_of
from crawlproject.extraction.learning.page_tasks import Proposal, RuleResults
from crawlproject.extraction.learning.plain import EXAMPLE, PREPARED, extract_plainly
from crawlproject.extraction.learning.questions import Plan, plan_from, proposal_in
from crawlproject.llm.client import Answer, LanguageModel, Question
from crawlproject.llm.limits import small_context
from crawlproject.records.extraction import Extraction, ExtractionOrder, error_entry
from crawlproject.records.language_models import ModelError
from crawlproject.urls import WEB_SCHEMES, split

# Runs `function(page, *arguments)` on one page, wherever that page may safely be parsed.
RunOnPage = Callable[..., Awaitable[Any]]

_SAMPLES = 2
# A merged object takes each field from the one page that has it, so that most pages lack it says little.
_SAMPLES_FOR_MERGE = 25
_MOST_TEMPLATES = 64
_SMALLEST_PIECE = 1000
_LACK_OF_ROOM = ("model_cut_off", "model_input_too_long")


class ModelExtractor:
    """Completes each page's extraction with a language model.

    It asks about the first pages of each template, induces rules from the answers, and applies those to later
    pages. The result depends only on the order of the pages and on the answers.
    """

    def __init__(
        self, model: LanguageModel, prompt: str | None, is_for_merge: bool = False, is_for_records: bool = False
    ) -> None:
        # How many values the model gave that were not on their page.
        self.inventions = 0
        self._model = model
        self._prompt = prompt
        self._is_for_records = is_for_records
        self._samples = _SAMPLES_FOR_MERGE if is_for_merge else _SAMPLES
        self._plan: Plan | None = None
        self._templates: defaultdict[str, list[TemplateRules]] = defaultdict(list)
        self._turn = asyncio.Lock()

    async def complete(
        self, url: str, on_page: RunOnPage, order: ExtractionOrder, plain: Extraction | None
    ) -> Extraction:
        """`plain` is what was extracted without a model, if that is done. A failure is noted in the result."""
        failure = None
        answered: list[tuple[Leaf, Any, str]] = []

        def fill(field: Leaf, value: Any, source: str) -> None:
            answered.append((field, value, source))

        async with self._turn:
            try:
                plan = self._plan = self._plan or await self._make_plan(order)
            except ModelError as error:
                plan, failure = plan_from(None, order.schema), error
            order = order._replace(schema=plan.schema)
            if not plain and (order.selectors or order.roles or not self._prompt):
                plain = await on_page(extract_plainly, order)
            result: Extraction = plain or {"data": None, "sources": {}}
            if not failure and (fields := self._open_fields(plan.copied, order, result)):
                failure = await _attempt(self._copy(url, on_page, fields, fill))
        if self._plan and (fields := self._open_fields(plan.written, order, result)):
            failure = await _attempt(self._write(url, on_page, fields, fill)) or failure
        unanswered = {field.name for field in plan.copied + plan.written} - {field.name for field, _, _ in answered}
        # Ranking a page alone is slow, and what it finds counts only where the prompt got no answer.
        if not plain and (unanswered or not answered):
            result = await on_page(extract_plainly, order)
        for field, value, source in answered:
            put(result, plan.schema, field, value, source)
        return result | error_entry(failure) if failure else result

    def notes(self) -> list[str]:
        notes = []
        if self.inventions:
            notes.append(f"Values from the model that were not on their page, and were left out: {self.inventions:,}.")
        if context := self._model.limits.context:
            notes.append(f"Pages were sent in smaller pieces, which takes more calls: {small_context(context)}.")
        return notes

    async def _make_plan(self, order: ExtractionOrder) -> Plan:
        answer = None
        if self._prompt:
            try:
                question = questions.plan_question(self._prompt, order.schema, self._is_for_records)
                answer = await self._model.aask(question)
            except ModelError as error:
                # One open question is no stand-in for the fields of a plan that only lacked room.
                if error.is_lasting or (order.schema is None and error.code in _LACK_OF_ROOM):
                    raise
        return plan_from(answer, order.schema)

    def _open_fields(self, fields: list[Leaf], order: ExtractionOrder, result: Extraction) -> list[Leaf]:
        """A prompt may change what a field means, so it reopens all but those that the user pointed at."""
        return [
            field
            for field in fields
            if not field.is_among(order.selectors or ())
            and not field.source_in(result).startswith((PREPARED, EXAMPLE))
            and (self._prompt or field.value_in(result["data"]) is None)
        ]

    async def _copy(
        self, url: str, on_page: RunOnPage, fields: list[Leaf], fill: Callable[[Leaf, Any, str], None]
    ) -> None:
        templates = self._templates[split(url).site if url.startswith(WEB_SCHEMES) else ""]
        found: RuleResults = await on_page(page_tasks.apply_induced_rules, fields, templates)
        if found.template is None:
            templates[:] = [*templates[-_MOST_TEMPLATES:], TemplateRules(found.structure)]
        template = templates[-1 if found.template is None else found.template]
        for field in fields:
            if field.name in found.values:
                value, place = found.values[field.name]
                fill(field, value, f"learned: {place}")
            induced = template.by_field[field.name]
            induced.misses = 0 if field.name in found.values else induced.misses + 1
        unsettled = [field for field in fields if field.name not in found.values or field.name in found.disputed]
        is_due = bool(found.disputed) or any(
            template.by_field[field.name].is_worth_asking(self._samples) for field in unsettled
        )
        if not unsettled or not (is_due or (template.asks_about_new_parts and found.structure.parts - template.seen)):
            return
        try:
            checked_values = await self._ask_about(template, url, on_page, unsettled)
        except ModelError as error:
            # A look at a page's new parts is optional, but an outage must not end those looks unnoticed.
            if is_due or (error.is_lasting and error.code != "model_call_cap"):
                raise
            template.asks_about_new_parts = False
            return
        template.seen |= found.structure.parts
        template.asks_about_new_parts &= is_due or any(checked.value is not None for checked in checked_values.values())
        for field in unsettled:
            checked = checked_values[field.name]
            induced = template.by_field[field.name]
            induced.learn(checked)
            self.inventions += checked.was_invented
            if checked.value is not None:
                fill(field, checked.value, f"model: {checked.place}")
            elif field.name in found.disputed:
                induced.variants = [rules[:1] for rules in induced.variants]

    async def _ask_about(
        self, template: TemplateRules, url: str, on_page: RunOnPage, fields: list[Leaf]
    ) -> dict[str, CheckedValue]:
        if template.is_given_up:
            raise ModelError("model_given_up", "the model failed on several pages like this one in a row")
        proposals: dict[str, list[Proposal]] = {field.name: [] for field in fields}
        checked_values: dict[str, CheckedValue] = {}
        question = partial(questions.copy_question, self._prompt, fields, url)
        markup = await on_page(page_markup, questions.asks_for_addresses(self._prompt, fields))
        try:
            async for answer in self._answers(question, markup):
                if _collect(answer, fields, proposals) or not checked_values:
                    checked_values = await on_page(page_tasks.check_copied, fields, proposals, template.by_field)
                if not any(field.is_list or checked_values[field.name].value is None for field in fields):
                    break
        except ModelError as error:
            template.failures += not error.is_lasting
            raise
        template.failures = 0
        return checked_values

    async def _write(
        self, url: str, on_page: RunOnPage, fields: list[Leaf], fill: Callable[[Leaf, Any, str], None]
    ) -> None:
        proposals: dict[str, list[Proposal]] = {field.name: [] for field in fields}
        question = partial(questions.write_question, self._prompt, fields, url)
        async for answer in self._answers(question, await on_page(page_text)):
            _collect(answer, fields, proposals)
        if scattered := [field for field in fields if len(proposals[field.name]) > 1]:
            whole = await self._model.aask(questions.combine_question(self._prompt, scattered, proposals))
            for field in scattered:
                proposals[field.name][:0] = filter(None, [proposal_in(whole, field)])
        checked = await on_page(page_tasks.check_written, fields, proposals)
        for field in fields:
            if field.name in checked:
                value, grounds = checked[field.name]
                fill(field, value, f"written: {grounds}")
            else:
                self.inventions += bool(proposals[field.name])

    async def _answers(self, question: Callable[[str], Question], text: str) -> AsyncIterator[Answer]:
        """One for each piece of the text. A piece that the server finds too long is split again."""
        pieces = pieces_of(text, self._model.piece_size)
        while pieces:
            piece = pieces.pop(0)
            try:
                answer = await self._model.aask(question(piece))
            except ModelError as error:
                if error.code != "model_input_too_long" or len(piece) < _SMALLEST_PIECE:
                    raise
                pieces[:0] = halves(piece)
            else:
                yield answer


def _collect(answer: Answer, fields: list[Leaf], proposals: dict[str, list[Proposal]]) -> bool:
    """Whether the answer had anything."""
    new = {field.name: proposal for field in fields if (proposal := proposal_in(answer, field))}
    for name, proposal in new.items():
        proposals[name].append(proposal)
    return bool(new)


async def _attempt(step: Awaitable[None]) -> ModelError | None:
    try:
        await step
    except ModelError as error:
        return error
    return None
