"""Queue the runs of schedules, and log how they ended."""

from __future__ import annotations

import logging
from contextlib import suppress
from typing import Any

from crawlproject.crawling.recrawl.config_fingerprint import named_baseline
from crawlproject.records.errors import CrawlProjectError, InvalidParameterError, JobNotFoundError, JobRunningError
from crawlproject.records.jobs import Job, Submission
from crawlproject.records.schedules import Schedule
from crawlproject.records.shortfall import problem_of
from crawlproject.service.launch import create_job, with_settings_applied
from crawlproject.service.options import SERVER_QUEUE
from crawlproject.service.schedules.editing import secrets_of
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.webhooks import EVENT_TYPES, parse_webhook
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue
from crawlproject.store.jobs.schedule_runs import take_unlogged_runs
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.webhooks.subscriptions import subscribe
from crawlproject.text.terminal import printable

logger = logging.getLogger(__name__)

_LOG_LEVELS = {"failed": logging.ERROR, "incomplete": logging.WARNING, "stopped": logging.WARNING}
# Format 2 stored this list for a webhook that named no events.
_ALL_EVENTS_OF_FORMAT_2 = ["started", "page", "completed", "stopped", "failed"]


def run_now(database: Database, name: str) -> Job:
    """Queue a run besides the timetable. Raises JobRunningError if one is under way."""
    with ScheduleStore(database).changing(name) as schedule:
        return _queue_run(database, schedule)


def fire_due(database: Database, now: float) -> bool:
    """Whether any was due. However many times a schedule has missed, it runs once."""
    store = ScheduleStore(database)
    due = store.due_ids(now)
    for schedule_id in due:
        with suppress(JobNotFoundError):
            try:
                with store.changing(schedule_id) as schedule:
                    if _advance_if_due(schedule, now):
                        _queue_unless_running(database, schedule)
            except Exception as error:
                # Whatever the cause, it must not hold up the other schedules.
                with store.changing(schedule_id) as schedule:
                    if _advance_if_due(schedule, now):
                        _store_failed_run(database, schedule, error)
    return bool(due)


def log_ended_runs(database: Database) -> None:
    for job in take_unlogged_runs(database):
        name = job.schedule or ""
        with suppress(JobNotFoundError):
            name = ScheduleStore(database).find(name).label
        cause = f": {printable(problem)}" if (problem := problem_of(job)) else ""
        level = _LOG_LEVELS.get(job.verdict or "", logging.INFO)
        logger.log(level, "Schedule %s: run %s ended as %s%s", name, job.id, job.verdict, cause)


def _advance_if_due(schedule: Schedule, now: float) -> bool:
    if is_due := schedule.next_at is not None and schedule.next_at <= now:
        schedule.next_at = schedule.timetable.next_after(now)
    return is_due


def _queue_unless_running(database: Database, schedule: Schedule) -> None:
    try:
        _queue_run(database, schedule)
    except JobRunningError:
        logger.warning("Schedule %s: a run was left out, as run %s has not ended", schedule.label, schedule.last_job)


def _queue_run(database: Database, schedule: Schedule) -> Job:
    last = _job_if_kept(database, schedule.last_job)
    if last and not last.has_ended:
        raise JobRunningError(f"the schedule's job {last.id} has not ended; wait for it, or stop it")
    spec = with_settings_applied(JobSpec.stored(schedule.parameters | _secrets(database, schedule)))
    if baseline := _baseline(database, schedule):
        compared = spec.model_copy(update={"since": baseline})
        # After an edit, or once that run was resumed, the last like job takes its place.
        with suppress(InvalidParameterError):
            named_baseline(database, compared)
            spec = compared
    job = create_job(database, spec, schedule.outputs, schedule.allowed_networks, _submission(schedule, spec))
    schedule.last_job, schedule.baseline_job, schedule.error = job.id, baseline, None
    return job


def _store_failed_run(database: Database, schedule: Schedule, error: Exception) -> None:
    """As a job, so that it is listed, logged and sent to the webhook like any other failure."""
    is_foreseen = isinstance(error, CrawlProjectError)
    if not is_foreseen:
        logger.error("Schedule %s cannot start", schedule.label, exc_info=error)
    schedule.error = str(error) if is_foreseen else f"{type(error).__name__}: {error}"
    inputs = (schedule.url, schedule.parameters, schedule.allowed_networks, schedule.outputs, schedule.secrets)
    job = JobStore(database).create(*inputs, submission=_submission(schedule, None))
    with suppress(ValueError):  # The secrets may be what cannot be read.
        if webhook := parse_webhook(_secrets(database, schedule).get("webhook")):
            subscribe(database, job, webhook)
    code = "invalid_parameter" if isinstance(error, InvalidParameterError) else "internal_error"
    JobQueue(database, SERVER_QUEUE).fail(job, code, f"it could not start: {schedule.error}")
    schedule.last_job, schedule.baseline_job = job.id, _baseline(database, schedule)


def _submission(schedule: Schedule, spec: JobSpec | None) -> Submission:
    kind = spec.kind if spec else "crawl" if schedule.parameters.get("url") else "batch"
    return Submission(kind, SERVER_QUEUE, schedule.is_remote, annotations={"schedule": schedule.id})


def _secrets(database: Database, schedule: Schedule) -> dict[str, Any]:
    secrets = secrets_of(database, schedule)
    if secrets.get("webhook", {}).get("events") == _ALL_EVENTS_OF_FORMAT_2:
        secrets["webhook"]["events"] = list(EVENT_TYPES)
    return secrets


def _baseline(database: Database, schedule: Schedule) -> str | None:
    last = _job_if_kept(database, schedule.last_job)
    baseline = last if last and last.is_baseline else _job_if_kept(database, schedule.baseline_job)
    return baseline.id if baseline else None


def _job_if_kept(database: Database, job_id: str | None) -> Job | None:
    with suppress(JobNotFoundError):
        return JobStore(database).find(job_id) if job_id else None
    return None
