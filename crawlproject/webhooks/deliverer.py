"""A background thread that sends whatever is due. Any number of them may share a store."""

from __future__ import annotations

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from crawlproject.model.errors import JobNotFoundError, StorageError
from crawlproject.model.jobs import Job
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.outbox import EVERY_JOB, LEASE_SECONDS, Lease, Outbox, Share
from crawlproject.webhooks.courier import Courier
from crawlproject.webhooks.failure_log import FailureLog
from crawlproject.webhooks.formats import WebhookFormat, standard_format
from crawlproject.webhooks.poster import Poster

logger = logging.getLogger(__name__)
_POLL_SECONDS = 0.05
_UPKEEP_SECONDS = LEASE_SECONDS / 3
# A request that is given up is sent again, so one in flight gets some time to end.
_GRACE_SECONDS = 3.0


class Deliverer:
    """It opens a connection of its own, and leaves alone the jobs of a dialect that is not in `formats`."""

    def __init__(
        self,
        database: Database,
        formats: Mapping[str, WebhookFormat] | None = None,
        share: Share = EVERY_JOB,
        networks_of: Callable[[Job], list[str]] = lambda job: job.allowed_networks,
    ) -> None:
        self._database = database
        self._formats = dict(formats or {})
        self._share = share
        self._networks_of = networks_of
        self._thread = threading.Thread(target=self._run, name="webhooks", daemon=True)
        self._closing = threading.Event()
        self._deadline = math.inf
        self._couriers: dict[Lease, asyncio.Task[None]] = {}
        self._failures = FailureLog()

    def start(self) -> None:
        self._thread.start()

    def close(self, patience: float = 0) -> None:
        """Goes on for up to `patience` seconds while there is something to send. The rest stays in the store."""
        self._deadline = min(self._deadline, time.time() + patience)
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while True:
            try:
                with self._database.reopened() as database:
                    asyncio.run(self._deliver(database))
                return
            except Exception as error:
                _log_trouble(error)
            if self._closing.wait(LEASE_SECONDS):
                return

    async def _deliver(self, database: Database) -> None:
        outbox = Outbox(database, self._share, list(self._formats))
        poster = Poster()
        upkeep_at = 0.0
        try:
            while not self._is_done(outbox):
                if time.monotonic() >= upkeep_at:
                    outbox.renew(self._couriers)
                    outbox.wake_resumed()
                    upkeep_at = time.monotonic() + _UPKEEP_SECONDS
                for lease in outbox.lease_due():
                    self._couriers[lease] = asyncio.create_task(self._carry(database, lease, poster))
                await asyncio.sleep(_POLL_SECONDS)
            if self._couriers:
                outbox.renew(self._couriers)
                await asyncio.wait(self._couriers.values(), timeout=_GRACE_SECONDS)
        finally:
            # This cancels the requests in flight, and must do so before their handles are closed.
            await poster.close()

    def _is_done(self, outbox: Outbox) -> bool:
        if not self._closing.is_set():
            return False
        return time.time() >= self._deadline or (due_at := outbox.next_due()) is None or due_at > self._deadline

    async def _carry(self, database: Database, lease: Lease, poster: Poster) -> None:
        try:
            with suppress(JobNotFoundError, asyncio.CancelledError):
                job = JobStore(database).find(lease.job_id)
                job.allowed_networks = self._networks_of(job)
                compose = self._formats[job.submission.dialect] if job.submission.dialect else standard_format
                courier = Courier(database, job, lease, compose, poster, self._failures)
                await courier.deliver(lambda: time.time() < self._deadline)
            lease.release()
        except Exception as error:
            # The lease runs out, which makes for a pause before the next try.
            _log_trouble(error)
        finally:
            del self._couriers[lease]


def _log_trouble(error: Exception) -> None:
    logger.error("Webhooks are held up: %s", error, exc_info=None if isinstance(error, StorageError) else error)
