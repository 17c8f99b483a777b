"""Firecrawl's webhook body and signature."""

from __future__ import annotations

import orjson

from crawlproject.model.jobs import Job
from crawlproject.server.dialects.firecrawl.documents import Documents
from crawlproject.server.dialects.jobs import uuid_of, why_it_ended
from crawlproject.server.dialects.signatures import body_signature
from crawlproject.store.database import Database
from crawlproject.store.events import Event
from crawlproject.store.webhooks import Subscription
from crawlproject.webhooks.formats import Message, undelivered_field


def webhook_message(database: Database, job: Job, subscription: Subscription, event: Event, event_id: str) -> Message:
    """Firecrawl has no event for a cancelled job, so that one fails."""
    subject = "batch_scrape" if job.submission.kind == "batch" else "crawl"
    news = event.type.replace("stopped", "failed")
    body = orjson.dumps(
        {
            "success": news != "failed",
            "type": f"{subject}.{news}",
            "id": uuid_of(job),
            "webhookId": uuid_of(job, event.number),
            "data": list(Documents(database, job, event.position - 1, 1)) if event.position else [],
            "metadata": subscription.webhook.metadata,
            **({"error": why_it_ended(job)} if news == "failed" else {}),
            **undelivered_field(database, job, event, "undeliveredEvents"),
        }
    )
    return Message(body, {"X-Firecrawl-Signature": body_signature(database, body)})
