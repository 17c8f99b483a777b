"""The list of jobs, and deleting one."""

from __future__ import annotations

from fastapi import Request, Response

from crawlproject.records.jobs import JobKind
from crawlproject.server.dashboard.views import PAGE_SIZE, go_to, page_router, view
from crawlproject.server.http.cursors import PositionQuery, next_cursor
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.store.jobs.job_store import JobFilter
from crawlproject.store.sql import LAST_POSITION

router = page_router()


@router.get("/jobs")
def history(
    request: Request, service: TheService, kind: JobKind | None = None, before: PositionQuery = LAST_POSITION
) -> Response:
    jobs = service.jobs.newest(PAGE_SIZE + 1, JobFilter(kinds=(kind,) if kind else ()), before)
    return view(request, "history", jobs=jobs[:PAGE_SIZE], kind=kind, older=next_cursor(jobs, PAGE_SIZE))


@router.post("/jobs/{job}/delete")
def delete(service: TheService, job: TheJob) -> Response:
    service.jobs.delete(job)
    return go_to("/jobs")
