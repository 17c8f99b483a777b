"""The job history, and the top of every page about one job."""

from __future__ import annotations

from typing import Any

from fastapi import Request, Response

from crawlproject.model.jobs import Job, JobKind
from crawlproject.model.spec import JobSpec
from crawlproject.report.advice import notes_on
from crawlproject.report.rate import STEPS, rate_of
from crawlproject.report.summary import job_data
from crawlproject.server.cursors import Position
from crawlproject.server.dashboard.views import PAGE_SIZE, page_router, view
from crawlproject.server.dependencies import TheJob, TheService
from crawlproject.service.service import Service
from crawlproject.store.browsing import Browsing
from crawlproject.store.jobs import JobFilter
from crawlproject.store.results import Results
from crawlproject.store.sql import LAST_POSITION
from crawlproject.store.webhooks import has_webhook
from crawlproject.webhooks.log import deliveries

router = page_router()


@router.get("/jobs")
def history(
    request: Request, service: TheService, kind: JobKind | None = None, before: Position = LAST_POSITION
) -> Response:
    jobs = service.jobs.newest(PAGE_SIZE + 1, JobFilter(kinds=(kind,) if kind else ()), before)
    older = jobs[PAGE_SIZE - 1].number if jobs[PAGE_SIZE:] else None
    return view(request, "history", jobs=jobs[:PAGE_SIZE], kind=kind, older=older)


@router.get("/jobs/{job}/progress")
def progress(request: Request, service: TheService, job: TheJob) -> Response:
    """What a page asks for each second, if the rest of it is too costly to make that often."""
    return job_view(request, service, job, "job")


@router.get("/jobs/{job}/deliveries")
def webhook_deliveries(request: Request, service: TheService, job: TheJob, after: Position = 0) -> Response:
    found = deliveries(service.database, job, after, PAGE_SIZE + 1)
    return job_view(
        request, service, job, "deliveries", deliveries=found[:PAGE_SIZE], after=after, has_more=len(found) > PAGE_SIZE
    )


def job_view(request: Request, service: Service, job: Job, template: str, **context: Any) -> Response:
    """For a template that extends job.html."""
    database = service.database
    return view(
        request,
        template,
        job=job,
        tab=template,
        extracts=job_data(job)["extraction"] is not None,
        has_webhook=has_webhook(database, job),
        is_stopping=job.status == "running" and service.jobs.is_stop_requested(job),
        reached_limit=_reached_limit(job),
        rate=rate_of(job, Browsing(database, job)),
        rate_steps=STEPS,
        # A button stands in for the command that goes on with a job.
        notes=notes_on(job, Results(database, job)) if job.has_ended else [],
        **context,
    )


def _reached_limit(job: Job) -> int | None:
    if job.stop_reason not in ("max_pages", "max_items"):
        return None
    return int(job.parameters.get(job.stop_reason) or JobSpec.model_fields[job.stop_reason].default)
