"""The list of jobs, and deleting one."""

from __future__ import annotations

from functools import partial
from typing import get_args
from urllib.parse import urlencode

from fastapi import Request, Response

from crawlproject.records.errors import InvalidParameterError, JobNotFoundError
from crawlproject.records.jobs import JobStatus
from crawlproject.server.dashboard.job_changes import changes_in_words
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.views import PAGE_SIZE, go_back, page_router, view
from crawlproject.server.http.cursors import PositionQuery, next_cursor
from crawlproject.server.http.job_lists import TheJobQuery
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.sql import LAST_POSITION
from crawlproject.urls import WEB_SCHEMES, split

router = page_router()


@router.get("/jobs")
def history(
    request: Request, service: TheService, asked: TheJobQuery, before: PositionQuery = LAST_POSITION
) -> Response:
    try:
        jobs, problem = asked.jobs(service.database, PAGE_SIZE + 1, before), None
    except InvalidParameterError as error:
        jobs, problem = [], str(error).partition(": ")[2]
    except JobNotFoundError:
        jobs, problem = [], "That schedule is not there any more"
    return view(
        request,
        "history",
        jobs=jobs[:PAGE_SIZE],
        older=next_cursor(jobs, PAGE_SIZE),
        changes_in_words=partial(changes_in_words, service.database),
        asked=asked,
        filters=urlencode({name: value for name, value in vars(asked).items() if value}),
        problem=problem,
        statuses={status: status.capitalize() for status in get_args(JobStatus)},
        sites=sorted({split(job.url).site for job in jobs if job.url.startswith(WEB_SCHEMES)}),
        schedules={
            each.id: each.name or each.url.partition("://")[2] for each in ScheduleStore(service.database).all()
        },
    )


@router.post("/jobs/{job}/delete")
def delete(service: TheService, job: TheJob, form: Form) -> Response:
    service.jobs.delete(job)
    return go_back(form.get("list", ""), "/jobs")
