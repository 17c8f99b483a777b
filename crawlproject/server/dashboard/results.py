"""What a job returned: its pages, and one page in full."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Annotated, NamedTuple

from fastapi import Query, Request, Response

from crawlproject.records.corrections import corrections_of
from crawlproject.records.jobs import Job
from crawlproject.records.pages import Row
from crawlproject.report.site_tree import trail_to
from crawlproject.server.api.pages import download, get_content
from crawlproject.server.dashboard.anchors import blocks_of_anchors
from crawlproject.server.dashboard.data_columns import first_cells
from crawlproject.server.dashboard.jobs import job_view
from crawlproject.server.dashboard.markdown import render_markdown
from crawlproject.server.dashboard.views import PAGE_SIZE, page_router, view
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.service.correcting import stored_page
from crawlproject.service.pages.reading import page_at, page_count, rows_after
from crawlproject.service.pages.search import Indexing, search_within
from crawlproject.service.service import Service
from crawlproject.store.pages.browsing import Browsing

router = page_router()

_Words = Annotated[str, Query(max_length=200)]
_MOST_CHARACTERS = 300_000
_MOST_CLICKS = 8
_MOST_HITS = 30
_SEARCH_SECONDS = 3


class _Window(NamedTuple):
    """The rows that one screen shows."""

    # By position.
    rows: dict[int, Row]
    after: int
    total: int


class _Value(NamedTuple):
    path: str
    value: object
    source: str | None


@router.get("/jobs/{job}")
def pages(
    request: Request, service: TheService, job: TheJob, after: PositionQuery | None = None, q: _Words = ""
) -> Response:
    if q.strip():
        found = search_within(_SEARCH_SECONDS, service.database, job, q, _MOST_HITS)
        return job_view(request, service, job, "pages", q=q, found=found, is_indexing=isinstance(found, Indexing))
    return job_view(request, service, job, "pages", q="", window=_window(service, job, after))


@router.get("/jobs/{job}/pages/{position}")
def page(request: Request, service: TheService, job: TheJob, position: int, images: bool = False) -> Response:
    row = page_at(service.database, job, position, ["markdown"]).row
    markdown = row.get("markdown") or ""
    may_be_corrected = (
        job.has_ended and "data" in row and row["status"] != "removed" and job.parameters.get("rows") != "records"
    )

    def find_anchors(anchors: Collection[str], blocks: Sequence[str]) -> dict[str, int]:
        return blocks_of_anchors(stored_page(service.database, job, row["url"]), anchors, blocks)

    return view(
        request,
        "page",
        loads_images=images,
        job=job,
        position=position,
        total=page_count(service.database, job),
        row=row,
        markdown=markdown[:_MOST_CHARACTERS],
        is_cut_short=len(markdown) > _MOST_CHARACTERS,
        rendered=render_markdown(markdown[:_MOST_CHARACTERS], row["url"], find_anchors, images),
        shows_images=images,
        values=sourced_values(row.get("data"), row.get("sources", {})),
        correctable=first_cells(job, row["data"]) if may_be_corrected else {},
        is_corrected=bool(corrections_of(job)),
        trail=trail_to(Browsing(service.database, job), row["parent_url"], _MOST_CLICKS),
    )


# The API's own, under the dashboard's session.
router.add_api_route("/jobs/{job}/pages/{position}/content", get_content)
router.add_api_route("/jobs/{job}/download", download)


def _window(service: Service, job: Job, after: int | None) -> _Window:
    """With no cursor: the first pages of a job that has ended, and the latest of one that runs, the newest first."""
    total = page_count(service.database, job)
    follows = after is None and not job.has_ended
    after = max(0, total - PAGE_SIZE) if follows else after or 0
    rows = list(rows_after(service.database, job, after, PAGE_SIZE))
    return _Window(dict(reversed(rows) if follows else rows), after, total)


def sourced_values(data: object, sources: dict[str, str], path: str = "") -> list[_Value]:
    """Each part of the data that has a source of its own, and each that is missing."""
    if path in sources or not data or not isinstance(data, dict | list):
        return [_Value(path, data, sources.get(path))] if path or data else []
    if isinstance(data, list):
        parts = {f"{path}[{index}]": part for index, part in enumerate(data)}
    else:
        parts = {f"{path}.{name}" if path else name: part for name, part in data.items()}
    return [value for place, part in parts.items() for value in sourced_values(part, sources, place)]
