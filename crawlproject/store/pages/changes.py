"""Write what a job with `since` found out about each page."""

from __future__ import annotations

from collections.abc import Iterable

from crawlproject.records.jobs import Change, Job
from crawlproject.records.visits import subject_of
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Item

# These start the key of a removed page's row, and that of a removal which is held back and so is no row.
REMOVED_PREFIX = "removed "
_HELD_PREFIX = "held "
_COLUMNS = ("item", "url", "http_status", "depth", "parent_url", "change", "additions")


class ChangeLog:
    """The verdict on each page of a job with `since`."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._tables = JobTables(database, job)
        self._unwritten: list[Item] = []

    def add(self, item: Item) -> None:
        self._unwritten.append(item)

    def recall(self, visit_key: str) -> tuple[Change, bytes | None] | None:
        """An earlier run's verdict, and its additions to the row."""
        rows = self._database.query(
            "SELECT change, additions FROM changes WHERE job = ? AND visit_key = ?", (self._job, visit_key)
        )
        return rows[0] if rows else None

    def compared_urls(self) -> list[str]:
        """The pages of the baseline that earlier runs gave a verdict on."""
        sql = "SELECT url FROM changes WHERE job = ? AND change IN ('changed', 'unchanged', 'removed')"
        return [url for (url,) in self._database.query(sql, (self._job,))]

    def compared_keys(self) -> set[str]:
        """Of the pages that the latest run gave a verdict on."""
        sql = "SELECT visit_key FROM changes WHERE job = ? AND item IS NOT NULL"
        return {subject_of(key.removeprefix(REMOVED_PREFIX)) for (key,) in self._tables.query(sql, (self._job,))}

    def removals(self) -> list[Item]:
        """Those that earlier runs found."""
        rows = self._database.query(
            """SELECT visit_key, url, http_status, depth, parent_url, additions FROM changes
               WHERE job = ? AND change = 'removed'""",
            (self._job,),
        )
        return [Item(0, *page)._replace(change="removed", additions=additions) for *page, additions in rows]

    def held(self) -> set[str]:
        """The keys of the pages whose removal the job held back."""
        rows = self._tables.query("SELECT visit_key FROM changes WHERE job = ? AND change = 'held'", (self._job,))
        return {key.removeprefix(_HELD_PREFIX) for (key,) in rows}

    def hold(self, keys: Iterable[str]) -> None:
        """In the place of those that an earlier run held."""
        self._database.query("DELETE FROM changes WHERE job = ? AND change = 'held'", (self._job,))
        self._database.execute_many(
            "INSERT INTO changes (job, visit_key, url, change) VALUES (?, ?, ?, 'held')",
            [(self._job, _HELD_PREFIX + key, key) for key in keys],
        )

    def forget_order(self) -> None:
        self._database.query("UPDATE changes SET item = NULL WHERE job = ?", (self._job,))

    def write(self) -> None:
        if not self._unwritten:
            return
        self._database.execute_many(
            self._database.dialect.upsert("changes", ("job", "visit_key"), _COLUMNS),
            [
                (self._job, item.visit_key, item.number, *item.place, item.change, item.additions)
                for item in self._unwritten
            ],
        )
        self._unwritten.clear()
