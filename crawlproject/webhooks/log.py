"""A job's delivery log: read it, and queue its events again."""

from __future__ import annotations

from dataclasses import dataclass

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Job
from crawlproject.spec.webhooks import EVENT_PREFIX, DeliveryState
from crawlproject.store.database import Database
from crawlproject.store.webhooks.delivery_log import DeliveryLog, LogEntry
from crawlproject.store.webhooks.subscriptions import has_webhook
from crawlproject.text.formatting import counted, precise_iso_time
from crawlproject.webhooks.failure_log import log_path
from crawlproject.webhooks.formats import event_id_of

_OUTCOMES: tuple[tuple[DeliveryState, str], ...] = (
    ("failed", "failed"),
    ("pending", "not delivered yet, and left to a background process"),
)


@dataclass(frozen=True, slots=True)
class Delivery:
    """One event in a job's delivery log."""

    event_id: str
    # The event's place in the job's log. Give the last one as `after` to read on.
    number: int
    type: str
    # The page's, for a page event.
    url: str | None
    state: DeliveryState
    attempts: int
    last_status: int | None
    last_error: str | None
    created_at: str
    last_attempt_at: str | None
    next_attempt_at: str | None


def deliveries(
    database: Database, job: Job, after: int = 0, limit: int = 100, state: DeliveryState | None = None
) -> list[Delivery]:
    """In the order of the events. A job without a webhook has none."""
    return [_delivery(job, entry) for entry in DeliveryLog(database, job).entries(after, limit, state)]


def require_webhook(database: Database, job: Job) -> None:
    if not has_webhook(database, job):
        raise InvalidParameterError(f"webhook: job {job.id} has none")


def redeliver(database: Database, job: Job, event_id: str | None = None) -> int:
    """Queue that event, or all that failed, for a sender. Raises InvalidParameterError if there is no such event."""
    require_webhook(database, job)
    log = DeliveryLog(database, job)
    if event_id is None:
        return log.queue_again(None)
    digits = event_id.rpartition("_")[2][:9]
    found = deliveries(database, job, int(digits) - 1, 1) if digits.isdecimal() else []
    if not found or found[0].event_id != event_id:
        raise InvalidParameterError(f"event_id: job {job.id} has no delivery {event_id[:80]!r}")
    log.queue_again(found[0].number)
    return 1


def undelivered_note(database: Database, job: Job) -> str | None:
    """A line for the user of a job that has ended, if some of its events have not arrived."""
    log = DeliveryLog(database, job)
    counts = log.counts()
    parts = [f"{counted(counts[state], 'event')} {outcome}" for state, outcome in _OUTCOMES if state in counts]
    if not parts:
        return None
    cause = f" ({error})" if (error := log.last_error()) else ""
    its_log = f" That process logs to {log_path(database.home)}." if "pending" in counts else ""
    return f"Webhook: {'; '.join(parts)}{cause}.{its_log} See: crawlproject webhooks {job.id}"


def _delivery(job: Job, entry: LogEntry) -> Delivery:
    is_retried = entry.state == "pending" and entry.attempts > 0
    return Delivery(
        event_id=event_id_of(job, entry.number),
        number=entry.number,
        type=EVENT_PREFIX + entry.type,
        url=entry.url,
        state=entry.state,
        attempts=entry.attempts,
        last_status=entry.last_status,
        last_error=entry.last_error,
        created_at=precise_iso_time(entry.created_at),
        last_attempt_at=precise_iso_time(entry.last_attempt_at) if entry.last_attempt_at else None,
        next_attempt_at=precise_iso_time(entry.due_at) if is_retried and entry.due_at else None,
    )
