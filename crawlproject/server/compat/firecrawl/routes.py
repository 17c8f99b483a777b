"""The routes of Firecrawl's API, version 2."""

from __future__ import annotations

import asyncio
from typing import Annotated, Any

import orjson
from fastapi import Header, Query, Request, Response

from crawlproject.records.jobs import Job, JobKind, UrlRecord
from crawlproject.report.advice import shortfall_of
from crawlproject.report.listing import record_facts
from crawlproject.server.compat.firecrawl.results import Documents, state_of, url_as_typed, warning_about
from crawlproject.server.compat.firecrawl.scrape_options import API_NAME
from crawlproject.server.compat.firecrawl.translation import (
    BatchOptions,
    CrawlOptions,
    ExtractOptions,
    MapOptions,
    ScrapeOptions,
    invalid_urls,
)
from crawlproject.server.compat.jobs import missed_pages, tokens_in, uuid_of
from crawlproject.server.compat.routing import (
    TheLinker,
    cancel_job,
    job_in_path,
    keyed_router,
    map_site,
    queue_job,
    scrape_page,
)
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.failures import Failure
from crawlproject.server.http.replies import json_reply
from crawlproject.server.http.requests import JsonObject, TheService, origin_of
from crawlproject.store.jobs.job_filter import JobFilter
from crawlproject.store.pages.results import Results
from crawlproject.store.sql import LAST_POSITION

_MEANINGS = {
    "invalid_parameter": (400, "BAD_REQUEST"),
    "idempotency_key_reused": (409, "IDEMPOTENCY_KEY_REUSED"),
    "private_address": (403, "PRIVATE_ADDRESS"),
    "request_timeout": (408, "SCRAPE_TIMEOUT"),
}


def answer(failure: Failure, request: Request) -> Response:
    status, code = _MEANINGS.get(failure.code, (failure.status, failure.code.upper()))
    return json_reply({"success": False, "code": code, "error": failure.detail}, status, failure.headers)


router = keyed_router("/v2", answer)

_PATHS: dict[JobKind, str] = {"crawl": "/v2/crawl", "batch": "/v2/batch/scrape"}
_ACTIVE = JobFilter(("queued", "running"), ("crawl",), (API_NAME,))
_MOST_REPLY_BYTES = 10 * 2**20

_TheJob = Annotated[Job, job_in_path(API_NAME, *_PATHS)]
_IdempotencyKey = Annotated[str | None, Header(alias="x-idempotency-key")]


@router.post("/crawl")
def start_crawl(request: Request, service: TheService, body: JsonObject, key: _IdempotencyKey = None) -> Response:
    options = CrawlOptions.parse(body)
    job = queue_job(service, options, options.submission("crawl"), idempotency_key=key)
    return json_reply(_started(request, job))


@router.post("/batch/scrape")
def start_batch(request: Request, service: TheService, body: JsonObject, key: _IdempotencyKey = None) -> Response:
    options = BatchOptions.parse(body)
    job = queue_job(service, options, options.submission("batch"), idempotency_key=key)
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
    skip: PositionQuery = 0,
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


@router.post("/scrape")
async def scrape(request: Request, service: TheService, link: TheLinker, body: JsonObject) -> Response:
    options = ScrapeOptions.parse(body)
    job, _ = await scrape_page(request, service, options, options.timeout)
    [document] = await asyncio.to_thread(lambda: list(Documents(service.database, job, 0, 1, link)))
    return json_reply({"success": True, "data": document})


@router.post("/map")
async def map_links(request: Request, service: TheService, body: JsonObject) -> Response:
    options = MapOptions.parse(body)
    job, rows = await map_site(request, service, options, options.search)
    links = [{"url": row["url"], "title": row["title"], "description": row["metadata"]["description"]} for row in rows]
    news = "The timeout ended the search early." if job.stop_reason == "max_seconds" else shortfall_of(job)
    return json_reply({"success": True, "links": links, **warning_about(job, news)})


@router.post("/extract")
def start_extract(service: TheService, body: JsonObject) -> Response:
    options = ExtractOptions.parse(body)
    job = queue_job(service, options, options.submission("extract"))
    started = {"success": True, "id": uuid_of(job), "status": "processing", **warning_about(job)}
    return json_reply(started | {"invalidURLs": invalid_urls(options.urls)})


@router.get("/extract/{job_id}")
def get_extract(service: TheService, job: Annotated[Job, job_in_path(API_NAME, "extract")]) -> Response:
    state, results = state_of(service.database, job), Results(service.database, job)
    reply = state | {
        "success": state["status"] != "failed",
        "id": uuid_of(job),
        "status": state["status"].replace("scraping", "processing"),
        "tokensUsed": tokens_in(results.model_usage()),
    }
    return json_reply(reply | _extracted(job, results) if job.status == "completed" else reply)


def _extracted(job: Job, results: Results) -> dict[str, Any]:
    merged = results.merged() or {"data": None, "sources": {}}
    extracted = {"data": merged["data"], "warnings": missed_pages(results) or None}
    if job.submission.annotations["showSources"]:
        # Ours say where on the page too, after a space.
        extracted["sources"] = {
            name: [source.partition(" ")[0] for source in ([sources] if isinstance(sources, str) else sources)]
            for name, sources in merged["sources"].items()
        }
    return extracted
