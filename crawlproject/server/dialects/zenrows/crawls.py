"""The routes of ZenRows' Crawl API."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Header, Query, Request, Response

from crawlproject.model.jobs import Job
from crawlproject.server.bodies import JsonObject, content_reply, json_reply
from crawlproject.server.callers import origin_of
from crawlproject.server.cursors import cursor_number, cursor_text, next_cursor
from crawlproject.server.dependencies import TheService
from crawlproject.server.dialects.jobs import find_job
from crawlproject.server.dialects.options import without_blanks, without_nulls
from crawlproject.server.dialects.routing import keyed_router
from crawlproject.server.dialects.zenrows.problems import answer_for_crawl
from crawlproject.server.dialects.zenrows.results import Crawl
from crawlproject.server.dialects.zenrows.translation import DIALECT, crawl_job
from crawlproject.server.downloads import file_reply
from crawlproject.store.jobs import JobFilter
from crawlproject.store.sql import LAST_POSITION

router = keyed_router("/v1/crawls", answer_for_crawl)

_CRAWLS = JobFilter(kinds=("crawl",), dialects=(DIALECT,))


def _job(service: TheService, crawl_id: str) -> Job:
    return find_job(service, crawl_id, DIALECT, "crawl")


_TheJob = Annotated[Job, Depends(_job)]


@router.post("")
def create(
    request: Request, service: TheService, body: JsonObject, idempotency_key: Annotated[str, Header()] = ""
) -> Response:
    spec, submission = crawl_job({"idempotency_key": idempotency_key} | without_blanks(body))
    # The webhook's events link to the crawl.
    submission.annotations["origin"] = origin_of(request)
    job = service.create(spec, submission)
    return json_reply(Crawl(service.database, job).described(), 202)


@router.get("")
def list_crawls(service: TheService, cursor: str = "", limit: Annotated[int, Query(ge=1, le=100)] = 20) -> Response:
    jobs = service.jobs.newest(limit + 1, _CRAWLS, cursor_number(cursor, LAST_POSITION))
    crawls = [Crawl(service.database, job).described() for job in jobs[:limit]]
    return json_reply(without_nulls({"crawls": crawls, "next_cursor": cursor_text(next_cursor(jobs, limit))}))


@router.get("/{crawl_id}")
def get_crawl(
    service: TheService, job: _TheJob, cursor: str = "", limit: Annotated[int, Query(ge=1, le=10_000)] = 1000
) -> Response:
    crawl = Crawl(service.database, job)
    return json_reply(crawl.described() | crawl.results(cursor, limit)._asdict())


@router.post("/{crawl_id}/stop")
async def stop(service: TheService, job: _TheJob) -> Response:
    job = await service.stop(job)
    return json_reply(await asyncio.to_thread(lambda: Crawl(service.database, job).standing()))


@router.get("/{crawl_id}/contents/{content_id}")
def get_content(service: TheService, job: _TheJob, content_id: str, download: bool = False) -> Response:
    crawl = Crawl(service.database, job)
    content = crawl.content(content_id)
    ending = "md" if crawl.output_format == "markdown" else "html"
    headers = {"Content-Disposition": f'attachment; filename="page.{ending}"'} if download else {}
    return content_reply(content, f"text/{crawl.output_format}", headers)


@router.get("/{crawl_id}/download")
def download(service: TheService, job: _TheJob) -> Response:
    crawl = Crawl(service.database, job)

    def write(path: Path) -> None:
        with path.open("w") as file:
            # In ASCII: the client ends a line at U+2028 too.
            file.writelines(json.dumps(line) + "\n" for line in crawl.download_lines())

    return file_reply(service.home, f"{job.id}.jsonl", write, {"X-Crawl-Status": crawl.status})
