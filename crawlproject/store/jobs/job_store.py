"""Create, find, update and delete jobs."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from crawlproject.records.errors import IdempotencyError, InvalidParameterError, JobNotFoundError, JobRunningError
from crawlproject.records.extraction import Extractors
from crawlproject.records.jobs import Job, JobStatus, Outputs, Progress, Submission
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.backends.locks import Lock
from crawlproject.store.database import Database
from crawlproject.store.jobs.deletion import PARTLY_DELETED, delete_job
from crawlproject.store.jobs.job_filter import EVERY_JOB, JobFilter
from crawlproject.store.jobs.workers import WorkerRegistry
from crawlproject.store.pages.events import Events
from crawlproject.store.sql import LAST_POSITION, insert, json_text

_SELECT = """
    SELECT number, id, url, status, parameters, allowed_networks, outputs, progress,
           created_at, finished_at, stop_reason, error_code, error_detail, secrets, source,
           kind, queue, is_remote, dialect, annotations, spider, spider_arguments, scheduler_id
    FROM jobs JOIN job_inputs ON job = number
"""


class Idempotency(NamedTuple):
    key: str
    request_digest: str


class JobStore:
    """The stored jobs. A job that is marked as running but whose lock is free is returned as interrupted."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self,
        url: str,
        parameters: dict[str, Any],
        allowed_networks: list[str],
        outputs: Outputs,
        secrets: bytes | None = None,
        extractors: Extractors | None = None,
        source: str | None = None,
        submission: Submission | None = None,
        idempotency: Idempotency | None = None,
    ) -> Job:
        """Store a queued job. If a job has the same idempotency key already, return that one instead."""
        job_id = os.urandom(6).hex()
        submission = submission or Submission()
        key, digest = idempotency or (None, None)
        row = {
            "id": job_id,
            "url": url,
            "status": "queued",
            "created_at": time.time(),
            "allowed_networks": json_text(allowed_networks),
            "outputs": json_text(outputs),
            "progress": json_text(Progress()),
            "source": source,
            "kind": submission.kind,
            "queue": submission.queue,
            "is_remote": submission.is_remote,
            "dialect": submission.dialect,
            "scheduler_id": submission.scheduler_id,
            "schedule": submission.schedule,
            "idempotency_key": key,
        }
        inputs = {
            "parameters": json_text(parameters),
            "secrets": secrets,
            "extractors": json_text(extractors or {}),
            "request_digest": digest,
            "annotations": json_text(submission.annotations),
            "spider": submission.spider,
            "spider_arguments": submission.spider_arguments,
        }
        with self._database.transaction():
            sql = f"{insert('jobs', row)} ON CONFLICT (idempotency_key) DO NOTHING RETURNING number"
            created = self._database.query(sql, [*row.values()])
            if idempotency and not created:
                return self._repeated(idempotency)
            self._database.query(insert("job_inputs", ["job", *inputs]), [created[0][0], *inputs.values()])
        return self.find(job_id)

    def find(self, name: str) -> Job:
        """By id, by a unique prefix of one, or `last`. Failing those, the newest job with this scheduler id."""
        if name == "last":
            jobs = self.newest(1)
            if not jobs:
                raise JobNotFoundError(f"there are no jobs in {self._database.name}")
            return jobs[0]
        prefix = name.strip().lower()
        is_id = prefix.isascii() and prefix.isalnum()
        jobs = self.select("WHERE id >= ? AND id < ? LIMIT 2", prefix, prefix + "~") if is_id else []
        if len(jobs) != 1 and name.isprintable():
            jobs = self.select("WHERE scheduler_id = ? ORDER BY number DESC LIMIT 1", name) or jobs
        if len(jobs) > 1:
            raise JobNotFoundError(f"several jobs start with {name!r}; give more of the id")
        if not jobs:
            raise JobNotFoundError(f"there is no job {name[:80]!r}; `crawlproject jobs` lists them")
        return jobs[0]

    def newest(
        self, limit: int, matching: JobFilter = EVERY_JOB, before: int = LAST_POSITION, skip: int = 0
    ) -> list[Job]:
        """`before` is the number of the last job that was read. An interrupted job matches as running."""
        condition, values = matching.sql(self._database.dialect)
        order = "ORDER BY number DESC LIMIT ? OFFSET ?"
        return self.select(f"WHERE {condition} AND number < ? {order}", *values, before, limit, skip)

    def newest_with_status(self, status: JobStatus | None, limit: int, matching: JobFilter, before: int) -> list[Job]:
        """As `newest`, but running and interrupted jobs are told apart."""
        if status not in ("running", "interrupted"):
            return self.newest(limit, matching._replace(statuses=(status,)) if status else matching, before)
        # Only its lock shows which a job is, and there are few of them.
        marked = self.newest(LAST_POSITION, matching._replace(statuses=("running",)), before)
        return [job for job in marked if job.status == status][:limit]

    def count(self, matching: JobFilter = EVERY_JOB) -> int:
        condition, values = matching.sql(self._database.dialect)
        return int(self._database.value(f"SELECT count(*) FROM jobs WHERE {condition}", values))

    def ended_before(self, moment: float) -> Iterator[Job]:
        """The oldest first."""
        condition = "WHERE finished_at < ? AND status NOT IN ('queued', 'running') AND number > ?"
        after = 0
        while batch := self.select(f"{condition} ORDER BY number LIMIT 100", moment, after):
            yield from batch
            after = batch[-1].number

    def lock(self, job: Job) -> Lock:
        """Keep every other process from running the job. Raises JobRunningError if one has it."""
        return self._database.lock(job.id)

    def check_whole(self, job: Job) -> None:
        """Refuse to run a partly deleted job, which would overwrite the bodies that other jobs still use."""
        if self._database.query("SELECT 1 FROM jobs WHERE number = ? AND error_code = ?", (job.number, PARTLY_DELETED)):
            raise InvalidParameterError(f"job {job.id} is partly deleted and cannot run; delete it again")

    def claim(self, job: Job, only_if_queued: bool = False) -> Lock:
        """Mark the job as run by this process. Raises JobRunningError if another has it, or has had it."""
        self.check_whole(job)
        lock = self.lock(job)
        is_news, has_ended = not job.complete, job.has_ended
        job.status = "running"
        job.finished_at = job.stop_reason = job.error_code = job.error_detail = None
        try:
            with self._database.transaction():
                if has_ended:
                    JobTables(self._database, job).unpack()
                # A stop that was asked of a queued job still holds; one that was asked of an earlier run does not.
                if not self._database.query(
                    """UPDATE jobs SET stop_requested = stop_requested AND status = 'queued', allowed_networks = ?
                       WHERE number = ? AND (status = 'queued' OR ?) RETURNING 1""",
                    (json_text(job.allowed_networks), job.number, not only_if_queued),
                ):
                    raise JobRunningError(f"job {job.id} is no longer waiting to be run")
                self.save_inputs(job)
                self.save_status(job)
                if "workers" in job.parameters:
                    WorkerRegistry(self._database, job).clear()
                if is_news:
                    Events(self._database, job).add_start()
        except BaseException:
            lock.release()
            raise
        return lock

    def extra_worker_count(self, job: Job) -> int:
        """How many live processes fetch for the job, besides its own."""
        registry = WorkerRegistry(self._database, job)
        return sum(map(registry.is_alive, registry.workers()))

    def save_networks(self, job: Job) -> None:
        sql = "UPDATE jobs SET allowed_networks = ? WHERE number = ?"
        self._database.query(sql, (json_text(job.allowed_networks), job.number))

    def set_scheduler_id(self, job: Job, scheduler_id: str) -> None:
        self._database.query("UPDATE jobs SET scheduler_id = ? WHERE number = ?", (scheduler_id, job.number))
        job.submission = replace(job.submission, scheduler_id=scheduler_id)

    def save_inputs(self, job: Job) -> None:
        self._database.query(
            "UPDATE job_inputs SET parameters = ?, secrets = ? WHERE job = ?",
            (json_text(job.parameters), job.secrets, job.number),
        )

    def finish(self, job: Job) -> None:
        """Store the final status that the job has been given, and the event that tells of it."""
        job.finished_at = time.time()
        with self._database.transaction():
            self.save_status(job)
            Events(self._database, job).add_end()

    def save_status(self, job: Job) -> None:
        ending = (job.finished_at, job.stop_reason, job.error_code, job.error_detail)
        self._database.query(
            """UPDATE jobs
               SET status = ?, finished_at = ?, stop_reason = ?, error_code = ?, error_detail = ?, outputs = ?,
                   verdict = ?, is_logged = FALSE
               WHERE number = ?""",
            (job.status, *ending, json_text(job.outputs), job.verdict, job.number),
        )

    def save_progress(self, job: Job) -> None:
        """Call this in the transaction that writes the records which it counts."""
        self._database.query("UPDATE jobs SET progress = ? WHERE number = ?", (json_text(job.progress), job.number))

    def request_stop(self, job: Job) -> None:
        self._database.query("UPDATE jobs SET stop_requested = TRUE WHERE number = ?", (job.number,))

    def is_stop_requested(self, job: Job) -> bool:
        return self._database.query("SELECT stop_requested FROM jobs WHERE number = ?", (job.number,)) != [(0,)]

    def delete(self, job: Job, only_if_ended: bool = False) -> None:
        """With `only_if_ended`, raises JobRunningError if the job was resumed since it was read."""
        lock = self.lock(job)
        try:
            sql = "SELECT finished_at FROM jobs WHERE number = ?"
            if only_if_ended and self._database.query(sql, (job.number,)) not in ([], [(job.finished_at,)]):
                raise JobRunningError(f"job {job.id} was resumed")
            delete_job(self._database, job)
        finally:
            lock.release()

    def _repeated(self, idempotency: Idempotency) -> Job:
        jobs = self.select("WHERE idempotency_key = ? AND request_digest = ?", *idempotency)
        if not jobs:
            raise IdempotencyError("idempotency_key: it was used for a job with other parameters; give a new key")
        jobs[0].is_repeat = True
        return jobs[0]

    def select(self, condition: str, *values: object) -> list[Job]:
        """For the store's own modules. `condition` is the SQL that follows the FROM clause."""
        jobs = []
        for row in self._database.query(f"{_SELECT} {condition}", values):
            job = _job(row)
            if job.status == "running" and not self._database.is_locked(job.id):
                # It may have ended properly since the row was read.
                job = _job(next(iter(self._database.query(f"{_SELECT} WHERE id = ?", (job.id,))), row))
                if job.status == "running":
                    job.status = "interrupted"
            jobs.append(job)
        return jobs


def _job(row: tuple[Any, ...]) -> Job:
    number, job_id, url, status, *documents = row[:8]
    parameters, networks, outputs, progress = map(orjson.loads, documents)
    kind, queue, is_remote, dialect, annotations, *spider_and_scheduler = row[15:]
    job = Job(number, job_id, url, status, parameters, networks, Outputs(**outputs), Progress(**progress), *row[8:15])
    job.submission = Submission(kind, queue, bool(is_remote), dialect, orjson.loads(annotations), *spider_and_scheduler)
    return job
