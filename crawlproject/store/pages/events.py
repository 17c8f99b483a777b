"""A job's events. Cursors, live streams and webhooks all read from them."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import orjson

from crawlproject.records.jobs import Change, EventType, Job, UrlRecord
from crawlproject.records.shortfall import problem_of
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Item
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
        self._tables = JobTables(database, job)

    def after(self, number: int, limit: int) -> list[Event]:
        rows = self._tables.query(
            """SELECT number, type, created_at, position, url, outcome FROM events
               WHERE job = ? AND number > ? ORDER BY number LIMIT ?""",
            (self._job.number, number, limit),
        )
        return [Event._make((*row, outcome and orjson.loads(outcome))) for *row, outcome in rows]

    def page_count(self) -> int:
        [(count,)] = self._tables.query(
            "SELECT max(position) FROM events WHERE job = ? AND position IS NOT NULL", (self._job.number,)
        )
        return int(count or 0)

    def last(self) -> tuple[int, EventType | None]:
        """The number and the type of the latest event."""
        rows = self._tables.query(
            "SELECT number, type FROM events WHERE job = ? ORDER BY number DESC LIMIT 1", (self._job.number,)
        )
        return rows[0] if rows else (0, None)

    def add_start(self) -> None:
        if self.last()[1] not in ("started", "page"):
            self._add("started", None)

    def add_end(self) -> None:
        """Nothing is added for a run that only wrote a complete job's output again."""
        job = self._job
        if self.last()[1] == "completed" and job.complete:
            return
        if job.schedule and job.verdict == "incomplete":
            self._add("incomplete", json_text(job.outcome | {"problem": problem_of(job)}))
        self._add(job.status, json_text(job.outcome))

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
        visits = database.dialect.join("visits", "visits.job = events.job AND visits.key = events.visit_key")
        self._with_visits = f"FROM events {visits} WHERE events.job = ? AND visits.outcome = 'page' AND row_number = 0"
        self._from_earlier_runs: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._awaited_rows: Counter[str] = Counter()
        for key, number, depth, parent_url, change in database.query(
            "SELECT visit_key, number, depth, parent_url, change FROM events WHERE job = ? AND position IS NOT NULL",
            (job.number,),
        ):
            self._from_earlier_runs[key].append((number, hash((depth, parent_url))))
            self._awaited_rows[key] += change != "removed"
        self._awaited_total = self._awaited_rows.total()
        self._unwritten: list[tuple[Any, ...]] = []
        self._moved: list[tuple[Any, ...]] = []

    def earlier_pages(self) -> list[tuple[str, str, bytes]]:
        """The visit's key, the URL and the fingerprint of each page that an earlier run handed on."""
        sql = f"SELECT visit_key, events.url, fingerprint {self._with_visits}"
        return self._database.query(sql, (self._job,)) if self._from_earlier_runs else []

    def earlier_records(self, visit_keys: Collection[str]) -> list[UrlRecord]:
        rows = self._database.query(
            f"""SELECT visit_key, events.url, depth, parent_url, events.http_status
                {self._with_visits} ORDER BY position""",
            (self._job,),
        )
        return [
            UrlRecord(-1, key, url, depth, parent_url, http_status=http_status, visit_key=key)
            for key, url, depth, parent_url, http_status in rows
            if key in visit_keys
        ]

    def rows_awaited(self, besides: str) -> int:
        """How many rows earlier runs handed on for the other pages that this run has yet to come to."""
        return self._awaited_total - self._awaited_rows[besides]

    def add(self, item: Item, changes: Sequence[Change | None] = (None,)) -> None:
        """`changes` has an entry for each row: its own change, or None for the page's."""
        self._awaited_total -= self._awaited_rows.pop(item.visit_key, 0)
        earlier = self._from_earlier_runs.pop(item.visit_key, [])
        for number, place in earlier:
            if place != hash((item.depth, item.parent_url)):
                # A page that has recovered leads to it by a shorter way.
                self._moved.append((item.depth, item.parent_url, self._job, number))
        for row_number in range(len(earlier), len(changes)):
            self._unwritten.append((item.visit_key, *item.place, changes[row_number] or item.change, row_number))

    def write(self) -> None:
        """Belongs in the transaction that writes the pages' content."""
        if self._moved:
            sql = "UPDATE events SET depth = ?, parent_url = ? WHERE job = ? AND number = ?"
            self._database.execute_many(sql, self._moved)
            self._moved.clear()
        if not self._unwritten:
            return
        number, position, now = self._events.last()[0], self._events.page_count(), time.time()
        self._database.execute_many(
            """INSERT INTO events (job, number, type, created_at,
                                   position, visit_key, url, http_status, depth, parent_url, change, row_number)
               VALUES (?, ?, 'page', ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [(self._job, number + n, now, position + n, *page) for n, page in enumerate(self._unwritten, 1)],
        )
        self._unwritten.clear()
