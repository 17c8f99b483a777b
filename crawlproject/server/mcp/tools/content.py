"""The tools that read stored pages: one at a time, or all as one file."""

from __future__ import annotations

import os
import re
import shlex
import stat
import threading
from collections import Counter
from pathlib import Path
from typing import Any

import orjson
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field

from crawlproject.records.errors import InvalidParameterError, PageNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.records.pages import StoredPage
from crawlproject.report.why import explain
from crawlproject.server.compat.zenrows.results import ZenRowsCrawl
from crawlproject.server.http.access import LINK_SECONDS
from crawlproject.server.mcp import DOWNLOADS_PATH
from crawlproject.server.mcp.documents import (
    USUAL_CHARS,
    DocumentFormat,
    MaxChars,
    blocks,
    formats_behind,
    usual_format,
    with_css_fields,
)
from crawlproject.server.mcp.page_parts import PartReader, wanted_fragment
from crawlproject.server.mcp.replies import ToolError, json_reply
from crawlproject.server.mcp.tool import READS_STORE, Arguments, Call, CrawlId, tool
from crawlproject.server.mcp.views import CrawlView
from crawlproject.service.pages.reading import stored_pages
from crawlproject.store.database import Database
from crawlproject.store.output.replacing_file import ReplacingFile
from crawlproject.store.pages.results import Item, Results
from crawlproject.urls import fragment_of

_CONTENT_URL = re.compile(r"/v1/crawls/(\w+)/contents/(\w+)/?$")
_MOST_REDIRECTS = 5

# Of two calls at once for one path, the second must see the first one's file.
_writing = threading.Lock()


class _Content(Arguments):
    crawl_id: CrawlId
    content_id: str | None = Field(
        None,
        max_length=10_000,
        description="Required. A result's content_url or its last part, or the page's own URL. Any may end in #anchor.",
    )
    content: str | None = Field(None, max_length=10_000, description="Another name for content_id.")
    format: DocumentFormat | None = Field(
        None,
        description="html is the cleaned content, and source the page as the site sent it. data, diff, screenshot "
        "and pdf exist only if the crawl made them. Default: the crawl's own format, or else markdown.",
    )
    max_chars: MaxChars = USUAL_CHARS
    offset: int = Field(0, ge=0, description="The character to start at, for reading on.")


_LISTED = {
    "crawl_id": "Id, prefix or 'last'.",
    "content_id": "Required. The page's URL or content_url.",
    "content": "As content_id.",
    "format": "Default: the crawl's.",
    "max_chars": f"Default: {USUAL_CHARS}.",
    "offset": "First character.",
}


@tool(READS_STORE, listed=_LISTED)
def crawl_content(call: Call, given: _Content) -> CallToolResult:
    """Read a stored page, or with #anchor one section or entry. Format outline lists its headings, anchors and sizes.

    Nothing is fetched. It works for every job, in any text format, even if the job asked only for URLs. The reply is
    the page itself, cut at max_chars; if there is more, a second block gives the arguments for reading on. A section
    comes with its subsections; one without an anchor is read at its offset. For a page that was not stored, call
    scrape.
    """
    if not (wanted := (given.content_id or given.content or "").strip()):
        raise InvalidParameterError("content_id: missing; give a content_url or a url from crawl_results")
    database, job = call.service.database, call.service.jobs.find(given.crawl_id)
    if wanted == "merged":
        if (merged := Results(database, job).merged()) is None:
            raise PageNotFoundError(f"crawl {job.id} has no merged data; a crawl with merge has it once it has ended")
        page, address = with_css_fields(job, StoredPage(merged, None)), {"crawl_id": job.id, "content_id": wanted}
        return CallToolResult(content=blocks(page, "data", address, given.max_chars, given.offset))
    item, whole = _page_item(database, job, wanted)
    fragment, name = wanted_fragment(wanted), given.format or usual_format(job)
    is_part = fragment and f"#{fragment}" != fragment_of(item.url)
    if is_part and given.format is None and (name not in ("text", "html") or job.parameters.get("rows") == "chunks"):
        name = "markdown"
    [page] = stored_pages(database, job, formats_behind(name), name == "source", [item])
    reader = PartReader(database, job, item, with_css_fields(job, page))
    return CallToolResult(content=reader.read(name, fragment, whole, given.max_chars, given.offset))


