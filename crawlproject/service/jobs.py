"""Operations on stored jobs."""

from __future__ import annotations

import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawlproject.records.errors import InvalidParameterError, JobRunningError
from crawlproject.records.jobs import Job
from crawlproject.records.pages import StoredPage
from crawlproject.records.visits import NO_CONTENT
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue
from crawlproject.store.pages.results import Results

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

# These change how far a job gets or how it gets in, and nothing about the pages that it has.
RESUME_PARAMETERS = (
    "max_pages",
    "max_items",
    "max_seconds",
    "concurrency",
    "delay",
    "stealth",
    "cookies",
    "headers",
    "login",
    "max_model_calls",
    "accept_removals",
)
_ROW_FORMATS = ("jsonl", "json", "csv")
_STOP_WAIT_SECONDS = 120


def stop_job(database: Database, job: Job) -> Job:
    """Returns once the job has stopped. One that is not running is left as it is."""
    jobs = JobStore(database)
    if job.submission.queue:
        queue = JobQueue(database, job.submission.queue)
        # Or the next server would take up an interrupted job.
        queue.recover(job.id)
        queue.withdraw(job)
    if job.status in ("queued", "running"):
        jobs.request_stop(job)
    deadline = time.monotonic() + _STOP_WAIT_SECONDS
    while (job := jobs.find(job.id)).status == "running":
        if time.monotonic() > deadline:
            raise JobRunningError(f"job {job.id} was asked to stop, and is still running")
        time.sleep(0.02)
    return job


def spec_for_resume(job: Job, changes: dict[str, Any]) -> JobSpec:
    from crawlproject.spec.job_spec import JobSpec

    spec = JobSpec.stored(job.parameters | changes)
    for name, used in (("max_pages", job.progress.fetched), ("max_items", job.progress.rows)):
        if (getattr(spec, name) or used) < used:
            raise InvalidParameterError(f"{name}: the job has {used:,} already; give at least that")
    return spec


def export_job(database: Database, job: Job, target: Path, format_name: str | None, by_page: bool = False) -> int:
    """Returns the number of pages written. A job with merge gives its one row, in the formats that are made of rows."""
    from crawlproject.exports import exporter_for, folder_exporter
    from crawlproject.service.pages.reading import PageLoader

    exporter = exporter_for(target, format_name)
    results = Results(database, job)
    with database.transaction(writes=False):
        if job.parameters.get("merge") and exporter.name in _ROW_FORMATS and not by_page:
            merged = results.merged()
            if merged is None:
                raise InvalidParameterError(
                    f"job {job.id} has not merged its pages yet; let it end, or ask for its pages (--pages, pages=true)"
                )
            exporter.write([StoredPage(merged, None)], target)
            return int(merged["pages"])
        if exporter.name == "markdown":
            exporter = folder_exporter(set(results.changed_urls()["removed"]))
        # The other formats are copies of the site, so they have each page that exists, changed or not.
        listing = results.items if exporter.name in _ROW_FORMATS else results.pages
        # A job that did not get to its end has stored pages that it has not converted, checked or extracted.
        items = listing(through=job.progress.published)
        if exporter.name not in (*_ROW_FORMATS, "warc"):
            items = (item for item in items if item.content != NO_CONTENT)
        loader = PageLoader(database, job, exporter.formats, exporter.needs_response)
        with closing(loader.all_of(items)) as pages:
            return exporter.write(pages, target)
