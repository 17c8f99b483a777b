"""Extract from a page that a server's caller sends. No job is stored, as nothing is fetched."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path
from typing import Any, NamedTuple

from crawlproject.crawling.preparation import endpoint_of
from crawlproject.records.extraction import NO_MODEL_NOTE, Extraction
from crawlproject.records.language_models import ModelUsage
from crawlproject.service.child_process import call_in_process
from crawlproject.service.extracting import extract_from_body
from crawlproject.spec.one_page import NO_ADDRESS, one_page_spec

_PROCESS_SLOTS = asyncio.Semaphore(4)


class GivenPage(NamedTuple):
    text: str
    content_type: str
    url: str | None = None
    # Whether navigation and other boilerplate are dropped before the data is read.
    main_content: bool = False


class GivenPageResult(NamedTuple):
    extraction: Extraction
    usage: ModelUsage
    notes: list[str]


async def extract_given(home: Path, page: GivenPage, parameters: dict[str, Any]) -> GivenPageResult:
    """Raises InvalidParameterError, or PageError for a page that cannot be read. Cancelling this ends the work."""
    async with _PROCESS_SLOTS:
        return await call_in_process(home, "the extraction", _extract, page, parameters)


def _extract(page: GivenPage, parameters: dict[str, Any]) -> GivenPageResult:
    from crawlproject.markdown.convert import convert

    spec, usage = one_page_spec(parameters | {"url": NO_ADDRESS}), ModelUsage()
    notes = [NO_MODEL_NOTE] if endpoint_of(spec, os.environ) is None and spec.prompt else []
    text, content_type = page.text, page.content_type
    if page.main_content:
        text, content_type = convert(text, page.url, content_type=content_type, formats="html").html, "text/html"
    return GivenPageResult(extract_from_body(text, page.url, content_type, spec, usage), usage, notes)
