"""Fetch one page, for its content or its data."""

from __future__ import annotations

import asyncio
import json
from typing import Any, Literal

from mcp.types import CallToolResult, ContentBlock
from pydantic import Field

from crawlproject.model.errors import InvalidParameterError
from crawlproject.model.extraction import AUTO, ERROR_KEY
from crawlproject.model.jobs import Job, Submission
from crawlproject.model.one_page import one_page_spec
from crawlproject.model.pages import StoredPage
from crawlproject.model.parameter_groups import CONTENT_PARAMETERS, ONE_PAGE_PARAMETERS
from crawlproject.model.parameter_types import FORMATS
from crawlproject.model.spec import JobSpec
from crawlproject.server.dialects.options import named_as, without_nulls
from crawlproject.server.dialects.zenrows.scrape_options import ScrapeOptions
from crawlproject.server.failures import check_extracted
from crawlproject.server.mcp.bounds import MOST_LIST_BYTES, shrunk
from crawlproject.server.mcp.documents import (
    CSS_FIELDS,
    USUAL_CHARS,
    DocumentFormat,
    MaxChars,
    blocks,
    document,
    formats_behind,
    with_css_fields,
)
from crawlproject.server.mcp.replies import ToolError, json_reply, note
from crawlproject.server.mcp.tool import READS_WEB, Arguments, Call, Tool
from crawlproject.service import on_demand
from crawlproject.service.extracting import with_something_to_extract
from crawlproject.service.pages import page_at

_RESPONSE_TYPES: dict[str, DocumentFormat] = {
    "markdown": "markdown",
    "plaintext": "text",
    "html": "source",
    "pdf": "pdf",
}
_ZENROWS_NAMES = {"render": "js_render", "proxy": "premium_proxy", "wait_ms": "wait", "selectors": "css_extractor"}
_PAGE_PARAMETERS = tuple(name for name in ONE_PAGE_PARAMETERS if name not in ("url", "merge"))


class _Page(Arguments):
    REFUSED = ScrapeOptions.REFUSED
    WITHOUT_EFFECT = ("fallback_autoparse",)

    url: str = Field(description="The page. example.com means https.")
    js_render: bool = Field(False, description="Use a browser even if the page seems not to need one.")
    premium_proxy: bool = Field(False, description="Use the operator's proxies even if the site does not block us.")
    mode_auto: bool = Field(True, description="With false, a browser or a proxy is used only if you ask for it.")
    wait: int | None = Field(None, description="The same as wait_ms.")
    css_extractor: str | dict[str, Any] | None = Field(
        None,
        description='A CSS selector for each field, such as {"title": "h1", "image": "img @src"}, or the JSON of that. '
        "Several matches give a list.",
    )

    def spec(self, parameters: dict[str, Any]) -> JobSpec:
        options = self.model_dump(include={"url", "js_render", "premium_proxy", "wait", "css_extractor"})
        if isinstance(self.css_extractor, dict):
            options["css_extractor"] = json.dumps(self.css_extractor)
        translated = without_nulls(ScrapeOptions.parse(options).parameters())
        names = {ours: theirs for ours, theirs in _ZENROWS_NAMES.items() if ours in translated}
        for ours, theirs in names.items():
            if parameters.get(ours, translated[ours]) != translated[ours]:
                raise InvalidParameterError(f"{ours}: {theirs} says otherwise; give one of the two")
        manual = {} if self.mode_auto else {"render": "never", "proxy": "never"}
        with named_as(names):
            return one_page_spec(manual | translated | parameters)

    async def fetch(self, call: Call, spec: JobSpec) -> tuple[Job, StoredPage]:
        fields = list(spec.selectors or ()) if self.css_extractor else []
        job, row = await on_demand.scrape(call.service, spec, Submission("scrape", annotations={CSS_FIELDS: fields}))
        return job, with_css_fields(job, StoredPage(row, None))


