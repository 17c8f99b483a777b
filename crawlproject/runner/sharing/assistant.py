"""A process that fetches and reads for a job that another process runs."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from crawlproject.frontier.visit_book import Fetch
from crawlproject.model.errors import PageError, StorageError
from crawlproject.model.jobs import Progress, StopReason
from crawlproject.model.pages import Row
from crawlproject.model.visits import Reading, Reply
from crawlproject.runner.conversions import Conversions
from crawlproject.runner.fetcher import Equipment, LocalFetcher
from crawlproject.runner.guard import Guard
from crawlproject.runner.job_run import JobRun
from crawlproject.runner.sharing.hand import Hand
from crawlproject.runner.sharing.messages import Answer, pack_answer
from crawlproject.runner.sharing.rounds import BUSY_SECONDS, CHECK_SECONDS, IDLE_SECONDS, Rounds
from crawlproject.store.fetches import Crew, FetchTable
from crawlproject.store.journal import Journal
from crawlproject.store.results import Results

if TYPE_CHECKING:
    from crawlproject.model.language_models import ModelEndpoint
    from crawlproject.scope.rules import LinkRules


class AssistantRun(JobRun):
    """It ends with the leader's run. Stopping it, or its failure, leaves the job to go on without it."""

    owns_job = False

    def _begin(self, endpoint: ModelEndpoint | None, only_if_queued: bool) -> None:
        self.job.progress = Progress()
        self._crew = Crew(self.database, self.job)
        self._table = FetchTable(self.database, self.job)
        self._number, self._lock = self._crew.join()
        self._fetcher: LocalFetcher | None = None
        self._answers: dict[int, bytes | None] = {}
        self._is_over = asyncio.Event()
        self._guard = Guard(self._abandon)

    @property
    def exit_status(self) -> int:
        return int(self.job.error_code is not None)

    def answered(self, fetch: Fetch, result: Reply | PageError | None) -> None:
        assert self._fetcher is not None
        self._guard.run(self._fetcher.answered, fetch, result)

    def stop(self, reason: StopReason) -> None:
        super().stop(reason)
        if self._fetcher is not None:
            self._fetcher.halt()

    def _review(self) -> None:
        """The outputs are the leader's."""

    def is_stop_requested(self) -> bool:
        return False

    async def _work(
        self, rules: LinkRules, send: Callable[[Fetch], None], emit: Callable[[Row], Awaitable[None]]
    ) -> None:
        self._send = send
        all_rounds = [
            Rounds(self._guard.run, self._exchange, BUSY_SECONDS, IDLE_SECONDS),
            Rounds(self._guard.run, self._check_leader, CHECK_SECONDS, CHECK_SECONDS),
        ]
        await self._is_over.wait()
        for rounds in all_rounds:
            rounds.cancel()
        if self._fetcher is not None:
            self._fetcher.halt()
            self._fetcher.close()
        self._guard.raise_fault()

    def _end(self) -> None:
        with suppress(StorageError):  # The leader sees that the lock is gone.
            self._crew.dismiss(self._number)
        self._lock.release()

    def _abandon(self) -> None:
        self._guard.is_closed = True
        self._is_over.set()

    def _exchange(self) -> bool:
        has_news = bool(self._answers)
        if has_news:
            self._table.answer(self._number, self._answers)
            self._answers = {}
        sharing, workers = self._crew.state()
        if sharing == "halted" and not self.is_stopping:
            self.stop("user")
        is_idle = self._fetcher is None or (self._hand.is_empty and not self._answers)
        if self._number not in workers or (self.is_stopping and is_idle):
            self._abandon()
        elif sharing == "open" and not self.is_stopping:
            if self._fetcher is None:
                self._prepare_to_fetch()
            return self._hand.refill(workers) or has_news
        return has_news

    def _prepare_to_fetch(self) -> None:
        """Only now is the site's profile in the store."""
        database, job, spec = self.database, self.job, self.spec
        conversions = Conversions(spec, self._pool, Journal(database, job), Results(database, job))
        equipment = Equipment(database, job, spec, self._pool, conversions, self.ladder, self._send, self._guard.run)
        self._fetcher = LocalFetcher(equipment, self._record)
        self._hand = Hand(self._table, self._number, spec.concurrency, self._fetcher)

    def _record(self, fetch: Fetch, reading: Reading | None) -> None:
        assert self._fetcher is not None
        progress = self.job.progress
        answer = None if reading is None else pack_answer(Answer(reading, progress.unrendered))
        self._answers[self._hand.finish(fetch)] = answer
        progress.unrendered = 0
        progress.fetched += reading is not None and reading.visit.counted
        self._fetcher.pump()

    def _check_leader(self) -> bool:
        if self.database.is_locked(self.job.id):
            self._crew.beat(self._number)
        else:
            self._abandon()
        return True
