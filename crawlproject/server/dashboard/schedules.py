"""The pages for scheduled crawls."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, Literal
from zoneinfo import ZoneInfo

from fastapi import Request, Response

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.schedules import Schedule
from crawlproject.server.dashboard.form_errors import errors_worded_for
from crawlproject.server.dashboard.form_options import OPTIONS
from crawlproject.server.dashboard.forms import form_values, parameters_of
from crawlproject.server.dashboard.job_changes import changes_in_words
from crawlproject.server.dashboard.new_crawl import form_view, timetable_and_name
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.views import PAGE_SIZE, go_back, go_to, page_router, view
from crawlproject.server.http.cursors import PositionQuery, next_cursor
from crawlproject.server.http.requests import TheService
from crawlproject.service.schedules import SCHEDULE_PARAMETERS, run_now, secrets_of, set_paused
from crawlproject.store.database import Database
from crawlproject.store.jobs.schedule_runs import ScheduleRuns
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.sql import LAST_POSITION

router = page_router()

_TIMES_SHOWN = 3


@router.get("/schedules")
def list_schedules(request: Request, service: TheService) -> Response:
    database = service.database
    schedules = [(each, ScheduleRuns(database, each).health()) for each in ScheduleStore(database).all()]
    return view(request, "schedules", schedules=schedules, changes_in_words=partial(changes_in_words, database))


@router.get("/schedules/{name}")
def schedule_page(request: Request, service: TheService, name: str, before: PositionQuery = LAST_POSITION) -> Response:
    schedule = ScheduleStore(service.database).find(name)
    runs = ScheduleRuns(service.database, schedule)
    jobs = runs.newest(PAGE_SIZE + 1, before)
    zone = ZoneInfo(schedule.timetable.time_zone)
    return view(
        request,
        "schedule",
        schedule=schedule,
        health=runs.health(),
        jobs=jobs[:PAGE_SIZE],
        older=next_cursor(jobs, PAGE_SIZE),
        changes_in_words=partial(changes_in_words, service.database),
        next_times=_next_times(schedule),
        local_time=lambda moment: f"{datetime.fromtimestamp(moment, zone):%a %-d %b %Y, %H:%M %Z}",
        settings=_settings(schedule),
        stored_secrets=_stored_secrets(service.database, schedule),
    )


def _next_times(schedule: Schedule) -> list[float]:
    times = [schedule.next_at] if schedule.next_at else []
    while 0 < len(times) < _TIMES_SHOWN:
        times.append(schedule.timetable.next_after(times[-1]))
    return times


def _settings(schedule: Schedule) -> dict[str, Any]:
    """Those that were given, under the form's labels."""
    values = form_values(schedule.parameters)
    labels = {"url": "Website", "instruction": "Pages wanted", "extract": "To extract"}
    labels |= {option.name: option.label for option in OPTIONS if option.name in schedule.parameters}
    return {label: values[name] for name, label in labels.items() if name != "since" and values.get(name) is not None}


def _stored_secrets(database: Database, schedule: Schedule) -> list[str]:
    """Their names. None can be told if the key that sealed them is lost."""
    with suppress(InvalidParameterError):
        return list(secrets_of(database, schedule))
    return []


@router.get("/schedules/{name}/edit")
def edit_page(request: Request, service: TheService, name: str) -> Response:
    schedule = ScheduleStore(service.database).find(name)
    stored_secrets = _stored_secrets(service.database, schedule)
    return form_view(request, schedule.parameters, scheduled=True, schedule=schedule, stored_secrets=stored_secrets)


@router.post("/schedules/{name}/edit")
def edit(service: TheService, name: str, form: Form) -> Response:
    """An empty field restores its default, but leaves a stored secret as it is: the form never shows those."""
    secrets = {option.name for option in OPTIONS if option.is_secret}
    emptied = [each for each in SCHEDULE_PARAMETERS if each not in secrets or each in form.getlist("remove")]
    with errors_worded_for(form):
        changes = dict.fromkeys(emptied) | parameters_of(form)
        timetable, new_name = timetable_and_name(form)
        changes |= {"cron": timetable.cron, "time_zone": timetable.time_zone, "name": new_name}
        return go_to(f"/schedules/{service.edit_schedule(name, changes).id}")


@router.post("/schedules/{schedule}/run")
def run_schedule(service: TheService, schedule: str) -> Response:
    return go_to(f"/jobs/{run_now(service.database, schedule).id}")


@router.post("/schedules/{schedule}/delete")
def delete_schedule(service: TheService, schedule: str) -> Response:
    store = ScheduleStore(service.database)
    store.delete(store.find(schedule))
    return go_to("/schedules")


@router.post("/schedules/{schedule}/{action}")
def pause_schedule(service: TheService, schedule: str, action: Literal["pause", "resume"], form: Form) -> Response:
    set_paused(service.database, schedule, action == "pause")
    return go_back(form.get("page", ""), "/schedules")
