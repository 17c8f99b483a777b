"""One run of a job, from its claim to its final status."""

from __future__ import annotations

import logging
import signal
from collections.abc import Iterable
from typing import TYPE_CHECKING

from crawlproject.crawling.crawl_loop import CrawlLoop
from crawlproject.crawling.fetch.escalation import Escalation
from crawlproject.crawling.frontier.fetch import Fetch, Fetcher
from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.crawling.publishing.open_outputs import OpenOutputs
from crawlproject.crawling.publishing.pipelines import Kept, Pipelines
from crawlproject.crawling.publishing.publisher import Publisher
from crawlproject.crawling.recrawl.archiving import archive_earlier_runs
from crawlproject.crawling.recrawl.config_fingerprint import Access, save_fingerprint
from crawlproject.crawling.run_parts import RunParts
from crawlproject.crawling.start_errors import start_error
from crawlproject.crawling.visit_recorder import VisitRecorder
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.records.content import NO_CONTENT_LEFT
from crawlproject.records.errors import InvalidParameterError, PageError, StorageError
from crawlproject.records.jobs import START_ERRORS, Job, JobStatus, Progress, StopReason
from crawlproject.scope.rules import LinkRules
from crawlproject.store.backends.locks import LeaseLostError, TransactionLostError
from crawlproject.store.database import Database
from crawlproject.store.jobs.extractions import Extractions
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.journal import Journal, Retry
from crawlproject.store.output.job_outputs import with_earlier_files
from crawlproject.store.pages.results import Results

if TYPE_CHECKING:
    from crawlproject.crawling.publishing.data_stage import DataStage
    from crawlproject.llm.client import LanguageModel
    from crawlproject.records.language_models import ModelEndpoint
    from crawlproject.spec.job_spec import JobSpec

logger = logging.getLogger(__name__)

# The error of a run that has lost touch with the store. It is never stored: the job is left to be resumed.
_INTERRUPTED = "interrupted"


