"""The routes of Spidra's API."""

from __future__ import annotations

import math
from functools import partial
from typing import Annotated, Any

from fastapi import Query, Request, Response

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Job, Submission
from crawlproject.server.compat.jobs import (
    missed_pages,
    part_of,
    seconds_taken,
    shortfall_warnings,
    tokens_in,
    uuid_of,
    warnings_of,
    why_it_ended,
)
from crawlproject.server.compat.options import named_as
from crawlproject.server.compat.routing import TheLinker, cancel_job, job_in_path, keyed_router, map_site, queue_job
from crawlproject.server.compat.spidra import results
from crawlproject.server.compat.spidra.translation import (
    API_NAME,
    CrawlOptions,
    ExtractOptions,
    MapOptions,
    ScrapeOptions,
)
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.failures import Failure, check_extracted
from crawlproject.server.http.replies import file_reply, json_reply
from crawlproject.server.http.requests import JsonObject, TheService
from crawlproject.service.extracting import retry_page
from crawlproject.service.launch import nothing_to_scrape
from crawlproject.service.pages.reading import page_at, page_count, rows_after
from crawlproject.store.jobs.job_filter import JobFilter
from crawlproject.store.pages.results import Results

_CRAWLS = JobFilter(kinds=("crawl", "extract"), dialects=(API_NAME,))
_FIRST_PAGES = 100
_MOST_PAGES = 1000
_MOST_SKIPPED_URLS = 2000

_TheJob = Annotated[Job, job_in_path(API_NAME, *_CRAWLS.kinds)]
_TheScrape = Annotated[Job, job_in_path(API_NAME, "scrape", "batch")]
_Limit = Annotated[int, Query(ge=1)]


def answer(failure: Failure, request: Request) -> Response:
    # Most calls have `message`, and a retry has `error`.
    body: dict[str, Any] = {"status": "error", "code": failure.code.upper()}
    body |= {"message": failure.detail, "error": failure.detail, "errors": [failure.detail]}
    if seconds := failure.headers.get("Retry-After"):
        body["retry_after"] = int(seconds)
    return json_reply(body, failure.status, failure.headers)


router = keyed_router("/api", answer)


@router.post("/crawl")
def start(service: TheService, body: JsonObject) -> Response:
    options = CrawlOptions.parse(body)
    submission = Submission("crawl", dialect=API_NAME, annotations=options.as_given(body))
    return results.queued(queue_job(service, options, submission))


@router.get("/crawl/history")
def history(
    service: TheService,
    page: Annotated[int, Query(ge=1, le=1_000_000)] = 1,
    limit: Annotated[int, Query(ge=1, le=1000)] = 10,
) -> Response:
    total = service.jobs.count(_CRAWLS)
    rows = [
        results.job_row(service.database, job) for job in service.jobs.newest(limit, _CRAWLS, skip=(page - 1) * limit)
    ]
    return json_reply({"jobs": rows, "total": total, "page": page, "totalPages": math.ceil(total / limit)})


@router.get("/crawl/stats")
def stats(service: TheService) -> Response:
    return json_reply({"total": service.jobs.count(_CRAWLS)})


@router.get("/crawl/job/{job_id}")
def details(service: TheService, job: _TheJob) -> Response:
    return json_reply(results.job_row(service.database, job))


@router.get("/crawl/{job_id}")
def get_crawl(service: TheService, link: TheLinker, job: _TheJob) -> Response:
    status, count = results.status_of(service.database, job), page_count(service.database, job)
    reply: dict[str, Any] = {"status": status, "progress": {"pagesCrawled": count, "message": f"{count:,} pages"}}
    if status == "failed":
        reply["error"] = why_it_ended(job)
    elif status == "completed":
        rows = rows_after(service.database, job, 0, _FIRST_PAGES)
        reply["result"] = [results.result_row(row) | results.content_links(link, job, at) for at, row in rows]
        reply |= {"totalPages": count, "resultTruncated": count > _FIRST_PAGES}
        reply["warnings"] = warnings_of(service.database, job)
    return json_reply(reply)


