"""The routes of Firecrawl's crawls and batches."""

from __future__ import annotations

from typing import Annotated, Any

import orjson
from fastapi import Depends, Header, Query, Request, Response

from crawlproject.model.jobs import Job, JobKind, UrlRecord
from crawlproject.report.listing import record_facts
from crawlproject.server.bodies import JsonObject, json_reply
from crawlproject.server.callers import origin_of
from crawlproject.server.cursors import Position
from crawlproject.server.dependencies import TheService
from crawlproject.server.dialects.firecrawl.documents import Documents
from crawlproject.server.dialects.firecrawl.replies import answer, state_of, url_as_typed, warning_about
from crawlproject.server.dialects.firecrawl.scrape_options import DIALECT, OPTION_NAMES
from crawlproject.server.dialects.firecrawl.translation import (
    CRAWL_OPTION_NAMES,
    BatchOptions,
    CrawlOptions,
    invalid_urls,
)
from crawlproject.server.dialects.jobs import find_job, queue_job, uuid_of
from crawlproject.server.dialects.routing import TheLinker, keyed_router
from crawlproject.server.dialects.waiting import cancel_job
from crawlproject.store.jobs import JobFilter
from crawlproject.store.results import Results
from crawlproject.store.sql import LAST_POSITION

router = keyed_router("/v2", answer)

_PATHS: dict[JobKind, str] = {"crawl": "/v2/crawl", "batch": "/v2/batch/scrape"}
_ACTIVE = JobFilter(("queued", "running"), ("crawl",), (DIALECT,))
_MOST_REPLY_BYTES = 10 * 2**20


def _job(service: TheService, job_id: str) -> Job:
    return find_job(service, job_id, DIALECT, *_PATHS)


_TheJob = Annotated[Job, Depends(_job)]
_IdempotencyKey = Annotated[str | None, Header(alias="x-idempotency-key")]


@router.post("/crawl")
def start_crawl(request: Request, service: TheService, body: JsonObject, key: _IdempotencyKey = None) -> Response:
    options = CrawlOptions.parse(body)
    parameters = options.parameters() | {"idempotency_key": key}
    job = queue_job(service, parameters, options.submission("crawl"), CRAWL_OPTION_NAMES)
    return json_reply(_started(request, job))


@router.post("/batch/scrape")
def start_batch(request: Request, service: TheService, body: JsonObject, key: _IdempotencyKey = None) -> Response:
    options = BatchOptions.parse(body)
    parameters = options.parameters() | {"idempotency_key": key}
    job = queue_job(service, parameters, options.submission("batch"), OPTION_NAMES)
    return json_reply(_started(request, job) | {"invalidURLs": invalid_urls(options.urls)})


@router.get("/crawl/active")
def active_crawls(service: TheService) -> Response:
    crawls = [
        {"id": uuid_of(job), "teamId": "local", "url": job.url, "options": job.submission.annotations["options"]}
        for job in service.jobs.newest(LAST_POSITION, _ACTIVE)
    ]
    return json_reply({"success": True, "crawls": crawls})


@router.get("/crawl/{job_id}")
@router.get("/batch/scrape/{job_id}")
def get_status(
    request: Request,
    service: TheService,
    link: TheLinker,
    job: _TheJob,
    skip: Position = 0,
    limit: Annotated[int | None, Query(ge=1, le=LAST_POSITION)] = None,
) -> Response:
    state, documents, size = state_of(service.database, job), [], 0
    left = max(state["completed"] - skip, 0)
    for document in Documents(service.database, job, skip, min(left, limit or left), link):
        documents.append(orjson.Fragment(text := orjson.dumps(document)))
        if (size := size + len(text)) > _MOST_REPLY_BYTES:
            break
    query = f"skip={skip + len(documents)}" + (f"&limit={limit}" if limit else "")
    following = f"{_url_of(request, job)}?{query}" if len(documents) < left else None
    return json_reply(state | {"expiresAt": None, "next": following, "data": documents})


@router.delete("/crawl/{job_id}")
@router.delete("/batch/scrape/{job_id}")
async def cancel(service: TheService, job: _TheJob) -> Response:
    await cancel_job(service, job)
    return json_reply({"success": True, "status": "cancelled"})


@router.get("/crawl/{job_id}/errors")
@router.get("/batch/scrape/{job_id}/errors")
def get_errors(service: TheService, job: _TheJob) -> Response:
    results = Results(service.database, job)
    missed = results.records("failed")
    if job.submission.kind == "batch":
        # Each of these was asked for by name.
        missed += [record for record in results.records("skipped") if record.reason != "robots_txt"]
    blocked = [url_as_typed(job, record.url) for record in results.records("skipped", "robots_txt")]
    return json_reply({"errors": [_error(job, record) for record in missed], "robotsBlocked": blocked})


def _url_of(request: Request, job: Job) -> str:
    return f"{origin_of(request)}{_PATHS[job.submission.kind]}/{uuid_of(job)}"


def _started(request: Request, job: Job) -> dict[str, Any]:
    return {"success": True, "id": uuid_of(job), "url": _url_of(request, job), **warning_about(job)}


def _error(job: Job, record: UrlRecord) -> dict[str, Any]:
    cause = "; ".join(record_facts(record)) or record.reason
    url = url_as_typed(job, record.url)
    return {"id": f"{job.id}-{record.number}", "url": url, "code": record.reason, "error": cause}
