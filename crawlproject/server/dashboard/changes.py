"""What has changed since the job that this one was compared with, and what could not be checked."""

from __future__ import annotations

from itertools import islice

from fastapi import Request, Response

from crawlproject.report.comparison import OpenPages, first_checked, open_pages, why_unchecked
from crawlproject.server.dashboard.filters import as_text, readable
from crawlproject.server.dashboard.jobs import job_view
from crawlproject.server.dashboard.views import PAGE_SIZE, page_router
from crawlproject.server.dashboard.word_diff import DiffPiece, diff_lines, marked
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.store.pages.results import Results

router = page_router()


@router.get("/jobs/{job}/changes")
def changes(
    request: Request, service: TheService, job: TheJob, after: PositionQuery = 0, unchecked: PositionQuery = 0
) -> Response:
    """`unchecked` is how many of the pages that could not be checked are passed over."""
    results = Results(service.database, job)
    items = results.changes(after, PAGE_SIZE + 1)
    left = open_pages(job, results) if job.has_ended else OpenPages({}, [])
    shown = islice(left.unchecked.items(), min(unchecked, len(left.unchecked)), None)
    return job_view(
        request,
        service,
        job,
        "changes",
        rows={item.number: item.page_row() for item in items[:PAGE_SIZE]},
        after=after,
        has_more=len(items) > PAGE_SIZE,
        open_pages=left,
        unchecked={url: why_unchecked(job, results, key, url) for key, url in islice(shown, PAGE_SIZE)},
        unchecked_after=unchecked,
        first_checked=first_checked(job, results) if job.has_ended else set(),
        diff_lines=diff_lines,
        marked_values=_marked_values,
    )


def _marked_values(before: object, after: object) -> tuple[list[DiffPiece], list[DiffPiece]]:
    old, new = map(readable, (before, after))
    if old == new:  # Such as 5 and "5".
        old, new = (f"“{value}”" if isinstance(value, str) else as_text(value) for value in (before, after))
    if isinstance(before, int | float) or isinstance(after, int | float):
        return [DiffPiece(old[:300], True)], [DiffPiece(new[:300], True)]
    return marked(old, new)
