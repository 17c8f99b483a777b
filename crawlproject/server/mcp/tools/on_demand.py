"""The tools that answer with their result: scrape, extract and map."""

from __future__ import annotations

import asyncio
import json
from typing import Any, Literal

from mcp.types import CallToolResult, ContentBlock
from pydantic import Field

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.extraction import AUTO, ERROR_KEY
from crawlproject.records.jobs import Job, Submission
from crawlproject.records.pages import StoredPage
from crawlproject.server.compat.options import named_as, without_nulls
from crawlproject.server.compat.zenrows.translation import ScrapeOptions
from crawlproject.server.http.failures import check_extracted
from crawlproject.server.mcp.documents import (
    CSS_FIELDS,
    USUAL_CHARS,
    DocumentFormat,
    MaxChars,
    document,
    formats_behind,
    with_css_fields,
)
from crawlproject.server.mcp.page_parts import PartReader, wanted_fragment
from crawlproject.server.mcp.replies import MOST_LIST_BYTES, ToolError, json_reply, leading, note, shrunk
from crawlproject.server.mcp.tool import READS_WEB, Arguments, Call, tool
from crawlproject.server.mcp.views import advice_to_agent
from crawlproject.service import on_demand
from crawlproject.service.extracting import with_something_to_extract
from crawlproject.service.pages.reading import page_at
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.one_page import one_page_spec
from crawlproject.spec.parameter_groups import CONTENT_PARAMETERS, DATA_PARAMETERS, NOT_FOR_MAP, ONE_PAGE_PARAMETERS
from crawlproject.spec.parameter_types import FORMATS
from crawlproject.store.pages.results import Results

_RESPONSE_TYPES: dict[str, DocumentFormat] = {
    "markdown": "markdown",
    "plaintext": "text",
    "html": "source",
    "pdf": "pdf",
}
_ZENROWS_NAMES = {
    "render": "js_render",
    "proxy": "premium_proxy",
    "wait_ms": "wait",
    "actions": "js_instructions",
    "selectors": "css_extractor",
}
_PAGE_PARAMETERS = tuple(name for name in ONE_PAGE_PARAMETERS if name not in ("url", "merge"))

_LISTED = {
    "url": "The page.",
    "js_render": "Force a browser.",
    "premium_proxy": "Force a proxy.",
    "proxy_country": "Country code.",
    "mode_auto": "false: no automatic browser or proxy.",
    "wait": "Milliseconds.",
    "wait_for": "CSS selector.",
    "js_instructions": 'Browser steps: [{"click":CSS}].',
    "css_extractor": 'Fields: {"image":"img @src"}.',
}

_NOT_FOR_MAP = ("url", "urls", "since", "changes_only", "accept_removals", "webhook", "idempotency_key", "workers")
# Many clients give a call up after a minute.
_MAP_DEFAULTS = {"max_items": 500, "max_seconds": 45}


class _Page(Arguments):
    REFUSED = ScrapeOptions.REFUSED
    WITHOUT_EFFECT = ("fallback_autoparse",)

    url: str = Field(description="The page. example.com means https.")
    js_render: bool = Field(False, description="Use a browser even if the page seems not to need one.")
    premium_proxy: bool = Field(False, description="Use the operator's proxies even if the site does not block us.")
    mode_auto: bool = Field(True, description="With false, a browser or a proxy is used only if you ask for it.")
    wait: int | None = Field(None, description="The same as wait_ms.")
    js_instructions: str | list[Any] | None = Field(None, description="The same as actions, in ZenRows' form.")
    css_extractor: str | dict[str, Any] | None = Field(
        None,
        description='A CSS selector for each field, such as {"title": "h1", "image": "img @src"}, or the JSON of that. '
        "Several matches give a list.",
    )

    def spec(self, parameters: dict[str, Any]) -> JobSpec:
        options = self.model_dump(include={"url", *_ZENROWS_NAMES.values()})
        if isinstance(self.css_extractor, dict):
            options["css_extractor"] = json.dumps(self.css_extractor)
        translated = without_nulls(ScrapeOptions.parse(options).parameters())
        names = {ours: theirs for ours, theirs in _ZENROWS_NAMES.items() if ours in translated}
        for ours, theirs in names.items():
            if parameters.get(ours, translated[ours]) != translated[ours]:
                raise InvalidParameterError(f"{ours}: {theirs} says otherwise; give one of the two")
        manual = {} if self.mode_auto else {"render": "never", "proxy": "never"}
        if "actions" in translated | parameters:
            manual.pop("render", None)  # They ask for the browser.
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

    def plan(self, parameters: dict[str, Any]) -> tuple[list[DocumentFormat], JobSpec]:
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


