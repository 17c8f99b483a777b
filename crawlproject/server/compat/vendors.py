"""The four compatible APIs together: their routes, their webhook formats, and the calls that none of them serves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from fastapi import Request, Response

from crawlproject.server.compat.firecrawl import routes as firecrawl
from crawlproject.server.compat.firecrawl import watcher
from crawlproject.server.compat.firecrawl.results import webhook_message as firecrawl_message
from crawlproject.server.compat.scrapegraph import routes as scrapegraph
from crawlproject.server.compat.scrapegraph.results import webhook_message as scrapegraph_message
from crawlproject.server.compat.scrapegraph2 import routes as scrapegraph2
from crawlproject.server.compat.spidra import routes as spidra
from crawlproject.server.compat.spidra.results import webhook_message as spidra_message
from crawlproject.server.compat.zenrows import routes as zenrows
from crawlproject.server.compat.zenrows.problems import answer_for_crawl
from crawlproject.server.compat.zenrows.results import webhook_message as zenrows_message
from crawlproject.server.http.access import PREFIX
from crawlproject.server.http.failures import Failure, answer_failure, failure_of
from crawlproject.webhooks.formats import WebhookFormat

# By `Submission.dialect`.
WEBHOOK_FORMATS: dict[str, WebhookFormat] = {
    "zenrows": zenrows_message,
    "scrapegraph": scrapegraph_message,
    "spidra": spidra_message,
    "firecrawl": firecrawl_message,
}
ROUTERS = [*zenrows.ROUTERS, scrapegraph.router, *scrapegraph2.ROUTERS, spidra.router, firecrawl.router, watcher.router]


async def answer_unserved(request: Request, error: Exception) -> Response:
    """A vendor's call that has no route is refused in that vendor's shape, so that its client shows why."""
    if (answer := _vendors_answer(request)) is None:
        return await answer_failure(request, error)
    detail = f"crawlproject does not serve {request.method} {request.url.path[:200]}; see docs/migrating.md"
    return answer(replace(failure_of(error), code="not_served", detail=detail), request)


def _vendors_answer(request: Request) -> Callable[[Failure, Request], Response] | None:
    path = f"{request.url.path}/"
    if path.startswith(f"{PREFIX}/") or not path.startswith(("/api/", "/v1/", "/v2/")):
        return None
    if scrapegraph2.KEY_HEADER in request.headers:
        return scrapegraph2.answer if path.startswith("/api/") else scrapegraph.answer
    if path.startswith("/api/"):
        return spidra.answer
    # Three vendors have a version 1, and each sends its key in another way.
    return firecrawl.answer if path.startswith("/v2/") or "authorization" in request.headers else answer_for_crawl
