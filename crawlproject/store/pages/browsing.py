"""The look-ups behind the dashboard's site tree, link trail and rate chart."""

from __future__ import annotations

from typing import NamedTuple, cast

from crawlproject.records.jobs import Job, UrlState
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.sql import placeholders


class SeenUrl(NamedTuple):
    url: str
    state: UrlState
    parent_url: str | None


class RunStart(NamedTuple):
    event: int
    time: float


class Browsing:
    def __init__(self, database: Database, job: Job) -> None:
        self._tables = JobTables(database, job)
        self._job = job.number

    def urls_under(self, prefix: str, states: tuple[UrlState, ...], limit: int) -> list[SeenUrl]:
        """In the order in which they were seen. Links to other sites are left out."""
        rows = self._tables.query(
            f"""SELECT url, state, parent_url FROM urls
                WHERE job = ? AND url >= ? AND url < ? AND state IN ({placeholders(states)})
                      AND coalesce(reason, '') != 'outside_domain'
                ORDER BY number LIMIT ?""",
            (self._job, prefix, prefix + "\x7f", *states, limit),
        )
        return list(map(SeenUrl._make, rows))

    def parent_of(self, url: str) -> str | None:
        sql = "SELECT parent_url FROM urls WHERE job = ? AND url = ? ORDER BY number LIMIT 1"
        return cast(str | None, self._tables.value(sql, (self._job, url)))

    def position_of(self, url: str) -> int | None:
        sql = "SELECT position FROM events WHERE job = ? AND url = ? ORDER BY number LIMIT 1"
        return cast(int | None, self._tables.value(sql, (self._job, url)))

    def latest_start(self) -> RunStart | None:
        rows = self._tables.query(
            "SELECT number, created_at FROM events WHERE job = ? AND type = 'started' ORDER BY number DESC LIMIT 1",
            (self._job,),
        )
        return RunStart(*rows[0]) if rows else None

    def pages_by_step(self, start: RunStart, seconds: float) -> dict[int, int]:
        """How many pages the run returned in each step of that length, counted from 0."""
        # Not a cast: SQLite's cuts off, and PostgreSQL's rounds.
        rows = self._tables.query(
            """SELECT round((created_at - ?) / ? - 0.499999), count(*) FROM events
               WHERE job = ? AND number > ? AND type = 'page' GROUP BY 1""",
            (start.time, seconds, self._job, start.event),
        )
        return {int(step): count for step, count in rows}
