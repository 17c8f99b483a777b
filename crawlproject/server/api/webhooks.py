"""A job's webhook deliveries, and the signing secrets."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from crawlproject.server.compat.signatures import webhook_secrets
from crawlproject.server.http.cursors import PositionQuery, next_cursor
from crawlproject.server.http.replies import json_reply
from crawlproject.server.http.requests import TheJob, TheService
from crawlproject.spec.webhooks import DeliveryState
from crawlproject.webhooks.log import Delivery, deliveries, redeliver

router = APIRouter(tags=["Webhooks"])


class DeliveryList(BaseModel):
    deliveries: list[Delivery]
    next_cursor: int | None


@router.get("/jobs/{job}/deliveries")
def list_deliveries(
    service: TheService,
    job: TheJob,
    cursor: PositionQuery = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    state: DeliveryState | None = None,
) -> DeliveryList:
    found = deliveries(service.database, job, cursor, limit + 1, state)
    return DeliveryList(deliveries=found[:limit], next_cursor=next_cursor(found, limit))


@router.post("/jobs/{job}/redeliver", status_code=202)
def redeliver_events(service: TheService, job: TheJob, event_id: str | None = None) -> dict[str, int]:
    """Send that event again under the same id, or else all that failed."""
    return {"queued": redeliver(service.database, job, event_id)}


@router.get("/webhook-secrets")
def get_webhook_secrets(service: TheService) -> Response:
    """What each format's verifier takes."""
    return json_reply(webhook_secrets(service.database), headers={"Cache-Control": "no-store"})
