"""A ZenRows crawl as one of our jobs. REST and MCP share it, so it knows nothing of HTTP."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from crawlproject.model.jobs import Submission
from crawlproject.model.parameter_types import NUMBER
from crawlproject.model.spec import JobSpec
from crawlproject.server.dialects.options import Options, named_as, without_nulls

DIALECT = "zenrows"
OPTION_NAMES = {"include": "include_patterns", "exclude": "exclude_patterns"}

_Limit = Annotated[int, Field(ge=1, le=100_000), NUMBER]
_Substrings = list[Annotated[str, Field(min_length=1, max_length=2048)]]
_Event = Literal["crawl.started", "crawl.completed", "crawl.stopped", "crawl.failed"]
_EVENTS: list[_Event] = ["crawl.started", "crawl.completed", "crawl.stopped", "crawl.failed"]


class CrawlWebhook(Options):
    url: str
    events: list[_Event] = _EVENTS
    metadata: dict[str, Any] | None = None


class CrawlOptions(Options):
    url: str
    depth: _Limit | None = None
    max_items: _Limit = 100
    max_pages: _Limit = 100
    include_patterns: _Substrings | None = None
    exclude_patterns: _Substrings | None = None
    output_format: Literal["html", "markdown"] | None = None
    discovery: list[Literal["links"]] = Field(["links"])
    webhook: CrawlWebhook | None = None
    idempotency_key: str | None = None


def crawl_job(given: Mapping[str, Any], own: Mapping[str, Any] | None = None) -> tuple[JobSpec, Submission]:
    """What to give `Service.create`. `own` has parameters of ours, which win. Raises InvalidParameterError."""
    options = CrawlOptions.parse(given)
    parameters = {
        "url": options.url,
        "scope": "domain",
        "sitemap": "skip",
        "depth": options.depth,
        "max_pages": options.max_pages,
        # The job may return the start page, which is no result.
        "max_items": options.max_items + 1,
        "include": [f"re:{re.escape(text)}" for text in options.include_patterns or ()],
        "exclude": [f"re:{re.escape(text)}" for text in options.exclude_patterns or ()],
        "formats": options.output_format or "none",
        "webhook": options.webhook and options.webhook.model_dump(exclude_none=True),
        "idempotency_key": options.idempotency_key,
    }
    with named_as(OPTION_NAMES):
        spec = JobSpec.parse(without_nulls(parameters) | dict(own or {}))
    shown = options.model_dump(exclude={"url", "webhook", "idempotency_key"}, exclude_none=True)
    return spec, Submission("crawl", dialect=DIALECT, annotations=shown)
