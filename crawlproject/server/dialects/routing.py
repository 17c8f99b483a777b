"""What every dialect's routes share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from starlette.requests import HTTPConnection

from crawlproject.model.jobs import Job
from crawlproject.server.api.guard import PREFIX, require_key
from crawlproject.server.callers import origin_of
from crawlproject.server.dependencies import TheAccess
from crawlproject.server.downloads import ContentName
from crawlproject.server.failures import Failure, routes_that_answer

# A URL for a page's content that needs no key, by the job, the page's position and the format.
Linker = Callable[[Job, int, ContentName], str]


def keyed_router(
    prefix: str, answer: Callable[[Failure, Request], Response], guard: Callable[..., object] = require_key
) -> APIRouter:
    return APIRouter(prefix=prefix, route_class=routes_that_answer(answer), dependencies=[Depends(guard)])


async def _linker(request: HTTPConnection, access: TheAccess) -> Linker:
    origin = origin_of(request)

    def link(job: Job, position: int, name: ContentName) -> str:
        return origin + access.signed_link(f"{PREFIX}/jobs/{job.id}/pages/{position}/content", format=name)

    return link


TheLinker = Annotated[Linker, Depends(_linker)]
