"""The counts of events that have not arrived, and what depends on them."""

import time

import pytest

from crawlproject.records.jobs import Submission
from crawlproject.server.compat.vendors import WEBHOOK_FORMATS
from crawlproject.server.mcp.views import CrawlView
from crawlproject.service.retention import apply_retention
from crawlproject.store.jobs.totals import totals
from crawlproject.store.pages.results import Results
from crawlproject.webhooks.log import deliveries, redeliver
from tests.support.product import wait_until
from tests.webhooks.receivers import ended_job, on_both_stores, run_without_fetching, settled


def expired(database):
    return {job.id for job, kept_for in apply_retention(database, time.time() + 1, is_dry_run=True) if not kept_for}


@on_both_stores
def test_counts_cover_untried_retried_and_failed_events_of_the_wanted_types(database, receive, deliver):
    assert totals(database).undelivered_events == (0, 0)
    receiver = receive(lambda post: 410 if post.event["type"] == "crawl.started" else 404)
    every = ended_job(database, receiver.url, pages=3)
    some = ended_job(database, {"url": receiver.url, "events": ["started", "failed"]}, pages=3)
    jobs = (every, some, ended_job(database, None))
    assert [Results(database, job).undelivered_events() for job in jobs] == [(5, 0), (1, 0), None]
    deliver()
    settled(database, some)
    wait_until(lambda: deliveries(database, every)[1].attempts)
    assert [Results(database, job).undelivered_events() for job in jobs] == [(4, 1), (0, 1), None]
    assert totals(database).undelivered_events == (4, 2)
    shown = [CrawlView(database, job).described().get("undelivered_events") for job in jobs]
    assert shown == [{"pending": 4, "failed": 1}, {"pending": 0, "failed": 1}, None]


@on_both_stores
def test_retention_spares_a_job_for_as_long_as_it_has_undelivered_events(database, receive, deliver):
    down, declining, up = receive(lambda post: 404), receive(lambda post: 410), receive()
    retried = ended_job(database, {"url": down.url, "events": ["completed"]})
    failed, delivered = ended_job(database, declining.url), ended_job(database, up.url)
    idle = {ended_job(database, webhook).id for webhook in (None, {"url": up.url, "events": ["failed"]})}
    assert expired(database) == idle
    sender = deliver()
    settled(database, failed), settled(database, delivered)
    wait_until(lambda: deliveries(database, retried)[0].attempts)
    sender.close()
    assert expired(database) == idle | {delivered.id}
    declining.answer = up.answer
    redeliver(database, failed)
    deliver()
    settled(database, failed)
    assert expired(database) == idle | {failed.id, delivered.id}


@pytest.mark.parametrize(
    ("api", "key"),
    [
        ("zenrows", "undelivered_events"),
        ("scrapegraph", "undelivered_events"),
        ("spidra", "undeliveredEvents"),
        ("firecrawl", "undeliveredEvents"),
    ],
)
def test_a_vendors_final_event_has_the_counts_only_if_one_is_missing(database, receive, deliver, api, key):
    receiver = receive(lambda post: 410 if len(receiver.posts) == 1 else 200)
    webhook = {"url": receiver.url, "events": ["completed", "stopped"]}
    job = ended_job(database, webhook, Submission(queue="test", dialect=api))
    run_without_fetching(database, job, "stopped")
    deliver(WEBHOOK_FORMATS)
    settled(database, job)
    assert [post.event.get(key, "absent") for post in receiver.posts] == ["absent", {"pending": 0, "failed": 1}]
