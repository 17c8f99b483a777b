"""Read one stored page, a stretch at a time."""

from __future__ import annotations

import re

from mcp.types import CallToolResult
from pydantic import Field

from crawlproject.model.errors import InvalidParameterError, PageNotFoundError
from crawlproject.model.jobs import Job
from crawlproject.model.pages import StoredPage
from crawlproject.report.why import explain
from crawlproject.server.dialects.zenrows.results import Crawl
from crawlproject.server.mcp.documents import (
    USUAL_CHARS,
    DocumentFormat,
    MaxChars,
    blocks,
    formats_behind,
    usual_format,
    with_css_fields,
)
from crawlproject.server.mcp.tool import READS_STORE, Arguments, Call, CrawlId, Tool
from crawlproject.service.jobs import stored_pages
from crawlproject.store.database import Database
from crawlproject.store.results import Item, Results

_CONTENT_URL = re.compile(r"/v1/crawls/(\w+)/contents/(\w+)/?$")
_MOST_REDIRECTS = 5


class _Request(Arguments):
    crawl_id: CrawlId
    content_id: str | None = Field(
        None, max_length=10_000, description="Required. A result's content_url or its last part, or the page's own URL."
    )
    content: str | None = Field(None, max_length=10_000, description="Another name for content_id.")
    format: DocumentFormat | None = Field(
        None,
        description="html is the cleaned content, and source the page as the site sent it. data, diff, screenshot "
        "and pdf exist only if the crawl made them. Default: the crawl's own format, or else markdown.",
    )
    max_chars: MaxChars = USUAL_CHARS
    offset: int = Field(0, ge=0, description="The character to start at, for reading on.")


def crawl_content(call: Call, given: _Request) -> CallToolResult:
    if not (wanted := (given.content_id or given.content or "").strip()):
        raise InvalidParameterError("content_id: missing; give a content_url or a url from crawl_results")
    database, job = call.service.database, call.service.jobs.find(given.crawl_id)
    if wanted == "merged":
        if (merged := Results(database, job).merged()) is None:
            raise PageNotFoundError(f"crawl {job.id} has no merged data; a crawl with merge has it once it has ended")
        name: DocumentFormat = "data"
        page = StoredPage(merged, None)
    else:
        name = given.format or usual_format(job)
        [page] = stored_pages(database, job, formats_behind(name), name == "source", [_item(database, job, wanted)])
    address = {"crawl_id": job.id, "content_id": wanted}
    return CallToolResult(content=blocks(with_css_fields(job, page), name, address, given.max_chars, given.offset))


def _item(database: Database, job: Job, wanted: str) -> Item:
    results, content_url = Results(database, job), _CONTENT_URL.search(wanted)
    if content_url and content_url[1] != job.id:
        raise PageNotFoundError(f"that content_url belongs to crawl {content_url[1]}, not to {job.id}")
    if not content_url and re.search("[/.]", wanted):
        item = _item_at(results, job, wanted)
    else:
        position = Crawl(database, job).position_of(content_url[2] if content_url else wanted)
        item = next(results.published(position - 1, position)) if position else None
    if item is None:
        raise PageNotFoundError(f"crawl {job.id} has no content {wanted[:200]!r}; crawl_results lists what it has")
    return item


def _item_at(results: Results, job: Job, url: str) -> Item | None:
    """A redirect or a duplicate stands for the page that it leads to."""
    record = (answer := explain(job, results, url)).record
    for _ in range(_MOST_REDIRECTS):
        if record and record.item is None and record.target:
            record = explain(job, results, record.target).record
    if record is None or record.item is None:
        raise PageNotFoundError(f"{answer.explanation}\nTo read it now, call scrape.")
    return results.item_after(record.item - 1)


TOOLS = (
    Tool(
        crawl_content,
        _Request,
        READS_STORE,
        """Read one page that a crawl or a map has stored; nothing is fetched. It works for every job, in any text
        format, even if the job asked only for URLs. The reply is the page itself, cut at max_chars; if there is
        more, a second block gives the arguments for reading on. For a page that was not stored, call scrape.""",
    ),
)
