"""The form that starts a crawl or saves it as a schedule, and its code snippets."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from starlette.datastructures import QueryParams

from crawlproject.records.schedules import Timetable
from crawlproject.server.dashboard.form_errors import errors_worded_for
from crawlproject.server.dashboard.form_options import OPTION_GROUPS
from crawlproject.server.dashboard.forms import form_values, has_language_model, parameters_of
from crawlproject.server.dashboard.previews import PREVIEW_FIELDS
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.snippets import snippets_for
from crawlproject.server.dashboard.views import go_to, page_router, view
from crawlproject.server.http.requests import TheService
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.webhooks.subscriptions import has_webhook

router = page_router()

_EXAMPLE = {"url": "https://example.com/docs/"}


@router.get("/")
def form_page(request: Request, service: TheService, like: str | None = None, scheduled: bool = False) -> Response:
    """`like` names a job whose parameters fill the form."""
    job = service.jobs.find(like) if like else None
    lacks_secrets = job and (job.secrets or has_webhook(service.database, job))
    return form_view(request, job.parameters if job else {}, lacks_secrets=lacks_secrets, scheduled=scheduled)


def form_view(request: Request, parameters: Mapping[str, Any], **context: Any) -> Response:
    context = {"lacks_secrets": False, "schedule": None, "stored_secrets": [], **context}
    return view(
        request,
        "new_crawl",
        values=form_values(parameters),
        groups=OPTION_GROUPS,
        has_model=has_language_model(),
        preview_fields=PREVIEW_FIELDS,
        **context,
    )


@router.post("/jobs")
def submit(service: TheService, form: Form) -> Response:
    """The form has one action, so that neither a button nor Enter can drop its schedule."""
    with errors_worded_for(form):
        if "repeats" in form:
            return go_to(f"/schedules/{service.add_schedule(parameters_of(form), *timetable_and_name(form)).id}")
        return go_to(f"/jobs/{service.create(JobSpec.parse(parameters_of(form))).id}")


def timetable_and_name(form: QueryParams) -> tuple[Timetable, str | None]:
    return Timetable.parse(form.get("cron", ""), form.get("time_zone") or "UTC"), form.get("name", "").strip() or None


@router.post("/snippets")
def snippets(request: Request, form: Form) -> Response:
    origin = str(request.base_url).removesuffix("/")
    with errors_worded_for(form):
        parameters = parameters_of(form) | ({"since": "last"} if "repeats" in form else {})
        code = snippets_for(parameters if "urls" in parameters else _EXAMPLE | parameters, origin)
    return view(request, "parts/snippets", snippets=code)
