"""Add, pause and fire schedules. `ScheduleStore` lists, finds and deletes them."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from crawlproject.crawling.preparation import check_settings
from crawlproject.records.errors import InvalidParameterError, JobNotFoundError, JobRunningError, StorageError
from crawlproject.records.jobs import Job, Outputs, Submission
from crawlproject.records.schedules import Schedule, Timetable
from crawlproject.service.launch import allowed_networks, create_job
from crawlproject.service.options import SERVER_QUEUE
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.secrets import seal, unseal
from crawlproject.text.formatting import iso_time

# Each run is a new job, compared with the one before.
SCHEDULE_PARAMETERS = tuple(name for name in JobSpec.model_fields if name not in ("since", "idempotency_key"))
_LONGEST_NAME = 200

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_CLEANUP_SECONDS = 60


def scheduled_spec(parameters: dict[str, Any]) -> JobSpec:
    if parameters.get("idempotency_key") is not None:
        raise InvalidParameterError("idempotency_key: each run of a schedule is a new job; leave it out")
    if parameters.get("since") not in (None, "last"):
        raise InvalidParameterError("since: each run of a schedule is compared with the one before; leave it out")
    return JobSpec.parse(parameters | {"since": "last"})


def add_schedule(
    database: Database,
    spec: JobSpec,
    timetable: Timetable,
    name: str | None = None,
    allow_net: Iterable[str] = (),
    outputs: Outputs | None = None,
    is_remote: bool = True,
) -> Schedule:
    """`spec` comes from `scheduled_spec`. A remote caller's goes through `Service.add_schedule`."""
    if name is not None and not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InvalidParameterError(f"name: give one line of 1 to {_LONGEST_NAME} characters")
    check_settings(spec)
    secrets = spec.secrets() | spec.model_dump(mode="json", include={"webhook"}, exclude_none=True)
    now = time.time()
    schedule = Schedule(
        os.urandom(6).hex(),
        name,
        timetable,
        spec.given(),
        seal(database.home, secrets) if secrets else None,
        allowed_networks(allow_net),
        is_remote,
        outputs or Outputs(),
        now,
        timetable.next_after(now),
    )
    with database.exclusive("schedules"):
        store = ScheduleStore(database)
        if name is not None and any(other.name == name for other in store.all()):
            raise InvalidParameterError(f"name: there is a schedule {name!r} already; remove it, or give another name")
        store.add(schedule)
    return schedule


def set_paused(database: Database, name: str, is_paused: bool) -> Schedule:
    """The times that it misses while paused are not caught up."""
    with _changing(database, name) as schedule:
        schedule.next_at = None if is_paused else schedule.next_at or schedule.timetable.next_after(time.time())
    return schedule


def run_now(database: Database, name: str) -> Job:
    """Queue a run besides the timetable. Raises JobRunningError if one is under way."""
    with _changing(database, name) as schedule:
        return _queue_run(database, schedule)


def fire_due(database: Database, now: float) -> bool:
    """Whether any was due. However many times a schedule has missed, it runs once."""
    due = ScheduleStore(database).due_ids(now)
    for schedule_id in due:
        with suppress(JobNotFoundError):
            try:
                with _changing(database, schedule_id) as schedule, suppress(JobRunningError):
                    if _advance_if_due(schedule, now):
                        _queue_run(database, schedule)
            except InvalidParameterError as error:
                with _changing(database, schedule_id) as schedule:
                    _advance_if_due(schedule, now)
                    schedule.error = str(error)
    return bool(due)


def schedule_data(schedule: Schedule) -> dict[str, Any]:
    return {
        "id": schedule.id,
        "name": schedule.name,
        "url": schedule.url,
        "cron": schedule.timetable.cron,
        "time_zone": schedule.timetable.time_zone,
        "paused": schedule.next_at is None,
        "next_run_at": iso_time(schedule.next_at) if schedule.next_at else None,
        "last_job": schedule.last_job,
        "error": schedule.error,
        "parameters": schedule.parameters,
        "output": schedule.outputs.target,
        "created_at": iso_time(schedule.created_at),
    }


@contextmanager
def _changing(database: Database, name: str) -> Iterator[Schedule]:
    """Edit a schedule under a lock, so that a run and its record commit together, and on one server only."""
    with database.exclusive("schedules"):
        schedule = ScheduleStore(database).find(name)
        yield schedule
        ScheduleStore(database).save_state(schedule)


def _advance_if_due(schedule: Schedule, now: float) -> bool:
    if is_due := schedule.next_at is not None and schedule.next_at <= now:
        schedule.next_at = schedule.timetable.next_after(now)
    return is_due


def _queue_run(database: Database, schedule: Schedule) -> Job:
    last = _job_if_kept(database, schedule.last_job)
    if last and not last.has_ended:
        raise JobRunningError(f"the schedule's job {last.id} has not ended; wait for it, or stop it")
    baseline = last if last and last.is_baseline else _job_if_kept(database, schedule.baseline_job)
    secrets = unseal(database.home, schedule.secrets) if schedule.secrets else {}
    spec = JobSpec.stored(schedule.parameters | secrets | ({"since": baseline.id} if baseline else {}))
    submission = Submission(spec.kind, SERVER_QUEUE, schedule.is_remote, annotations={"schedule": schedule.id})
    job = create_job(database, spec, schedule.outputs, schedule.allowed_networks, submission)
    schedule.last_job, schedule.baseline_job, schedule.error = job.id, baseline.id if baseline else None, None
    return job


def _job_if_kept(database: Database, job_id: str | None) -> Job | None:
    with suppress(JobNotFoundError):
        return JobStore(database).find(job_id) if job_id else None
    return None


class CronScheduler:
    """A server's thread that fires the schedules that are due, and deletes the jobs that are past retention."""

    def __init__(self, database: Database, retention_seconds: float | None) -> None:
        self._database = database
        self._retention_seconds = retention_seconds
        self._next_cleanup = 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="cron", daemon=True)
        self.start = self._thread.start

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._database.close()

    def _run(self) -> None:
        while not self._closing.wait(_TICK_SECONDS):
            try:
                fire_due(self._database, time.time())
                if (kept := self._retention_seconds) and time.monotonic() >= self._next_cleanup:
                    self._delete_ended_before(time.time() - kept)
            except Exception as error:
                logger.error("Schedules cannot run: %s", error, exc_info=not isinstance(error, StorageError))

    def _delete_ended_before(self, moment: float) -> None:
        """A batch at a time, between which schedules still fire."""
        jobs = JobStore(self._database)
        old = jobs.ended_before(moment)
        for job in old:
            with suppress(JobRunningError):
                jobs.delete(job)
        self._next_cleanup = 0 if old else time.monotonic() + min(_CLEANUP_SECONDS, time.time() - moment)
