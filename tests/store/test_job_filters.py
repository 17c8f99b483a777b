import pytest

from crawlproject.records.jobs import Outputs, Submission
from crawlproject.store.ended_sessions import end_session, has_ended
from crawlproject.store.jobs.job_filter import EVERY_JOB, JobFilter
from crawlproject.store.sql import LAST_POSITION

JOBS = {
    "https://www.site.test/a_b": {"instruction": "Über Preise\0"},
    "http://site.test:8000/caf%C3%A9": {"exclude": ["instruction"]},
    "https://site.test.other.test/site.test/axb": {},
}


def test_jobs_are_found_by_site_words_and_schedule(jobs):
    for number, (url, parameters) in enumerate(JOBS.items()):
        jobs.create(url, parameters, [], Outputs(), submission=Submission(annotations={"schedule": f"s{number}"}))
    for matching, numbers in {
        JobFilter(site="SITE.test"): [1, 0],
        JobFilter(site="https://www.site.test:8000/x"): [1],
        JobFilter(words="a_b"): [0],
        JobFilter(words="Über preise SITE"): [0],
        JobFilter(words="café\0"): [1],
        JobFilter(words="instruction"): [],
        JobFilter(words="'\\%"): [],
        JobFilter(schedules=("s2",), words="site"): [2],
    }.items():
        assert [[*JOBS].index(job.url) for job in jobs.newest(9, matching)] == numbers, matching
        assert jobs.count(matching) == len(numbers)


@pytest.mark.parametrize(("status", "number"), [("running", 0), ("interrupted", 2)])
def test_a_page_of_running_or_interrupted_jobs_is_full(jobs, status, number):
    created = [jobs.create(url, {}, [], Outputs()) for url in JOBS]
    held, *others = map(jobs.claim, created)
    for lock in others:
        lock.release()
    assert [job.id for job in jobs.newest_with_status(status, 1, EVERY_JOB, LAST_POSITION)] == [created[number].id]
    held.release()


def test_an_ended_session_is_remembered_until_it_expires(database):
    for name, expires_at in (("old", 1), ("new", 2**40), ("new", 2**40)):
        end_session(database, name, expires_at)
    assert [has_ended(database, name) for name in ("old", "new", "other")] == [False, True, False]
