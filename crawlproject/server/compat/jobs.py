"""What the compatible APIs say about a job: its UUID, its status and its warnings."""

from __future__ import annotations

import re
import time

import turbohtml

from crawlproject.records.jobs import Job, UrlRecord
from crawlproject.records.language_models import ModelUsage
from crawlproject.report.advice import notes_on, shortfall_of
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.results import Results

_UUID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-4000-8000-([0-9a-f]{12})")


def uuid_of(job: Job, part: int = 0) -> str:
    """A UUID that starts with the job's id. `part` numbers a page or an event of the job."""
    return f"{job.id[:8]}-{job.id[8:]}-4000-8000-{part:012x}"


def id_in(name: str) -> str:
    """The job's id, if the name is a job's UUID, and else the name."""
    match = _UUID.fullmatch(name.lower())
    return match[1] + match[2] if match and not int(match[3], 16) else name


def job_uuid_in(uuid: str) -> str:
    """The UUID of the job that a page's or an event's UUID is a part of."""
    return f"{uuid[:-12]}{0:012x}" if _UUID.fullmatch(uuid.lower()) else uuid


def part_of(job: Job, uuid: str) -> int:
    """0 if the UUID is of no part of the job."""
    match = _UUID.fullmatch(uuid.lower())
    return int(match[3], 16) if match and match[1] + match[2] == job.id else 0


def shown_status(database: Database, job: Job) -> str:
    """`queued`, `running` or a final status. As with the vendors, a stop shows while its last fetches still finish."""
    if job.has_ended:
        return job.status
    if JobStore(database).is_stop_requested(job):
        return "stopped"
    return "queued" if job.status == "queued" else "running"


def why_it_ended(job: Job) -> str | None:
    """The error message for a job that did not complete."""
    return "the job was cancelled" if job.status == "stopped" else job.error_detail or job.error_code


def warnings_of(database: Database, job: Job) -> list[str]:
    """A job that found nothing or lacks pages says why, as a vendor's client has no report to ask for."""
    if job.status != "completed" or (job.progress.returned and not job.exit_status):
        return job.progress.notes
    return [*filter(None, [shortfall_of(job)]), *notes_on(job, Results(database, job))]


def shortfall_warnings(job: Job) -> dict[str, list[str]]:
    """For a reply that has no place for warnings otherwise."""
    return {"warnings": [shortfall]} if (shortfall := shortfall_of(job)) else {}


def missed_records(results: Results) -> list[UrlRecord]:
    """The pages that failed, or that were asked for by name and left out."""
    return results.records("failed") + [record for record in results.records("skipped") if record.depth == 0]


def missed_pages(results: Results) -> list[str]:
    return [f"{record.url}: {record.detail or record.reason}" for record in missed_records(results)]


def expected_pages(job: Job, so_far: int) -> int:
    expected = job.progress.returned + job.progress.waiting
    return so_far if job.has_ended else max(so_far, min(expected, job.parameters.get("max_items", expected)))


def images_in(html: str) -> list[str]:
    return list(dict.fromkeys(image.attr("src") or "" for image in turbohtml.parse(html).select("img[src]")))


def tokens_in(usage: ModelUsage) -> int:
    return usage.prompt_tokens + usage.completion_tokens


def seconds_taken(job: Job) -> float:
    return (job.finished_at or time.time()) - job.created_at
