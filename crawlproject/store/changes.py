"""Write what a job with `since` found out about each page."""

from __future__ import annotations

from crawlproject.model.jobs import Change, Job
from crawlproject.store.database import Database
from crawlproject.store.results import Item
from crawlproject.store.sql import upsert

_SAVE = upsert(
    "changes", ("job", "visit_key"), ("item", "url", "http_status", "depth", "parent_url", "change", "additions")
)


class ChangeLog:
    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._unwritten: list[Item] = []

    def add(self, item: Item) -> None:
        self._unwritten.append(item)

    def recall(self, visit_key: str) -> tuple[Change, bytes | None] | None:
        """An earlier run's verdict, and its additions to the row."""
        rows = self._database.query(
            "SELECT change, additions FROM changes WHERE job = ? AND visit_key = ?", (self._job, visit_key)
        )
        return rows[0] if rows else None

    def removals(self) -> list[Item]:
        """Those that earlier runs found."""
        rows = self._database.query(
            """SELECT visit_key, url, http_status, depth, parent_url, additions FROM changes
               WHERE job = ? AND change = 'removed'""",
            (self._job,),
        )
        return [Item(0, *page)._replace(change="removed", additions=additions) for *page, additions in rows]

    def forget_order(self) -> None:
        self._database.query("UPDATE changes SET item = NULL WHERE job = ?", (self._job,))

    def write(self) -> None:
        if not self._unwritten:
            return
        self._database.execute_many(
            _SAVE,
            [
                (self._job, item.visit_key, item.number, *item.place, item.change, item.additions)
                for item in self._unwritten
            ],
        )
        self._unwritten.clear()
