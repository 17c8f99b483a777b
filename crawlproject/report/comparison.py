"""What a job's comparison with its baseline leaves open."""

from __future__ import annotations

from typing import NamedTuple

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Job, UrlRecord
from crawlproject.records.visits import subject_of
from crawlproject.report.reasons import REASONS
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.changes import ChangeLog
from crawlproject.store.pages.results import Results
from crawlproject.store.recrawls.baselines import Baseline

_ENDINGS = {"user": "was stopped", "max_seconds": "reached its time limit"}


class OpenPages(NamedTuple):
    """The pages of the baseline that a job gave no verdict on."""

    # Their URLs, by key.
    unchecked: dict[str, str]
    # The URLs of those whose removal was held back.
    held: list[str]


def open_pages(job: Job, results: Results) -> OpenPages:
    log = ChangeLog(results.database, job)
    held, compared = log.held(), log.compared_keys()
    left = {subject_of(key): url for key, url in Baseline(results.database, job).returned_pages().items()}
    unchecked = {key: url for key, url in left.items() if key not in held and key not in compared}
    return OpenPages(unchecked, [url for key, url in left.items() if key in held])


def why_unchecked(job: Job, results: Results, key: str, url: str) -> str:
    record = next(iter(results.records_of(key, url)), None)
    if record is None or record.state == "waiting":
        if job.status == "failed":
            return "not reached, as the job failed"
        if job.stop_reason:
            return f"not reached, as the job {_ENDINGS.get(job.stop_reason, 'reached its page limit')}"
        return "not reached: a page that led to it could not be read" if job.has_gaps else "not reached"
    if record.state == "failed":
        return f"failed: {record.detail or record.reason}"
    if record.state == "skipped":
        return f"skipped: {REASONS[record.reason or ''].meaning}"
    return f"it redirects to {record.target}" if record.target else "read, but not returned"


def incomplete_baseline(database: Database, job: Job) -> Job | None:
    """The job that this one was compared with, if that missed pages which may now count as `new`."""
    if not job.progress.changes.get("new") or not job.progress.compared_with:
        return None
    try:
        earlier = JobStore(database).find(job.progress.compared_with)
    except JobNotFoundError:
        return None
    return earlier if earlier.stop_reason or earlier.has_failures else None


def first_checked(job: Job, results: Results) -> set[str]:
    """The `new` pages that may be old: the earlier job did not get to them, or to the page that links to them."""
    if (earlier := incomplete_baseline(results.database, job)) is None:
        return set()
    before = {record.url: record for record in Results(results.database, earlier).all_records()}
    new, found = set(results.changed_urls()["new"]), set()
    for record in results.all_records():
        own, parent = before.get(record.url), before.get(record.parent_url or "")
        if _was_missed(own) or (own is None and (_was_missed(parent) or record.parent_url in found)):
            found.add(record.url)
    return found & new


def _was_missed(record: UrlRecord | None) -> bool:
    return record is not None and (record.state == "waiting" or (record.state == "failed" and not record.is_gone))
