"""The look at a site before its crawl starts: its folders, its outline, and what an instruction would choose."""

from __future__ import annotations

import asyncio
from typing import Any

from fastapi import Request, Response

from crawlproject.records.jobs import Job, UrlState
from crawlproject.report.site_tree import MOST_URLS, folder_of, folders_apart
from crawlproject.server.dashboard.form_errors import errors_worded_for
from crawlproject.server.dashboard.form_options import LOGIN_FIELDS
from crawlproject.server.dashboard.forms import options_of
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.views import go_to, page_router, view
from crawlproject.server.http.requests import TheJob, TheService, while_connected
from crawlproject.service.outline_process import outline_in_process
from crawlproject.service.service import Service
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.outlines import OUTLINE_PARAMETERS
from crawlproject.store.pages.browsing import Browsing, SeenUrl
from crawlproject.store.pages.results import Results

router = page_router()

_LIMITS = {"max_pages": 500, "max_seconds": 30}
# All that decides which pages a crawl can reach. `keep` is left out, since the ticks write it.
_PARAMETERS = (*OUTLINE_PARAMETERS, "depth", "breadth", "links_per_page", "instruction", "max_model_calls")
# The controls whose change outdates a preview.
PREVIEW_FIELDS = [name for name in (*_PARAMETERS, *LOGIN_FIELDS) if name not in _LIMITS]
_REACHABLE: tuple[UrlState, ...] = ("returned", "navigation", "waiting")


@router.post("/previews")
def start_preview(service: TheService, form: Form) -> Response:
    """Map the site as far as a short wait allows, or the form's own limits if they are lower."""
    with errors_worded_for(form):
        parameters = {name: value for name, value in options_of(form).items() if name in _PARAMETERS}
        asked = JobSpec.parse(parameters)
        limits = {name: min(most, getattr(asked, name) or most) for name, most in _LIMITS.items()}
        job = service.create(JobSpec.parse(parameters | limits | {"formats": "none"}))
    return go_to(f"/previews/{job.id}")


@router.get("/previews/{job}")
async def preview(request: Request, service: TheService, job: TheJob) -> Response:
    if not (job.has_ended and job.progress.returned + job.progress.navigation) or job.error_code:
        return view(request, "parts/preview", job=job, root=None)
    outline = await while_connected(request, outline_in_process(service.home, job))
    return await asyncio.to_thread(_picker, request, service, job, outline)


def _picker(request: Request, service: Service, job: Job, outline: dict[str, Any]) -> Response:
    results = Results(service.database, job)
    passed_over = results.records("skipped", "not_relevant", limit=MOST_URLS)
    urls = Browsing(service.database, job).urls_under("", _REACHABLE, MOST_URLS)
    root = folder_of(urls + [SeenUrl(record.url, record.state, record.parent_url) for record in passed_over])
    # `keep` would bring in other versions and languages, which the counts leave out.
    other_editions = results.records("skipped", "other_version_or_language", limit=MOST_URLS)
    editions = [folder.pattern(root) for folder in folders_apart(root, (record.url for record in other_editions))]
    folders = {each["name"]: each for each in outline["sections"] if each["source"] == "folder"}
    groups = [each for each in outline["sections"] if each["source"] != "folder"]
    # A template such as /posts/* may be just the folder again.
    sizes = {f"{name}*": each["pages"] for name, each in folders.items()}
    groups += [each for each in outline["templates"] if sizes.get(each["name"]) != each["pages"]]
    return view(request, "parts/preview", job=job, root=root, editions=editions, folder_sections=folders, groups=groups)
