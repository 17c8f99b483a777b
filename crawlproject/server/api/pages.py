"""A job's pages: by cursor, one at a time, as a live stream or as a file."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.records.pages import Row
from crawlproject.server.api.jobs import job_resource
from crawlproject.server.api.shapes import PageList, PageShape
from crawlproject.server.http.access import LINK_SECONDS, PREFIX, AccessControl
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.failures import retried_row
from crawlproject.server.http.replies import ContentName, DownloadName, content_of, download_of, json_reply
from crawlproject.server.http.requests import TheAccess, TheJob, TheService
from crawlproject.service.pages.reading import page_at, page_count, rows_after
from crawlproject.service.running.watchers import ShuttingDownError
from crawlproject.service.service import Service
from crawlproject.store.pages.events import Event
from crawlproject.store.sql import LAST_POSITION

router = APIRouter(tags=["Pages"])

_PROGRESS_SECONDS = 1
_MOST_REPLY_BYTES = 8 * 2**20


@router.get("/jobs/{job}/pages", response_model=PageList)
def list_pages(
    service: TheService,
    access: TheAccess,
    job: TheJob,
    cursor: PositionQuery = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Response:
    """The pages after the cursor, during the run too. A reply has fewer if they are large."""
    pages, size = [], 0
    for position, row in rows_after(service.database, job, cursor, limit, is_exact=True):
        pages.append(_page(access, job, position, row))
        if (size := size + len(orjson.dumps(row))) > _MOST_REPLY_BYTES:
            break
    # The job was read first, so one that had ended then has all its pages.
    is_last = job.has_ended and cursor + len(pages) >= page_count(service.database, job)
    return json_reply({"status": job.status, "pages": pages, "next_cursor": None if is_last else cursor + len(pages)})


@router.get("/jobs/{job}/pages/{position}", response_model=PageShape)
def get_page(service: TheService, access: TheAccess, job: TheJob, position: int) -> Response:
    return json_reply(_page(access, job, position, page_at(service.database, job, position).exact_row))


@router.get("/jobs/{job}/pages/{position}/content", response_class=Response)
def get_content(service: TheService, job: TheJob, position: int, format: ContentName = "markdown") -> Response:
    """One page as a document, in which a browser runs and loads nothing. `source` is the fetched body, in UTF-8."""
    return content_of(service.database, job, position, format)


@router.post("/jobs/{job}/pages/{position}/retry", response_model=PageShape)
def retry_extraction(service: TheService, access: TheAccess, job: TheJob, position: int) -> Response:
    """Extract one page's data again, in place."""
    return json_reply(_page(access, job, position, retried_row(service.database, job, position)))


@router.get("/jobs/{job}/download", response_class=Response)
def download(service: TheService, job: TheJob, format: DownloadName = "jsonl", pages: bool = False) -> Response:
    """The pages so far. The header `X-Job-Status` tells whether that is all.

    A job with `merge` gives its one object, or with `pages` a row for each page.
    """
    return download_of(service.database, job, format, pages)


@router.get("/jobs/{job}/download-link")
async def download_link(access: TheAccess, job: TheJob, format: DownloadName = "jsonl") -> dict[str, str | int]:
    """A signed path to the download, which needs no key."""
    return {"url": access.signed_link(f"{PREFIX}/jobs/{job.id}/download", format=format), "expires_in": LINK_SECONDS}


@router.get("/jobs/{job}/events", response_class=StreamingResponse)
async def stream_events(
    request: Request,
    service: TheService,
    access: TheAccess,
    job: TheJob,
    after: PositionQuery = 0,
    last_event_id: Annotated[int | None, Header(ge=0, le=LAST_POSITION)] = None,
) -> Response:
    """Server-sent events from the job's start, or after the given id: `started`, `page` and the final status.

    `progress` comes each second and has no id.
    """
    after = after if last_event_id is None else last_event_id
    stream = () if request.method == "HEAD" else _stream(service, access, job, after)
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(stream, media_type="text/event-stream", headers=headers)


def _page(access: AccessControl, job: Job, position: int, row: Row) -> dict[str, Any]:
    return {"position": position, **row, "content_url": access.content_link(job, position)}


async def _stream(service: Service, access: AccessControl, job: Job, after: int) -> AsyncIterator[bytes]:
    next_progress = time.monotonic() + _PROGRESS_SECONDS
    # The stream then ends with no final status.
    with suppress(JobNotFoundError, ShuttingDownError):
        async for current, events in service.events(job, after):
            if events:
                yield await asyncio.to_thread(_messages, service, access, current, events)
            if time.monotonic() >= next_progress and not current.has_ended:
                next_progress = time.monotonic() + _PROGRESS_SECONDS
                resource = await asyncio.to_thread(job_resource, service, current)
                yield b"event: progress\ndata: %b\n\n" % orjson.dumps(resource)


def _messages(service: Service, access: AccessControl, job: Job, events: list[Event]) -> bytes:
    positions = [event.position for event in events if event.position]
    rows = dict(rows_after(service.database, job, positions[0] - 1, len(positions), is_exact=True)) if positions else {}
    messages = []
    for event in events:
        if event.type == "incomplete":
            continue  # It is an alarm for webhooks. The final status follows.
        if event.position:
            data = _page(access, job, event.position, rows[event.position])
        else:
            data = {"id": job.id, **(event.outcome or {})}
        messages.append(b"id: %d\nevent: %b\ndata: %b\n\n" % (event.number, event.type.encode(), orjson.dumps(data)))
    return b"".join(messages)
