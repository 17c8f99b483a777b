"""Write the rows that a spider and the user's item pipelines made of each page."""

from __future__ import annotations

from crawlproject.records.jobs import Job, Skip
from crawlproject.records.page_rows import PageRows
from crawlproject.records.row_splitting import DATA_SKIPS
from crawlproject.store.database import Database


class RowLog:
    """A page that gave its standard row, with no pipeline of the user's in the way, has no entry."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._has_earlier = bool(database.query("SELECT 1 FROM page_rows WHERE job = ? LIMIT 1", (job.number,)))
        self._unwritten: dict[str, bytes] = {}

    def recall(self, visit_key: str) -> PageRows | None:
        """Those of an earlier run."""
        sql = "SELECT rows FROM page_rows WHERE job = ? AND key = ?"
        found = self._database.query(sql, (self._job, visit_key)) if self._has_earlier else []
        return PageRows.unpack(found[0][0]) if found else None

    def add(self, visit_key: str, rows: PageRows) -> None:
        self._unwritten[visit_key] = rows.pack()

    def skip_page(self, number: int, skip: Skip) -> None:
        """For a job that has no frontier to keep its URL records."""
        self._database.query(
            "UPDATE urls SET state = 'skipped', reason = ?, detail = ?, item = NULL WHERE job = ? AND item = ?",
            (skip.reason, skip.detail, self._job, number),
        )

    def restore_skipped(self) -> None:
        """For the same: put at the end the pages that were copied without a verdict, or whose extraction failed."""
        last = self._database.value("SELECT coalesce(max(item), 0) FROM urls WHERE job = ?", (self._job,))
        self._database.query(
            """UPDATE urls SET state = 'returned', reason = NULL, detail = NULL, item = number + ?
               WHERE job = ? AND state = 'skipped'
                     AND (reason IS NULL OR (reason IN (?, ?) AND detail IS NOT NULL))""",
            (last + 1, self._job, *DATA_SKIPS),
        )

    def write(self) -> None:
        if self._unwritten:
            save = self._database.dialect.upsert("page_rows", ("job", "key"), ("rows",))
            self._database.execute_many(save, [(self._job, *entry) for entry in self._unwritten.items()])
            self._unwritten.clear()
