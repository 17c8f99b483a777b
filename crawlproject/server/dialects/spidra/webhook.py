"""Spidra's webhook body and signature."""

from __future__ import annotations

from typing import Any

import orjson

from crawlproject.model.jobs import Job
from crawlproject.model.wording import precise_iso_time
from crawlproject.server.dialects.jobs import uuid_of, why_it_ended
from crawlproject.server.dialects.signatures import body_signature
from crawlproject.server.dialects.spidra.results import result_row
from crawlproject.service.pages import page_count
from crawlproject.store.database import Database
from crawlproject.store.events import Event
from crawlproject.store.webhooks import Subscription
from crawlproject.webhooks.formats import Message, page_row, undelivered_field


def webhook_message(database: Database, job: Job, subscription: Subscription, event: Event, event_id: str) -> Message:
    """Spidra has no event for a cancelled crawl, so that one fails."""
    news: dict[str, Any]
    if event.position:
        page = {"id": uuid_of(job, event.position), **result_row(page_row(database, job, event))}
        news = {"event": "crawl.page", "page": page}
    elif event.type == "completed":
        news = {"event": "crawl.completed", "totalPages": page_count(database, job)}
    else:
        news = {"event": "crawl.failed", "error": why_it_ended(job)}
    news |= undelivered_field(database, job, event, "undeliveredEvents")
    body = orjson.dumps(
        news | {"jobId": uuid_of(job), "eventId": event_id, "timestamp": precise_iso_time(event.created_at)}
    )
    return Message(body, {"X-Spidra-Signature": body_signature(database, body)})
