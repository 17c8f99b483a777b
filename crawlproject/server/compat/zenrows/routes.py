"""The routes of ZenRows' crawls, prepared domains and scraper."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request, Response
from starlette.exceptions import HTTPException

from crawlproject.records.errors import InvalidParameterError, PageError
from crawlproject.records.jobs import Job
from crawlproject.records.pages import Row
from crawlproject.server.compat.options import Options, named_as, without_blanks, without_nulls
from crawlproject.server.compat.routing import job_in_path, keyed_router, scrape_page
from crawlproject.server.compat.zenrows.problems import answer_for_crawl, answer_for_preparation, answer_for_scrape
from crawlproject.server.compat.zenrows.results import ZenRowsCrawl
from crawlproject.server.compat.zenrows.translation import API_NAME, ScrapeOptions, crawl_job, one_or_many
from crawlproject.server.http.access import AccessControl
from crawlproject.server.http.cursors import cursor_number, cursor_text, next_cursor
from crawlproject.server.http.replies import content_of, content_reply, file_reply, json_reply
from crawlproject.server.http.requests import JsonObject, TheAccess, TheService, origin_of
from crawlproject.service.preparing import queue_preparation, served_preparation
from crawlproject.service.service import Service
from crawlproject.store.jobs.job_filter import JobFilter
from crawlproject.store.sql import LAST_POSITION

_crawls = keyed_router("/v1/crawls", answer_for_crawl)

_CRAWLS = JobFilter(kinds=("crawl",), dialects=(API_NAME,))

_TheJob = Annotated[Job, job_in_path(API_NAME, "crawl")]

_domains = keyed_router("/v1/extract/prepared-domains", answer_for_preparation)

# These are about the request to us, and not for the site.
_OWN_HEADERS = ("host", "connection", "accept-encoding", "content-length", "forwarded", "x-real-ip")


@_crawls.post("")
def create(
    request: Request, service: TheService, body: JsonObject, idempotency_key: Annotated[str, Header()] = ""
) -> Response:
    spec, submission = crawl_job({"idempotency_key": idempotency_key} | without_blanks(body))
    # The webhook's events link to the crawl.
    submission.annotations["origin"] = origin_of(request)
    job = service.create(spec, submission)
    return json_reply(ZenRowsCrawl(service.database, job).described(), 202)


@_crawls.get("")
def list_crawls(service: TheService, cursor: str = "", limit: Annotated[int, Query(ge=1, le=100)] = 20) -> Response:
    jobs = service.jobs.newest(limit + 1, _CRAWLS, cursor_number(cursor, LAST_POSITION))
    listed = [ZenRowsCrawl(service.database, job).described() for job in jobs[:limit]]
    return json_reply(without_nulls({"crawls": listed, "next_cursor": cursor_text(next_cursor(jobs, limit))}))


@_crawls.get("/{job_id}")
def get_crawl(
    service: TheService, job: _TheJob, cursor: str = "", limit: Annotated[int, Query(ge=1, le=10_000)] = 1000
) -> Response:
    crawl = ZenRowsCrawl(service.database, job)
    return json_reply(crawl.described() | crawl.results(cursor, limit)._asdict())


@_crawls.post("/{job_id}/stop")
async def stop(service: TheService, job: _TheJob) -> Response:
    job = await service.stop(job)
    return json_reply(await asyncio.to_thread(lambda: ZenRowsCrawl(service.database, job).status_fields()))


@_crawls.get("/{job_id}/contents/{content_id}")
def get_content(service: TheService, job: _TheJob, content_id: str, download: bool = False) -> Response:
    crawl = ZenRowsCrawl(service.database, job)
    content = crawl.content(content_id)
    ending = "md" if crawl.output_format == "markdown" else "html"
    headers = {"Content-Disposition": f'attachment; filename="page.{ending}"'} if download else {}
    return content_reply(content, f"text/{crawl.output_format}", headers)


@_crawls.get("/{job_id}/download")
def download(service: TheService, job: _TheJob) -> Response:
    crawl = ZenRowsCrawl(service.database, job)

    def write(path: Path) -> None:
        with path.open("w") as file:
            # In ASCII: the client ends a line at U+2028 too.
            file.writelines(json.dumps(line) + "\n" for line in crawl.download_lines())

    return file_reply(service.home, f"{job.id}.jsonl", write, {"X-Crawl-Status": crawl.status})


class PrepareOptions(Options):
    domain: str
    example_urls: list[str]


@_domains.post("")
def prepare(service: TheService, body: JsonObject) -> Response:
    options = PrepareOptions.parse(body)
    with named_as({"urls": "example_urls"}):
        return json_reply(_described(queue_preparation(service, options.domain, options.example_urls, {})), 202)


@_domains.get("/{domain}")
def get_preparation(service: TheService, domain: str) -> Response:
    return json_reply(_described(served_preparation(service, domain)))


def _described(preparation: dict[str, Any]) -> dict[str, Any]:
    error, status = preparation.pop("error"), preparation["status"]
    roles = [{"name": name, "fields": fields} for name, fields in preparation["roles"].items()]
    failure = {"failure": error | {"slot_consumed": False}} if error else {}
    return preparation | {"state": status, "roles": roles, **failure}


async def _require_key(request: Request, access: TheAccess) -> None:
    if not (access.is_key(request.query_params.get("apikey", "")) or access.has_key(request)):
        raise HTTPException(401, "give the API key, as apikey in the query")


async def _options(request: Request) -> ScrapeOptions:
    if request.method != "GET":
        raise InvalidParameterError(f"{request.method}: is not supported; pages are only fetched with GET")
    return ScrapeOptions.parse(request.query_params)


_scraper = keyed_router("/v1", answer_for_scrape, _require_key)


@_scraper.api_route("", methods=["GET", "POST", "PUT"])
@_scraper.api_route("/", methods=["GET", "POST", "PUT"])
async def scrape(
    request: Request, service: TheService, access: TheAccess, options: Annotated[ScrapeOptions, Depends(_options)]
) -> Response:
    """The options are the query, and the reply is the page."""
    headers = _forwarded_headers(request, access) if options.custom_headers else {}
    job, row = await scrape_page(request, service, options, headers=headers)
    reply = await asyncio.to_thread(_reply, service, options, job, row)
    reply.headers.update({"Zr-Final-Url": row["url"], "X-Request-Id": job.id, "X-Request-Cost": "1"})
    return reply


def _forwarded_headers(request: Request, access: AccessControl) -> dict[str, str]:
    return {
        name: value
        for name, value in request.headers.items()
        if name not in _OWN_HEADERS
        and not name.startswith("x-forwarded-")
        and not access.is_key(value.rpartition(" ")[2])
        and not (name == "user-agent" and value.startswith("zenrows/"))
    }


def _reply(service: Service, options: ScrapeOptions, job: Job, row: Row) -> Response:
    if options.css_extractor:
        return json_reply({name: one_or_many(matches) if matches else "" for name, matches in row["data"].items()})
    if options.extract and row["empty"]:
        raise PageError("no_data_extracted", f"{row['url']} has no data to extract")
    if options.extract or options.autoparse:
        return json_reply(row["data"])
    if (name := options.content_name) != "source" and row[name] is None:
        raise PageError("file_type", f"{row['url']} is not a web page, so it has no {name}")
    return content_of(service.database, job, 1, name)


ROUTERS = [_crawls, _domains, _scraper]