def _page_item(database: Database, job: Job, wanted: str) -> tuple[Item, str]:
    """The page, and what names all of it. The view of an app has a fragment of its own."""
    address = wanted.partition("#")[0]
    if address == wanted or not _is_url(address):
        return _item(database, job, address), address
    # A route may go on with the place within its view, as in "#/config?id=alias".
    route = address + re.split("(?<=.)[?#]", fragment_of(wanted))[0]
    try:
        item = _item(database, job, wanted)
    except PageNotFoundError:
        item = _item(database, job, route)
    return item, item.url


def _is_url(wanted: str) -> bool:
    return not _CONTENT_URL.search(wanted) and bool(re.search("[/.]", wanted))


def _item(database: Database, job: Job, wanted: str) -> Item:
    results, content_url = Results(database, job), _CONTENT_URL.search(wanted)
    if content_url and content_url[1] != job.id:
        raise PageNotFoundError(f"that content_url belongs to crawl {content_url[1]}, not to {job.id}")
    if _is_url(wanted):
        item = _item_at(results, job, wanted)
    else:
        position = ZenRowsCrawl(database, job).position_of(content_url[2] if content_url else wanted)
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


class _Download(Arguments):
    crawl_id: CrawlId
    path: str | None = Field(None, description="Relative. Default: <crawl_id>.jsonl.")
    overwrite: bool = Field(False, description="Replace the file.")


@tool(ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False))
def crawl_download(call: Call, given: _Download) -> CallToolResult:
    """Save all of a crawl's results as JSON lines, and get the file's path or URL.

    Each line has url and, where there is one, the page as content. Use this for large crawls and read the file with
    your own tools. A path that leaves the download folder fails with INVALID_PATH; an existing file fails with
    FILE_EXISTS unless overwrite is true. partial: true means that the crawl still runs. Over HTTP no file is written:
    the reply has a download_url that needs no key for an hour, and a command that fetches it.
    """
    view = CrawlView.find(call.service, given.crawl_id)
    name = given.path or f"{view.job.id}.jsonl"
    reply = view.heading() | {"partial": view.job.status != "completed" or view.job.exit_status != 0}
    if call.signed_url:
        url = call.signed_url(f"{DOWNLOADS_PATH}/{view.job.id}")
        command = shlex.join(["curl", "-fsS", "-o", str(_relative(name)), url])
        return json_reply(reply | {"download_url": url, "expires_in": LINK_SECONDS, "command": command})
    target = path_inside(call.service.home / "downloads", name)
    with _writing:
        if target.exists() and not given.overwrite:
            raise ToolError("FILE_EXISTS", f"{target} exists; give another path, or set overwrite to true")
        return json_reply(reply | {"path": str(target)} | write_lines(view, target))


def path_inside(folder: Path, name: str) -> Path:
    """With its links resolved. Raises ToolError unless it is a place for a plain file in the folder."""
    folder, relative = Path(os.path.realpath(folder)), _relative(name)
    target = Path(os.path.realpath(folder / relative))
    if folder not in target.parents:
        raise ToolError("INVALID_PATH", f"{name[:200]!r} leads out of the download folder, {folder}")
    try:
        is_usable = stat.S_ISREG(target.stat().st_mode)
    except OSError as error:
        is_usable = isinstance(error, FileNotFoundError)
    if not is_usable:
        raise ToolError("INVALID_PATH", f"{name[:200]!r} cannot be a file in {folder}; give another path")
    return target


def write_lines(view: CrawlView, target: Path) -> dict[str, Any]:
    """Returns what was written, in figures."""
    statuses: Counter[str | None] = Counter()
    size = 0
    with ReplacingFile(target) as output:
        for line in view.download_lines():
            statuses[line.get("content_status")] += 1
            size += output.file.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
    counts = {status: count for status, count in statuses.items() if status}
    return {"lines": statuses.total(), "bytes": size, "content_status": counts}


def _relative(name: str) -> Path:
    path = Path(os.path.normpath(name))
    is_outside = path.is_absolute() or path.parts[:1] in ((), ("..",)) or name.startswith("~")
    if is_outside or name.endswith("/") or not name.isprintable() or len(name) > 1000:
        raise ToolError("INVALID_PATH", f"{name[:200]!r} is not a relative file name; give one such as docs/site.jsonl")
    return path
