"""Failures and the state of a job as Firecrawl words them."""

from __future__ import annotations

from typing import Any

from fastapi import Request, Response

from crawlproject.model.jobs import Job
from crawlproject.server.bodies import json_reply
from crawlproject.server.dialects.jobs import standing_of, warnings_of, why_it_ended
from crawlproject.server.dialects.options import without_nulls
from crawlproject.server.failures import Failure
from crawlproject.service.pages import page_count
from crawlproject.store.database import Database

_STATUSES = {"queued": "scraping", "running": "scraping", "stopped": "cancelled"}
_MEANINGS = {
    "invalid_parameter": (400, "BAD_REQUEST"),
    "idempotency_key_reused": (409, "IDEMPOTENCY_KEY_REUSED"),
    "private_address": (403, "PRIVATE_ADDRESS"),
    "request_timeout": (408, "SCRAPE_TIMEOUT"),
}


def answer(failure: Failure, request: Request) -> Response:
    status, code = _MEANINGS.get(failure.code, (failure.status, failure.code.upper()))
    return json_reply({"success": False, "code": code, "error": failure.detail}, status, failure.headers)


def state_of(database: Database, job: Job) -> dict[str, Any]:
    """`success` is true for a failed job too, or the SDK would not read on."""
    standing, completed = standing_of(database, job), page_count(database, job)
    expected = job.progress.returned + job.progress.waiting
    total = completed if job.has_ended else max(completed, min(expected, job.parameters.get("max_items", expected)))
    error = why_it_ended(job) if standing == "failed" else None
    return without_nulls(
        {
            "success": True,
            "status": _STATUSES.get(standing, standing),
            "completed": completed,
            "total": total,
            "creditsUsed": completed,
            "error": error,
            # The SDK shows only the warning.
            **warning_about(job, error or " ".join(warnings_of(database, job))),
        }
    )


def warning_about(job: Job, news: str | None = None) -> dict[str, str]:
    """The `warning` of a reply, if there is one: the news, and the fields of the request that were ignored."""
    warning = " ".join(filter(None, (news, job.submission.annotations.get("warning"))))
    return {"warning": warning} if warning else {}


def url_as_typed(job: Job, url: str) -> str:
    """Callers match results to their own list by it."""
    return str(job.submission.annotations.get("spellings", {}).get(url, url))
