"""Count the webhook events that have not arrived, without reading those that have."""

from __future__ import annotations

from typing import NamedTuple

from crawlproject.store.database import Database
from crawlproject.store.sql import LAST_POSITION

# For a row of `deliveries`. The first half lets SQLite use the partial index.
IS_PENDING = "state != 'delivered' AND state = 'pending'"
IS_FAILED = "state != 'delivered' AND state = 'failed'"

# These three are subqueries for a row of `webhooks`. An event gets its row in `deliveries` at its first attempt.
_UNTRIED = """FROM events WHERE events.job = webhooks.job AND events.number > seen_through
              AND event_types LIKE '%"' || type || '"%'"""
_RETRYING = f"FROM deliveries WHERE deliveries.job = webhooks.job AND {IS_PENDING}"
_FAILED = f"FROM deliveries WHERE deliveries.job = webhooks.job AND {IS_FAILED}"

# For a row of `jobs`.
JOB_HAS_PENDING_EVENTS = f"""EXISTS (SELECT 1 FROM webhooks WHERE webhooks.job = jobs.number
                                     AND (EXISTS (SELECT 1 {_UNTRIED}) OR EXISTS (SELECT 1 {_RETRYING})))"""

_COUNTS = f"""SELECT (SELECT count(*) {_UNTRIED} AND events.number < ?)
                     + (SELECT count(*) {_RETRYING} AND event < ?) AS pending,
                     (SELECT count(*) {_FAILED} AND event < ?) AS failed
              FROM webhooks"""


class Undelivered(NamedTuple):
    # Not tried yet, or waiting for a retry.
    pending: int
    # Given up.
    failed: int

    @property
    def total(self) -> int:
        return self.pending + self.failed


def undelivered_of(database: Database, job_number: int, before: int = LAST_POSITION) -> Undelivered | None:
    """Among the job's events with a number below `before`. None if it has no webhook."""
    rows = database.query(f"{_COUNTS} WHERE job = ?", (before, before, before, job_number))
    return Undelivered(*rows[0]) if rows else None


def undelivered_in_store(database: Database) -> Undelivered:
    sql = f"SELECT coalesce(sum(pending), 0), coalesce(sum(failed), 0) FROM ({_COUNTS}) AS counts"
    return Undelivered(*database.query(sql, (LAST_POSITION,) * 3)[0])
