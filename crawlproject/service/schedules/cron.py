"""The server's clock."""

from __future__ import annotations

import logging
import threading
import time
from contextlib import suppress

from crawlproject.records.errors import JobRunningError, StorageError
from crawlproject.service.schedules.firing import fire_due, log_ended_runs
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_CLEANUP_SECONDS = 60


class CronScheduler:
    """A server's thread that fires the schedules that are due, and deletes the jobs that are past retention."""

    def __init__(self, database: Database, retention_seconds: float | None) -> None:
        self._database = database
        self._retention_seconds = retention_seconds
        self._next_cleanup = 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="cron", daemon=True)
        self.start = self._thread.start

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._database.close()

    def _run(self) -> None:
        while not self._closing.wait(_TICK_SECONDS):
            try:
                fire_due(self._database, time.time())
                log_ended_runs(self._database)
                if (kept := self._retention_seconds) and time.monotonic() >= self._next_cleanup:
                    self._delete_ended_before(time.time() - kept)
            except Exception as error:
                logger.error("Schedules cannot run: %s", error, exc_info=not isinstance(error, StorageError))

    def _delete_ended_before(self, moment: float) -> None:
        """A batch at a time, between which schedules still fire."""
        jobs = JobStore(self._database)
        old = jobs.ended_before(moment)
        for job in old:
            with suppress(JobRunningError):
                jobs.delete(job)
        self._next_cleanup = 0 if old else time.monotonic() + min(_CLEANUP_SECONDS, time.time() - moment)
