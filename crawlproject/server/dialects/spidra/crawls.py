"""The routes of Spidra's crawls."""

from __future__ import annotations

import math
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Query, Response

from crawlproject.model.errors import InvalidParameterError
from crawlproject.model.jobs import Job, Submission
from crawlproject.server.bodies import JsonObject, json_reply
from crawlproject.server.cursors import Position
from crawlproject.server.dependencies import TheService
from crawlproject.server.dialects.jobs import (
    find_job,
    part_of,
    queue_job,
    tokens_in,
    uuid_of,
    warnings_of,
    why_it_ended,
)
from crawlproject.server.dialects.options import named_as
from crawlproject.server.dialects.routing import TheLinker, keyed_router
from crawlproject.server.dialects.spidra import results
from crawlproject.server.dialects.spidra.archive import parts_named, write_archive
from crawlproject.server.dialects.spidra.errors import answer
from crawlproject.server.dialects.spidra.translation import CRAWL_OPTION_NAMES, DIALECT, CrawlOptions, ExtractOptions
from crawlproject.server.dialects.waiting import cancel_job
from crawlproject.server.downloads import file_reply
from crawlproject.server.failures import check_extracted
from crawlproject.service.extracting import retry_page
from crawlproject.service.pages import page_at, page_count, rows_after
from crawlproject.store.jobs import JobFilter
from crawlproject.store.results import Results

router = keyed_router("/api/crawl", answer)

_CRAWLS = JobFilter(kinds=("crawl", "extract"), dialects=(DIALECT,))
_FIRST_PAGES = 100
_MOST_PAGES = 1000
_MOST_SKIPPED_URLS = 2000


def _job(service: TheService, job_id: str) -> Job:
    return find_job(service, job_id, DIALECT, *_CRAWLS.kinds)


_TheJob = Annotated[Job, Depends(_job)]
_Limit = Annotated[int, Query(ge=1)]


@router.post("")
def start(service: TheService, body: JsonObject) -> Response:
    options = CrawlOptions.parse(body)
    submission = Submission("crawl", dialect=DIALECT, annotations=options.annotations(body))
    return results.queued(queue_job(service, options.parameters(), submission, CRAWL_OPTION_NAMES))


@router.get("/history")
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


@router.get("/stats")
def stats(service: TheService) -> Response:
    return json_reply({"total": service.jobs.count(_CRAWLS)})


@router.get("/job/{job_id}")
def details(service: TheService, job: _TheJob) -> Response:
    return json_reply(results.job_row(service.database, job))


@router.get("/{job_id}")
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


@router.get("/{job_id}/pages")
def get_pages(
    service: TheService, link: TheLinker, job: _TheJob, offset: Position = 0, limit: _Limit = _MOST_PAGES
) -> Response:
    limit = min(limit, _MOST_PAGES)
    rows = rows_after(service.database, job, offset, limit)
    pages = [results.pages_row(job, at, row) | results.content_links(link, job, at) for at, row in rows]
    total = page_count(service.database, job)
    has_more = offset + len(pages) < total
    return json_reply({"pages": pages, "total": total, "offset": offset, "limit": limit, "hasMore": has_more})


@router.delete("/{job_id}")
async def cancel(service: TheService, job: _TheJob) -> Response:
    await cancel_job(service, job)
    return json_reply({"status": "cancelled", "jobId": uuid_of(job)})


@router.get("/{job_id}/report")
def report(service: TheService, job: _TheJob, reason: str = "", offset: Position = 0, limit: _Limit = 200) -> Response:
    if not job.has_ended:
        return json_reply({"status": "success", "report": None, "message": "The report is ready when the crawl ends."})
    found = results.report_of(service.database, job, reason or None, offset, min(limit, _MOST_SKIPPED_URLS))
    message = " ".join(warnings_of(service.database, job))
    return json_reply({"status": "success", "report": found, "message": message or None})


@router.post("/{job_id}/extract")
def extract_again(service: TheService, job: _TheJob, body: JsonObject) -> Response:
    options = ExtractOptions.parse(body)
    if not (changes := options.data_parameters()):
        raise InvalidParameterError("transformInstruction: missing; say what to extract")
    annotations = job.submission.annotations | {"schema": options.output_schema, "sourceJobId": uuid_of(job)}
    with named_as(CRAWL_OPTION_NAMES):
        return results.queued(service.extract_again(job, changes, Submission(dialect=DIALECT, annotations=annotations)))


@router.post("/{job_id}/retry/{page_id}")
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


@router.get("/{job_id}/download")
def download(service: TheService, job: _TheJob, include: str = "") -> Response:
    write = partial(write_archive, service.database, job, parts_named(include))
    return file_reply(service.home, f"crawl-{job.id}.zip", write, {})
