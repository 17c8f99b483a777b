"""Write what is extracted after a page is stored: with a model, for another job, or merged."""

from __future__ import annotations

from dataclasses import replace

from crawlproject.records.compression import pack, unpack
from crawlproject.records.extraction import Extraction
from crawlproject.records.jobs import Job
from crawlproject.records.pages import Row
from crawlproject.records.row_splitting import DATA_SKIPS
from crawlproject.records.templates import PlainData
from crawlproject.scope.keys import url_key
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.bodies import Bodies
from crawlproject.store.pages.page_rows import RowLog
from crawlproject.store.pages.visit_columns import VISIT_COLUMNS
from crawlproject.store.sql import LAST_POSITION, json_text

_URL_COLUMNS = "number, key, url, depth, parent_url, state, http_status, visit_key, item"
_FINAL = """coalesce(extractions.extraction, visits.extraction)
            FROM visits LEFT JOIN extractions ON extractions.job = visits.job AND extractions.key = visits.key"""
_THE_VISIT = "visits.job = ? AND visits.key = ?"
_COPIED_COLUMNS = ", ".join(name for name in VISIT_COLUMNS if name not in ("counted", *PlainData._fields))


class Extractions:
    """A job's extracted data that replaces what was extracted when the page was parsed."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        self._bodies = Bodies(database, job)
        self._tables = JobTables(database, job)

    def save(self, visit_key: str, extraction: Extraction, is_retried: bool = False) -> Extraction:
        """Returns the extraction that is now stored. One that the user retried is replaced only by another retry."""
        if is_retried:
            self._tables.unpack()
        place = (self._job.number, visit_key)
        save = self._database.dialect.upsert("extractions", ("job", "key"), ("extraction", "is_retried"))
        if self._database.query(
            f"{save} WHERE excluded.is_retried OR NOT extractions.is_retried RETURNING 1",
            (*place, pack(extraction), is_retried),
        ):
            return extraction
        packed = self._database.value("SELECT extraction FROM extractions WHERE job = ? AND key = ?", place)
        return dict(unpack(packed))

    def of(self, visit_key: str) -> Extraction | None:
        """The page's final data."""
        packed = self._tables.value(f"SELECT {_FINAL} WHERE {_THE_VISIT}", (self._job.number, visit_key))
        return dict(unpack(packed)) if packed else None

    def visit_key_of(self, url: str) -> str | None:
        """Of the page that the job returned at this URL, or that gave no row for its data."""
        sql = "SELECT visit_key FROM urls WHERE job = ? AND url = ? AND (item > 0 OR reason IN (?, ?)) ORDER BY number"
        return next((key for (key,) in self._tables.query(sql, (self._job.number, url, *DATA_SKIPS))), None)

    def structures(self, through: int, limit: int) -> list[tuple[str, bytes | None]]:
        """The URL of each returned page up to that number, and its structure if the job learned templates."""
        return self._tables.query(
            """SELECT url, (SELECT structure FROM visits WHERE visits.job = urls.job AND visits.key = visit_key)
               FROM urls WHERE job = ? AND item <= ? ORDER BY item LIMIT ?""",
            (self._job.number, through, limit),
        )

    def copy_data(self, source: Job) -> None:
        """Give the pages that were copied the final data that they have in the source."""
        keys = self._database.query("SELECT visit_key FROM urls WHERE job = ?", (self._job.number,))
        self._database.execute_many(
            f"""UPDATE visits SET (structure, extraction) = (SELECT visits.structure, {_FINAL} WHERE {_THE_VISIT})
                WHERE {_THE_VISIT}""",
            [(source.number, key, self._job.number, key) for (key,) in keys],
        )

    def save_merged(self, row: Row) -> None:
        self._database.query("UPDATE job_inputs SET merged = ? WHERE job = ?", (json_text(row), self._job.number))

    def copy_pages(self, source: Job, keeps_content: bool) -> None:
        """Copy the pages that another job returned, or that gave no row for their data. Either can then be deleted.

        The pages that link to them come along, as templates are learned with those at hand.
        """
        numbers = (self._job.number, source.number)
        with self._bodies.held():
            JobTables(self._database, source).unpack()
            copied = self._database.query(
                f"""INSERT INTO urls (job, {_URL_COLUMNS}) SELECT ?, {_URL_COLUMNS}
                    FROM urls WHERE job = ? AND (item <= ? OR reason IN (?, ?)) RETURNING visit_key, parent_url""",
                (*numbers, LAST_POSITION if source.source else source.progress.published, *DATA_SKIPS),
            )
            RowLog(self._database, self._job).restore_skipped()
            ignores_query = bool(source.parameters.get("ignore_query"))
            parents = {url_key(url, ignores_query): False for url in dict.fromkeys(url for _, url in copied) if url}
            is_copied = parents | {key: True for key, _ in copied}
            self._database.execute_many(
                f"""INSERT INTO visits (job, counted, {_COPIED_COLUMNS}) SELECT ?, counted AND ?, {_COPIED_COLUMNS}
                    FROM visits WHERE job = ? AND key = ?""",
                [(self._job.number, is_page, source.number, key) for key, is_page in is_copied.items()],
            )
            if not keeps_content:
                self._bodies.forget_contents()
            self._database.query(
                "UPDATE job_inputs SET profile = (SELECT profile FROM job_inputs WHERE job = ?) WHERE job = ?",
                numbers[::-1],
            )
            self._job.progress.returned = len(copied)
            # The pages that showed a broken field have been copied too.
            whole = replace(source, progress=replace(source.progress, broken_fields={}))
            self._job.progress.has_partial_source = whole.has_gaps or (whole.lacks_many_pages and not source.source)
            JobStore(self._database).save_progress(self._job)