@router.get("/crawl/{job_id}/pages")
def get_pages(
    service: TheService, link: TheLinker, job: _TheJob, offset: PositionQuery = 0, limit: _Limit = _MOST_PAGES
) -> Response:
    limit = min(limit, _MOST_PAGES)
    rows = rows_after(service.database, job, offset, limit)
    pages = [results.pages_row(job, at, row) | results.content_links(link, job, at) for at, row in rows]
    total = page_count(service.database, job)
    has_more = offset + len(pages) < total
    return json_reply({"pages": pages, "total": total, "offset": offset, "limit": limit, "hasMore": has_more})


@router.delete("/crawl/{job_id}")
async def cancel(service: TheService, job: _TheJob) -> Response:
    await cancel_job(service, job)
    return json_reply({"status": "cancelled", "jobId": uuid_of(job)})


@router.get("/crawl/{job_id}/report")
def report(
    service: TheService, job: _TheJob, reason: str = "", offset: PositionQuery = 0, limit: _Limit = 200
) -> Response:
    if not job.has_ended:
        return json_reply({"status": "success", "report": None, "message": "The report is ready when the crawl ends."})
    found = results.report_of(service.database, job, reason or None, offset, min(limit, _MOST_SKIPPED_URLS))
    message = " ".join(warnings_of(service.database, job))
    return json_reply({"status": "success", "report": found, "message": message or None})


@router.post("/crawl/{job_id}/extract")
def extract_again(service: TheService, job: _TheJob, body: JsonObject) -> Response:
    options = ExtractOptions.parse(body)
    if not (changes := options.data_parameters()):
        raise InvalidParameterError("transformInstruction: missing; say what to extract")
    annotations = job.submission.annotations | {"schema": options.output_schema, "sourceJobId": uuid_of(job)}
    with named_as(CrawlOptions.NAMES):
        return results.queued(
            service.extract_again(job, changes, Submission(dialect=API_NAME, annotations=annotations))
        )


@router.post("/crawl/{job_id}/retry/{page_id}")
def retry(service: TheService, job: _TheJob, page_id: str) -> Response:
    row = page_at(service.database, job, part_of(job, page_id)).row
    usage = Results(service.database, job).model_usage
    before, message = usage(), "The crawl extracts nothing, so the page's data is its Markdown."
    if "data" in row:
        row, message = retry_page(service.database, job, row["url"]), "The page was extracted again."
    check_extracted(row)
    tokens = tokens_in(usage()) - tokens_in(before)
    return json_reply(
        {"success": True, "data": results.data_of(row), "tokensUsed": tokens, "creditsUsed": 0, "message": message}
    )


@router.get("/crawl/{job_id}/download")
def download(service: TheService, job: _TheJob, include: str = "") -> Response:
    write = partial(results.write_archive, service.database, job, results.parts_named(include))
    return file_reply(service.home, f"crawl-{job.id}.zip", write, {})


@router.post("/map")
async def map_links(request: Request, service: TheService, body: JsonObject) -> Response:
    options = MapOptions.parse(body)
    job, rows = await map_site(request, service, options, options.search)
    from_sitemap = sum(row["depth"] is None for row in rows)
    return json_reply(
        {
            "status": "success",
            "links": [{"url": row["url"], "title": row["title"]} for row in rows],
            "total": len(rows),
            "scanned": job.progress.seen,
            **shortfall_warnings(job),
            "sources": {"sitemap": from_sitemap, "pages": len(rows) - from_sitemap},
            "creditsUsed": len(rows),
            "durationMs": round(1000 * seconds_taken(job)),
        }
    )


@router.post("/scrape")
def start_scrape(service: TheService, body: JsonObject) -> Response:
    options = ScrapeOptions.parse(body)
    return results.queued(queue_job(service, options, options.submission("batch" if options.urls[1:] else "scrape")))


@router.get("/scrape/{job_id}")
def get_scrape(service: TheService, link: TheLinker, job: _TheScrape) -> Response:
    database = service.database
    if not job.has_ended:
        return json_reply({"status": results.status_of(database, job).replace("cancelled", "active")})
    if job.status != "completed" or not page_count(database, job):
        return json_reply(
            {"status": "failed", "error": why_it_ended(job) or nothing_to_scrape(service.database, job).detail}
        )
    warnings = job.progress.notes + missed_pages(Results(database, job))
    result = results.scrape_result(database, link, job)
    # The SDK shows no other warnings.
    return json_reply({"status": "completed", "error": None, "result": result, "schema_warnings": warnings or None})
