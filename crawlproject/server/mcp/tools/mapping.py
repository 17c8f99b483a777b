"""List a site's pages in one call."""

from __future__ import annotations

import asyncio

from mcp.types import CallToolResult
from pydantic import Field

from crawlproject.model.parameter_groups import CONTENT_PARAMETERS, DATA_PARAMETERS
from crawlproject.model.spec import JobSpec
from crawlproject.server.mcp.bounds import leading
from crawlproject.server.mcp.replies import json_reply, note
from crawlproject.server.mcp.tool import READS_WEB, Arguments, Call, Tool
from crawlproject.server.mcp.views import advice_to_agent
from crawlproject.service import on_demand
from crawlproject.store.results import Results

_NOT_FOR_MAP = ("url", "urls", "since", "changes_only", "accept_removals", "webhook", "idempotency_key", "workers")
# Many clients give a call up after a minute.
_MAP_DEFAULTS = {"max_items": 500, "max_seconds": 45}


class _Map(Arguments):
    url: str = Field(description="The start page. example.com means https.")
    search: str | None = Field(None, description="Only the pages that match these words, the best first.")


async def map(call: Call, given: _Map) -> CallToolResult:
    spec = await asyncio.to_thread(JobSpec.parse, {"url": given.url} | _MAP_DEFAULTS | call.parameters)
    job, rows = await on_demand.map_site(call.service, spec, given.search)
    links = leading({"url": row["url"], "title": row["title"]} for row in rows)
    notes = await asyncio.to_thread(lambda: advice_to_agent(job, Results(call.service.database, job)))
    if len(links) < len(rows):
        rest = "narrow search" if given.search else f"call crawl_results with this crawl_id and cursor {len(links)}"
        notes.insert(0, f"These are {len(links)} of {len(rows)} pages. For the others, {rest}.")
    is_partial = len(links) < len(rows) or not job.complete
    facts = {"count": len(links), "partial": is_partial, "stop_reason": job.stop_reason}
    return json_reply({"ok": True, "crawl_id": job.id, **facts, **note(notes), "links": links})


TOOLS = (
    Tool(
        map,
        _Map,
        READS_WEB,
        """List a site's pages with their titles, from its links and sitemaps, and wait for the answer. It stays under
        the start page's folder unless scope says otherwise. Use search to find pages on a topic. partial: true means
        that there are more; see note. The crawl_id works with crawl_content and crawl_report. For a site that takes
        more than a minute, use crawl_create.""",
        tuple(
            name for name in JobSpec.model_fields if name not in (*_NOT_FOR_MAP, *CONTENT_PARAMETERS, *DATA_PARAMETERS)
        ),
        {
            "max_items": f"Most pages listed. Default: {_MAP_DEFAULTS['max_items']}.",
            "max_seconds": f"Answer after this long with what was found. Default: {_MAP_DEFAULTS['max_seconds']}.",
        },
    ),
)