class _Scrape(_Page):
    response_type: Literal["markdown", "plaintext", "html", "pdf"] | None = Field(
        None, description="html is the page as the site sent it. Default: markdown."
    )
    autoparse: bool = Field(False, description="Give the page's data as JSON instead of its content.")
    screenshot: bool = Field(False, description="Give a picture of the whole page instead of its content.")
    screenshot_fullpage: bool = Field(False, description="The same as screenshot.")
    max_chars: MaxChars = USUAL_CHARS

    def order(self, parameters: dict[str, Any]) -> tuple[list[DocumentFormat], JobSpec]:
        """The reply's blocks, and the job that makes them."""
        if self.autoparse:
            parameters = with_something_to_extract(parameters)
        spec = self.spec(parameters)
        names: list[DocumentFormat] = [*spec.formats]
        if self.screenshot or self.screenshot_fullpage:
            names.insert(0, "screenshot")
        elif self.response_type and not spec.extracts:
            names.insert(0, _RESPONSE_TYPES[self.response_type])
        names = list(dict.fromkeys([*names, "data"] if spec.extracts else names or ["markdown"]))
        return names, self.spec(parameters | {"formats": [name for name in names if name in FORMATS]})


class _Extract(_Page):
    mode: Literal["auto", "autoparse", "css"] = Field(
        "auto", description="css needs css_extractor; the others are alike."
    )
    include_html: bool = Field(False, description="Add the page's HTML.")


async def scrape(call: Call, given: _Scrape) -> CallToolResult:
    names, spec = await asyncio.to_thread(given.order, call.parameters)
    job, page = await given.fetch(call, spec)
    check_extracted(page.row)
    address = {"crawl_id": job.id, "content_id": "1"}

    def compose(name: DocumentFormat) -> list[ContentBlock]:
        return blocks(_with_response(call, job) if name == "source" else page, name, address, given.max_chars)

    return CallToolResult(content=[block for name in names for block in await asyncio.to_thread(compose, name)])


async def extract(call: Call, given: _Extract) -> CallToolResult:
    if given.mode == "css" and not (given.css_extractor or call.parameters.get("selectors")):
        raise ToolError("INVALID_USAGE", 'mode=css needs css_extractor, such as {"title": "h1"}')
    parameters = call.parameters if given.css_extractor else with_something_to_extract(call.parameters)
    spec = await asyncio.to_thread(given.spec, parameters)
    job, (row, _) = await given.fetch(call, spec)
    reply = {"ok": ERROR_KEY not in row, "mode": "css" if spec.selectors else given.mode, "url": row["url"]}
    reply |= {"empty": row["empty"], "noDataExtracted": row["empty"], "data": row["data"], "missing": row["missing"]}
    notes = list(job.progress.notes)
    if ERROR_KEY in row:
        reply["error"] = row[ERROR_KEY]
    elif row["empty"] and spec.schema == AUTO:
        reply["reason"] = "page_not_recognised"
        notes.append("No product, article or list was found here. Give a schema or css_extractor, or call scrape.")
    if given.include_html:
        reply["html"] = await asyncio.to_thread(lambda: document(_with_response(call, job), "source"))
    if (reply := shrunk(reply, MOST_LIST_BYTES)).get("truncated"):
        notes.append(f"For all of it, call crawl_content: crawl_id {job.id}, content_id 1, format data or source.")
    return json_reply(reply | note(notes))


def _with_response(call: Call, job: Job) -> StoredPage:
    return page_at(call.service.database, job, 1, formats_behind("source"), with_response=True)


TOOLS = (
    Tool(
        scrape,
        _Scrape,
        READS_WEB,
        """Fetch one web page or PDF and get its main content as Markdown, without menus and footers. Usually url is
        all you need: a browser or a proxy is used by itself where the page calls for one. The reply is the page, cut
        at max_chars; if there is more, a second block says how to read on without fetching again. With several
        formats there is a block for each. For fields such as a price, call extract.""",
        _PAGE_PARAMETERS,
        {"formats": "Instead of response_type, or besides it. Here html is the cleaned content."},
    ),
    Tool(
        extract,
        _Extract,
        READS_WEB,
        """Fetch one page and get its data as JSON, in data. With url alone the kind of page (a product, an article, a
        listing) decides the fields, on any site. For fields of your choice give schema: a JSON Schema, or in short
        {"name": "string", "price": "number"}. For exact places give css_extractor. missing names the fields that
        were not found; empty: true means that none was, and the same call would give the same again.""",
        tuple(name for name in _PAGE_PARAMETERS if name not in CONTENT_PARAMETERS),
    ),
)
