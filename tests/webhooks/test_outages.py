"""Receivers that fail for a while, for one page, or for good."""

import pytest

from crawlproject.webhooks import failure_log, retries
from crawlproject.webhooks.log import deliveries, redeliver
from tests.support.product import wait_until
from tests.webhooks.receivers import ended_job, on_both_stores, settled

TWO_DAYS = 48 * 3600


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_DELAY", 0)


def number_of(post):
    return int(post.event["id"].rpartition("_")[2])


def outcomes(database, job):
    return [(each.state, each.attempts) for each in settled(database, job)]


def let_two_days_pass(database, job, receiver, deliver, number):
    """The receiver's first answer to that event asks for a long wait, during which the store is aged."""
    answer = receiver.answer
    receiver.answer = lambda post: (answer(post), {"Retry-After": 600}, ()) if number_of(post) == number else 200
    sender = deliver()
    wait_until(lambda: deliveries(database, job)[number - 1].attempts)
    sender.close()
    receiver.answer = answer
    database.query("UPDATE webhooks SET due_at = 0, failing_since = failing_since - ?", (TWO_DAYS,))
    database.query("UPDATE events SET created_at = created_at - ?", (TWO_DAYS,))
    deliver()


@on_both_stores
@pytest.mark.parametrize("status", [404, 401, 500, 308])
def test_an_outage_loses_no_page_and_keeps_the_order(database, receive, deliver, caplog, status):
    receiver = receive(lambda post: status if 5 < len(receiver.posts) <= 45 else 200)
    job = ended_job(database, receiver.url, pages=30)
    deliver()
    assert outcomes(database, job) == [("delivered", 41 if number == 6 else 1) for number in range(1, 33)]
    assert list(map(number_of, receiver.posts)) == [*range(1, 6), *[6] * 41, *range(7, 33)]
    assert receiver.posts[-1].event["data"]["undelivered_events"] == {"pending": 0, "failed": 0}
    [warning] = caplog.messages
    assert warning.startswith(f"Webhook of job {job.id}: could not deliver crawl.page evt_{job.id}_6 (HTTP {status}")


@on_both_stores
def test_the_events_behind_rejected_pages_arrive_and_the_final_one_counts_those(database, receive, deliver, caplog):
    def answer(post):
        # The outage starts just as the first rejected page is given up.
        is_down = number_of(post) == 4 and list(map(number_of, receiver.posts)).count(4) <= 11
        return 413 if number_of(post) in (3, 5) else 404 if is_down else 200

    receiver = receive(answer)
    job = ended_job(database, receiver.url, pages=5)
    let_two_days_pass(database, job, receiver, deliver, 3)
    once = ("delivered", 1)
    assert outcomes(database, job) == [once, once, ("failed", 12), ("delivered", 12), ("failed", 12), once, once]
    assert receiver.posts[-1].event["data"]["undelivered_events"] == {"pending": 0, "failed": 2}
    assert [message for message in caplog.messages if "gave up" in message] == [
        f"Webhook of job {job.id}: gave up on crawl.page evt_{job.id}_{number} after 12 tries (HTTP 413). "
        f"To resend: crawlproject webhooks {job.id} --redeliver"
        for number in (3, 5)
    ]


@on_both_stores
def test_the_backlog_of_a_dead_receiver_ends_and_can_be_sent_again(database, receive, deliver):
    receiver = receive(lambda post: 404)
    job = ended_job(database, receiver.url, pages=11)
    let_two_days_pass(database, job, receiver, deliver, 1)
    assert outcomes(database, job) == [("failed", 12)] * 10 + [("failed", 1)] * 3
    assert receiver.posts[-1].event["data"]["undelivered_events"] == {"pending": 0, "failed": 12}

    # What is sent again has a whole day again.
    receiver.posts.clear()
    receiver.answer = lambda post: 404 if len(receiver.posts) <= 20 else 200
    assert redeliver(database, job) == 13
    assert {state for state, _ in outcomes(database, job)} == {"delivered"}
    assert list(map(number_of, receiver.posts)) == [*[1] * 21, *range(2, 14)]
    assert receiver.posts[-1].event["data"]["undelivered_events"] == {"pending": 0, "failed": 0}


@pytest.mark.parametrize(("quiet_seconds", "warnings"), [(600, 1), (0, 5)])
def test_a_receiver_that_keeps_starting_to_fail_does_not_fill_the_log(
    database, receive, deliver, caplog, monkeypatch, quiet_seconds, warnings
):
    monkeypatch.setattr(failure_log, "_NEW_FAILURE_SECONDS", quiet_seconds)
    receiver = receive(lambda post: 429 if len(receiver.posts) % 3 else 200)
    job = ended_job(database, receiver.url, pages=3)
    deliver()
    assert outcomes(database, job) == [("delivered", 3)] * 5
    assert len(caplog.messages) == warnings
