"""The log of what was sent to a job's webhook."""

from __future__ import annotations

from typing import Any, NamedTuple

import orjson

from crawlproject.records.jobs import EventType, Job
from crawlproject.spec.webhooks import DeliveryState
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.sql import Dialect, placeholders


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


class DeliveryLog:
    """The delivery state of each of a job's webhook events. One that has not been tried yet shows as pending."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._tables = JobTables(database, job)

    def entries(self, after: int, limit: int, state: DeliveryState | None = None) -> list[LogEntry]:
        columns = """number, type, url, created_at, coalesce(state, 'pending'), coalesce(attempts, 0),
                     last_status, last_error, last_attempt_at, due_at"""
        rest = "AND number > ? AND ? IN ('', coalesce(state, 'pending')) ORDER BY number LIMIT ?"
        return list(map(LogEntry._make, self._select(columns, rest, after, state or "", limit)))

    def counts(self) -> dict[DeliveryState, int]:
        return dict(self._select("coalesce(state, 'pending'), count(*)", "GROUP BY 1"))

    def last_error(self) -> str | None:
        error: str | None = self._database.value(
            """SELECT last_error FROM deliveries WHERE job = ? AND state != 'delivered' AND last_error IS NOT NULL
               ORDER BY last_attempt_at DESC LIMIT 1""",
            (self._job,),
        )
        return error

    def queue_again(self, number: int | None) -> int:
        """Queue that event again, or all failed ones if it is None, to be sent at once. Returns how many."""
        condition, values = ("state = 'failed'", ()) if number is None else ("event = ?", (number,))
        with self._database.transaction():
            self._tables.unpack()
            self._database.query("UPDATE webhooks SET due_at = 0, failing_since = NULL WHERE job = ?", (self._job,))
            queued = self._database.query(
                f"UPDATE deliveries SET state = 'pending', failures = 0 WHERE job = ? AND {condition} RETURNING 1",
                (self._job, *values),
            )
        return len(queued)

    def _select(self, columns: str, clauses: str, *values: object) -> list[Any]:
        stored = self._database.value("SELECT event_types FROM webhooks WHERE job = ?", (self._job,))
        types = orjson.loads(stored) if stored else [""]

        def sql(dialect: Dialect) -> str:
            return f"""SELECT {columns} FROM events JOIN webhooks ON webhooks.job = events.job
                       LEFT {dialect.join("deliveries", "deliveries.job = events.job AND event = number")}
                       WHERE events.job = ? AND type IN ({placeholders(types)})
                             AND (state IS NOT NULL OR number > seen_through) {clauses}"""

        return self._tables.query(sql, (self._job, *types, *values))
