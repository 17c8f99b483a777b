"""A vendor's call that we do not serve is refused in that vendor's shape, so that its client shows why."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from fastapi import Request, Response

from crawlproject.server.api.guard import PREFIX, answer_failure
from crawlproject.server.dialects.firecrawl import replies as firecrawl
from crawlproject.server.dialects.scrapegraph import routes as scrapegraph
from crawlproject.server.dialects.spidra import errors as spidra
from crawlproject.server.dialects.zenrows import problems as zenrows
from crawlproject.server.failures import Failure, failure_of


async def answer_unserved(request: Request, error: Exception) -> Response:
    """For a path or a method that has no route."""
    if (answer := _vendors_answer(request)) is None:
        return await answer_failure(request, error)
    detail = f"crawlproject does not serve {request.method} {request.url.path[:200]}; see docs/migrating.md"
    return answer(replace(failure_of(error), code="not_served", detail=detail), request)


def _vendors_answer(request: Request) -> Callable[[Failure, Request], Response] | None:
    path = f"{request.url.path}/"
    if path.startswith(f"{PREFIX}/") or not path.startswith(("/api/", "/v1/", "/v2/")):
        return None
    if "sgai-apikey" in request.headers:
        return scrapegraph.answer
    if path.startswith("/api/"):
        return spidra.answer
    # Three vendors have a version 1, and each sends its key in another way.
    return (
        firecrawl.answer if path.startswith("/v2/") or "authorization" in request.headers else zenrows.answer_for_crawl
    )
