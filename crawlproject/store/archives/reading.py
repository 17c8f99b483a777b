"""Query a job's rows, whether or not it is archived."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from crawlproject.records.jobs import Job
from crawlproject.store.archives.archive import Archive
from crawlproject.store.database import Database
from crawlproject.store.sql import Dialect

_MOST_COPIES = 3


class JobTables:
    """Runs a SELECT on one job's rows. For an archived job it runs on a temporary copy, so reading writes nothing."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        self._archive = Archive(database, job)
        self._may_be_archived = bool(job.parameters.get("since"))

    def query(self, sql: str | Callable[[Dialect], str], parameters: Sequence[Any] = ()) -> list[Any]:
        """The copy is on SQLite whatever the store is on, so give a statement that needs a dialect as a function."""

        def run(database: Database) -> list[Any]:
            return database.query(sql if isinstance(sql, str) else sql(database.dialect), parameters)

        rows = run(self._database)
        # Asked afterwards, as the job may be archived at any moment.
        if not self._may_be_archived or not self._archive.revision():
            return rows
        with self._database.transaction(writes=False):
            return run(self._copy() if self._archive.exists() else self._database)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        rows = self.query(sql, parameters)
        return rows[0][0] if rows else None

    def unpack(self) -> None:
        """Call this in a transaction that is to change the rows of a job that has ended, or copy them in SQL."""
        if self._may_be_archived:
            self._archive.unpack()

    def _copy(self) -> Database:
        from crawlproject.store.archives.copies import temporary_copy

        copies, key = self._database.archive_copies, (self._job.number, self._archive.revision())
        if key not in copies:
            if len(copies) == _MOST_COPIES:
                copies.pop(next(iter(copies))).close()
            copies[key] = temporary_copy(self._database, self._job, self._archive)
        return copies[key]
