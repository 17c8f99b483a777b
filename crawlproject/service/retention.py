"""Delete the jobs that are past retention, but none that is still needed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from crawlproject.crawling.recrawl.baseline_choice import next_baselines, with_predecessors
from crawlproject.crawling.recrawl.config_fingerprint import fingerprint_of
from crawlproject.records.errors import InvalidParameterError, JobNotFoundError, JobRunningError
from crawlproject.records.jobs import Job
from crawlproject.service.launch import with_project_defaults
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.archives.writing import archive_before
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_filter import JobFilter
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.schedule_runs import ScheduleRuns
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprints
from crawlproject.store.sql import LAST_POSITION
from crawlproject.store.undelivered import undelivered_of


class Expired(NamedTuple):
    job: Job
    # Why it stays all the same.
    kept_for: Literal["schedule", "baseline", "undelivered_events", "running"] | None


def apply_retention(database: Database, ended_before: float, is_dry_run: bool = False) -> Iterator[Expired]:
    """Go through the jobs that ended before then, the oldest first. Each is deleted as it is reached."""
    jobs = JobStore(database)
    scheduled, baselines = _needed_by_schedules(database), _next_baselines(database)
    looked_at: set[str] = set()
    for job in jobs.ended_before(ended_before):
        # A job may have been queued since the last one was deleted.
        baselines |= _needed_by_unfinished(database, looked_at)
        undelivered = undelivered_of(database, job.number)
        if job.id in scheduled:
            yield Expired(job, "schedule")
        elif job.id in baselines:
            yield Expired(job, "baseline")
        elif undelivered and undelivered.total:
            yield Expired(job, "undelivered_events")
        else:
            try:
                if not is_dry_run:
                    jobs.delete(job, only_if_ended=True)
                yield Expired(job, None)
            except JobRunningError:
                yield Expired(job, "running")


def archive_old_runs(database: Database, is_dry_run: bool = False) -> int:
    """Each recrawl archives a few runs before it. This does all that are left, and returns how many."""
    recrawls = ConfigFingerprints(database).latest_recrawls(with_scheduled=True)
    return sum(archive_before(database, job, is_dry_run=is_dry_run) for job in recrawls)


def _needed_by_schedules(database: Database) -> set[str]:
    needed: set[str | None] = set()
    for schedule in ScheduleStore(database).all():
        _, last, success, _ = ScheduleRuns(database, schedule).health()
        needed |= {schedule.last_job, schedule.baseline_job, *(run.id for run in (last, success) if run)}
        with suppress(InvalidParameterError):
            digest = fingerprint_of(with_project_defaults(JobSpec.stored(schedule.parameters))).parameters
            own = success and ConfigFingerprints(database).of(success)
            if not own or own.parameters != digest:
                needed |= _baselines_for(database, digest)
    return set(filter(None, needed))


def _next_baselines(database: Database) -> set[str]:
    """A crawl that has been run with `since` is taken to be run that way again, as by the system's cron."""
    recrawls = ConfigFingerprints(database).latest_recrawls(with_scheduled=False)
    return {each.id for job in recrawls for each in (job, *next_baselines(database, job))}


def _needed_by_unfinished(database: Database, looked_at: set[str]) -> set[str]:
    jobs, needed = JobStore(database), set()
    for job in jobs.newest(LAST_POSITION, JobFilter(statuses=("queued", "running"))):
        if job.id in looked_at or not (since := job.parameters.get("since")):
            continue
        looked_at.add(job.id)
        with suppress(InvalidParameterError, JobNotFoundError):
            if (name := job.progress.compared_with or since) == "last":
                needed |= _baselines_for(database, fingerprint_of(JobSpec.stored(job.parameters)).parameters)
            else:
                needed |= {each.id for each in with_predecessors(database, jobs.find(name))}
    return needed


def _baselines_for(database: Database, parameters_digest: str) -> set[str]:
    """The ids of the baselines of jobs with these parameters, whatever their credentials."""
    like = ConfigFingerprints(database).latest_with(parameters_digest)
    return {each.id for job in like for each in next_baselines(database, job)}
