"""Config fingerprints, which tell whether two jobs can be compared with each other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.sql import LAST_POSITION

# A wall may stand for many nights, and the last good run must still be found.
_MOST_JOBS = 1000


class ConfigFingerprint(NamedTuple):
    """Digests of the parameters and credentials that decide a job's pages and their content."""

    parameters: str
    credentials: str


class ConfigFingerprints:
    """Stores each job's fingerprint, finds the jobs that have the same, and records which one it is compared with."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, job: Job, fingerprint: ConfigFingerprint) -> None:
        self._database.query(
            """INSERT INTO likenesses (job, parameters, credentials) VALUES (?, ?, ?)
               ON CONFLICT (job) DO UPDATE SET credentials = excluded.credentials""",
            (job.number, *fingerprint),
        )

    def of(self, job: Job) -> ConfigFingerprint | None:
        """None for a job that has never fetched."""
        rows = self._database.query("SELECT parameters, credentials FROM likenesses WHERE job = ?", (job.number,))
        return ConfigFingerprint(*rows[0]) if rows else None

    def jobs_like(self, job: Job, before: int = LAST_POSITION, only_completed: bool = False) -> Iterator[Job]:
        """The jobs with this job's fingerprint and a number below `before`, the newest first. It may be among them."""
        rows = self._database.query(
            f"""SELECT jobs.id FROM likenesses AS own
                JOIN likenesses AS other ON other.parameters = own.parameters AND other.credentials = own.credentials
                JOIN jobs ON jobs.number = other.job
                WHERE own.job = ? AND other.job < ? AND (status = 'completed' OR ?)
                ORDER BY other.job DESC LIMIT {_MOST_JOBS}""",
            (job.number, before, not only_completed),
        )
        return self._found(job_id for (job_id,) in rows)

    def latest_recrawls(self, with_scheduled: bool) -> Iterator[Job]:
        """For each fingerprint, the newest job that had `since`."""
        return self._latest("has_baseline AND (schedule IS NULL OR ?)", with_scheduled)

    def latest_with(self, parameters: str) -> Iterator[Job]:
        """For each fingerprint with this digest of parameters, the newest job."""
        return self._latest("parameters = ?", parameters)

    def completed_before(self, job: Job) -> Iterator[Job]:
        return self.jobs_like(job, job.number, only_completed=True)

    def outdated(self, parameters: str, prefix: str) -> list[Job]:
        """The jobs with these parameters whose digest of credentials does not start like the present ones."""
        rows = self._database.query(
            """SELECT id FROM likenesses JOIN jobs ON number = job
               WHERE parameters = ? AND credentials <> '' AND credentials NOT LIKE ?""",
            (parameters, f"{prefix}%"),
        )
        return [JobStore(self._database).find(job_id) for (job_id,) in rows]

    def comparison(self, job: Job) -> tuple[bool, str | None]:
        """Whether the job has its baseline, and the id of the job that this came from."""
        [(has_baseline, compared_with)] = self._database.query(
            "SELECT has_baseline, compared_with FROM likenesses WHERE job = ?", (job.number,)
        )
        return bool(has_baseline), compared_with

    def save_comparison(self, job: Job, compared_with: str | None) -> None:
        self._database.query(
            "UPDATE likenesses SET has_baseline = TRUE, compared_with = ? WHERE job = ?", (compared_with, job.number)
        )

    def _latest(self, condition: str, *values: object) -> Iterator[Job]:
        rows = self._database.query(
            f"""SELECT id FROM jobs WHERE number IN (SELECT max(job) FROM likenesses JOIN jobs ON number = job
                                                     WHERE {condition} GROUP BY parameters, credentials)""",
            values,
        )
        return self._found(job_id for (job_id,) in rows)

    def _found(self, job_ids: Iterable[str]) -> Iterator[Job]:
        for job_id in job_ids:
            with suppress(JobNotFoundError):
                yield JobStore(self._database).find(job_id)
