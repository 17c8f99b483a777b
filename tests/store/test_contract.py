"""What the store promises, on SQLite and on PostgreSQL alike."""

import random
import string
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from crawlproject.records.compression import pack
from crawlproject.records.errors import IdempotencyError, JobNotFoundError, JobRunningError, StorageError
from crawlproject.records.jobs import Outputs, Submission, UrlRecord
from crawlproject.records.language_models import ModelUsage
from crawlproject.records.visits import Capture, Reading, Visit
from crawlproject.store.jobs.consultations import ConsultationLog
from crawlproject.store.jobs.extractions import Extractions
from crawlproject.store.jobs.job_filter import JobFilter
from crawlproject.store.jobs.job_store import Idempotency, JobStore
from crawlproject.store.jobs.model_answers import StoredAnswers
from crawlproject.store.jobs.queue import JobQueue
from crawlproject.store.journal import Journal
from crawlproject.store.pages.events import Events
from crawlproject.store.pages.results import Results

LONG_URL = "https://site.test/\\" + "".join(random.Random(1).choices(string.ascii_letters, k=8000))
BODY = bytes(range(256))


def create(jobs, **options):
    return jobs.create("https://site.test/", {}, [], Outputs(), submission=Submission(queue="main"), **options)


def store_pages(database, job, urls):
    journal = Journal(database, job)
    journal.reopen()
    for url in urls:
        capture = Capture(1.5, "text/html", b"[]", pack({"title": url}), BODY)
        journal.add_visit(url, Reading(Visit(url, "page", True, 200), capture))
    journal.commit(UrlRecord(n, url, url, 1, None, "returned", visit_key=url, item=n) for n, url in enumerate(urls, 1))
    for item in Results(database, job).items():
        journal.pages.add(item)
    journal.commit([])
    return journal


def together(database, work, count=4):
    """Each on a connection of its own, and all at the same moment."""
    barrier = Barrier(count)

    def run(_):
        with database.reopened() as own:
            barrier.wait()
            return work(own)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_pages_come_back_as_they_were_stored_whatever_their_keys(database, jobs):
    job = create(jobs)
    urls = ["https://site.test/a?b='c'%s$1", LONG_URL + "a", LONG_URL + "b", "https://site.test/\0é\uffff0\uffff"]
    store_pages(database, job, urls)
    journal = store_pages(database, job, urls)
    results = Results(database, job)
    assert [(item.url, item.row()["title"]) for item in results.published()] == [(url, url) for url in urls]
    assert journal.reopen() == dict.fromkeys(urls, True)
    for url in urls:
        assert journal.recall(url) == Visit(url, "page", True, 200)
        assert results.capture(url).body == BODY
        assert [record.url for record in results.records_of(url, url)] == [url]
        Extractions(database, job).save(url, {"data": "retried"}, is_retried=True)
        assert Extractions(database, job).save(url, {"data": "later"}) == {"data": "retried"}
    assert results.tier_counts()["http"] == results.item_count() == 4


def test_text_is_ordered_by_its_bytes(database, jobs):
    job = create(jobs)
    reasons = ["B", "_c", "a", "é"]
    Journal(database, job).commit(UrlRecord(n, r, r, 1, None, "skipped", r) for n, r in enumerate(reversed(reasons)))
    assert list(Results(database, job).reason_counts("skipped")) == reasons
    assert [record.reason for record in Results(database, job).records("skipped", "a")] == ["a"]


def test_sums_are_whole_numbers_of_any_size(database, jobs):
    job = create(jobs)
    answers = StoredAnswers(database, job)
    for answer in ("first", "second"):
        answers.record("question", {"answer": answer}, ModelUsage(1, 2**40, 3))
    usage = Results(database, job).model_usage()
    assert (usage, type(usage.calls)) == (ModelUsage(2, 2**41, 6), int)
    assert answers.recall("question") == {"answer": "first"}


def test_a_transaction_that_fails_leaves_nothing_even_of_those_inside_it(database, jobs):
    with pytest.raises(StorageError), database.transaction():
        create(jobs)
        database.query("INSERT INTO job_inputs (job, parameters, annotations) VALUES (-1, '', '')")
    assert jobs.count() == 0


def test_a_transaction_that_only_reads_sees_one_moment(database, jobs):
    create(jobs)
    with database.transaction(writes=False), database.reopened() as other:
        assert jobs.count() == 1
        create(JobStore(other))
        assert jobs.count() == 1
    assert jobs.count() == 2


def test_what_an_exclusive_transaction_has_read_stays_true(database, jobs):
    def create_if_first(own):
        with own.exclusive("first"):
            if not JobStore(own).count():
                create(JobStore(own))

    together(database, create_if_first)
    assert jobs.count() == 1


def test_an_idempotency_key_gives_one_job_to_all_who_ask_at_once(database, jobs):
    created = together(database, lambda own: create(JobStore(own), idempotency=Idempotency("key\0", "same")))
    assert (len({job.id for job in created}), sum(job.is_repeat for job in created)) == (1, 3)
    with pytest.raises(IdempotencyError):
        create(jobs, idempotency=Idempotency("key\0", "other"))


def test_a_queued_job_is_run_once(database, jobs):
    job = create(jobs)
    lock = jobs.claim(job, only_if_queued=True)
    job.status = "completed"
    jobs.finish(job)
    lock.release()
    with pytest.raises(JobRunningError):
        jobs.claim(job, only_if_queued=True)
    JobQueue(database, "main").refuse(job, "too late")
    assert jobs.count(JobFilter(statuses=("completed",))) == 1
    assert [event.type for event in Events(database, job).after(0, 9)] == ["started", "completed"]


def test_a_job_is_recovered_until_it_has_crashed_three_times(database, jobs):
    job, queue, statuses = create(jobs), JobQueue(database, "main"), []
    for _ in range(3):
        lock = jobs.claim(job, only_if_queued=True)
        queue.recover(job.id, "killed")
        assert jobs.find(job.id).status == "running"
        lock.release()
        queue.recover(job.id, "killed")
        statuses.append(jobs.find(job.id).status)
    assert statuses == ["queued", "queued", "failed"]


def test_a_deleted_job_takes_its_pages_along_unless_it_is_running(database, jobs):
    job = create(jobs)
    store_pages(database, job, [LONG_URL])
    lock = jobs.claim(job)
    with pytest.raises(JobRunningError):
        jobs.delete(job)
    lock.release()
    jobs.delete(job)
    with pytest.raises(JobNotFoundError):
        jobs.find(job.id)
    assert database.query("SELECT count(*) FROM visits") == [(0,)]


def test_consultations_and_page_rows_belong_to_their_job(database, jobs):
    job, other = create(jobs), create(jobs)
    for key, answer in [(LONG_URL, "{}"), ("kinds", "[1]"), ("kinds", "[2]")]:
        ConsultationLog(database, job).add(key, answer)
        database.query(database.dialect.upsert("page_rows", ("job", "key"), ("rows",)), (job.number, key, BODY))
    assert [ConsultationLog(database, each).all() for each in (job, other)] == [{LONG_URL: "{}", "kinds": "[2]"}, {}]
    assert database.query("SELECT rows FROM page_rows WHERE key = ? AND job = ?", (LONG_URL, job.number)) == [(BODY,)]
    jobs.delete(job)
    assert database.query("SELECT key FROM consultations UNION SELECT key FROM page_rows") == []
