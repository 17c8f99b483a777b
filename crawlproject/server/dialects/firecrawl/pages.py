"""Firecrawl's scrape, map and extract."""

from __future__ import annotations

import asyncio
from typing import Any

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from crawlproject.model.jobs import Job
from crawlproject.report.advice import shortfall_of
from crawlproject.server.bodies import JsonObject, json_reply
from crawlproject.server.dependencies import TheService
from crawlproject.server.dialects.firecrawl.documents import Documents
from crawlproject.server.dialects.firecrawl.replies import answer, state_of, warning_about
from crawlproject.server.dialects.firecrawl.scrape_options import DIALECT, OPTION_NAMES
from crawlproject.server.dialects.firecrawl.translation import (
    EXTRACT_OPTION_NAMES,
    MAP_OPTION_NAMES,
    ExtractOptions,
    MapOptions,
    ScrapeOptions,
    invalid_urls,
)
from crawlproject.server.dialects.jobs import find_job, missed_pages, queue_job, tokens_in, uuid_of
from crawlproject.server.dialects.routing import TheLinker, keyed_router
from crawlproject.server.dialects.waiting import map_site, scrape_page
from crawlproject.store.results import Results

router = keyed_router("/v2", answer)


@router.post("/scrape")
async def scrape(request: Request, service: TheService, link: TheLinker, body: JsonObject) -> Response:
    options = ScrapeOptions.parse(body)
    try:
        async with asyncio.timeout(options.timeout and options.timeout / 1000):
            job, _ = await scrape_page(
                request, service, options.parameters(), options.submission("scrape"), OPTION_NAMES
            )
    except TimeoutError:
        raise HTTPException(408, f"timeout: the page was not read in {options.timeout:,} ms") from None
    [document] = await asyncio.to_thread(lambda: list(Documents(service.database, job, 0, 1, link)))
    return json_reply({"success": True, "data": document})


@router.post("/map")
async def map_links(request: Request, service: TheService, body: JsonObject) -> Response:
    options = MapOptions.parse(body)
    submission = options.submission("map")
    job, rows = await map_site(request, service, options.parameters(), options.search, submission, MAP_OPTION_NAMES)
    links = [{"url": row["url"], "title": row["title"], "description": row["metadata"]["description"]} for row in rows]
    news = "The timeout ended the search early." if job.stop_reason == "max_seconds" else shortfall_of(job)
    return json_reply({"success": True, "links": links, **warning_about(job, news)})


@router.post("/extract")
def start_extract(service: TheService, body: JsonObject) -> Response:
    options = ExtractOptions.parse(body)
    job = queue_job(service, options.parameters(), options.submission("extract"), EXTRACT_OPTION_NAMES)
    started = {"success": True, "id": uuid_of(job), "status": "processing", **warning_about(job)}
    return json_reply(started | {"invalidURLs": invalid_urls(options.urls)})


@router.get("/extract/{job_id}")
def get_extract(service: TheService, job_id: str) -> Response:
    job = find_job(service, job_id, DIALECT, "extract")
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
