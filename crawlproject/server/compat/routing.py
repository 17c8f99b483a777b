"""What the compatible APIs' routes share: the key check, and starting, finding and cancelling jobs."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.routing import Match
from starlette.types import Scope

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Job, JobKind, Submission
from crawlproject.records.pages import Row
from crawlproject.server.compat.jobs import id_in, shown_status
from crawlproject.server.compat.options import JobOptions, named_as
from crawlproject.server.http.failures import Failure, routes_that_answer
from crawlproject.server.http.replies import ContentName
from crawlproject.server.http.requests import TheAccess, TheService, origin_of, require_key, while_connected
from crawlproject.service import on_demand
from crawlproject.service.service import Service

# A URL for a page's content that needs no key, by the job, the page's position and the format.
Linker = Callable[[Job, int, ContentName], str]


def keyed_router(
    prefix: str,
    answer: Callable[[Failure, Request], Response],
    guard: Callable[..., object] = require_key,
    only_with_header: str | None = None,
) -> APIRouter:
    """Where two vendors have the same path, the header that carries the key tells their calls apart."""

    class Route(routes_that_answer(answer)):  # type: ignore[misc]
        def matches(self, scope: Scope) -> tuple[Match, Scope]:
            if only_with_header and only_with_header not in Headers(scope=scope):
                return Match.NONE, {}
            return super().matches(scope)  # type: ignore[no-any-return]

    return APIRouter(prefix=prefix, route_class=Route, dependencies=[Depends(guard)])


async def _linker(request: HTTPConnection, access: TheAccess) -> Linker:
    origin = origin_of(request)
    return lambda job, position, name: origin + access.content_link(job, position, format=name)


TheLinker = Annotated[Linker, Depends(_linker)]


def find_job(service: Service, name: str, api: str, *kinds: JobKind) -> Job:
    """By its UUID or its whole id. Another API's job is not found."""
    job_id = id_in(name)
    try:
        job = service.jobs.find(job_id)
    except JobNotFoundError:
        job = None
    if job is None or job.id != job_id or job.submission.dialect != api or job.submission.kind not in kinds:
        raise JobNotFoundError(f"there is no {kinds[0]} {name[:80]!r}")
    return job


def job_in_path(api: str, *kinds: JobKind) -> Any:
    """A dependency that gives the job which the path's `job_id` names."""

    def find(service: TheService, job_id: str) -> Job:
        return find_job(service, job_id, api, *kinds)

    return Depends(find)


def queue_job(service: Service, options: JobOptions, submission: Submission, **more: Any) -> Job:
    with named_as(options.NAMES):
        return service.create(options.spec(**more), submission)


async def scrape_page(
    request: Request, service: Service, options: JobOptions, timeout_ms: int | None = None, **more: Any
) -> tuple[Job, Row]:
    """Raises CrawlFailedError."""
    try:
        with named_as(options.NAMES):
            scraping = on_demand.scrape(service, options.spec(**more, depth=0), options.submission("scrape"))
            return await asyncio.wait_for(while_connected(request, scraping), timeout_ms and timeout_ms / 1000)
    except TimeoutError:
        raise HTTPException(408, f"timeout: the page was not read in {timeout_ms:,} ms") from None


async def map_site(
    request: Request, service: Service, options: JobOptions, search: str | None = None, **more: Any
) -> tuple[Job, list[Row]]:
    with named_as(options.NAMES):
        mapping = on_demand.map_site(service, options.spec(**more), search, options.submission("map"))
        return await while_connected(request, mapping)


async def cancel_job(service: Service, job: Job) -> None:
    """Refused with 409 for a job that has ended in another way."""
    job = await service.stop(job)
    status = await asyncio.to_thread(lambda: shown_status(service.database, job))
    if status != "stopped":
        raise HTTPException(409, f"the job has {status} already")
