"""The routes of ScrapeGraphAI's API, version 2."""

from __future__ import annotations

import asyncio
import uuid
from typing import Annotated

from fastapi import Query, Request, Response

from crawlproject.records.errors import InvalidParameterError, PageError, PageNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.records.pages import StoredPage
from crawlproject.server.compat.jobs import job_uuid_in, part_of, shown_status, uuid_of
from crawlproject.server.compat.routing import TheLinker, find_job, job_in_path, keyed_router, queue_job, scrape_page
from crawlproject.server.compat.scrapegraph2 import results
from crawlproject.server.compat.scrapegraph2.translation import (
    API_NAME,
    CrawlOptions,
    ExtractOptions,
    OnePageOptions,
    ScrapeOptions,
)
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.failures import Failure, check_extracted
from crawlproject.server.http.replies import json_reply
from crawlproject.server.http.requests import JsonObject, TheService, while_connected
from crawlproject.service.given_pages import GivenPage, GivenPageResult, extract_given
from crawlproject.service.pages.reading import page_at
from crawlproject.service.pages.sources import source_text
from crawlproject.service.service import Service
from crawlproject.store.pages.results import Results

KEY_HEADER = "sgai-apikey"

_ERRORS = {400: (400, "validation"), 422: (400, "validation"), 401: (401, "auth_missing_key")}
# The longest that a request under way can hold up a job that was told to stop.
_STOP_SECONDS = 90

_TheCrawl = Annotated[Job, job_in_path(API_NAME, "crawl")]


def answer(failure: Failure, request: Request) -> Response:
    status, kind = _ERRORS.get(failure.status, (failure.status, failure.code))
    kind = "auth_invalid_key" if status == 401 and KEY_HEADER in request.headers else kind
    # The reference has `error`, and the SDKs show only `detail`.
    detail = f"{kind}: {failure.detail}" if status == 424 else failure.detail
    body = {"error": {"type": kind, "message": failure.detail}, "detail": detail}
    return json_reply(body, status, failure.headers)


# Spidra has these paths too.
_shared = keyed_router("/api", answer, only_with_header=KEY_HEADER)
_own = keyed_router("/api", answer)
ROUTERS = [_shared, _own]


@_shared.post("/scrape")
async def scrape(request: Request, service: TheService, link: TheLinker, body: JsonObject) -> Response:
    job, page = await _fetch(request, service, ScrapeOptions.parse(body))
    reply = await asyncio.to_thread(lambda: results.scrape_reply(service.database, link, job, 1, page))
    for error in () if reply["results"] else reply.get("errors", {}).values():
        raise PageError(error["code"], error["error"])
    return json_reply(reply)


@_own.post("/extract")
async def extract(request: Request, service: TheService, body: JsonObject) -> Response:
    options = ExtractOptions.parse(body)
    name, given = str(uuid.uuid4()), None
    if options.url:
        job, page = await _fetch(request, service, options)
        name = uuid_of(job)
        if options.mode != "normal":
            given = await asyncio.to_thread(_as_given, service, job, page)
    else:
        content_type = "text/html" if options.html else "text/markdown"
        given = GivenPage(options.html or options.markdown or "", content_type, None, options.mode != "normal")
    if given:
        outcome = await while_connected(request, extract_given(service.home, given, options.data_parameters()))
    else:
        usage = await asyncio.to_thread(lambda: Results(service.database, job).model_usage())
        outcome = GivenPageResult(page.row, usage, job.progress.notes)
    check_extracted(outcome.extraction)
    return json_reply(results.extract_reply(name, *outcome))


@_shared.post("/crawl")
def start_crawl(service: TheService, body: JsonObject) -> Response:
    options = CrawlOptions.parse(body)
    return json_reply(results.crawl_reply(service.database, queue_job(service, options, options.submission("crawl"))))


@_shared.get("/crawl/{job_id}")
def get_crawl(service: TheService, job: _TheCrawl) -> Response:
    return json_reply(results.crawl_reply(service.database, job))


@_shared.get("/crawl/{job_id}/pages")
def get_pages(
    service: TheService,
    link: TheLinker,
    job: _TheCrawl,
    cursor: PositionQuery = 0,
    limit: Annotated[int, Query(ge=1, le=100)] = 50,
) -> Response:
    return json_reply(results.pages_reply(service.database, link, job, cursor, limit))


@_own.post("/crawl/{job_id}/stop")
async def stop(service: TheService, job: _TheCrawl) -> Response:
    await service.stop(job)
    return json_reply({"ok": True})


@_own.post("/crawl/{job_id}/resume")
async def resume(service: TheService, job: _TheCrawl) -> Response:
    # A stop shows at once, while the job's last fetches still finish.
    if await asyncio.to_thread(lambda: shown_status(service.database, job)) == "stopped":
        job = await service.wait(job, _STOP_SECONDS)
    await asyncio.to_thread(service.resume, job, {})
    return json_reply({"ok": True})


@_shared.delete("/crawl/{job_id}")
async def delete(service: TheService, job: _TheCrawl) -> Response:
    job = await service.wait(await service.stop(job), _STOP_SECONDS)
    await asyncio.to_thread(lambda: service.jobs.delete(job))
    return json_reply({"ok": True})


@_own.get("/history/{entry_id}")
def get_history_entry(service: TheService, link: TheLinker, entry_id: str) -> Response:
    job = find_job(service, job_uuid_in(entry_id), API_NAME, "scrape", "crawl")
    position = part_of(job, entry_id) if job.submission.kind == "crawl" else 1
    if not position or "formats" not in job.submission.annotations:
        raise PageNotFoundError("the history has only scrapes, and a crawl's pages by their scrapeRefId")
    return json_reply(results.history_entry(service.database, link, job, position))


async def _fetch(request: Request, service: Service, options: OnePageOptions) -> tuple[Job, StoredPage]:
    job, _ = await scrape_page(request, service, options, options.timeout_ms)
    page = await asyncio.to_thread(lambda: page_at(service.database, job, 1, with_response=True))
    found = results.content_type_of(page)
    if options.content_type not in (None, found):
        raise InvalidParameterError(f"contentType: cannot be forced; the page is {found}")
    if options.allowed_types and found not in options.allowed_types:
        raise InvalidParameterError(f"allowedTypes: the page is {found}")
    return job, page


def _as_given(service: Service, job: Job, page: StoredPage) -> GivenPage:
    """Only HTML has boilerplate."""
    if results.content_type_of(page) == "text/html":
        return GivenPage(source_text(page) or "", "text/html", page.row["url"], main_content=True)
    return GivenPage(page_at(service.database, job, 1, ["markdown"]).row["markdown"], "text/markdown", page.row["url"])
