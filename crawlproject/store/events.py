"""A job's events. Cursors, live streams and webhooks all read from them."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

import orjson

from crawlproject.model.jobs import Change, EventType, Job
from crawlproject.store.database import Database
from crawlproject.store.results import Item
from crawlproject.store.sql import json_text


class Event(NamedTuple):
    number: int
    type: EventType
    created_at: float
    # For a page: its number in `Results.published`, and its URL.
    position: int | None
    url: str | None
    # For the end of a run: `Job.outcome` as it was then.
    outcome: dict[str, Any] | None


class Events:
    """Each run has `started`, its new pages, and its final status. A run that recovers another goes on with it."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job

    def after(self, number: int, limit: int) -> list[Event]:
        rows = self._database.query(
            """SELECT number, type, created_at, position, url, outcome FROM events
               WHERE job = ? AND number > ? ORDER BY number LIMIT ?""",
            (self._job.number, number, limit),
        )
        return [Event._make((*row, outcome and orjson.loads(outcome))) for *row, outcome in rows]

    def page_count(self) -> int:
        [(count,)] = self._database.query(
            "SELECT max(position) FROM events WHERE job = ? AND position IS NOT NULL", (self._job.number,)
        )
        return int(count or 0)

    def last(self) -> tuple[int, EventType | None]:
        """The number and the type of the latest event."""
        rows = self._database.query(
            "SELECT number, type FROM events WHERE job = ? ORDER BY number DESC LIMIT 1", (self._job.number,)
        )
        return rows[0] if rows else (0, None)

    def add_start(self) -> None:
        if self.last()[1] not in ("started", "page"):
            self._add("started", None)

    def add_end(self) -> None:
        """Nothing is added for a run that only wrote a complete job's output again."""
        if not (self.last()[1] == "completed" and self._job.complete):
            self._add(self._job.status, json_text(self._job.outcome))

    def _add(self, kind: str, outcome: str | None) -> None:
        self._database.query(
            "INSERT INTO events (job, number, type, created_at, outcome) VALUES (?, ?, ?, ?, ?)",
            (self._job.number, self.last()[0] + 1, kind, time.time(), outcome),
        )


class PageLog:
    """Adds the page events of one run. A page that an earlier run handed on gets no second one."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._events = Events(database, job)
        logged = database.query("SELECT visit_key FROM events WHERE job = ? AND position IS NOT NULL", (job.number,))
        self._from_earlier_runs = {key for (key,) in logged}
        self._unwritten: list[tuple[Any, ...]] = []

    def add(self, item: Item, change: Change | None = None) -> None:
        if item.visit_key in self._from_earlier_runs:
            self._from_earlier_runs.remove(item.visit_key)
        else:
            self._unwritten.append((item.visit_key, *item.place, change))

    def write(self) -> None:
        """Belongs in the transaction that writes the pages' content."""
        if not self._unwritten:
            return
        number, position, now = self._events.last()[0], self._events.page_count(), time.time()
        self._database.execute_many(
            """INSERT INTO events (job, number, type, created_at,
                                   position, visit_key, url, http_status, depth, parent_url, change)
               VALUES (?, ?, 'page', ?, ?, ?, ?, ?, ?, ?, ?)""",
            [(self._job, number + n, now, position + n, *page) for n, page in enumerate(self._unwritten, 1)],
        )
        self._unwritten.clear()
