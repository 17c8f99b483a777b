"""What is posted for an event: the protocol, and our own format."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any, NamedTuple, Protocol

import orjson
import standardwebhooks

from crawlproject.model.jobs import Job
from crawlproject.model.pages import Row
from crawlproject.model.webhooks import EVENT_PREFIX, secret_key
from crawlproject.model.wording import precise_iso_time
from crawlproject.store.database import Database
from crawlproject.store.events import Event
from crawlproject.store.results import Results
from crawlproject.store.undelivered import Undelivered, undelivered_of
from crawlproject.store.webhooks import Subscription
from crawlproject.webhooks.signing import signing_secret


class Message(NamedTuple):
    """The webhook's own headers, a JSON content type and a user agent are added to these."""

    body: bytes
    headers: dict[str, str]


class PageNotReadyError(Exception):
    """A resumed job is converting the page anew. Its event waits for that."""


class WebhookFormat(Protocol):
    def __call__(
        self, database: Database, job: Job, subscription: Subscription, event: Event, event_id: str, /
    ) -> Message | None:
        """Called for every attempt at an event that the webhook asked for. None means that it is not sent."""


def event_id_of(job: Job, number: int) -> str:
    return f"evt_{job.id}_{number}"


def page_row(database: Database, job: Job, event: Event) -> Row:
    assert event.position is not None
    [item] = Results(database, job).published(event.position - 1, event.position)
    if item.content is None and job.status == "running":
        raise PageNotReadyError
    return item.row()


def undelivered_before(database: Database, job: Job, event: Event) -> Undelivered:
    return undelivered_of(database, job.number, event.number) or Undelivered(0, 0)


def undelivered_field(database: Database, job: Job, event: Event, name: str) -> dict[str, Any]:
    """What a vendor's final event gains. Its body stays the vendor's own as long as every earlier event arrived."""
    if event.outcome and (undelivered := undelivered_before(database, job, event)).total:
        return {name: undelivered._asdict()}
    return {}


def standard_format(database: Database, job: Job, subscription: Subscription, event: Event, event_id: str) -> Message:
    """As https://www.standardwebhooks.com has it."""
    body = orjson.dumps(
        {
            "id": event_id,
            "type": EVENT_PREFIX + event.type,
            "timestamp": precise_iso_time(event.created_at),
            "job_id": job.id,
            "metadata": subscription.webhook.metadata,
            "data": _data(database, job, event),
        }
    )
    secret = subscription.webhook.secret or subscription.process_secret or signing_secret(database)
    now = datetime.now(UTC).replace(microsecond=0)
    signature = standardwebhooks.Webhook(secret_key(secret)).sign(event_id, now, body)
    return Message(
        body, {"webhook-id": event_id, "webhook-timestamp": str(int(now.timestamp())), "webhook-signature": signature}
    )


def _data(database: Database, job: Job, event: Event) -> dict[str, Any]:
    if event.type == "page":
        return page_row(database, job, event)
    data = {"url": job.url, "kind": job.submission.kind, **(event.outcome or {})}
    if event.outcome:
        data["undelivered_events"] = undelivered_before(database, job, event)._asdict()
    if event.outcome and job.parameters.get("merge"):
        data["merged"] = Results(database, job).merged()
    return data
