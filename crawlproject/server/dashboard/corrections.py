"""Correct a cell of a job's data, by typing its value or by clicking it in the stored page."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import orjson
from fastapi import Request, Response

from crawlproject.records.corrections import CellPath, column_name, split_path, value_at
from crawlproject.records.errors import InvalidParameterError
from crawlproject.server.dashboard.data import slice_query
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.stored_page import plain_html
from crawlproject.server.dashboard.views import framed_view, go_to, page_router, view
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.service.correcting import correct_cell, keep_corrections, stored_cell, stored_page
from crawlproject.spec.schemas.faults import MAX_DEPTH
from crawlproject.urls import WEB_SCHEMES

router = page_router()

_ADDRESS_NAME = re.compile(r"(?i)(?<![^\W_])(url|link|href|image|img|photo|picture|logo|thumbnail)s?(?![^\W_])")


@router.get("/jobs/{job}/correct")
def correction_form(
    request: Request, service: TheService, job: TheJob, url: str, path: str, rows: str = ""
) -> Response:
    """`rows` is the query of the rows that were in view."""
    steps = _parse_path(path)
    page_data, schema = stored_cell(service.database, job, url, steps)
    list_keys, index, keys = split_path(steps)
    name, value = ".".join(keys) or column_name(steps), value_at(page_data, steps)
    record = value_at(page_data, (*list_keys, index)) if index is not None else None
    fields = record.items() if isinstance(record, dict) else ()
    others = {key: own for key, own in fields if key != keys[0] and _identifies_record(own)}
    return view(
        request,
        "correct",
        has_frame=True,
        job=job,
        url=url,
        cell=path,
        slice_query=slice_query(rows),
        name=name,
        value=value,
        is_list=schema.get("type") == "array",
        # Then a click on a link or an image gives its address before its words.
        wants_address=bool(_ADDRESS_NAME.search(name)) or str(value).startswith(WEB_SCHEMES),
        is_in_record=index is not None,
        others=others,
        # The stored page is scrolled to this text.
        nearby_text=next((each[:200] for each in (*others.values(), value) if isinstance(each, str)), ""),
    )


@router.post("/jobs/{job}/correct")
def correct(service: TheService, job: TheJob, form: Form) -> Response:
    text = None if "is_absent" in form else form.get("value", "")
    if text is not None and not text.strip():
        raise InvalidParameterError("value: type the right value, or click it in the page")
    box = form.get("box", "")
    clicked = int(box[:9]) if text and box.isascii() and box.isdecimal() else None
    corrected = correct_cell(service, job, form.get("url", ""), _parse_path(form.get("path", "")), text, clicked)
    # The new job has the unchanged pages too, so its rows have other positions.
    query = "" if job.parameters.get("changes_only") else slice_query(form.get("rows", ""))
    return go_to(f"/jobs/{corrected.id}/data?{query}")


@router.post("/jobs/{job}/keep")
def keep(service: TheService, job: TheJob, form: Form) -> Response:
    keep_corrections(service.database, job)
    return go_to(f"/jobs/{job.id}/data?{slice_query(form.get('rows', ''))}")


@router.get("/jobs/{job}/stored")
def stored(service: TheService, job: TheJob, url: str) -> Response:
    """The page in which a value is clicked."""
    return framed_view("stored_page", body=plain_html(stored_page(service.database, job, url)))


def _identifies_record(value: object) -> bool:
    return isinstance(value, str | int | float) and not str(value).startswith(WEB_SCHEMES)


def _parse_path(text: str) -> CellPath:
    steps: Any = None
    with suppress(ValueError):
        steps = orjson.loads(text)
    is_path = isinstance(steps, list) and len(steps) <= MAX_DEPTH and all(type(step) in (str, int) for step in steps)
    if not is_path or sum(isinstance(step, int) for step in steps) > 1:
        raise InvalidParameterError('path: give the keys that lead to a cell, such as ["items", 0, "price"]')
    return tuple(steps)
