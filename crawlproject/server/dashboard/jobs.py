"""The top of every page about one job, and the buttons that act on a job."""

from __future__ import annotations

from typing import Any

from fastapi import Request, Response

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.report.advice import can_retry, notes_on
from crawlproject.report.field_health import percentage
from crawlproject.report.rate import STEPS, rate_of
from crawlproject.report.summary import job_data
from crawlproject.server.dashboard.forms import what_to_extract
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.views import go_to, page_router, view
from crawlproject.server.http.failures import retried_row
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.service.jobs import RESUME_PARAMETERS
from crawlproject.service.service import Service
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.pages.browsing import Browsing
from crawlproject.store.pages.results import Results

router = page_router()


@router.get("/jobs/{job}/progress")
def progress(request: Request, service: TheService, job: TheJob) -> Response:
    """What a page asks for each second, if the rest of it is too costly to make that often."""
    return job_view(request, service, job, "job")


def job_view(request: Request, service: Service, job: Job, template: str, **context: Any) -> Response:
    """For a template that extends job.html."""
    database = service.database
    results = Results(database, job)
    return view(
        request,
        template,
        job=job,
        tab=template,
        extracts=job_data(job)["extraction"] is not None,
        existing_jobs=[name for name in (job.source, job.progress.compared_with) if name and _exists(service, name)],
        undelivered=results.undelivered_events(),
        can_retry=can_retry(job, results),
        is_merged=bool(job.parameters.get("merge")) and job.has_ended and results.merged() is not None,
        is_stopping=job.status == "running" and service.jobs.is_stop_requested(job),
        reached_limit=_reached_limit(job),
        rate=rate_of(job, Browsing(database, job)),
        rate_steps=STEPS,
        percentage=percentage,
        # Buttons stand in for the commands that go on with a job and accept its removals.
        notes=notes_on(job, results, with_held_removals=False) if job.has_ended else [],
        **context,
    )


def _exists(service: Service, job_id: str) -> bool:
    try:
        service.jobs.find(job_id)
    except JobNotFoundError:
        return False
    return True


def _reached_limit(job: Job) -> int | None:
    if job.stop_reason not in ("max_pages", "max_items"):
        return None
    return int(job.parameters.get(job.stop_reason) or JobSpec.model_fields[job.stop_reason].default)


@router.post("/jobs/{job}/stop")
def stop(service: TheService, job: TheJob) -> Response:
    service.ask_to_stop(job)
    return go_to(f"/jobs/{job.id}")


@router.post("/jobs/{job}/resume")
def resume(service: TheService, job: TheJob, form: Form) -> Response:
    """It also fetches again the pages that failed."""
    service.resume(job, {name: form[name] for name in RESUME_PARAMETERS if form.get(name)})
    return go_to(f"/jobs/{job.id}")


@router.post("/jobs/{job}/again")
def crawl_again(service: TheService, job: TheJob) -> Response:
    return go_to(f"/jobs/{service.run_again(job).id}/changes")


@router.post("/jobs/{job}/extract")
def extract_again(service: TheService, job: TheJob, form: Form) -> Response:
    return go_to(f"/jobs/{service.extract_again(job, what_to_extract(form)).id}/data")


@router.post("/jobs/{job}/pages/{position}/retry")
def retry_extraction(service: TheService, job: TheJob, position: int) -> Response:
    retried_row(service.database, job, position)
    return go_to(f"/jobs/{job.id}/pages/{position}?retried=1")