class JobRun:
    """Claims the job, and has the database and the pool until `close`."""

    owns_job = True
    # A server's worker does that itself, once it has written the output.
    archives_on_close = True
    # These are there once `crawl` has begun.
    rules: LinkRules
    access: Access
    parts: RunParts

    def __init__(
        self,
        database: Database,
        job: Job,
        spec: JobSpec,
        pool: ParserPool,
        proxies: list[Proxy],
        endpoint: ModelEndpoint | None,
        only_if_queued: bool = False,
    ) -> None:
        self.job = job
        self.spec = spec
        self.escalation = Escalation(spec, proxies)
        # The signal that asked the run to stop.
        self.signal: int | None = None
        self.database = database
        self._jobs = JobStore(database)
        self._pool = pool
        self.language_model: LanguageModel | None = None
        self.data_stage: DataStage | None = None
        self._loop: CrawlLoop | None = None
        self._stop_reason: StopReason | None = None
        self.outputs = OpenOutputs(job, self._has_lapsed, self.fail)
        self._has_crawled = False
        self._is_closed = False
        self._begin(endpoint, only_if_queued)

    @property
    def exit_status(self) -> int:
        has_stopped_it = self.signal is not None and self.job.status == "stopped"
        return 128 + (self.signal or 0) if has_stopped_it or self.was_interrupted_by_keyboard else self.job.exit_status

    @property
    def was_interrupted_by_keyboard(self) -> bool:
        return self.signal == signal.SIGINT

    @property
    def is_stopping(self) -> bool:
        return self._stop_reason is not None

    @property
    def is_out_of_time(self) -> bool:
        return self._stop_reason == "max_seconds"

    async def crawl(self, rules: LinkRules, middlewares: list[str], fetcher: Fetcher, pipelines: Pipelines) -> None:
        """Never raises: what goes wrong fails the job. `middlewares` names the user's downloader middlewares."""
        self.rules = rules
        try:
            self.access = Access(self.database.home, self.job, self.spec, rules.has_spider_code, middlewares)
            await self._work(fetcher, pipelines)
            if not self.job.error_code:
                self.job.status = self._final_status()
                self._review()
            self._has_crawled = True
        except (LeaseLostError, TransactionLostError) as error:
            self.fail(_INTERRUPTED, str(error))
        except StorageError as error:
            self.fail("storage_error", str(error))
        except PageError as error:
            self.fail(error.code, error.detail)
        except InvalidParameterError as error:
            self.fail("spider_error", str(error))
        except Exception as error:
            logger.exception("The crawl broke")
            self.fail("internal_error", f"{type(error).__name__}: {error}")
        finally:
            if self.data_stage is not None:
                self.data_stage.cancel()

    def new_links(self, links: Iterable[str]) -> list[str]:
        """Those of a page's links that may yet join the crawl."""
        assert self._loop is not None
        return self._loop.frontier.new_links(links)

    def reserve_steps(self, fetch: Fetch, steps: int, spared: int) -> bool:
        """Whether `max_pages` has room for this many steps of a listing, and for `spared` other pages."""
        assert self._loop is not None
        return self._loop.budget.reserve_steps(fetch, steps, spared)

    def stop(self, reason: StopReason) -> None:
        """Start no new fetch, and finish those in flight."""
        self._stop_reason = self._stop_reason or reason
        if self.data_stage is not None:
            self.data_stage.is_stopped = self._stop_reason == "user"
        if self.language_model is not None:
            self.language_model.halt()
        if self._loop is not None:
            self._loop.halt()

    def abort(self, reason: StopReason) -> None:
        """Stop without waiting for fetches in flight."""
        self.stop(reason)
        self._abandon()

    def fail(self, code: str, detail: str) -> None:
        if self.job.error_code is None:
            self.job.error_code, self.job.error_detail = code, detail
        self._abandon()

    def is_stop_requested(self) -> bool:
        return self._jobs.is_stop_requested(self.job)

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        if not self._has_crawled:
            self.fail("internal_error", "Scrapy ended before the crawl did; its log has the cause")
        self._pool.release()
        self.outputs.close_all()
        try:
            self._end()
            if self.owns_job and self.archives_on_close:
                archive_earlier_runs(self.database, self.job)
        finally:
            self.database.close()

    def _begin(self, endpoint: ModelEndpoint | None, only_if_queued: bool) -> None:
        database, job, spec = self.database, self.job, self.spec
        was_troubled = job.progress.walled or job.progress.held_removals
        self._retry: Retry = (
            "everything" if job.error_code in START_ERRORS else "misses" if was_troubled else "failures"
        )
        self._published_before = job.progress.published
        if job.outputs.kept is None:
            job.outputs = with_earlier_files(job.outputs)
        self.language_model = _language_model(database, job, spec, endpoint) if endpoint else None
        if spec.extracts:
            from crawlproject.crawling.publishing import data_stage

            self.data_stage = data_stage.DataStage(database, job, spec, self._pool, self.language_model)
        self._lock = self._jobs.claim(job, only_if_queued)

    async def _work(self, fetcher: Fetcher, pipelines: Pipelines) -> None:
        database, job, spec = self.database, self.job, self.spec
        earlier = job.progress
        job.progress = Progress(has_partial_source=earlier.has_partial_source, components=earlier.components)
        journal = Journal(database, job)
        stored = journal.reopen(self._retry) if job.source is None else {}
        parts = self.parts = RunParts(database, job, spec, self._pool, journal)
        # An exploration has a map's parameters and few of its pages, so nothing may be compared with it.
        if job.source is None and not job.explores:
            save_fingerprint(database, job, spec)
            if spec.since:
                parts.start_comparing()
        if self.data_stage is not None:
            self.data_stage.begin(parts, earlier)
        publisher = Publisher(database.home, spec, job.progress, journal, pipelines, parts.comparison, self.data_stage)
        if job.source is None:
            await self._fetch_pages(fetcher, publisher, stored)
        else:
            await self._publish_stored_pages(publisher)
        if publisher.first_without_content and not (job.progress.returned or job.error_code or self.is_stopping):
            self.fail(NO_CONTENT_LEFT, publisher.first_without_content)
        if self.data_stage is not None and not job.error_code:
            await self._conclude_data(self.data_stage, pipelines)

    def _final_status(self) -> JobStatus:
        return "failed" if self.job.error_code else "stopped" if self.job.stop_reason == "user" else "completed"

    def _review(self) -> None:
        self.outputs.review(self.database)
        if self.job.progress.held_removals and self.owns_job:
            self._jobs.save_progress(self.job)

    def _end(self) -> None:
        job = self.job
        job.status = self._final_status()
        try:
            if job.error_code == _INTERRUPTED:
                job.status = "interrupted"
            else:
                self._jobs.finish(job)
        except (LeaseLostError, TransactionLostError) as error:
            job.status, job.error_code, job.error_detail = "interrupted", _INTERRUPTED, str(error)
        except StorageError as error:
            # The store now shows the job as interrupted, which resumes just as well.
            self.fail("storage_error", str(error))
            job.status = "failed"
        finally:
            self._lock.release()

    def _has_lapsed(self) -> bool:
        return self.owns_job and not self._lock.holds()

    def _abandon(self) -> None:
        if self.language_model is not None:
            self.language_model.close()
        if self._loop is not None:
            self._loop.abandon()

    async def _fetch_pages(self, fetcher: Fetcher, publisher: Publisher, stored: dict[str, int]) -> None:
        recorder = VisitRecorder(self.parts, self.access)
        model, stage = self.language_model, self.data_stage
        self._loop = CrawlLoop(self.parts, self.rules, fetcher, recorder, publisher, stored, model, stage)
        if self.is_stopping or self.is_stop_requested():
            self.stop(self._stop_reason or "user")
        await self._loop.run()
        self._conclude(self._loop)
        if publisher.has_left_items and not self.job.stop_reason:
            self.job.stop_reason = "max_items"

    async def _publish_stored_pages(self, publisher: Publisher) -> None:
        from crawlproject.crawling.publishing.stored_pages import publish_stored_pages

        def is_stopping() -> bool:
            """A stop is ignored until the earlier run's rows are published again."""
            return self.is_stopping and self.job.progress.published >= self._published_before

        assert self.data_stage is not None
        self.parts.conversions.use_stored_profile()
        if not await publish_stored_pages(self.parts, self.data_stage, publisher, is_stopping):
            self.job.stop_reason = self._stop_reason

    async def _conclude_data(self, stage: DataStage, pipelines: Pipelines) -> None:
        if stage.was_cut_short:
            self.job.stop_reason = self._stop_reason
        if (merged := await stage.conclude()) is not None:
            # The user's pipelines have seen its pages, and would not know its shape.
            Extractions(self.database, self.job).save_merged(merged)
            await pipelines.output(Kept(merged, merged))

    def _conclude(self, loop: CrawlLoop) -> None:
        frontier = loop.frontier
        is_walled = frontier.walls.missed_start is not None
        if self._stop_reason and (loop.was_cut_short or self.job.progress.waiting) and not is_walled:
            self.job.stop_reason = self._stop_reason
        elif (miss := frontier.missed_start) and (is_walled or not self.job.progress.waiting):
            self.fail(*start_error(miss))
        elif not self.job.error_code:
            self.job.stop_reason = frontier.limit_reached


def _language_model(database: Database, job: Job, spec: JobSpec, endpoint: ModelEndpoint) -> LanguageModel:
    """One for the whole job, so that its cap and its counts cover every use, and every run."""
    from crawlproject.llm.client import LanguageModel
    from crawlproject.store.jobs.model_answers import StoredAnswers

    usage = Results(database, job).model_usage()
    return LanguageModel(endpoint, spec.max_model_calls, usage, StoredAnswers(database, job))
