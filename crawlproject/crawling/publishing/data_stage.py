"""What happens to a row's data between its commit and its output: templates, the model, field health, the merge."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from crawlproject.crawling.fields.field_watch import FieldWatch, has_field_health
from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.records.compression import unpack
from crawlproject.records.corrections import corrections_of
from crawlproject.records.errors import PageError
from crawlproject.records.extraction import ERROR_KEY, NO_MODEL_NOTE, Extraction, error_entry, failed_extraction
from crawlproject.records.jobs import Job, Progress, Skip
from crawlproject.records.language_models import LASTING_FAILURES
from crawlproject.records.pages import Row
from crawlproject.store.database import Database
from crawlproject.store.jobs.extractions import Extractions
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.results import Item, Results
from crawlproject.text.formatting import counted

if TYPE_CHECKING:
    from crawlproject.crawling.run_parts import RunParts
    from crawlproject.crawling.templates.example_pages import ExamplePages
    from crawlproject.crawling.templates.template_stage import TemplateStage
    from crawlproject.extraction.learning.model_extractor import ModelExtractor
    from crawlproject.extraction.merging.merger import Merger
    from crawlproject.llm.client import LanguageModel
    from crawlproject.spec.job_spec import JobSpec

# Pages under way at once, and so the most questions that the model has at once.
_WINDOW = 4
# Pages that are looked at ahead of their rows before the crawl has its turn again.
_LOOK_AHEAD_BATCH = 32
_REMEDIES = {
    **dict.fromkeys(LASTING_FAILURES, "To ask for the rest: crawlproject resume {job}"),
    "model_call_cap": "To go on: crawlproject resume {job} --max-model-calls N",
}
_RETRY_ONE = "To try one again: crawlproject extract {job} --retry URL"
_RETRY_ALL = "To try again: crawlproject extract {job}"


class DataStage:
    """Finishes the extracted data of each page before its row is published.

    Pages must come in order. Most bring their data along, from the parse that found their links.
    """

    def __init__(
        self, database: Database, job: Job, spec: JobSpec, pool: ParserPool, model: LanguageModel | None
    ) -> None:
        self.was_cut_short = False
        self.is_stopped = False
        # None for a job whose fields are not judged.
        self.fields: FieldWatch | None = None
        # None for a job that extracts from each page by itself.
        self.templates: TemplateStage | None = None
        self._job = job
        self._spec = spec
        self._pool = pool
        self._jobs = JobStore(database)
        self._results = Results(database, job)
        self._store = Extractions(database, job)
        self._extractors = self._results.extractors()
        self._under_way: deque[tuple[Item, asyncio.Task[Extraction]]] = deque()
        self._last_started = 0
        self._last_finished = 0
        self._failures: dict[str, tuple[int, str]] = {}
        self._model_extractor: ModelExtractor | None = None
        self._merger: Merger | None = None
        self._corrections = corrections_of(job)
        self._corrected_pages = 0
        if model is not None and spec.asks_model_for_data and not self._corrections:
            from crawlproject.extraction.learning import model_extractor

            self._model_extractor = model_extractor.ModelExtractor(
                model, spec.prompt, spec.merge, spec.rows == "records"
            )
        if spec.merge:
            from crawlproject.extraction.merging import merger

            self._merger = merger.Merger(spec.json_schema)

    def begin(self, parts: RunParts, earlier: Progress) -> None:
        """Once the job has its baseline. `earlier` is from its previous run."""
        if has_field_health(self._job, self._spec):
            self.fields = FieldWatch(parts, earlier)
        if parts.known_templates is not None:
            from crawlproject.crawling.templates import template_stage

            self.templates = template_stage.TemplateStage(parts, parts.known_templates)

    @property
    def examples(self) -> ExamplePages | None:
        return self.templates.examples if self.templates and self._spec.examples else None

    async def look_ahead(self, through: int, is_over: bool) -> int:
        """Finish the data of the pages up to this number, or of enough of them that some rows need wait no longer.

        Returns the number of the last page whose row may go out whatever the later pages show. With `is_over`, no
        more pages come unless some are published.
        """
        if (templates := self.templates) is None:
            return await self._watch_ahead(through)
        while True:
            ready = await self._watch_ahead(min(through, templates.ready))
            if ready > self._job.progress.published or not await templates.advance(through, is_over):
                return ready

    async def _watch_ahead(self, through: int) -> int:
        if self.fields is None or not self.fields.compares:
            return through
        step = 1 if self._model_extractor else _LOOK_AHEAD_BATCH
        for count, page in enumerate(self._results.pages(self._last_finished, through, step), 1):
            await self._finish(page)
            if count % step == 0:
                if self._last_decided(self.fields) > self._job.progress.published:
                    break
                await asyncio.sleep(0)
        return self._last_decided(self.fields)

    def judge(self, has_seen_all: bool) -> None:
        """No more pages are coming. Decide which of the rows that wait have a `skip_reason`."""
        if self.fields is not None and self.fields.compares:
            self.fields.judge(has_seen_all, self.is_stopped and not has_seen_all)

    def skip_reason(self, page: Item) -> Skip | None:
        return self.fields.skip_reason(page) if self.fields else None

    async def complete(self, page: Item, row: Row) -> None:
        if page.number > self._last_finished:
            extraction = await self._finish(page)
            row.pop(ERROR_KEY, None)
            row.update(extraction)
        self._job.progress.empty += row.get("empty", False)
        if error := row.get(ERROR_KEY):
            self._job.progress.unfinished += 1
            count, detail = self._failures.get(error["code"], (0, error["detail"]))
            self._failures[error["code"]] = (count + 1, detail)
            is_stop = error["code"] == "model_stopped"
            is_own_limit = error["code"] == "model_call_cap" and "max_model_calls" in self._job.parameters
            self._job.progress.extraction_failures += not (is_stop or is_own_limit)
            self._job.progress.awaiting_model += error["code"] in LASTING_FAILURES and error["code"] != "model_call_cap"
            self.was_cut_short |= is_stop

    def merge(self, row: Row) -> None:
        assert self._merger is not None
        self._merger.add(row)

    async def conclude(self) -> Row | None:
        """The merged row, if the job has one."""
        if self.fields is not None:
            await self.fields.conclude()
        progress = self._job.progress
        progress.notes += self._notes()
        self._jobs.save_progress(self._job)
        if self._merger is None:
            return None
        return {"url": self._job.url, "status": "success", "pages": progress.returned, **self._merger.result()}

    def cancel(self) -> None:
        for _, task in self._under_way:
            task.cancel()

    def _last_decided(self, fields: FieldWatch) -> int:
        return int(min(self._last_finished, fields.first_undecided - 1))

    async def _finish(self, page: Item) -> Extraction:
        """The page's final data. The store has it too, for a row that is read later."""
        if self._model_extractor is not None or (self._job.source is not None and self.templates is None):
            extraction = await self._extraction_of(page)
        else:
            extraction = unpack(page.extraction) if page.extraction else {}
        self._last_finished = page.number
        if self.fields is not None:
            self.fields.add(page, extraction)
        return extraction

    async def _extraction_of(self, page: Item) -> Extraction:
        while True:
            while len(self._under_way) < _WINDOW and (item := self._next_item()):
                self._under_way.append((item, asyncio.create_task(self._extract(item))))
            item, task = self._under_way.popleft()
            extraction = await task
            # Otherwise that page could not be converted.
            if item.number == page.number:
                return self._store.save(item.visit_key, extraction)

    def _next_item(self) -> Item | None:
        item = self._results.item_after(self._last_started)
        if item is None or (self.templates is not None and item.number > self.templates.ready):
            return None
        self._last_started = item.number
        return item

    async def _extract(self, item: Item) -> Extraction:
        from crawlproject.extraction.learning.plain import extract_plainly

        capture = self._results.capture(item.visit_key)
        order = self._spec.extraction_order(self._extractors, item.url)

        async def study(function: Callable[..., Any], *arguments: Any) -> Any:
            result = await self._pool.run("study_capture", item.url, capture, function, arguments)
            if isinstance(result, PageError):
                raise result
            return result

        # Without a schema, the model has yet to say which fields there are.
        plain: Extraction | None = unpack(capture.extraction) if capture.extraction and order.schema else None
        try:
            if self._corrections and capture.extraction:
                from crawlproject.extraction.learning.corrected_data import with_correction

                plain = unpack(capture.extraction)
                corrected = dict(await study(with_correction, plain, order.schema, self._corrections[-1]))
                self._corrected_pages += corrected["data"] != plain["data"]
                return corrected
            if self._model_extractor is None:
                return dict(await study(extract_plainly, order))
            if plain is not None and ERROR_KEY in plain:
                return plain
            return await self._model_extractor.complete(item.url, study, order, plain)
        except PageError as error:
            return plain | error_entry(error) if plain else failed_extraction(order, error)

    def _notes(self) -> list[str]:
        notes = self.templates.notes() if self.templates else []
        if self._corrections:
            column, pages = self._corrections[-1].column, counted(self._corrected_pages, "page")
            notes.append(f"The correction changed {column} on {pages}. The other columns are as they were.")
        elif self._spec.prompt and self._model_extractor is None:
            notes.append(NO_MODEL_NOTE)
        notes += self._model_extractor.notes() if self._model_extractor else []
        for code, (count, detail) in self._failures.items():
            remedy = _REMEDIES.get(code, _RETRY_ONE if self._spec.rows == "pages" else _RETRY_ALL)
            notes.append(f"Pages with unfinished data: {count:,} ({code}: {detail}). {remedy.format(job=self._job.id)}")
        return notes
