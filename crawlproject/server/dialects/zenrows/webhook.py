"""ZenRows' webhook body and signature."""

from __future__ import annotations

import hmac
import time

import orjson

from crawlproject.model.jobs import Job
from crawlproject.model.wording import precise_iso_time
from crawlproject.server.dialects.signatures import ZENROWS_KEY_ID, zenrows_key
from crawlproject.store.database import Database
from crawlproject.store.events import Event
from crawlproject.store.webhooks import Subscription
from crawlproject.webhooks.formats import Message, undelivered_field


def webhook_message(database: Database, job: Job, subscription: Subscription, event: Event, event_id: str) -> Message:
    url = f"{job.submission.annotations.get('origin', '')}/v1/crawls/{job.id}"
    body = orjson.dumps(
        {
            "schema": "zenrows.webhook/v1",
            "event_id": event_id,
            "event_type": f"crawl.{event.type}",
            "occurred_at": precise_iso_time(event.created_at),
            "resource": {"type": "crawl", "id": job.id, "url": url},
            "metadata": subscription.webhook.metadata,
            **undelivered_field(database, job, event, "undelivered_events"),
        }
    )
    now = int(time.time())
    digest = hmac.new(zenrows_key(database), b"%d.%b" % (now, body), "sha256").hexdigest()
    return Message(body, {"X-Signature": f"t={now},v1={digest},kid={ZENROWS_KEY_ID}", "X-ZenRows-Event-Id": event_id})
