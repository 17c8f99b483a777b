"""The jobs that wait for a service's workers, or run on them."""

from __future__ import annotations

from typing import NamedTuple

from crawlproject.records.errors import JobRunningError
from crawlproject.records.jobs import Job, JobKind, JobStatus
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore

_MOST_CRASHES = 3


class QueueEntry(NamedTuple):
    job_id: str
    kind: JobKind
    status: JobStatus


class JobQueue:
    """One named queue: it lists its jobs, and puts back those whose process died."""

    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._jobs = JobStore(database)
        self._name = name

    def entries(self) -> list[QueueEntry]:
        """The jobs that have not ended, the oldest first. One whose process is gone still shows as running."""
        rows = self._database.query(
            "SELECT id, kind, status FROM jobs WHERE queue = ? AND status IN ('queued', 'running') ORDER BY number",
            (self._name,),
        )
        return list(map(QueueEntry._make, rows))

    def waiting_count(self) -> int:
        # The wider condition lets SQLite use the partial index.
        count: int = self._database.value(
            "SELECT count(*) FROM jobs WHERE queue = ? AND status IN ('queued', 'running') AND status = 'queued'",
            (self._name,),
        )
        return count

    def add_again(self, job: Job) -> None:
        """Queue a job that has ended or was interrupted, with the parameters and secrets that it has now."""
        with self._database.exclusive(job.id):
            if (status := self._jobs.find(job.id).status) in ("queued", "running"):
                raise JobRunningError(f"job {job.id} is {status} already")
            self._jobs.check_whole(job)
            JobTables(self._database, job).unpack()
            self._database.query(
                """UPDATE jobs SET status = 'queued', queue = ?, stop_requested = FALSE, finished_at = NULL,
                                   crashes = 0, verdict = NULL
                   WHERE number = ?""",
                (self._name, job.number),
            )
            self._jobs.save_inputs(job)

    def withdraw(self, job: Job) -> None:
        """Stop a job that no worker has begun."""
        with self._database.transaction():
            if self._lock_if_queued(job):
                job.status, job.stop_reason, job.error_code, job.error_detail = "stopped", "user", None, None
                self._jobs.finish(job)

    def refuse(self, job: Job, detail: str) -> None:
        """Fail a job that no worker has begun, because it cannot run as this machine is set up."""
        with self._database.transaction():
            if self._lock_if_queued(job):
                self.fail(job, "invalid_parameter", detail)

    def fail(self, job: Job, code: str, detail: str) -> None:
        job.status, job.stop_reason, job.error_code, job.error_detail = "failed", None, code, detail
        self._jobs.finish(job)

    def recover(self, job_id: str, crash: str | None = None) -> None:
        """Queue a job again if its process is gone. `crash` says how its worker died, if the job may be to blame."""
        if crash is not None:
            self._database.free_lock_of_dead(job_id)
        if self._jobs.find(job_id).status not in ("interrupted", "queued"):
            return
        with self._database.transaction():
            # Others may be at the same work, and the update makes them wait.
            [(crashes, crashed_at_page)] = self._database.query(
                "UPDATE jobs SET crashes = crashes WHERE id = ? RETURNING crashes, crashed_at_page", (job_id,)
            )
            job = self._jobs.find(job_id)
            if job.status not in ("interrupted", "queued"):
                return
            if crash is not None:
                crashes = 1 if job.progress.fetched > crashed_at_page else crashes + 1
                crashed_at_page = max(crashed_at_page, job.progress.fetched)
            self._database.query(
                "UPDATE jobs SET status = 'queued', crashes = ?, crashed_at_page = ? WHERE number = ?",
                (crashes, crashed_at_page, job.number),
            )
            if crashes >= _MOST_CRASHES:
                self.fail(job, "worker_crashed", f"its worker died {crashes} times at the same point ({crash})")

    def _lock_if_queued(self, job: Job) -> bool:
        """Whether the job is still queued. If so, nobody can claim it until the transaction ends."""
        sql = "UPDATE jobs SET status = status WHERE number = ? AND status = 'queued' RETURNING 1"
        return bool(self._database.query(sql, (job.number,)))
