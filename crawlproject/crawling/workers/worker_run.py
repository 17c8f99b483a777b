"""A process that fetches and reads for a job that another process runs."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.fetch import Fetch, Fetcher
from crawlproject.crawling.guard import Guard
from crawlproject.crawling.job_run import JobRun
from crawlproject.crawling.publishing.pipelines import Pipelines
from crawlproject.crawling.run_parts import RunParts
from crawlproject.crawling.workers.leased_batch import LeasedBatch
from crawlproject.crawling.workers.messages import pack_reading
from crawlproject.crawling.workers.polling import BUSY_SECONDS, CHECK_SECONDS, IDLE_SECONDS, Poller
from crawlproject.records.errors import StorageError
from crawlproject.records.jobs import Progress, StopReason
from crawlproject.records.visits import Cancelled, FetchResult
from crawlproject.store.jobs.fetches import FetchTable
from crawlproject.store.jobs.workers import WorkerRegistry
from crawlproject.store.journal import Journal

if TYPE_CHECKING:
    from crawlproject.records.language_models import ModelEndpoint


class WorkerRun(JobRun):
    """The run of an extra worker, which makes fetches for the job's leader.

    It ends with the leader's run. Stopping it, or its failure, leaves the job to go on without it.
    """

    owns_job = False

    def _begin(self, endpoint: ModelEndpoint | None, only_if_queued: bool) -> None:
        self.job.progress = Progress()
        self._registry = WorkerRegistry(self.database, self.job)
        self._table = FetchTable(self.database, self.job)
        self._number, self._lock = self._registry.register()
        self._fetcher: Fetcher | None = None
        self._batch: LeasedBatch | None = None
        self._answers: dict[int, bytes | None] = {}
        self._is_over = asyncio.Event()
        self._guard = Guard(self._abandon)

    @property
    def exit_status(self) -> int:
        return int(self.job.error_code is not None)

    def new_links(self, links: Iterable[str]) -> list[str]:
        """Only the leader knows which are new, and a link that the spider is not shown is followed as it is."""
        return list(links) if self.rules.has_spider_code else []

    def reserve_steps(self, fetch: Fetch, steps: int, spared: int) -> bool:
        return steps + spared <= fetch.room

    def stop(self, reason: StopReason) -> None:
        super().stop(reason)
        if self._fetcher is not None:
            self._fetcher.halt()

    def _review(self) -> None:
        """The outputs are the leader's."""

    def is_stop_requested(self) -> bool:
        return False

    async def _work(self, fetcher: Fetcher, pipelines: Pipelines) -> None:
        self._fetcher = fetcher
        pollers = [
            Poller(self._guard.run, self._exchange, BUSY_SECONDS, IDLE_SECONDS),
            Poller(self._guard.run, self._check_leader, CHECK_SECONDS, CHECK_SECONDS),
        ]
        await self._is_over.wait()
        for poller in pollers:
            poller.cancel()
        fetcher.halt()
        self._guard.raise_fault()

    def _end(self) -> None:
        with suppress(StorageError):  # The leader sees that the lock is gone.
            self._registry.remove(self._number)
        self._lock.release()

    def _abandon(self) -> None:
        self._guard.is_closed = True
        self._is_over.set()

    def _exchange(self) -> bool:
        has_news = bool(self._answers)
        if has_news:
            self._table.answer(self._number, self._answers)
            self._answers = {}
        sharing, workers = self._registry.state()
        if sharing == "halted" and not self.is_stopping:
            self.stop("user")
        is_idle = self._batch is None or (self._batch.is_empty and not self._answers)
        if self._number not in workers or (self.is_stopping and is_idle):
            self._abandon()
        elif sharing == "open" and not self.is_stopping:
            self._batch = self._batch or self._first_batch()
            return self._batch.refill(workers) or has_news
        return has_news

    def _first_batch(self) -> LeasedBatch:
        """Only now is the site's profile in the store."""
        assert self._fetcher is not None
        self.parts = RunParts(self.database, self.job, self.spec, self._pool, Journal(self.database, self.job))
        on_result = partial(self._guard.run, self._fetched)
        return LeasedBatch(self._table, self._number, self.spec.concurrency, self._fetcher, on_result)

    def _fetched(self, number: int, result: FetchResult) -> None:
        if isinstance(result, Cancelled):
            self._answers[number] = None
        else:
            self._answers[number] = pack_reading(result)
            self.job.progress.fetched += result.visit.cost

    def _check_leader(self) -> bool:
        if self.database.is_locked(self.job.id):
            self._registry.heartbeat(self._number)
            if self._batch is not None and self.parts.known_templates is not None:
                self.parts.known_templates.load()
        else:
            self._abandon()
        return True
