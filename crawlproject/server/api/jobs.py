"""Create, follow and manage jobs."""

from __future__ import annotations

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Job
from crawlproject.report.summary import job_details
from crawlproject.server.api.shapes import JobList, JobShape, body_of
from crawlproject.server.http.access import PREFIX
from crawlproject.server.http.cursors import PositionQuery, next_cursor
from crawlproject.server.http.job_lists import TheJobQuery
from crawlproject.server.http.replies import json_reply
from crawlproject.server.http.requests import JsonObject, TheJob, TheService
from crawlproject.service.extracting import AGAIN_PARAMETERS
from crawlproject.service.jobs import RESUME_PARAMETERS
from crawlproject.service.service import Service
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.json_schema import check_only
from crawlproject.store.pages.results import Results
from crawlproject.store.sql import LAST_POSITION

router = APIRouter(tags=["Jobs"])

_Key = Annotated[str | None, Header(description="The same as idempotency_key in the body.")]
_ACCEPTED: dict[str, Any] = {"status_code": 202, "response_model": JobShape}
_BATCH_PARAMETERS = [name for name in JobSpec.model_fields if name != "url"]


@router.post("/jobs", openapi_extra=body_of(JobSpec.model_fields), **_ACCEPTED)
def create_job(service: TheService, body: JsonObject, idempotency_key: _Key = None) -> Response:
    """Queue a crawl, and return at once. A repeat under the same idempotency key gives the first job."""
    return _accepted(service, service.create(JobSpec.parse(_with_key(body, idempotency_key))))


@router.post("/batch", openapi_extra=body_of(_BATCH_PARAMETERS, ["urls"]), **_ACCEPTED)
def create_batch(service: TheService, body: JsonObject, idempotency_key: _Key = None) -> Response:
    """Queue a job that fetches a list of pages and follows no links."""
    if "url" in body:
        raise InvalidParameterError("url: a batch takes a list; give urls")
    return create_job(service, {"urls": [], **body}, idempotency_key)


@router.get("/jobs", response_model=JobList)
def list_jobs(
    service: TheService,
    query: TheJobQuery,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
    cursor: PositionQuery = LAST_POSITION,
) -> Response:
    """The newest first, from every entry point."""
    jobs = query.jobs(service.database, limit + 1, cursor)
    shown = [job_resource(service, job) for job in jobs[:limit]]
    return json_reply({"jobs": shown, "next_cursor": next_cursor(jobs, limit)})


@router.get("/jobs/{job}", response_model=JobShape)
def get_job(service: TheService, job: TheJob) -> Response:
    return json_reply(job_resource(service, job))


@router.get("/jobs/{job}/wait", response_model=JobShape)
async def wait_for_job(
    service: TheService, job: TheJob, timeout: Annotated[float, Query(ge=0, le=3600)] = 30
) -> Response:
    """The job as soon as it ends, or as it is after `timeout` seconds."""
    return json_reply(await asyncio.to_thread(job_resource, service, await service.wait(job, timeout)))


@router.post("/jobs/{job}/stop", response_model=JobShape)
async def stop_job(service: TheService, job: TheJob) -> Response:
    """Start no new fetch, and keep the results. The job still shows as running while a slow fetch finishes."""
    return json_reply(await asyncio.to_thread(job_resource, service, await service.stop(job)))


@router.post("/jobs/{job}/resume", openapi_extra=body_of(RESUME_PARAMETERS), **_ACCEPTED)
def resume_job(service: TheService, job: TheJob, body: JsonObject) -> Response:
    """Go on with a job that has ended or was interrupted. Its pages keep their positions."""
    check_only(body, RESUME_PARAMETERS, "resume")
    return _accepted(service, service.resume(job, body))


@router.post("/jobs/{job}/extract", openapi_extra=body_of(AGAIN_PARAMETERS), **_ACCEPTED)
def extract_again(service: TheService, job: TheJob, body: JsonObject, idempotency_key: _Key = None) -> Response:
    """Queue a new job that extracts from this one's stored pages, and fetches nothing."""
    return _accepted(service, service.extract_again(job, _with_key(body, idempotency_key)))


@router.delete("/jobs/{job}", status_code=204)
def delete_job(service: TheService, job: TheJob) -> None:
    """Delete a job and its pages. Stop it first if it runs."""
    service.jobs.delete(job)


def job_resource(service: Service, job: Job) -> dict[str, Any]:
    """A `JobShape`. It reads the store, so keep it off the event loop."""
    return job_details(job, Results(service.database, job))


def _with_key(body: dict[str, Any], key: str | None) -> dict[str, Any]:
    if key is not None and body.get("idempotency_key") not in (None, key):
        raise InvalidParameterError("idempotency_key: the header and the body differ; give one of them")
    return body if key is None else body | {"idempotency_key": key}


def _accepted(service: Service, job: Job) -> Response:
    return json_reply(job_resource(service, job), 202, {"Location": f"{PREFIX}/jobs/{job.id}"})