@tool(
    READS_WEB,
    _PAGE_PARAMETERS,
    {"formats": "Instead of response_type, or besides it. Here html is the cleaned content."},
    listed=_LISTED
    | {
        "response_type": "html is the source.",
        "formats": "A block for each.",
        "autoparse": "Give the data instead.",
        "screenshot": "Give a picture instead.",
        "screenshot_fullpage": "As screenshot.",
        "max_chars": f"Default: {USUAL_CHARS}.",
    },
)
async def scrape(call: Call, given: _Scrape) -> CallToolResult:
    """Fetch one page, PDF or document as Markdown of its main content. url is usually enough; with #anchor it gives
    just that section.

    It also reads Office files and OpenAPI specs. A browser or a proxy is used by itself where the page calls for one.
    The reply is the page, cut at max_chars; if there is more, a second block says how to read on without fetching
    again. With several formats there is a block for each. An unknown anchor gives the whole page and a note. For fields
    such as a price, call extract.
    """
    names, spec = await asyncio.to_thread(given.plan, call.parameters)
    job, page = await given.fetch(call, spec)
    check_extracted(page.row)
    database, fragment = call.service.database, wanted_fragment(given.url)

    def compose(name: DocumentFormat) -> list[ContentBlock]:
        item = next(Results(database, job).published(0, 1))
        reader = PartReader(database, job, item, _with_response(call, job) if name == "source" else page)
        return reader.read(name, fragment, "1", given.max_chars)

    return CallToolResult(content=[block for name in names for block in await asyncio.to_thread(compose, name)])


@tool(
    READS_WEB,
    tuple(name for name in _PAGE_PARAMETERS if name not in CONTENT_PARAMETERS),
    listed=_LISTED
    | {
        "schema": 'JSON Schema, or {"price":"number"}.',
        "prompt": "The data wanted, in plain words.",
        "mode": "css needs css_extractor.",
        "include_html": "Add the HTML.",
    },
)
async def extract(call: Call, given: _Extract) -> CallToolResult:
    """Fetch one page's data as JSON. With url alone, the kind of page (product, article, listing) decides the fields.

    For fields of your choice give schema: a JSON Schema, or in short {"name": "string", "price": "number"}. For exact
    places give css_extractor. missing names the fields that were not found; empty: true means that none was, and the
    same call would give the same again.
    """
    if given.mode == "css" and not (given.css_extractor or call.parameters.get("selectors")):
        raise ToolError("INVALID_USAGE", 'mode=css needs css_extractor, such as {"title": "h1"}')
    parameters = call.parameters if given.css_extractor else with_something_to_extract(call.parameters)
    spec = await asyncio.to_thread(given.spec, parameters)
    job, (row, *_) = await given.fetch(call, spec)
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


class _Map(Arguments):
    url: str = Field(description="The start page. example.com means https.")
    search: str | None = Field(None, description="Only the pages that match these words, the best first.")


@tool(
    READS_WEB,
    tuple(name for name in JobSpec.model_fields if name not in (*_NOT_FOR_MAP, *NOT_FOR_MAP, *DATA_PARAMETERS)),
    {
        "max_items": f"Most pages listed. Default: {_MAP_DEFAULTS['max_items']}.",
        "max_seconds": f"Answer after this long with what was found. Default: {_MAP_DEFAULTS['max_seconds']}.",
    },
    listed={
        "url": "The start page.",
        "search": "Only pages on this topic.",
        "scope": "Default: path, the start folder.",
        "max_items": f"Default: {_MAP_DEFAULTS['max_items']}.",
    },
)
async def map(call: Call, given: _Map) -> CallToolResult:
    """List a site's pages with their titles. To find an answer in their text, use crawl_search on a crawl.

    It reads links and sitemaps, and stays under the start page's folder unless scope says otherwise. partial: true
    means that there are more; see note. The crawl_id works with crawl_search, crawl_content and crawl_report. For a
    site that takes more than a minute, use crawl_create.
    """
    spec = await asyncio.to_thread(JobSpec.parse, {"url": given.url} | _MAP_DEFAULTS | call.parameters)
    job, rows = await on_demand.map_site(call.service, spec, given.search)
    links = leading({"url": row["url"], "title": row["title"]} for row in rows)
    notes = await asyncio.to_thread(lambda: advice_to_agent(job, Results(call.service.database, job)))
    if len(links) < len(rows):
        rest = "narrow search" if given.search else f"call crawl_results with this crawl_id and cursor {len(links)}"
        notes.insert(0, f"These are {len(links)} of {len(rows)} pages. For the others, {rest}.")
    if given.search:
        notes.insert(0, "To search the text of the pages that it read, call crawl_search with this crawl_id.")
    is_partial = len(links) < len(rows) or not job.complete
    facts = {"count": len(links), "partial": is_partial, "stop_reason": job.stop_reason}
    return json_reply({"ok": True, "crawl_id": job.id, **facts, **note(notes), "links": links})
