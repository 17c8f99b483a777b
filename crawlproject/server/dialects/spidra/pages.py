"""Spidra's map and scrape."""

from __future__ import annotations

from typing import Any

from fastapi import Request, Response

from crawlproject.model.extraction import ERROR_KEY
from crawlproject.model.jobs import Job, Submission
from crawlproject.server.bodies import JsonObject, json_reply
from crawlproject.server.dependencies import TheService
from crawlproject.server.dialects.jobs import (
    find_job,
    missed_pages,
    queue_job,
    seconds_taken,
    shortfall_warnings,
    tokens_in,
    why_it_ended,
)
from crawlproject.server.dialects.routing import Linker, TheLinker, keyed_router
from crawlproject.server.dialects.spidra.errors import answer
from crawlproject.server.dialects.spidra.results import queued, status_of
from crawlproject.server.dialects.spidra.translation import DIALECT, OPTION_NAMES, MapOptions, ScrapeOptions
from crawlproject.server.dialects.waiting import map_site
from crawlproject.service.launch import nothing_to_scrape
from crawlproject.service.pages import page_count, rows_after
from crawlproject.store.database import Database
from crawlproject.store.results import Results

router = keyed_router("/api", answer)


@router.post("/map")
async def map_links(request: Request, service: TheService, body: JsonObject) -> Response:
    options = MapOptions.parse(body)
    submission = Submission("map", dialect=DIALECT)
    job, rows = await map_site(request, service, options.parameters(), options.search, submission, OPTION_NAMES)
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
    submission = Submission("batch" if options.urls[1:] else "scrape", dialect=DIALECT)
    return queued(queue_job(service, options.parameters(), submission, OPTION_NAMES | {"url": "urls"}))


@router.get("/scrape/{job_id}")
def get_scrape(service: TheService, link: TheLinker, job_id: str) -> Response:
    database, job = service.database, find_job(service, job_id, DIALECT, "scrape", "batch")
    if not job.has_ended:
        return json_reply({"status": status_of(database, job).replace("cancelled", "active")})
    if job.status != "completed" or not page_count(database, job):
        return json_reply({"status": "failed", "error": why_it_ended(job) or nothing_to_scrape(job.url).detail})
    warnings = job.progress.notes + missed_pages(Results(database, job))
    result = _scrape_result(database, link, job)
    # The SDK shows no other warnings.
    return json_reply({"status": "completed", "error": None, "result": result, "schema_warnings": warnings or None})


def _scrape_result(database: Database, link: Linker, job: Job) -> dict[str, Any]:
    results, rows = Results(database, job), dict(rows_after(database, job))
    extraction, usage = results.merged() or rows[1], results.model_usage()
    return {
        "content": extraction.get("data", "\n\n".join(row["markdown"] for row in rows.values())),
        "screenshots": [link(job, position, "screenshot") for position, row in rows.items() if row.get("screenshot")],
        "ai_extraction_failed": any(ERROR_KEY in row for row in rows.values()),
        "extraction_empty": extraction.get("empty", False),
        "stats": {
            "durationMs": round(1000 * seconds_taken(job)),
            "captchaSolvedCount": 0,
            "inputTokens": usage.prompt_tokens,
            "outputTokens": usage.completion_tokens,
            "totalTokens": tokens_in(usage),
        },
    }
