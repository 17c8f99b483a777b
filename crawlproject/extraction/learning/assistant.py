"""Complete the extraction of one page after another with a model, asking it as seldom as will do."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from crawlproject.extraction.learning.leaves import Leaf, put
from crawlproject.extraction.learning.outline import halves, page_markup, page_text, pieces_of
from crawlproject.extraction.learning.plain import PREPARED, extract_plainly
from crawlproject.extraction.learning.questions import (
    Plan,
    asks_for_addresses,
    combine_question,
    copy_question,
    plan_from,
    plan_question,
    proposal_in,
    write_question,
)
from crawlproject.extraction.learning.study import Proposal, Survey, check_written, examine, survey
from crawlproject.extraction.learning.templates import Finding, Template
from crawlproject.model.extraction import Extraction, ExtractionOrder, error_entry
from crawlproject.model.language_models import ModelError
from crawlproject.model.urls import WEB_SCHEMES, split
from crawlproject.net.language_model import Answer, LanguageModel, Question
from crawlproject.scope.templates import template_of

# Runs `function(page, *arguments)` on one page, wherever that page may safely be parsed.
Study = Callable[..., Awaitable[Any]]

_SAMPLES = 2
# A merged object takes each field from the one page that has it, so that most pages lack it says little.
_SAMPLES_FOR_MERGE = 25
_MOST_TEMPLATES = 64
_SMALLEST_PIECE = 1000


class Assistant:
    """What it learns depends on the order of the pages and on the model's answers, and on nothing else."""

    def __init__(self, model: LanguageModel, prompt: str | None, is_for_merge: bool = False) -> None:
        # How many values the model gave that were not on their page.
        self.inventions = 0
        self._model = model
        self._prompt = prompt
        self._samples = _SAMPLES_FOR_MERGE if is_for_merge else _SAMPLES
        self._plan: Plan | None = None
        self._templates: defaultdict[str, list[Template]] = defaultdict(list)
        self._turn = asyncio.Lock()

    async def complete(self, url: str, study: Study, order: ExtractionOrder, plain: Extraction | None) -> Extraction:
        """`plain` is what was extracted without a model, if that is done. A failure is noted in the result."""
        failure = None
        async with self._turn:
            try:
                plan = self._plan = self._plan or await self._make_plan(order)
            except ModelError as error:
                plan, failure = plan_from(None, order.schema), error
            result: Extraction = plain or await study(extract_plainly, order._replace(schema=plan.schema))
            fill = partial(put, result, plan.schema)
            if not failure and (fields := self._open_fields(plan.copied, order, result)):
                failure = await _attempt(self._copy(url, study, fields, fill))
        if self._plan and (fields := self._open_fields(plan.written, order, result)):
            failure = await _attempt(self._write(url, study, fields, fill)) or failure
        return result | error_entry(failure) if failure else result

    async def _make_plan(self, order: ExtractionOrder) -> Plan:
        answer = None
        if self._prompt:
            try:
                answer = await self._model.aask(plan_question(self._prompt, order.schema))
            except ModelError as error:
                if error.is_lasting:
                    raise
        return plan_from(answer, order.schema)

    def _open_fields(self, fields: list[Leaf], order: ExtractionOrder, result: Extraction) -> list[Leaf]:
        """A prompt may change what a field means, so it reopens all but those that the user pointed at."""
        return [
            field
            for field in fields
            if not field.is_among(order.selectors or ())
            and not (field.source_in(result) or "").startswith(PREPARED)
            and (self._prompt or field.value_in(result["data"]) is None)
        ]

    async def _copy(self, url: str, study: Study, fields: list[Leaf], fill: Callable[[Leaf, Any, str], None]) -> None:
        site, folder = (split(url).site, template_of(split(url))) if url.startswith(WEB_SCHEMES) else ("", "")
        templates = self._templates[site]
        found: Survey = await study(survey, folder, fields, templates)
        if found.template is None:
            templates[:] = [*templates[-_MOST_TEMPLATES:], Template(found.shape, folder)]
        template = templates[-1 if found.template is None else found.template]
        for field in fields:
            if field.name in found.values:
                value, place = found.values[field.name]
                fill(field, value, f"learned: {place}")
            lesson = template.lesson(field.name)
            lesson.misses = 0 if field.name in found.values else lesson.misses + 1
        unsettled = [field for field in fields if field.name not in found.values or field.name in found.disputed]
        is_due = bool(found.disputed) or any(
            template.lesson(field.name).is_worth_asking(self._samples) for field in unsettled
        )
        if not unsettled or not (is_due or (template.is_curious and found.shape - template.seen)):
            return
        try:
            findings = await self._ask_about(template, url, study, unsettled)
        except ModelError:
            if is_due:
                raise
            template.is_curious = False
            return
        template.seen |= found.shape
        template.is_curious &= is_due or any(finding.value is not None for finding in findings.values())
        for field in unsettled:
            finding = findings[field.name]
            lesson = template.lesson(field.name)
            lesson.learn(finding)
            self.inventions += finding.was_invented
            if finding.value is not None:
                fill(field, finding.value, f"model: {finding.place}")
            elif field.name in found.disputed:
                lesson.layouts = [rules[:1] for rules in lesson.layouts]

    async def _ask_about(self, template: Template, url: str, study: Study, fields: list[Leaf]) -> dict[str, Finding]:
        if template.is_hopeless:
            raise ModelError("model_given_up", "the model failed on several pages like this one in a row")
        lessons = {field.name: template.lesson(field.name) for field in fields}
        proposals: dict[str, list[Proposal]] = {field.name: [] for field in fields}
        findings: dict[str, Finding] = {}
        question = partial(copy_question, self._prompt, fields, url)
        try:
            async for answer in self._answers(
                question, await study(page_markup, asks_for_addresses(self._prompt, fields))
            ):
                if _collect(answer, fields, proposals) or not findings:
                    findings = await study(examine, fields, proposals, lessons)
                if not any(field.is_list or findings[field.name].value is None for field in fields):
                    break
        except ModelError as error:
            template.failures += not error.is_lasting
            raise
        template.failures = 0
        return findings

    async def _write(self, url: str, study: Study, fields: list[Leaf], fill: Callable[[Leaf, Any, str], None]) -> None:
        proposals: dict[str, list[Proposal]] = {field.name: [] for field in fields}
        async for answer in self._answers(partial(write_question, self._prompt, fields, url), await study(page_text)):
            _collect(answer, fields, proposals)
        if scattered := [field for field in fields if len(proposals[field.name]) > 1]:
            whole = await self._model.aask(combine_question(self._prompt, scattered, proposals))
            for field in scattered:
                proposals[field.name][:0] = filter(None, [proposal_in(whole, field)])
        checked = await study(check_written, fields, proposals)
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
