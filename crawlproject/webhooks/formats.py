"""What is posted for an event: our own format, what the vendors' formats share, and the signing secrets."""

from __future__ import annotations

import base64
import hmac
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson
import standardwebhooks

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.spec.webhooks import EVENT_PREFIX, SECRET_PREFIX, secret_key
from crawlproject.store.database import Database
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.pages.events import Event
from crawlproject.store.pages.results import Item, Results
from crawlproject.store.secrets import keyed_digest
from crawlproject.store.undelivered import Undelivered, undelivered_of
from crawlproject.store.webhooks.subscriptions import Subscription
from crawlproject.text.formatting import precise_iso_time


class Message(NamedTuple):
    """The body and headers of one request. The webhook's own headers, a content type and a user agent are added."""

    body: bytes
    headers: dict[str, str]


class PageNotReadyError(Exception):
    """A resumed job is converting the page again, so its event must wait."""


@dataclass(frozen=True, slots=True)
class OutgoingEvent:
    """An event that is about to be posted, with all that a format needs to write its message."""

    database: Database
    job: Job
    subscription: Subscription
    event: Event

    @property
    def id(self) -> str:
        return event_id_of(self.job, self.event.number)

    @property
    def timestamp(self) -> str:
        return precise_iso_time(self.event.created_at)

    @property
    def metadata(self) -> dict[str, Any]:
        return self.subscription.webhook.metadata

    def page(self) -> Item:
        """For a page event. Raises PageNotReadyError."""
        assert self.event.position is not None
        [item] = Results(self.database, self.job).published(self.event.position - 1, self.event.position)
        if item.content is None and self.job.status == "running":
            raise PageNotReadyError
        return item

    def undelivered(self) -> Undelivered:
        """The counts of the job's earlier events that have not arrived."""
        return undelivered_of(self.database, self.job.number, self.event.number) or Undelivered(0, 0)

    def undelivered_field(self, name: str) -> dict[str, Any]:
        """What a vendor's final event gains. Its body stays the vendor's own as long as every earlier event arrived."""
        return {name: counts._asdict()} if self.event.outcome and (counts := self.undelivered()).total else {}


# Called for every attempt at an event that the webhook asked for. None means that it is not sent.
WebhookFormat = Callable[[OutgoingEvent], Message | None]


def standard_format(outgoing: OutgoingEvent) -> Message:
    """Follows https://www.standardwebhooks.com."""
    body = orjson.dumps(
        {
            "id": outgoing.id,
            "type": EVENT_PREFIX + outgoing.event.type,
            "timestamp": outgoing.timestamp,
            "job_id": outgoing.job.id,
            "metadata": outgoing.metadata,
            "data": outgoing.page().row() if outgoing.event.type == "page" else _job_data(outgoing),
        }
    )
    subscription = outgoing.subscription
    secret = subscription.webhook.secret or subscription.process_secret or signing_secret(outgoing.database)
    now = datetime.now(UTC).replace(microsecond=0)
    signature = standardwebhooks.Webhook(secret_key(secret)).sign(outgoing.id, now, body)
    headers = {"webhook-id": outgoing.id, "webhook-timestamp": str(int(now.timestamp()))}
    return Message(body, headers | {"webhook-signature": signature})


def _job_data(outgoing: OutgoingEvent) -> dict[str, Any]:
    job, outcome = outgoing.job, outgoing.event.outcome
    data = {"url": job.url, "kind": job.submission.kind, **(outcome or {})}
    if job.schedule:
        data["schedule"] = {"id": job.schedule, "name": None}
        with suppress(JobNotFoundError):
            data["schedule"]["name"] = ScheduleStore(outgoing.database).find(job.schedule).name
    if outcome:
        data["undelivered_events"] = outgoing.undelivered()._asdict()
    if outcome and job.parameters.get("merge"):
        data["merged"] = Results(outgoing.database, job).merged()
    return data


def event_id_of(job: Job, number: int) -> str:
    return f"evt_{job.id}_{number}"


def signing_secret(database: Database) -> str:
    """CRAWLPROJECT_WEBHOOK_SECRET, else one that follows from the store's key. Always in the `whsec_` form."""
    if chosen := os.environ.get("CRAWLPROJECT_WEBHOOK_SECRET"):
        return _standard_form(secret_key(chosen))
    return _standard_form(bytes.fromhex(keyed_digest(database.home, b"webhook signing secret")))


def derived_secret(database: Database, purpose: str) -> bytes:
    """32 bytes that tell nothing of the signing secret, or of the secret for another purpose."""
    return hmac.digest(secret_key(signing_secret(database)), f"secret for {purpose}".encode(), "sha256")


def _standard_form(key: bytes) -> str:
    return SECRET_PREFIX + base64.b64encode(key).decode()
