"""The routes of ScrapeGraphAI's API, version 1."""

from __future__ import annotations

import asyncio

from fastapi import Request, Response

from crawlproject.model.jobs import Submission
from crawlproject.server.bodies import JsonObject, json_reply
from crawlproject.server.dependencies import TheService
from crawlproject.server.dialects.jobs import find_job, queue_job, shortfall_warnings, uuid_of
from crawlproject.server.dialects.routing import keyed_router
from crawlproject.server.dialects.scrapegraph.results import crawl_reply, page_reply
from crawlproject.server.dialects.scrapegraph.translation import (
    CRAWL_OPTION_NAMES,
    DIALECT,
    PAGE_OPTION_NAMES,
    CrawlOptions,
    PageOptions,
)
from crawlproject.server.dialects.waiting import map_site, scrape_page
from crawlproject.server.failures import Failure
from crawlproject.service.service import Service


def answer(failure: Failure, request: Request) -> Response:
    return json_reply({"error": failure.detail, "code": failure.code}, failure.status, failure.headers)


router = keyed_router("/v1", answer)


@router.post("/crawl")
def start_crawl(service: TheService, body: JsonObject) -> Response:
    parameters = CrawlOptions.parse(body).parameters()
    job = queue_job(service, parameters, Submission("crawl", dialect=DIALECT), CRAWL_OPTION_NAMES)
    return json_reply(crawl_reply(service.database, job))


@router.get("/crawl/{task_id}")
def get_crawl(service: TheService, task_id: str) -> Response:
    return json_reply(crawl_reply(service.database, find_job(service, task_id, DIALECT, "crawl")))


@router.post("/sitemap")
async def sitemap(request: Request, service: TheService, body: JsonObject) -> Response:
    parameters = PageOptions.parse(body).parameters() | {"scope": "host", "sitemap": "only"}
    job, rows = await map_site(
        request, service, parameters, None, Submission("map", dialect=DIALECT), PAGE_OPTION_NAMES
    )
    return json_reply({"request_id": uuid_of(job), "urls": [row["url"] for row in rows], **shortfall_warnings(job)})


@router.post("/markdownify")
async def markdownify(request: Request, service: TheService, body: JsonObject) -> Response:
    return await _one_page(request, service, PageOptions.parse(body), "markdown")


@router.post("/scrape")
async def scrape(request: Request, service: TheService, body: JsonObject) -> Response:
    return await _one_page(request, service, PageOptions.parse(body), "none")


@router.get("/markdownify/{request_id}")
@router.get("/scrape/{request_id}")
def get_page(service: TheService, request_id: str) -> Response:
    return json_reply(page_reply(service.database, find_job(service, request_id, DIALECT, "scrape")))


async def _one_page(request: Request, service: Service, options: PageOptions, formats: str) -> Response:
    parameters = options.parameters() | {"formats": formats}
    job, _ = await scrape_page(request, service, parameters, Submission("scrape", dialect=DIALECT), PAGE_OPTION_NAMES)
    return json_reply(await asyncio.to_thread(lambda: page_reply(service.database, job)))
