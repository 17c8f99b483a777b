"""ZenRows' scraper: the options are the query, and the reply is the page."""

from __future__ import annotations

import asyncio
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.exceptions import HTTPException

from crawlproject.model.errors import InvalidParameterError, PageError
from crawlproject.model.jobs import Job, Submission
from crawlproject.model.pages import Row
from crawlproject.server.access import Access
from crawlproject.server.bodies import json_reply
from crawlproject.server.dependencies import TheAccess, TheService
from crawlproject.server.dialects.routing import keyed_router
from crawlproject.server.dialects.waiting import scrape_page
from crawlproject.server.dialects.zenrows.problems import answer_for_scrape
from crawlproject.server.dialects.zenrows.scrape_options import SCRAPE_OPTION_NAMES, ScrapeOptions, one_or_many
from crawlproject.server.dialects.zenrows.translation import DIALECT
from crawlproject.server.downloads import content_of
from crawlproject.service.service import Service

# These are about the request to us, and not for the site.
_OWN_HEADERS = ("host", "connection", "accept-encoding", "content-length", "forwarded", "x-real-ip")


async def _require_key(request: Request, access: TheAccess) -> None:
    if not (access.is_key(request.query_params.get("apikey", "")) or access.has_key(request)):
        raise HTTPException(401, "give the API key, as apikey in the query")


async def _options(request: Request) -> ScrapeOptions:
    if request.method != "GET":
        raise InvalidParameterError(f"{request.method}: is not supported; pages are only fetched with GET")
    return ScrapeOptions.parse(request.query_params)


router = keyed_router("/v1", answer_for_scrape, _require_key)


@router.api_route("", methods=["GET", "POST", "PUT"])
@router.api_route("/", methods=["GET", "POST", "PUT"])
async def scrape(
    request: Request, service: TheService, access: TheAccess, options: Annotated[ScrapeOptions, Depends(_options)]
) -> Response:
    headers = _forwarded_headers(request, access) if options.custom_headers else {}
    parameters = options.parameters() | {"headers": headers}
    submission = Submission("scrape", dialect=DIALECT)
    job, row = await scrape_page(request, service, parameters, submission, SCRAPE_OPTION_NAMES)
    reply = await asyncio.to_thread(_reply, service, options, job, row)
    reply.headers.update({"Zr-Final-Url": row["url"], "X-Request-Id": job.id, "X-Request-Cost": "1"})
    return reply


def _forwarded_headers(request: Request, access: Access) -> dict[str, str]:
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
