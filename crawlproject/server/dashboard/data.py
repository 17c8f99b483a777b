"""A job's extracted data, and correcting a cell of it."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlencode

import orjson
from fastapi import Query, Request, Response

from crawlproject.records.corrections import CellPath, column_name, corrections_of, split_path, value_at
from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Job
from crawlproject.records.row_splitting import DATA_SKIPS
from crawlproject.report.summary import job_data
from crawlproject.server.dashboard.data_table import MOST_COLUMNS, Screen, screen_of
from crawlproject.server.dashboard.jobs import job_view
from crawlproject.server.dashboard.results import sourced_values
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.stored_page import plain_html
from crawlproject.server.dashboard.views import PAGE_SIZE, framed_view, go_to, page_router, view
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.service.correcting import (
    are_corrections_kept,
    correct_cell,
    keep_corrections,
    stored_cell,
    stored_page,
)
from crawlproject.service.pages.reading import page_count
from crawlproject.spec.schemas.faults import MAX_DEPTH
from crawlproject.store.pages.results import Results
from crawlproject.urls import WEB_SCHEMES

router = page_router()

# The part of the Data tab that is in view.
_PLACE = ("table", "after", "skip", "back")
_MOST_STEPS_BACK = 50


@router.get("/jobs/{job}/data")
def data(
    request: Request,
    service: TheService,
    job: TheJob,
    table: str | None = None,
    after: PositionQuery | None = None,
    skip: PositionQuery = 0,
    back: Annotated[str, Query(pattern=r"^(\d{1,9}-\d{1,9}(\.|$))*$")] = "",
) -> Response:
    """With no cursor: the first rows of a job that has ended, and the latest of one that fetches.

    `back` has the `after` and `skip` of the screens before this one, as the number of pages on a screen varies.
    """
    results, total = Results(service.database, job), page_count(service.database, job)
    follows = after is None and not job.has_ended and not job.source
    start = max(0, total - PAGE_SIZE) if follows else min(after or 0, total)
    merged = results.merged() if job.has_ended else None
    corrections, extracts = corrections_of(job), job_data(job)["extraction"] is not None
    return job_view(
        request,
        service,
        job,
        "data",
        screen=screen_of(job, results, total, table, start, skip) if extracts else Screen([], "", []),
        most_columns=MOST_COLUMNS,
        total=total,
        start=start,
        skip=skip,
        earlier_places=back.split(".")[-_MOST_STEPS_BACK:] if back else [],
        follows=follows,
        can_extract=bool(job.progress.returned or results.reason_counts("skipped").keys() & DATA_SKIPS),
        place=_place(request.url.query),
        merged=merged and sourced_values(merged.get("data"), merged.get("sources", {})),
        corrections=corrections,
        are_kept=bool(corrections) and are_corrections_kept(service.database, job),
        overruled=[each.column for each in corrections if _is_overruled(job, each.path)],
    )


@router.get("/jobs/{job}/correct")
def correction_form(
    request: Request, service: TheService, job: TheJob, url: str, path: str, place: str = ""
) -> Response:
    steps = _steps(path)
    page_data, schema = stored_cell(service.database, job, url, steps)
    outer, index, inner = split_path(steps)
    record = value_at(page_data, (*outer, index)) if index is not None else None
    record = record if isinstance(record, dict) else {}
    return view(
        request,
        "correct",
        has_frame=True,
        job=job,
        url=url,
        cell=path,
        place=_place(place),
        name=".".join(inner) or column_name(steps),
        value=value_at(page_data, steps),
        is_list=schema.get("type") == "array",
        is_in_record=index is not None,
        others={name: own for name, own in record.items() if name != inner[0] and _tells_record(own)},
    )


@router.post("/jobs/{job}/correct")
def correct(service: TheService, job: TheJob, form: Form) -> Response:
    text, box = None if "is_absent" in form else form.get("value", ""), form.get("box", "")
    if text is not None and not text.strip():
        raise InvalidParameterError("value: type the right value, or click it in the page")
    clicked = int(box[:9]) if text and box.isascii() and box.isdecimal() else None
    corrected = correct_cell(service, job, form.get("url", ""), _steps(form.get("path", "")), text, clicked)
    # The new job has the unchanged pages too, so its rows have other positions.
    place = "" if job.parameters.get("changes_only") else _place(form.get("place", ""))
    return go_to(f"/jobs/{corrected.id}/data?{place}")


@router.post("/jobs/{job}/keep")
def keep(service: TheService, job: TheJob, form: Form) -> Response:
    keep_corrections(service.database, job)
    return go_to(f"/jobs/{job.id}/data?{_place(form.get('place', ''))}")


@router.get("/jobs/{job}/stored")
def stored(service: TheService, job: TheJob, url: str) -> Response:
    """The page in which a value is clicked."""
    return framed_view("stored_page", body=plain_html(stored_page(service.database, job, url)))


def _tells_record(value: object) -> bool:
    return isinstance(value, str | int | float) and not str(value).startswith(WEB_SCHEMES)


def _place(query: str) -> str:
    return urlencode([(name, value) for name, value in parse_qsl(query, keep_blank_values=True) if name in _PLACE])


def _steps(text: str) -> CellPath:
    steps: Any = None
    with suppress(ValueError):
        steps = orjson.loads(text)
    is_path = isinstance(steps, list) and len(steps) <= MAX_DEPTH and all(type(step) in (str, int) for step in steps)
    if not is_path or sum(isinstance(step, int) for step in steps) > 1:
        raise InvalidParameterError('path: give the keys that lead to a cell, such as ["items", 0, "price"]')
    return tuple(steps)


def _is_overruled(job: Job, path: CellPath) -> bool:
    """Whether a run with the job's own parameters would pass over a prepared rule for the cell."""
    examples = [each["data"] for each in job.parameters.get("examples", ())]
    if not path or isinstance(path[0], int):
        return bool(examples or job.parameters.get("selectors"))
    return any(path[0] in fields for fields in (job.parameters.get("selectors") or {}, *examples))
