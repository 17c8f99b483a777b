"""A job's webhook deliveries."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from crawlproject.server.cursors import Position, next_cursor
from crawlproject.server.dependencies import TheJob, TheService
from crawlproject.webhooks.log import Delivery, deliveries, redeliver

router = APIRouter(tags=["Webhooks"])


class DeliveryList(BaseModel):
    deliveries: list[Delivery]
    next_cursor: int | None


@router.get("/jobs/{job}/deliveries")
def list_deliveries(
    service: TheService,
    job: TheJob,
    cursor: Position = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> DeliveryList:
    found = deliveries(service.database, job, cursor, limit + 1)
    return DeliveryList(deliveries=found[:limit], next_cursor=next_cursor(found, limit))


@router.post("/jobs/{job}/redeliver", status_code=202)
def redeliver_events(service: TheService, job: TheJob, event_id: str | None = None) -> dict[str, int]:
    """Send that event again under the same id, or else all that failed."""
    return {"queued": redeliver(service.database, job, event_id)}
