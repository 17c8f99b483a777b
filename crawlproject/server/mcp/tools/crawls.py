"""The tools that follow, list, stop and explain crawls."""

from __future__ import annotations

import asyncio
import time
from itertools import count
from typing import Any

from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Job, UrlState
from crawlproject.report.advice import advice_for
from crawlproject.report.listing import record_data
from crawlproject.report.reasons import REASONS, state_with
from crawlproject.report.summary import job_data
from crawlproject.report.why import explain
from crawlproject.server.compat.options import without_nulls
from crawlproject.server.http.cursors import cursor_number, cursor_text, next_cursor
from crawlproject.server.mcp.replies import json_reply, leading, note, shrunk
from crawlproject.server.mcp.tool import READS_STORE, Arguments, Call, CrawlId, Cursor, tool
from crawlproject.server.mcp.views import CrawlView
from crawlproject.store.jobs.job_filter import JobFilter
from crawlproject.store.pages.results import Results
from crawlproject.store.sql import LAST_POSITION

_LISTED = JobFilter(kinds=("crawl", "batch", "map", "extract"))
_MOST_LISTED_BYTES = 2500
_FIRST_URLS = 20
_PROGRESS_SECONDS = 1

_EXAMPLES = 3


class _Crawl(Arguments):
    crawl_id: CrawlId


class _Results(_Crawl):
    cursor: Cursor = None
    limit: int = Field(100, ge=1, le=10_000, description="Most results.")


class _Wait(_Crawl):
    timeout: float = Field(50, ge=1, le=3600, description="Seconds.")


class _List(Arguments):
    cursor: Cursor = None
    limit: int = Field(20, ge=1, le=100, description="Most crawls.")


@tool(READS_STORE)
def crawl_get(call: Call, given: _Results) -> CallToolResult:
    """Get a crawl's status now, with a page of its results.

    status is running, completed, stopped or failed (or interrupted, for a command-line job whose process is gone).
    crawl.stop_reason names the limit that ended it, or is "user". A failed crawl has ok: false and an error, whose
    server_code and detail give the cause.
    """
    view = CrawlView.find(call.service, given.crawl_id)
    results, cursor = view.fitting_results(given.cursor, given.limit)
    page = {"results": results, "next_cursor": cursor}
    return json_reply(view.summary() | view.merged() | page)


@tool(READS_STORE)
def crawl_results(call: Call, given: _Results) -> CallToolResult:
    """List a crawl's results, during the run too. While partial is true, call again with cursor.

    Each has url, and may have title, content_status (fetched, failed or pending), a content_url for crawl_content, and
    the extracted data. No result comes twice. next_cursor is null after the very last.
    """
    view = CrawlView.find(call.service, given.crawl_id)
    results, cursor = view.fitting_results(given.cursor, given.limit)
    if cursor is None:
        notes = ["These are the last results.", *view.advice()]
    else:
        notes = ["The crawl has not ended yet."] if view.job.is_under_way else []
        notes.append("For more, call again with next_cursor as cursor.")
    page = {"count": len(results), "partial": cursor is not None, "next_cursor": cursor}
    return json_reply(view.heading() | page | note(notes) | view.merged() | {"results": results})


@tool(READS_STORE)
def crawl_list(call: Call, given: _List) -> CallToolResult:
    """List crawls and maps, the newest first.

    Each has its status and counts. Those from earlier sessions and the command line are included. next_cursor is there
    only if there are more.
    """
    jobs = call.service.jobs.newest(given.limit + 1, _LISTED, cursor_number(given.cursor, LAST_POSITION))
    views = (CrawlView(call.service.database, job) for job in jobs[: given.limit])
    crawls = leading(shrunk(view.described(), _MOST_LISTED_BYTES) for view in views)
    more = without_nulls({"next_cursor": cursor_text(next_cursor(jobs, len(crawls)))})
    return json_reply({"ok": True, "count": len(crawls), **more, "crawls": crawls})


@tool(ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False))
async def crawl_stop(call: Call, given: _Crawl) -> CallToolResult:
    """Stop a crawl. Its results stay readable.

    Fetches in flight finish, and no new one starts. On a crawl that has ended, it changes nothing and returns the final
    status.
    """
    job = await call.service.stop(await call.service.find(given.crawl_id))
    summary = await asyncio.to_thread(lambda: CrawlView(call.service.database, job).summary())
    notes = ["Fetches in flight may still add results; crawl_wait waits for them."] if job.is_under_way else []
    return json_reply(summary | note(notes))


@tool(READS_STORE)
async def crawl_wait(call: Call, given: _Wait) -> CallToolResult:
    """Wait for a crawl to end, instead of polling. If it is still running, call again.

    Gives its status, its counts and its first 20 URLs and titles. Read note, which explains an empty or cut-short
    result. Sends a progress notification each second if the call has a progress token.
    """
    job, deadline = await call.service.find(given.crawl_id), time.monotonic() + given.timeout
    # Progress must grow with every notification, which the count of pages may not.
    for poll in count(1):
        job = await call.service.wait(job, min(_PROGRESS_SECONDS, deadline - time.monotonic()))
        counts = job.progress
        await call.report_progress(poll, None, f"{job.status}: {counts.fetched} pages fetched, {counts.failed} failed")
        if not job.is_under_way or time.monotonic() >= deadline:
            break
    return await asyncio.to_thread(lambda: _after_waiting(CrawlView(call.service.database, job)))


def _after_waiting(view: CrawlView) -> CallToolResult:
    results, _ = view.fitting_results(None, _FIRST_URLS)
    if view.job.is_under_way:
        notes = ["The crawl has not ended yet; call crawl_wait again."]
    else:
        notes = view.advice() + (["crawl_results and crawl_download give every result."] if results else [])
    first = {"first_urls": [row["url"] for row in results], "first_titles": [row.get("title") for row in results]}
    return json_reply(view.summary() | first | view.merged() | note(notes))


class _Question(Arguments):
    crawl_id: CrawlId
    url: str | None = Field(None, description="Explain this URL or path.")
    state: UrlState | None = Field(None, description="List these URLs.")
    reason: str | None = Field(None, pattern="^[a-z0-9_]+$", description="List URLs with this reason.")
    cursor: Cursor = None
    limit: int = Field(100, ge=1, le=1000, description="Most URLs.")


@tool(READS_STORE)
def crawl_report(call: Call, given: _Question) -> CallToolResult:
    """Find out why a crawl or a map left pages out, and how to get them.

    With crawl_id alone: the counts, every reason for skipping or failing with examples and a remedy, and advice. With
    url: what became of that one page, and how to get it. With state or reason: those URLs, each with the page it was
    found on; pass next_cursor as cursor for more.
    """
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
        **shrunk(job.field_health),
        **(shrunk({"sections": job.progress.sections}) if job.progress.sections else {}),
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
    urls = leading(
        without_nulls(record_data(record) | {"title": _title(results, record.item)})
        for record in records[: given.limit]
    )
    cursor = cursor_text(next_cursor(records, len(urls)))
    return {"state": state, "count": len(urls), "next_cursor": cursor, "urls": urls}


def _title(results: Results, number: int | None) -> str | None:
    item = results.item_after(number - 1) if number else None
    return item.page_row()["title"] if item else None
