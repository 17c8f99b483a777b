"""The Data tab: a job's extracted data, and the corrections that it has."""

from __future__ import annotations

from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from fastapi import Query, Request, Response

from crawlproject.records.corrections import CellPath, corrections_of
from crawlproject.records.jobs import Job
from crawlproject.records.row_splitting import DATA_SKIPS
from crawlproject.report.summary import job_data
from crawlproject.server.dashboard.data_table import Cursor, TableSlice, slice_of
from crawlproject.server.dashboard.jobs import job_view
from crawlproject.server.dashboard.results import sourced_values
from crawlproject.server.dashboard.views import PAGE_SIZE, page_router
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.service.correcting import are_corrections_kept
from crawlproject.service.pages.reading import page_count
from crawlproject.store.pages.results import Results

router = page_router()

_SLICE_PARAMETERS = ("table", "after", "skip", "back")
_MOST_STEPS_BACK = 50


@router.get("/jobs/{job}/data")
def data(
    request: Request,
    service: TheService,
    job: TheJob,
    table: str | None = None,
    after: PositionQuery | None = None,
    skip: PositionQuery = 0,
    back: Annotated[str, Query(pattern=r"^(\d{1,9}-\d{1,9}(\.\d{1,9}-\d{1,9})*)?$")] = "",
) -> Response:
    """With no cursor: the first rows of a job that has ended, and the latest of one that fetches.

    `back` has the cursors of the slices before this one, as the number of pages in a slice varies.
    """
    results, total = Results(service.database, job), page_count(service.database, job)
    follows = after is None and not job.has_ended and not job.source
    cursor = Cursor(max(0, total - PAGE_SIZE) if follows else min(after or 0, total), skip)
    extracts = job_data(job)["extraction"] is not None
    part = slice_of(job, results, total, table, cursor) if extracts else TableSlice()
    merged = results.merged() if job.has_ended else None
    corrections = corrections_of(job)
    return job_view(
        request,
        service,
        job,
        "data",
        part=part,
        total=total,
        cursor=cursor,
        pager_links=_pager_links(part, cursor, back.split(".") if back else []) if extracts else {},
        follows=follows,
        can_extract=bool(job.progress.returned or results.reason_counts("skipped").keys() & DATA_SKIPS),
        slice_query=slice_query(request.url.query),
        merged=merged and sourced_values(merged.get("data"), merged.get("sources", {})),
        corrections=corrections,
        are_kept=bool(corrections) and are_corrections_kept(service.database, job),
        overruled=[each.column for each in corrections if _is_overruled(job, each.path)],
    )


def slice_query(query: str) -> str:
    """The part of a query that says which rows are in view, so that a correction can lead back to them."""
    pairs = parse_qsl(query, keep_blank_values=True)
    return urlencode([(name, value) for name, value in pairs if name in _SLICE_PARAMETERS])


def _pager_links(part: TableSlice, cursor: Cursor, earlier: list[str]) -> dict[str, str]:
    """The query for each button's label."""

    def query(to: Cursor, back: list[str]) -> str:
        return urlencode({"table": part.table, **to._asdict(), "back": ".".join(back[-_MOST_STEPS_BACK:])})

    links = {}
    if cursor != Cursor():
        links["First"] = query(Cursor(), [])
    if earlier:
        links["Previous"] = query(Cursor(*map(int, earlier[-1].split("-"))), earlier[:-1])
    if part.next_cursor:
        links["Next"] = query(part.next_cursor, [*earlier, f"{cursor.after}-{cursor.skip}"])
    return links


def _is_overruled(job: Job, path: CellPath) -> bool:
    """Whether a run with the job's own parameters would pass over a prepared rule for the cell."""
    examples = [each["data"] for each in job.parameters.get("examples", ())]
    if not path or isinstance(path[0], int):
        return bool(examples or job.parameters.get("selectors"))
    return any(path[0] in fields for fields in (job.parameters.get("selectors") or {}, *examples))
