"""One run of a job, from its claim to its final status."""

from __future__ import annotations

import logging
import signal
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from crawlproject.model.errors import PageError, StorageError
from crawlproject.model.jobs import START_ERRORS, Job, JobStatus, Progress, StopReason
from crawlproject.model.pages import Row
from crawlproject.model.visits import Reply
from crawlproject.net.proxies import Proxy
from crawlproject.readers.pool import ReaderPool
from crawlproject.runner.crawl_loop import CrawlLoop
from crawlproject.runner.ladder import Ladder
from crawlproject.runner.open_outputs import OpenOutputs
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.journal import Retry
from crawlproject.store.locks import LeaseLostError, TransactionLostError
from crawlproject.store.outputs import with_earlier_files
from crawlproject.store.results import Results

if TYPE_CHECKING:
    from crawlproject.frontier.visit_book import Fetch
    from crawlproject.model.language_models import ModelEndpoint
    from crawlproject.model.spec import JobSpec
    from crawlproject.net.language_model import LanguageModel
    from crawlproject.runner.data_stage import DataStage
    from crawlproject.scope.rules import LinkRules

logger = logging.getLogger(__name__)

# The error of a run that has lost touch with the store. It is never stored: the job is left to be resumed.
_INTERRUPTED = "interrupted"
# Why the start page could not be read, by its reason.
_EXPLANATIONS = {
    "robots_txt": "robots.txt forbids it; set robots=false if you may ignore that",
    "credentials_expired": "{detail}; the cookies or headers have expired or are wrong",
    "blocked": "blocked: {detail}",
    "file_type": "it is not a page ({detail})",
}


class JobRun:
    """Claims the job, and has the database and the pool until `close`."""

    owns_job = True

    def __init__(
        self,
        database: Database,
        job: Job,
        spec: JobSpec,
        pool: ReaderPool,
        proxies: list[Proxy],
        endpoint: ModelEndpoint | None,
        only_if_queued: bool = False,
    ) -> None:
        self.job = job
        self.spec = spec
        self.ladder = Ladder(spec, proxies)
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
    def loop(self) -> CrawlLoop:
        assert self._loop is not None
        return self._loop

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

    async def crawl(
        self, rules: LinkRules, send: Callable[[Fetch], None], emit: Callable[[Row], Awaitable[None]]
    ) -> None:
        """Never raises: what goes wrong fails the job."""
        try:
            await self._work(rules, send, emit)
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
        except Exception as error:
            logger.exception("The crawl broke")
            self.fail("internal_error", f"{type(error).__name__}: {error}")
        finally:
            if self.data_stage is not None:
                self.data_stage.cancel()

    def answered(self, fetch: Fetch, result: Reply | PageError | None) -> None:
        self.loop.answered(fetch, result)

    def stop(self, reason: StopReason) -> None:
        """Start no new fetch, and finish those in flight."""
        self._stop_reason = self._stop_reason or reason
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
            from crawlproject.runner import data_stage

            self.data_stage = data_stage.DataStage(database, job, spec, self._pool, self.language_model)
        self._lock = self._jobs.claim(job, only_if_queued)

    async def _work(
        self, rules: LinkRules, send: Callable[[Fetch], None], emit: Callable[[Row], Awaitable[None]]
    ) -> None:
        self.job.progress = Progress(has_partial_source=self.job.progress.has_partial_source)
        if self.job.source is None:
            await self._fetch_pages(rules, send, emit)
        else:
            await self._replay_pages(emit)
        if self.data_stage is not None and not self.job.error_code:
            await self._conclude_data(self.data_stage, emit)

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

    async def _fetch_pages(
        self, rules: LinkRules, send: Callable[[Fetch], None], emit: Callable[[Row], Awaitable[None]]
    ) -> None:
        self._loop = CrawlLoop(
            self.database,
            self.job,
            self.spec,
            rules,
            self._pool,
            self.ladder,
            self._retry,
            send,
            self.language_model,
        )
        if self.is_stopping or self.is_stop_requested():
            self.stop(self._stop_reason or "user")
        await self._loop.run(emit)
        self._conclude()

    async def _replay_pages(self, emit: Callable[[Row], Awaitable[None]]) -> None:
        from crawlproject.runner.replay import replay_pages

        def is_stopping() -> bool:
            """Not before it has as many rows again as its cursors give."""
            return self.is_stopping and self.job.progress.published >= self._published_before

        if not await replay_pages(self.database, self.job, self.spec, self._pool, emit, is_stopping):
            self.job.stop_reason = self._stop_reason

    async def _conclude_data(self, stage: DataStage, emit: Callable[[Row], Awaitable[None]]) -> None:
        if stage.was_cut_short:
            self.job.stop_reason = self._stop_reason
        if (merged := stage.conclude()) is not None:
            await emit(merged)

    def _conclude(self) -> None:
        frontier = self.loop.frontier
        is_walled = frontier.walls.missed_start is not None
        if self._stop_reason and (self.loop.was_cut_short or self.job.progress.waiting) and not is_walled:
            self.job.stop_reason = self._stop_reason
        elif (miss := frontier.missed_start) and (is_walled or not self.job.progress.waiting):
            cause = _EXPLANATIONS.get(miss.reason or "", "{detail}").format(detail=miss.detail)
            where = f"{miss.url} redirects to {miss.target}" if miss.target else miss.url
            self.fail(miss.reason if miss.reason in START_ERRORS else "seed_unreachable", f"{where}: {cause}")
        else:
            self.job.stop_reason = frontier.limit_reached


def _language_model(database: Database, job: Job, spec: JobSpec, endpoint: ModelEndpoint) -> LanguageModel:
    """One for the whole job, so that its cap and its counts cover every use, and every run."""
    from crawlproject.net.language_model import LanguageModel
    from crawlproject.store.answers import StoredAnswers

    usage = Results(database, job).model_usage()
    return LanguageModel(endpoint, spec.max_model_calls, usage, StoredAnswers(database, job))
