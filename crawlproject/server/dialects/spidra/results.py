"""Jobs and pages as Spidra shows them."""

from __future__ import annotations

from typing import Any

import orjson
from fastapi import Response

from crawlproject.model.extraction import ERROR_KEY
from crawlproject.model.jobs import Job, UrlState
from crawlproject.model.pages import Row
from crawlproject.model.wording import precise_iso_time
from crawlproject.report.reasons import REASONS
from crawlproject.server.bodies import json_reply
from crawlproject.server.dialects.jobs import standing_of, uuid_of
from crawlproject.server.dialects.routing import Linker
from crawlproject.server.dialects.spidra.translation import ALL_PAGES
from crawlproject.service.pages import page_count
from crawlproject.store.database import Database
from crawlproject.store.results import Results
from crawlproject.store.webhooks import subscription_of

_STATUSES = {"queued": "waiting", "running": "active", "stopped": "cancelled"}
_LEFT_OUT: tuple[UrlState, ...] = ("skipped", "failed")


def status_of(database: Database, job: Job) -> str:
    standing = standing_of(database, job)
    return _STATUSES.get(standing, standing)


def queued(job: Job) -> Response:
    return json_reply({"status": "queued", "jobId": uuid_of(job)}, 202)


def data_of(row: Row) -> Any:
    return row["data"] if "data" in row else row["markdown"]


def result_row(row: Row) -> dict[str, Any]:
    return _page(row) | {"data": data_of(row), "depth": row["depth"], "parentUrl": row["parent_url"]}


def pages_row(job: Job, position: int, row: Row) -> dict[str, Any]:
    return _page(row) | {
        "id": uuid_of(job, position),
        "data": orjson.dumps(row["data"]).decode() if "data" in row else row["markdown"],
        "error_message": row.get(ERROR_KEY, {}).get("detail"),
        "created_at": precise_iso_time(job.created_at),
    }


def content_links(link: Linker, job: Job, position: int) -> dict[str, str]:
    return {"html": link(job, position, "source"), "markdown": link(job, position, "markdown")}


def job_row(database: Database, job: Job) -> dict[str, Any]:
    """The annotations are the options of the crawl, as they were given."""
    given, usage = job.submission.annotations, Results(database, job).model_usage()
    subscription, pages = subscription_of(database, job), page_count(database, job)
    return {
        "id": uuid_of(job),
        "source_job_id": given.get("sourceJobId"),
        "base_url": job.url,
        "crawl_instruction": given.get("crawlInstruction", ALL_PAGES),
        "transform_instruction": job.parameters.get("prompt", ""),
        "output_schema": given.get("schema"),
        "max_pages": given["maxPages"],
        "max_depth": given.get("maxDepth"),
        "include_paths": given.get("includePaths"),
        "exclude_paths": given.get("excludePaths"),
        "allow_subdomains": int(given["allowSubdomains"]),
        "crawl_entire_domain": int(given["crawlEntireDomain"]),
        "ignore_query_params": int(given["ignoreQueryParams"]),
        "use_proxy": int(given["useProxy"]),
        "proxy_billing": "none",
        "webhook_url": subscription and subscription.webhook.address,
        "status": status_of(database, job),
        "input_tokens": usage.prompt_tokens,
        "output_tokens": usage.completion_tokens,
        "credits_used": f"{pages}.00",
        "pages_crawled": pages,
        "created_at": precise_iso_time(job.created_at),
        "updated_at": precise_iso_time(job.finished_at or job.created_at),
    }


def report_of(database: Database, job: Job, reason: str | None, offset: int, limit: int) -> dict[str, Any]:
    """Pages that failed are in it too, after those that were skipped."""
    results = Results(database, job)
    counts = [entry for state in _LEFT_OUT for entry in results.reason_counts(state).items()]
    through = min(offset + limit, job.progress.seen)
    records = [record for state in _LEFT_OUT for record in results.records(state, reason, through)]
    return {
        "understoodAs": job.progress.understood_as or "all pages",
        "navigationPages": job.progress.navigation,
        "skippedTotal": sum(count for _, count in counts),
        "skipped": [{"reason": name, "count": count, "description": _description(name)} for name, count in counts],
        "skippedUrls": [
            {"url": record.url, "reason": record.reason, "foundOn": record.parent_url}
            for record in records[offset:through]
        ],
        "skippedUrlsTotal": sum(count for name, count in counts if reason in (None, name)),
    }


def _page(row: Row) -> dict[str, Any]:
    return {"url": row["url"], "status": "failed" if ERROR_KEY in row else "success", "title": row["title"]}


def _description(reason: str) -> str:
    return REASONS[reason].meaning if reason in REASONS else "it could not be fetched or read"
