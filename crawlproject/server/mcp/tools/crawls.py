"""Follow, list and stop crawls."""

from __future__ import annotations

import asyncio
import time
from itertools import count

from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field

from crawlproject.server.cursors import cursor_number, cursor_text, next_cursor
from crawlproject.server.dialects.options import without_nulls
from crawlproject.server.mcp.bounds import leading, shrunk
from crawlproject.server.mcp.replies import json_reply, note
from crawlproject.server.mcp.tool import READS_STORE, Arguments, Call, CrawlId, Cursor, Tool
from crawlproject.server.mcp.views import CrawlView
from crawlproject.store.jobs import JobFilter
from crawlproject.store.sql import LAST_POSITION

_LISTED = JobFilter(kinds=("crawl", "batch", "map", "extract"))
_MOST_LISTED_BYTES = 2500
_FIRST_URLS = 20
_PROGRESS_SECONDS = 1


class _Crawl(Arguments):
    crawl_id: CrawlId


class _Results(_Crawl):
    cursor: Cursor = None
    limit: int = Field(100, ge=1, le=10_000, description="Most results. A reply that is full has fewer.")


class _Wait(_Crawl):
    timeout: float = Field(50, ge=1, le=3600, description="Most seconds to wait.")


class _List(Arguments):
    cursor: Cursor = None
    limit: int = Field(20, ge=1, le=100, description="Most crawls.")


def crawl_get(call: Call, given: _Results) -> CallToolResult:
    view = CrawlView.find(call.service, given.crawl_id)
    results, cursor = view.results(given.cursor, given.limit)
    page = {"results": results, "next_cursor": cursor}
    return json_reply(view.summary() | view.merged() | page)


def crawl_results(call: Call, given: _Results) -> CallToolResult:
    view = CrawlView.find(call.service, given.crawl_id)
    results, cursor = view.results(given.cursor, given.limit)
    if cursor is None:
        notes = ["These are the last results.", *view.advice()]
    else:
        notes = ["The crawl has not ended yet."] if view.job.is_under_way else []
        notes.append("For more, call again with next_cursor as cursor.")
    page = {"count": len(results), "partial": cursor is not None, "next_cursor": cursor}
    return json_reply(view.heading() | page | note(notes) | view.merged() | {"results": results})


def crawl_list(call: Call, given: _List) -> CallToolResult:
    jobs = call.service.jobs.newest(given.limit + 1, _LISTED, cursor_number(given.cursor, LAST_POSITION))
    views = (CrawlView(call.service.database, job) for job in jobs[: given.limit])
    crawls = leading(shrunk(view.described(), _MOST_LISTED_BYTES) for view in views)
    more = without_nulls({"next_cursor": cursor_text(next_cursor(jobs, len(crawls)))})
    return json_reply({"ok": True, "count": len(crawls), **more, "crawls": crawls})


async def crawl_stop(call: Call, given: _Crawl) -> CallToolResult:
    job = await call.service.stop(await call.service.find(given.crawl_id))
    summary = await asyncio.to_thread(lambda: CrawlView(call.service.database, job).summary())
    notes = ["Fetches in flight may still add results; crawl_wait waits for them."] if job.is_under_way else []
    return json_reply(summary | note(notes))


async def crawl_wait(call: Call, given: _Wait) -> CallToolResult:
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
    results, _ = view.results(None, _FIRST_URLS)
    if view.job.is_under_way:
        notes = ["The crawl has not ended yet; call crawl_wait again."]
    else:
        notes = view.advice() + (["crawl_results and crawl_download give every result."] if results else [])
    return json_reply(view.summary() | {"first_urls": [row["url"] for row in results]} | view.merged() | note(notes))


TOOLS = (
    Tool(
        crawl_wait,
        _Wait,
        READS_STORE,
        """Wait until a crawl ends, and get its status, its counts and its first 20 URLs. Use this instead of polling.
        If the timeout comes first, status is still "running": call again. Read note, which explains an empty or
        cut-short result. Sends a progress notification each second if the call has a progress token.""",
    ),
    Tool(
        crawl_get,
        _Results,
        READS_STORE,
        """Get a crawl as it is now, with one page of its results. status is running, completed, stopped or failed
        (or interrupted, for a command-line job whose process is gone). crawl.stop_reason names the limit that ended
        it, or is "user". A failed crawl has ok: false and an error, whose server_code and detail give the cause.""",
    ),
    Tool(
        crawl_results,
        _Results,
        READS_STORE,
        """List a crawl's results in order, during the run too. Each has url, and may have content_status (fetched,
        failed or pending), a content_url for crawl_content, title, and the extracted data. While partial is true,
        call again with next_cursor as cursor: no result comes twice. next_cursor is null after the very last.""",
    ),
    Tool(
        crawl_list,
        _List,
        READS_STORE,
        """List crawls and maps with their status and counts, the newest first, including those from earlier sessions
        and the command line. next_cursor is there only if there are more.""",
    ),
    Tool(
        crawl_stop,
        _Crawl,
        ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False),
        """Stop a crawl. Fetches in flight finish, no new one starts, and the results so far stay readable. On a crawl
        that has ended, it changes nothing and returns the final status.""",
    ),
)
