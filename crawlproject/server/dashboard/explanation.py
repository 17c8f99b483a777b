"""The pages that explain a crawl: what it understood, where it went, and why a page is missing."""

from __future__ import annotations

from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import Query, Request, Response

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import UrlState
from crawlproject.report.listing import record_facts
from crawlproject.report.reasons import REASONS
from crawlproject.report.site_tree import MOST_URLS, folder_at, root_folder
from crawlproject.report.why import explain
from crawlproject.server.dashboard.forms import as_typed
from crawlproject.server.dashboard.jobs import job_view
from crawlproject.server.dashboard.views import PAGE_SIZE, STATES, go_to, page_router, view
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.store.pages.browsing import Browsing
from crawlproject.store.pages.results import Results
from crawlproject.store.sql import LAST_POSITION

router = page_router()

_LEFT_OUT: tuple[UrlState, ...] = ("skipped", "failed")


@router.get("/jobs/{job}/how")
def how_it_worked(request: Request, service: TheService, job: TheJob, url: str = "") -> Response:
    results, browsing = Results(service.database, job), Browsing(service.database, job)
    answer = problem = None
    try:
        answer = explain(job, results, url) if url.strip() else None
    except InvalidParameterError as error:
        problem = str(error).removeprefix("url: ")
    return job_view(
        request,
        service,
        job,
        "how",
        settings=as_typed(job.parameters),
        asked=url,
        answer=answer,
        problem=problem,
        root=root_folder(browsing, STATES),
        most_urls=MOST_URLS,
        left_out={state: results.reason_counts(state) for state in _LEFT_OUT},
        reasons=REASONS,
        usage=results.model_usage(),
    )


@router.get("/jobs/{job}/folder")
def folder(request: Request, service: TheService, job: TheJob, prefix: str = "", skip: PositionQuery = 0) -> Response:
    found = folder_at(Browsing(service.database, job), prefix, STATES)
    return view(request, "parts/folder", job=job, folder=found, skip=skip)


@router.get("/jobs/{job}/left-out")
def left_out(
    request: Request,
    service: TheService,
    job: TheJob,
    state: Literal["skipped", "failed"],
    reason: str,
    after: Annotated[int, Query(ge=-1, le=LAST_POSITION)] = -1,
) -> Response:
    records = Results(service.database, job).records(state, reason, PAGE_SIZE + 1, after)
    return view(request, "parts/left_out", job=job, records=records, facts_of=record_facts)


@router.get("/jobs/{job}/find")
def find_page(service: TheService, job: TheJob, url: str) -> Response:
    """The page if it was returned, and else the reason."""
    if position := Browsing(service.database, job).position_of(url):
        return go_to(f"/jobs/{job.id}/pages/{position}")
    return go_to(f"/jobs/{job.id}/how?{urlencode({'url': url})}#why")
