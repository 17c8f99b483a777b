"""All of a crawl's results as one file: written to the download folder, or over HTTP offered at a signed URL."""

from __future__ import annotations

import os
import shlex
import stat
import threading
from collections import Counter
from pathlib import Path
from typing import Any

import orjson
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field

from crawlproject.server.access import LINK_SECONDS
from crawlproject.server.mcp import DOWNLOADS_PATH
from crawlproject.server.mcp.replies import ToolError, json_reply
from crawlproject.server.mcp.tool import Arguments, Call, CrawlId, Tool
from crawlproject.server.mcp.views import CrawlView
from crawlproject.store.files import ReplacingFile

# Of two calls at once for one path, the second must see the first one's file.
_writing = threading.Lock()


class _Request(Arguments):
    crawl_id: CrawlId
    path: str | None = Field(None, description="A relative path in the download folder. Default: <crawl_id>.jsonl.")
    overwrite: bool = Field(False, description="Replace a file that is there already.")


def crawl_download(call: Call, given: _Request) -> CallToolResult:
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


TOOLS = (
    Tool(
        crawl_download,
        _Request,
        ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False),
        """Save all of a crawl's results as one file of JSON lines, each with url and, where there is one, the page as
        content. The reply has only the file's full path and its size, so use this for large crawls and read the file
        with your own tools. A path that leaves the download folder fails with INVALID_PATH; an existing file fails
        with FILE_EXISTS unless overwrite is true. partial: true means that the crawl still runs. Over HTTP no file is
        written: the reply has a download_url that needs no key for an hour, and a command that fetches it.""",
    ),
)
