"""The jobs that came in through a dialect: their ids, and how they are queued and found."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from typing import Any

from crawlproject.model.errors import JobNotFoundError
from crawlproject.model.jobs import Job, JobKind, Submission
from crawlproject.model.language_models import ModelUsage
from crawlproject.model.parameter_types import LARGEST_COUNT
from crawlproject.model.spec import JobSpec
from crawlproject.report.advice import notes_on, shortfall_of
from crawlproject.server.dialects.options import named_as, without_nulls
from crawlproject.service.service import Service
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.results import Results

# What a job may fetch on top of the pages that it is to return, for those that fail or only lead on.
_SPARE_FETCHES = 10_000

_UUID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-4000-8000-([0-9a-f]{12})")


def uuid_of(job: Job, part: int = 0) -> str:
    """It starts with the job's id. `part` numbers a page or an event of the job."""
    return f"{job.id[:8]}-{job.id[8:]}-4000-8000-{part:012x}"


def part_of(job: Job, uuid: str) -> int:
    """0 if the UUID is of no part of the job."""
    match = _UUID.fullmatch(uuid.lower())
    return int(match[3], 16) if match and match[1] + match[2] == job.id else 0


def returning_at_most(pages: int) -> dict[str, int]:
    """The parameters for a vendor's limit that counts only the returned pages."""
    return {"max_items": pages, "max_pages": min(pages + _SPARE_FETCHES, LARGEST_COUNT)}


def queue_job(
    service: Service, parameters: Mapping[str, Any], submission: Submission, vendor_names: Mapping[str, str]
) -> Job:
    with named_as(vendor_names):
        return service.create(JobSpec.parse(without_nulls(parameters)), submission)


def find_job(service: Service, name: str, dialect: str, *kinds: JobKind) -> Job:
    """By its UUID or its whole id. Another dialect's job is not found."""
    match = _UUID.fullmatch(name.lower())
    job_id = match[1] + match[2] if match and not int(match[3], 16) else name
    try:
        job = service.jobs.find(job_id)
    except JobNotFoundError:
        job = None
    if job is None or job.id != job_id or job.submission.dialect != dialect or job.submission.kind not in kinds:
        raise JobNotFoundError(f"there is no {kinds[0]} {name[:80]!r}")
    return job


def standing_of(database: Database, job: Job) -> str:
    """`queued`, `running` or a final status. As with the vendors, a stop shows while its last fetches still finish."""
    if job.has_ended:
        return job.status
    if JobStore(database).is_stop_requested(job):
        return "stopped"
    return "queued" if job.status == "queued" else "running"


def why_it_ended(job: Job) -> str | None:
    """For a job that did not complete."""
    return "the job was cancelled" if job.status == "stopped" else job.error_detail or job.error_code


def warnings_of(database: Database, job: Job) -> list[str]:
    """A job that found nothing or lacks pages says why, as a vendor's client has no report to ask for."""
    if job.status != "completed" or (job.progress.returned and not job.exit_status):
        return job.progress.notes
    return [*filter(None, [shortfall_of(job)]), *notes_on(job, Results(database, job))]


def shortfall_warnings(job: Job) -> dict[str, list[str]]:
    """For a reply that has no place for warnings otherwise."""
    return {"warnings": [shortfall]} if (shortfall := shortfall_of(job)) else {}


def missed_pages(results: Results) -> list[str]:
    """A line for each page that failed, or that was asked for by name and left out."""
    missed = results.records("failed") + [record for record in results.records("skipped") if record.depth == 0]
    return [f"{record.url}: {record.detail or record.reason}" for record in missed]


def tokens_in(usage: ModelUsage) -> int:
    return usage.prompt_tokens + usage.completion_tokens


def seconds_taken(job: Job) -> float:
    return (job.finished_at or time.time()) - job.created_at
