"""The server's clock."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from crawlproject.records.errors import StorageError
from crawlproject.service.health import Problem
from crawlproject.service.retention import Expired, apply_retention
from crawlproject.service.schedules.firing import fire_due, log_ended_runs
from crawlproject.store.database import Database
from crawlproject.store.settings import store_setting

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_CLEANUP_SECONDS = 60


class CronScheduler:
    """A server's thread that fires the schedules that are due, and deletes the jobs that are past retention."""

    def __init__(self, database: Database, retention_seconds: float | None) -> None:
        self._database = database
        self._retention_seconds = retention_seconds
        self._next_cleanup = 0.0
        self._cleanup: Iterator[Expired] | None = None
        self._failures: dict[str, Problem] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="cron", daemon=True)
        self.start = self._thread.start

    def problems(self) -> list[Problem]:
        return list(self._failures.values())

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._database.close()

    def _run(self) -> None:
        with suppress(StorageError):  # It is only a default for `prune`.
            seconds = self._retention_seconds
            store_setting(self._database, "retention_seconds", str(seconds) if seconds else None)
        while not self._closing.wait(_TICK_SECONDS):
            self._attempt(self._fire, Problem("down", "schedules cannot run"))
            self._attempt(self._clean_up, Problem("degraded", "old jobs cannot be deleted"))

    def _attempt(self, work: Callable[[], None], problem: Problem) -> None:
        try:
            work()
            self._failures.pop(problem.detail, None)
        except Exception as error:
            self._failures[problem.detail] = problem
            logger.error("%s: %s", problem.detail.capitalize(), error, exc_info=not isinstance(error, StorageError))

    def _fire(self) -> None:
        fire_due(self._database, time.time())
        log_ended_runs(self._database)

    def _clean_up(self) -> None:
        """A little at a time, so that schedules still fire."""
        now = time.monotonic()
        if not (kept := self._retention_seconds) or now < self._next_cleanup:
            return
        cleanup = self._cleanup or apply_retention(self._database, time.time() - kept)
        self._cleanup = None
        if any(time.monotonic() > now + _TICK_SECONDS for _ in cleanup):
            self._cleanup = cleanup
        else:
            self._next_cleanup = now + min(_CLEANUP_SECONDS, kept)
