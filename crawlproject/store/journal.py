"""What a running job writes: visits, URL records, events and progress, committed together in batches."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from crawlproject.records.jobs import Job, UrlRecord
from crawlproject.records.profiles import JobProfile
from crawlproject.records.templates import OUTDATED
from crawlproject.records.visits import CHECK_PREFIX, LISTING_PREFIX, PARTIAL, Reading, Rejection, Visit
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.bodies import Bodies, BodyLink, joined_with_bodies, whole_columns
from crawlproject.store.pages.changes import REMOVED_PREFIX, ChangeLog
from crawlproject.store.pages.events import PageLog
from crawlproject.store.pages.page_rows import RowLog
from crawlproject.store.pages.visit_columns import BASELINE_COLUMNS, CAPTURE_FIELDS, VISIT_COLUMNS, VISIT_FIELDS
from crawlproject.store.sql import json_text

if TYPE_CHECKING:
    from crawlproject.store.recrawls.baselines import Version

_NO_CAPTURE = (None,) * len(CAPTURE_FIELDS)
_visit_values = attrgetter(*VISIT_FIELDS)
_capture_values = attrgetter(*CAPTURE_FIELDS)
_RECORD_FIELDS = [field.name for field in fields(UrlRecord)]
_record_values = attrgetter(*_RECORD_FIELDS)
# One that is cut off, or is a web page, may be a transient failure.
_IS_BAD_SITEMAP = f"key LIKE '{LISTING_PREFIX}%' AND reason IN ('file_type', '{PARTIAL}')"
# What a resumed job asks for again. Misses are failures, and also what was not found or robots.txt forbade.
Retry = Literal["failures", "misses", "everything"]


class Journal:
    """Collects what a run finds, and writes it in one transaction at each `commit`."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        self._save_record = database.dialect.upsert("urls", ("job", _RECORD_FIELDS[0]), _RECORD_FIELDS[1:])
        self._save_visit = database.dialect.upsert("visits", ("job", VISIT_COLUMNS[0]), VISIT_COLUMNS[1:])
        self.pages = PageLog(database, job)
        self.rows = RowLog(database, job)
        self.changes = ChangeLog(database, job)
        self.bodies = Bodies(database, job)
        self._readings: dict[str, Reading] = {}
        self._unmodified: list[Version] = []
        self._rejections: list[Rejection] = []
        self._contents: dict[str, bytes] = {}
        # A run works the URL records out again, unless its job copied them from another.
        self._replaces_records = job.source is None

    def reopen(self, retry: Retry = "failures") -> dict[str, int]:
        """Drop what must be fetched or converted again. Returns the other visits' keys, and what each costs."""
        number = self._job.number
        with self._database.transaction():
            self._database.query("DELETE FROM visits WHERE job = ? AND ?", (number, retry == "everything"))
            if self._database.query(
                f"""DELETE FROM visits WHERE job = ? AND ({_IS_BAD_SITEMAP} OR outcome IN ('failed', 'refused')
                    AND reason <> 'file_type' AND (? OR reason NOT IN ('not_found', 'soft_404', 'robots_txt')))
                    AND (SELECT 1 FROM changes WHERE changes.job = visits.job
                         AND visit_key = '{REMOVED_PREFIX}' || visits.key) IS NULL RETURNING 1""",
                (number, retry == "misses"),
            ):
                # They showed the site as it was when those failed.
                self._database.query("DELETE FROM visits WHERE job = ? AND key LIKE ?", (number, f"{CHECK_PREFIX}%"))
            provisional = "job = ? AND profile IS NOT NULL AND NOT profile_is_final"
            if self._database.query(f"UPDATE job_inputs SET profile = NULL WHERE {provisional} RETURNING 1", (number,)):
                self.bodies.forget_contents()
        costs = "SELECT key, CASE WHEN counted THEN 1 + steps ELSE 0 END FROM visits WHERE job = ?"
        return dict(self._database.query(costs, (number,)))

    def recall(self, key: str) -> Visit:
        [row] = self._database.query(
            f"""SELECT {whole_columns("visits", Visit._fields)}
                FROM visits {joined_with_bodies(self._database.dialect, "visits")}
                WHERE job = ? AND visits.key = ?""",
            (self._job.number, key),
        )
        return Visit(*row)

    def add_visit(self, key: str, reading: Reading) -> None:
        self._readings[key] = reading

    def add_unmodified(self, version: Version) -> None:
        """The baseline's visit holds as of now."""
        self._unmodified.append(version)

    def reject(self, rejection: Rejection) -> None:
        """So that no later job, cache or resumed run takes the visit for a page."""
        self._rejections.append(rejection)

    def add_content(self, key: str, content: bytes) -> None:
        self._contents[key] = content

    def save_profile(self, profile: JobProfile, is_final: bool) -> None:
        self._database.query(
            "UPDATE job_inputs SET profile = ?, profile_is_final = ? WHERE job = ?",
            (json_text(profile), is_final, self._job.number),
        )

    def commit(self, records: Iterable[UrlRecord]) -> None:
        number = self._job.number
        may_borrow = any(reading.body_from for reading in self._readings.values())
        with self.bodies.held() if may_borrow else self._database.transaction():
            if self._replaces_records:
                self._database.query("DELETE FROM urls WHERE job = ?", (number,))
                self.changes.forget_order()
            if self._readings:
                self._write_visits()
            if self._unmodified:
                self._copy_unmodified()
            if self._rejections:
                self._write_rejections()
            if self._contents:
                self.bodies.save_contents(self._contents)
            self._database.execute_many(self._save_record, ((number, *_record_values(record)) for record in records))
            self.changes.write()
            self.rows.write()
            self.pages.write()
            JobStore(self._database).save_progress(self._job)
        self._replaces_records = False
        self._readings.clear()
        self._unmodified.clear()
        self._rejections.clear()
        self._contents.clear()

    def _write_visits(self) -> None:
        links = self.bodies.save(self._readings)
        rows = []
        for key, (visit, capture, *_) in self._readings.items():
            captured = _capture_values(capture) if capture else _NO_CAPTURE
            rows.append((self._job.number, key, *_visit_values(visit), *captured, *links.get(key, BodyLink())))
        self._database.execute_many(self._save_visit, rows)

    def _write_rejections(self) -> None:
        self._database.execute_many(
            "UPDATE visits SET outcome = ?, reason = ?, detail = ? WHERE job = ? AND key = ?",
            [(each.outcome, each.reason, each.detail, self._job.number, each.key) for each in self._rejections],
        )

    def _copy_unmodified(self) -> None:
        """Only the data of a page that was returned is final."""
        columns = ", ".join(BASELINE_COLUMNS)
        self._database.execute_many(
            f"""INSERT INTO visits (job, fetched_at, template, {columns})
                SELECT job, ?, CASE WHEN NOT is_returned THEN '{OUTDATED}' END, {columns} FROM baselines
                WHERE job = ? AND key = ? AND is_returned = ?""",
            [(time.time(), self._job.number, key, is_returned) for key, is_returned, _ in self._unmodified],
        )
