"""A job's webhook, and the log of what was sent to it."""

from __future__ import annotations

from typing import Any, NamedTuple

import orjson

from crawlproject.model.errors import InvalidParameterError, StorageError
from crawlproject.model.jobs import EventType, Job
from crawlproject.model.webhooks import DeliveryState, Webhook
from crawlproject.store.database import Database
from crawlproject.store.sql import json_text, placeholders


class Subscription(NamedTuple):
    webhook: Webhook
    # The signing secret of the job's own process, if it had one.
    process_secret: str | None = None


class LogEntry(NamedTuple):
    number: int
    type: EventType
    url: str | None
    created_at: float
    state: DeliveryState
    attempts: int
    last_status: int | None
    last_error: str | None
    last_attempt_at: float | None
    # When the job's webhook is next tried, whichever event is first in line.
    due_at: float | None


def subscribe(database: Database, job: Job, webhook: Webhook) -> None:
    """Belongs in the transaction that creates the job."""
    database.query(
        "INSERT INTO webhooks (job, sealed, event_types) VALUES (?, ?, ?)",
        (job.number, _seal(database, webhook.model_dump(mode="json")), json_text(webhook.events)),
    )


def has_webhook(database: Database, job: Job) -> bool:
    return bool(database.query("SELECT 1 FROM webhooks WHERE job = ?", (job.number,)))


def subscription_of(database: Database, job: Job) -> Subscription | None:
    from crawlproject.store.secrets import unseal

    for sealed, secret in database.query("SELECT sealed, sealed_secret FROM webhooks WHERE job = ?", (job.number,)):
        try:
            webhook = Webhook.model_validate(unseal(database.home, sealed))
            return Subscription(webhook, secret and unseal(database.home, secret)["secret"])
        except InvalidParameterError:
            raise StorageError("the webhook was stored under another key; check CRAWLPROJECT_SECRET_KEY") from None
    return None


def take_over(database: Database, job: Job, chosen_secret: str | None, default_secret: str) -> None:
    """A process starts to deliver the job's events at once. Whoever goes on after it signs with the same secret."""
    chosen, default = (secret and _seal(database, {"secret": secret}) for secret in (chosen_secret, default_secret))
    database.query(
        "UPDATE webhooks SET sealed_secret = coalesce(?, sealed_secret, ?), due_at = 0 WHERE job = ?",
        (chosen, default, job.number),
    )


def _seal(database: Database, secrets: dict[str, Any]) -> bytes:
    # Every job asks whether it has a webhook, and one without must not pay for this import.
    from crawlproject.store.secrets import seal

    return seal(database.home, secrets)


class DeliveryLog:
    """Has the events that were tried, and as pending those that wait behind them."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number

    def entries(self, after: int, limit: int) -> list[LogEntry]:
        source, values = self._source()
        rows = self._database.query(
            f"""SELECT number, type, url, created_at, coalesce(state, 'pending'), coalesce(attempts, 0),
                       last_status, last_error, last_attempt_at, due_at
                {source} AND number > ? ORDER BY number LIMIT ?""",
            (*values, after, limit),
        )
        return list(map(LogEntry._make, rows))

    def counts(self) -> dict[DeliveryState, int]:
        source, values = self._source()
        return dict(self._database.query(f"SELECT coalesce(state, 'pending'), count(*) {source} GROUP BY 1", values))

    def last_error(self) -> str | None:
        rows = self._database.query(
            """SELECT last_error FROM deliveries WHERE job = ? AND state != 'delivered' AND last_error IS NOT NULL
               ORDER BY last_attempt_at DESC LIMIT 1""",
            (self._job,),
        )
        return rows[0][0] if rows else None

    def queue_again(self, number: int | None) -> int:
        """That event, or with None all that failed. It also ends the wait for the next retry. Returns the count."""
        condition, values = ("state = 'failed'", ()) if number is None else ("event = ?", (number,))
        with self._database.transaction():
            self._database.query("UPDATE webhooks SET due_at = 0, failing_since = NULL WHERE job = ?", (self._job,))
            queued = self._database.query(
                f"UPDATE deliveries SET state = 'pending', failures = 0 WHERE job = ? AND {condition} RETURNING 1",
                (self._job, *values),
            )
        return len(queued)

    def _source(self) -> tuple[str, list[Any]]:
        rows = self._database.query("SELECT event_types FROM webhooks WHERE job = ?", (self._job,))
        types = orjson.loads(rows[0][0]) if rows else [""]
        sql = f"""FROM events JOIN webhooks ON webhooks.job = events.job
                  LEFT JOIN deliveries ON deliveries.job = events.job AND event = number
                  WHERE events.job = ? AND type IN ({placeholders(types)})
                        AND (state IS NOT NULL OR number > seen_through)"""
        return sql, [self._job, *types]
