"""Create and manage schedules."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter, Query
from starlette.convertors import PathConvertor, register_url_convertor

from crawlproject.records.schedules import Timetable
from crawlproject.server.api.jobs import job_resource
from crawlproject.server.api.shapes import JobShape, RunList, ScheduleShape, body_of
from crawlproject.server.http.cursors import PositionQuery, next_cursor
from crawlproject.server.http.requests import JsonObject, TheService, taken_from
from crawlproject.service import schedules
from crawlproject.service.schedules import SCHEDULE_PARAMETERS, schedule_data
from crawlproject.store.jobs.schedule_runs import ScheduleRuns
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.sql import LAST_POSITION


class _Name(PathConvertor):
    """A schedule's name in a path. It may hold a slash, but is never empty."""

    regex = ".+"


register_url_convertor("name", _Name())
router = APIRouter(prefix="/schedules", tags=["Schedules"])

_PROPERTIES: dict[str, Any] = {
    "cron": {"type": "string", "description": "Minute, hour, day, month and weekday.", "examples": ["0 3 * * *"]},
    "time_zone": {"type": "string", "default": "UTC", "examples": ["Europe/Berlin"]},
    "name": {"type": "string"},
}


@router.post(
    "",
    status_code=201,
    response_model=ScheduleShape,
    openapi_extra=body_of(SCHEDULE_PARAMETERS, ["cron"], **_PROPERTIES),
)
def add_schedule(service: TheService, body: JsonObject) -> dict[str, Any]:
    """Each run is compared with the one before. A run that comes due while another is under way is left out."""
    cron = taken_from(body, "cron", str, "text such as '0 3 * * *'") or ""
    timetable = Timetable.parse(cron, taken_from(body, "time_zone", str, "a name such as Europe/Berlin") or "UTC")
    name = taken_from(body, "name", str, "text")
    return schedule_data(service.database, service.add_schedule(body, timetable, name))


@router.get("", response_model=dict[str, list[ScheduleShape]])
def list_schedules(service: TheService) -> dict[str, Any]:
    return {"schedules": [schedule_data(service.database, each) for each in ScheduleStore(service.database).all()]}


@router.get("/{schedule:name}/runs", response_model=RunList)
def list_runs(
    service: TheService,
    schedule: str,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
    cursor: PositionQuery = LAST_POSITION,
) -> dict[str, Any]:
    """Those that are still stored, the newest first."""
    runs = ScheduleRuns(service.database, ScheduleStore(service.database).find(schedule)).newest(limit + 1, cursor)
    return {"runs": list(map(schedules.run_data, runs[:limit])), "next_cursor": next_cursor(runs, limit)}


@router.get("/{schedule:name}", response_model=ScheduleShape)
def get_schedule(service: TheService, schedule: str) -> dict[str, Any]:
    return schedule_data(service.database, ScheduleStore(service.database).find(schedule))


@router.patch(
    "/{schedule:name}", response_model=ScheduleShape, openapi_extra=body_of(SCHEDULE_PARAMETERS, **_PROPERTIES)
)
def edit_schedule(service: TheService, schedule: str, body: JsonObject) -> dict[str, Any]:
    """Change what the body names; null restores a default. The schedule keeps its id and its runs."""
    return schedule_data(service.database, service.edit_schedule(schedule, body))


@router.post("/{schedule:name}/pause", response_model=ScheduleShape)
def pause_schedule(service: TheService, schedule: str) -> dict[str, Any]:
    return schedule_data(service.database, schedules.set_paused(service.database, schedule, True))


@router.post("/{schedule:name}/resume", response_model=ScheduleShape)
def resume_schedule(service: TheService, schedule: str) -> dict[str, Any]:
    return schedule_data(service.database, schedules.set_paused(service.database, schedule, False))


@router.post("/{schedule:name}/run", status_code=202, response_model=JobShape)
def run_schedule(service: TheService, schedule: str) -> dict[str, Any]:
    """Queue a run now, besides the timetable."""
    return job_resource(service, schedules.run_now(service.database, schedule))


@router.delete("/{schedule:name}", status_code=204)
def delete_schedule(service: TheService, schedule: str) -> None:
    """Its jobs stay."""
    store = ScheduleStore(service.database)
    store.delete(store.find(schedule))
