"""Why pages were left out."""

from __future__ import annotations

from typing import Any

from mcp.types import CallToolResult
from pydantic import Field

from crawlproject.model.errors import InvalidParameterError
from crawlproject.model.jobs import Job, UrlState
from crawlproject.report.advice import advice_for
from crawlproject.report.listing import record_data
from crawlproject.report.reasons import REASONS, state_with
from crawlproject.report.summary import job_data
from crawlproject.report.why import explain
from crawlproject.server.cursors import cursor_number, cursor_text, next_cursor
from crawlproject.server.dialects.options import without_nulls
from crawlproject.server.mcp.bounds import leading
from crawlproject.server.mcp.replies import json_reply
from crawlproject.server.mcp.tool import READS_STORE, Arguments, Call, CrawlId, Cursor, Tool
from crawlproject.store.results import Results

_EXAMPLES = 3


class _Question(Arguments):
    crawl_id: CrawlId
    url: str | None = Field(None, description="Explain this one URL, or this path on the start page's site.")
    state: UrlState | None = Field(None, description="List the URLs in this state.")
    reason: str | None = Field(None, pattern="^[a-z0-9_]+$", description="List the URLs that have this reason.")
    cursor: Cursor = None
    limit: int = Field(100, ge=1, le=1000, description="Most URLs in a list.")


def crawl_report(call: Call, given: _Question) -> CallToolResult:
    job = call.service.jobs.find(given.crawl_id)
    results = Results(call.service.database, job)
    if given.url and (given.state or given.reason):
        raise InvalidParameterError("url: explains one URL; leave out state and reason")
    if given.url:
        body = without_nulls(explain(job, results, given.url).data)
    else:
        body = _listing(results, given) if given.state or given.reason else _overview(job, results)
    return json_reply({"ok": True, "crawl_id": job.id, **body})


def _overview(job: Job, results: Results) -> dict[str, Any]:
    data = job_data(job)
    return {
        **{name: data[name] for name in ("complete", "stop_reason", "error", "counts", "scope", "understood_as")},
        "advice": advice_for(job, results),
        "skipped": _by_reason(results, "skipped"),
        "failed": _by_reason(results, "failed"),
    }


def _by_reason(results: Results, state: UrlState) -> dict[str, Any]:
    return {
        reason: {
            "count": count,
            **(REASONS[reason]._asdict() if reason in REASONS else {}),
            "examples": [record.url for record in results.records(state, reason, _EXAMPLES)],
        }
        for reason, count in results.reason_counts(state).items()
    }


def _listing(results: Results, given: _Question) -> dict[str, Any]:
    state = given.state or state_with(given.reason)
    records = results.records(state, given.reason, given.limit + 1, cursor_number(given.cursor, -1))
    urls = leading(without_nulls(record_data(record)) for record in records[: given.limit])
    cursor = cursor_text(next_cursor(records, len(urls)))
    return {"state": state, "count": len(urls), "next_cursor": cursor, "urls": urls}


TOOLS = (
    Tool(
        crawl_report,
        _Question,
        READS_STORE,
        """Find out why a crawl or a map left pages out. With crawl_id alone: the counts, every reason for skipping or
        failing with examples and a remedy, and advice. With url: what became of that one page, and how to get it.
        With state or reason: those URLs, each with the page it was found on; pass next_cursor as cursor for more.""",
    ),
)
