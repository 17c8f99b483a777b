"""Read the earlier visits that a job compares with, and drop those that it is done with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from crawlproject.records.jobs import Job
from crawlproject.records.visits import Capture, Visit
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.pages.bodies import Bodies, joined_with_bodies, whole_columns

_VISIT = whole_columns("baselines", Visit._fields)


class Version(NamedTuple):
    """Identifies one visit in the baseline."""

    key: str
    is_returned: bool
    body_from: int | None


class EarlierResponse(NamedTuple):
    version: Version
    url: str
    access: str | None
    # Whether it can stand for a new one, should the site say that the page is not modified.
    is_reusable: bool
    headers: bytes | None
    extraction: bytes | None


class EarlierPage(NamedTuple):
    url: str
    depth: int | None
    parent_url: str | None
    is_current: bool
    capture: Capture


class Baseline:
    """A recrawl's own copy of the last good version of each page."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._tables = JobTables(database, job)
        self._by_key = (
            f"FROM baselines {joined_with_bodies(database.dialect, 'baselines')} WHERE job = ? AND baselines.key = ?"
        )
        self._bodies = Bodies(database, job)

    def versions(self) -> list[Version]:
        rows = self._database.query(
            "SELECT key, is_returned, body_from FROM baselines WHERE job = ? ORDER BY key", (self._job,)
        )
        return [Version(key, bool(is_returned), body_from) for key, is_returned, body_from in rows]

    def latest_response(self, key: str) -> EarlierResponse | None:
        for is_returned, body_from, *facts in self._database.query(
            """SELECT is_returned, body_from, url, access, is_current AND NOT was_rendered, headers, extraction
               FROM baselines WHERE job = ? AND key = ? ORDER BY is_returned LIMIT 1""",
            (self._job, key),
        ):
            return EarlierResponse(Version(key, bool(is_returned), body_from), *facts)
        return None

    def visit(self, version: Version) -> Visit:
        [row] = self._database.query(
            f"SELECT {_VISIT} {self._by_key} AND is_returned = ?", (self._job, version.key, version.is_returned)
        )
        return Visit(*row)

    def page(self, key: str) -> EarlierPage:
        """The version that was returned."""
        [(url, depth, parent_url, is_current, *response, extraction)] = self._database.query(
            f"""SELECT url, depth, parent_url, is_current, content_type, headers,
                       {whole_columns("baselines", ["content", "body"])}, fetched_with, proxied, final_url, extraction
                {self._by_key} AND is_returned""",
            (self._job, key),
        )
        capture = Capture(0, *response)._replace(extraction=extraction)
        return EarlierPage(url, depth, parent_url, is_current, capture)

    def returned_pages(self) -> dict[str, str]:
        """The URL of each version that was returned, by its key."""
        sql = "SELECT key, url FROM baselines WHERE job = ? AND is_returned"
        return dict(sorted(self._tables.query(sql, (self._job,))))

    def extraction(self, key: str) -> bytes | None:
        """Of the version that was returned, unless it has been dropped."""
        sql = "SELECT extraction FROM baselines WHERE job = ? AND key = ? AND is_returned"
        return next((packed for (packed,) in self._database.query(sql, (self._job, key))), None)

    def findings(self) -> Iterator[tuple[Any, ...]]:
        """What the job itself has seen: first its URLs' keys, then each visit's key, outcome, status and cause."""
        yield from self._database.query("SELECT key FROM urls WHERE job = ?", (self._job,))
        yield from self._database.query(
            "SELECT key, outcome, http_status, reason, detail FROM visits WHERE job = ? ORDER BY key", (self._job,)
        )

    def duplicates(self) -> set[str]:
        """The keys of the pages that the job itself read and skipped as copies of one other page.

        A page that repeats several others has a detail. It is still what it was, so it is not among them.
        """
        sql = """SELECT key FROM urls
                 WHERE job = ? AND reason = 'duplicate_page' AND visit_key IS NOT NULL AND detail IS NULL"""
        return {key for (key,) in self._database.query(sql, (self._job,))}

    def drop(self, versions: Iterable[Version]) -> None:
        versions = list(versions)
        with self._bodies.held():
            self._database.execute_many(
                "DELETE FROM baselines WHERE job = ? AND key = ? AND is_returned = ?",
                [(self._job, key, is_returned) for key, is_returned, _ in versions],
            )
            self._bodies.release((first_job, key) for key, _, first_job in versions if first_job is not None)
