"""Send one job's events, one after another, for as long as some are due."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable

from crawlproject.model.errors import PageError, StorageError
from crawlproject.model.jobs import Job
from crawlproject.model.visits import Reply
from crawlproject.net.addresses import AddressPolicy
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.outbox import Errand, Lease
from crawlproject.store.webhooks import Subscription, subscription_of
from crawlproject.webhooks.failure_log import FailureLog
from crawlproject.webhooks.formats import Message, PageNotReadyError, WebhookFormat, event_id_of
from crawlproject.webhooks.poster import Poster
from crawlproject.webhooks.retries import attempt_of

logger = logging.getLogger(__name__)
_CONVERSION_WAIT_SECONDS = 0.5


class Courier:
    def __init__(
        self, database: Database, job: Job, lease: Lease, compose: WebhookFormat, poster: Poster, failures: FailureLog
    ) -> None:
        self._database = database
        self._job = job
        self._lease = lease
        self._compose = compose
        self._poster = poster
        self._failures = failures

    async def deliver(self, may_go_on: Callable[[], bool]) -> None:
        try:
            subscription = subscription_of(self._database, self._job)
        except StorageError as error:
            if errand := self._lease.next_errand(self._job):
                self._record(errand, PageError("storage_error", str(error)))
            return
        if subscription is None:
            return
        named = [] if self._job.submission.is_remote else [subscription.webhook.address]
        policy = AddressPolicy(named, self._job.allowed_networks)
        while True:
            async with self._poster.turn(subscription.webhook):
                if not may_go_on() or (errand := self._lease.next_errand(self._job)) is None:
                    return
                await self._attempt(errand, subscription, policy)
            # An event that is not posted awaits nothing.
            await asyncio.sleep(0)

    async def _attempt(self, errand: Errand, subscription: Subscription, policy: AddressPolicy) -> None:
        try:
            if (message := self._message(subscription, errand)) is None:
                self._lease.skip(errand.event)
            else:
                self._record(errand, await self._poster.post(subscription.webhook, message, policy))
        except PageNotReadyError:
            self._lease.postpone(_CONVERSION_WAIT_SECONDS)
        except PageError as error:
            self._record(errand, error)

    def _record(self, errand: Errand, result: Reply | PageError) -> None:
        attempt = attempt_of(errand, result)
        if self._lease.record(errand, attempt):
            self._failures.report(self._job, errand, attempt)

    def _message(self, subscription: Subscription, errand: Errand) -> Message | None:
        event = errand.event
        if event.type != "page":
            self._job = JobStore(self._database).find(self._job.id)
        event_id = event_id_of(self._job, event.number)
        try:
            return self._compose(self._database, self._job, subscription, event, event_id)
        except (StorageError, PageNotReadyError):
            raise
        except Exception as error:
            # One traceback is enough for a day of retries.
            if not errand.failures:
                logger.exception("Could not write the webhook event %s", event_id)
            raise PageError("internal_error", f"could not write the event ({type(error).__name__})") from None
