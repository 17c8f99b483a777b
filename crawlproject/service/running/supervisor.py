"""Start a queue's jobs, and recover those whose process died."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple, Protocol

from crawlproject.records.errors import JobNotFoundError, StorageError
from crawlproject.service.health import Problem
from crawlproject.store.database import Database
from crawlproject.store.jobs.queue import JobQueue

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 0.25


class JobExit(NamedTuple):
    """A process has finished with a job. `crash` says how that process died, if it did."""

    job_id: str
    crash: str | None = None


class Runners(Protocol):
    """Where jobs run: local worker processes, or scrapyd nodes."""

    @property
    def job_ids(self) -> Collection[str]:
        """The jobs that were placed and have not exited."""

    def place(self, job_ids: list[str]) -> None:
        """Start as many of them as can start now, in order."""

    def exits(self, seconds: float) -> Iterator[JobExit]:
        """Waits that long at most, and less after `wake`."""

    def wake(self) -> None: ...

    def problems(self) -> list[Problem]:
        """It is called from other threads."""

    def close(self, lets_jobs_finish: bool) -> Collection[str]:
        """Returns the jobs whose processes it ended."""


class Supervisor:
    """A thread that starts a queue's jobs, up to `max_active` at once, and queues again those whose process died.

    Several may serve one queue: a job is run by whoever claims it first.
    """

    def __init__(
        self, database: Database, queue: str, runners: Runners, max_active: int, on_exit: Callable[[str], None]
    ) -> None:
        self._database = database
        self._queue = JobQueue(database, queue)
        self._runners = runners
        self._max_active = max_active
        self._on_exit = on_exit
        self._next_check = 0.0
        self._is_closing = False
        self._is_failing = False
        self._thread = threading.Thread(target=self._run, name=f"supervisor-{queue}", daemon=True)
        self.wake = runners.wake
        self.start = self._thread.start

    def close(self, lets_jobs_finish: bool) -> None:
        self._is_closing = True
        self.wake()
        self._thread.join()
        cut_short = self._runners.close(lets_jobs_finish)
        with suppress(StorageError):  # The next start recovers them.
            for job_id in cut_short:
                self._database.free_lock_of_dead(job_id)
                self._recover(JobExit(job_id))
        self._database.close()

    def problems(self) -> list[Problem]:
        return [Problem("down", "jobs cannot start")] if self._is_failing else self._runners.problems()

    def _run(self) -> None:
        while not self._is_closing:
            try:
                self._place()
                for job_exit in self._runners.exits(_ROUND_SECONDS):
                    self._on_exit(job_exit.job_id)
                    self._recover(job_exit)
                self._is_failing = False
            except Exception as error:
                self._is_failing = True
                logger.error("Jobs cannot start: %s", error, exc_info=not isinstance(error, StorageError))
                time.sleep(1)

    def _place(self) -> None:
        placed = self._runners.job_ids
        others = [ticket for ticket in self._queue.entries() if ticket.job_id not in placed]
        elsewhere = [ticket.job_id for ticket in others if ticket.status == "running"]
        if time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + _ROUND_SECONDS
            for job_id in elsewhere:
                self._recover(JobExit(job_id))
        room = max(0, self._max_active - len(placed) - len(elsewhere))
        self._runners.place([ticket.job_id for ticket in others if ticket.status == "queued"][:room])

    def _recover(self, job_exit: JobExit) -> None:
        with suppress(JobNotFoundError):
            self._queue.recover(*job_exit)
