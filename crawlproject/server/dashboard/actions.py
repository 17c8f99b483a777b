"""The buttons that act on a job. Each leads to the page that shows its effect."""

from __future__ import annotations

from fastapi import Response

from crawlproject.server.dashboard.forms import what_to_extract
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.views import go_to, page_router
from crawlproject.server.dependencies import TheJob, TheService
from crawlproject.server.failures import check_extracted
from crawlproject.service.extracting import retry_page
from crawlproject.service.jobs import RESUME_PARAMETERS
from crawlproject.service.pages import page_at
from crawlproject.service.rerunning import run_again
from crawlproject.webhooks.log import redeliver

router = page_router()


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
    return go_to(f"/jobs/{run_again(service, job).id}/changes")


@router.post("/jobs/{job}/extract")
def extract_again(service: TheService, job: TheJob, form: Form) -> Response:
    return go_to(f"/jobs/{service.extract_again(job, what_to_extract(form)).id}/data")


@router.post("/jobs/{job}/pages/{position}/retry")
def retry_extraction(service: TheService, job: TheJob, position: int) -> Response:
    check_extracted(retry_page(service.database, job, page_at(service.database, job, position).row["url"]))
    return go_to(f"/jobs/{job.id}/pages/{position}?retried=1")


@router.post("/jobs/{job}/redeliver")
def send_again(service: TheService, job: TheJob, form: Form) -> Response:
    redeliver(service.database, job, form.get("event_id"))
    return go_to(f"/jobs/{job.id}/deliveries")


@router.post("/jobs/{job}/delete")
def delete(service: TheService, job: TheJob) -> Response:
    service.jobs.delete(job)
    return go_to("/jobs")
