"""A job's webhook deliveries, and sending them again."""

from __future__ import annotations

from urllib.parse import urlencode

from fastapi import Request, Response

from crawlproject.server.dashboard.jobs import job_view
from crawlproject.server.dashboard.sessions import Form
from crawlproject.server.dashboard.views import PAGE_SIZE, go_to, page_router
from crawlproject.server.http.cursors import PositionQuery
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.spec.webhooks import DeliveryState
from crawlproject.store.webhooks.delivery_log import DeliveryLog
from crawlproject.webhooks.log import deliveries, redeliver

router = page_router()


@router.get("/jobs/{job}/deliveries")
def webhook_deliveries(
    request: Request, service: TheService, job: TheJob, state: DeliveryState | None = None, after: PositionQuery = 0
) -> Response:
    found = deliveries(service.database, job, after, PAGE_SIZE + 1, state)
    return job_view(
        request,
        service,
        job,
        "deliveries",
        deliveries=found[:PAGE_SIZE],
        counts=DeliveryLog(service.database, job).counts(),
        state=state,
        after=after,
        has_more=len(found) > PAGE_SIZE,
    )


@router.post("/jobs/{job}/redeliver")
def send_again(service: TheService, job: TheJob, form: Form) -> Response:
    """Goes back to the same part of the list."""
    redeliver(service.database, job, form.get("event_id"))
    place = {name: form[name] for name in ("state", "after") if form.get(name)}
    return go_to(f"/jobs/{job.id}/deliveries?{urlencode(place)}")
