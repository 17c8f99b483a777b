"""A schedule and its runs as data."""

from __future__ import annotations

from typing import Any

from crawlproject.records.jobs import Job
from crawlproject.records.schedules import Schedule
from crawlproject.records.shortfall import problem_of
from crawlproject.store.database import Database
from crawlproject.store.jobs.schedule_runs import ScheduleRuns
from crawlproject.text.formatting import iso_time


def schedule_data(database: Database, schedule: Schedule) -> dict[str, Any]:
    under_way, last, success, failures = ScheduleRuns(database, schedule).health()
    return {
        "id": schedule.id,
        "name": schedule.name,
        "url": schedule.url,
        "cron": schedule.timetable.cron,
        "time_zone": schedule.timetable.time_zone,
        "paused": schedule.next_at is None,
        "next_run_at": _time(schedule.next_at),
        "last_job": schedule.last_job,
        "current_run": under_way and run_data(under_way),
        "last_status": last and last.verdict,
        "last_run": last and run_data(last),
        "last_success_at": success and _time(success.finished_at),
        "last_success_job": success and success.id,
        "failures_since_success": failures,
        "error": schedule.error,
        "parameters": schedule.parameters,
        "output": schedule.outputs.target,
        "created_at": iso_time(schedule.created_at),
    }


def run_data(job: Job) -> dict[str, Any]:
    return {
        "id": job.id,
        "status": job.verdict or job.status,
        "problem": problem_of(job),
        "coverage": job.coverage,
        "changes": job.progress.changes,
        "created_at": iso_time(job.created_at),
        "finished_at": _time(job.finished_at),
    }


def _time(moment: float | None) -> str | None:
    return iso_time(moment) if moment else None
