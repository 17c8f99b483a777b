"""Look up what earlier jobs found, as evidence about what the site answers now."""

from __future__ import annotations

from collections.abc import Sequence

from crawlproject.records.jobs import Job
from crawlproject.records.visits import CHECK_PREFIX, LISTING_PREFIX, PARTIAL, Visit
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.pages.bodies import joined_with_bodies, whole_columns
from crawlproject.store.sql import Dialect

_MOST_URLS = 500
_IS_GOOD = "outcome IN ('page', 'redirect', 'listing')"


def outcomes_of_failures(database: Database, job: Job, earlier: Job) -> set[str]:
    """What the earlier job had for the URLs that this one could not read: any of page, failed and unseen."""
    failures = database.query(
        f"""SELECT key FROM visits WHERE job = ? AND key NOT LIKE ? AND reason NOT IN ('not_found', 'soft_404')
                                         AND (outcome = 'failed' OR reason = '{PARTIAL}' OR key LIKE ?)""",
        (job.number, f"{CHECK_PREFIX}%", f"{LISTING_PREFIX}%"),
    )
    tables = JobTables(database, earlier)
    sql = "SELECT CASE WHEN reason IS NULL THEN 'page' ELSE 'failed' END FROM visits WHERE job = ? AND key = ?"
    return {tables.value(sql, (earlier.number, key)) or "unseen" for (key,) in failures}


class StoredHistory:
    """Finds earlier visits: in the job's own baseline if it has one, then in `earlier`, which come newest first."""

    def __init__(self, database: Database, job: Job, earlier: Sequence[Job], without_walls: Job | None) -> None:
        self._database = database
        self._sources = [("baselines", job)] if job.parameters.get("since") else []
        for each in earlier:
            self._sources.append(("visits", each))
            self._sources += [("baselines", each)] if each.parameters.get("since") else []
        self._without_walls = without_walls

    def visit(self, key: str) -> Visit | None:
        """The latest visit with this key that got a page, a redirect or a listing."""
        for table, job in self._sources:
            # Of a baseline's two versions, the one that was not returned is the later.
            order = "ORDER BY is_returned" if table == "baselines" else ""
            if visit := self._find(table, job, key, f"AND {_IS_GOOD} {order}"):
                return visit
        return None

    def check(self, key: str) -> Visit | None:
        """A probe's result in the last job that met no wall, if it was a page, a redirect or "not found"."""
        condition = f"AND ({_IS_GOOD} OR reason IN ('not_found', 'soft_404'))"
        return self._find("visits", self._without_walls, key, condition) if self._without_walls else None

    def pages_under(self, prefix: str) -> list[str]:
        """Some of the URLs that gave a page."""
        for table, job in self._sources:
            if rows := JobTables(self._database, job).query(
                f"""SELECT url FROM {table} WHERE job = ? AND url >= ? AND url < ? AND outcome = 'page' AND counted
                    ORDER BY url LIMIT {_MOST_URLS}""",
                (job.number, prefix, prefix + "\x7f"),
            ):
                return [url for (url,) in rows]
        return []

    def _find(self, table: str, job: Job, key: str, condition: str) -> Visit | None:
        def sql(dialect: Dialect) -> str:
            return f"""SELECT {whole_columns(table, Visit._fields)} FROM {table} {joined_with_bodies(dialect, table)}
                       WHERE job = ? AND {table}.key = ? {condition}"""

        rows = JobTables(self._database, job).query(sql, (job.number, key))
        return Visit(*rows[0]) if rows else None
