"""Operations on stored jobs."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawlproject.model.content import Format
from crawlproject.model.errors import InvalidParameterError, JobRunningError
from crawlproject.model.jobs import Job
from crawlproject.model.pages import StoredPage
from crawlproject.service.page_reading import PageReading
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.queue import JobQueue
from crawlproject.store.results import Item, Results

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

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
    from crawlproject.model.spec import JobSpec

    spec = JobSpec.parse(job.parameters | changes)
    for name, used in (("max_pages", job.progress.fetched), ("max_items", job.progress.returned)):
        if (getattr(spec, name) or used) < used:
            raise InvalidParameterError(f"{name}: the job has {used:,} already; give at least that")
    return spec


def export_job(database: Database, job: Job, target: Path, format_name: str | None, by_page: bool = False) -> int:
    """Returns the number of pages written. A job with merge gives its one row, in the formats that are made of rows."""
    from crawlproject.service.exports import exporter_for, folder_exporter

    exporter = exporter_for(target, format_name)
    results = Results(database, job)
    with database.transaction(writes=False):
        if job.parameters.get("merge") and exporter.name in _ROW_FORMATS and not by_page:
            merged = results.merged()
            if merged is None:
                raise InvalidParameterError(f"job {job.id} has not merged its pages yet; resume it, or add --pages")
            exporter.write([StoredPage(merged, None)], target)
            return int(merged["pages"])
        if exporter.name == "markdown":
            exporter = folder_exporter(set(results.changed_urls()["removed"]))
        # The other formats are copies of the site, so they have each page that exists, changed or not.
        listing = results.items if exporter.name in _ROW_FORMATS else results.pages
        # A job that did not get to its end has stored pages that it has not converted, checked or extracted.
        items = listing(through=job.progress.published)
        reading = PageReading(database, job, exporter.formats, exporter.needs_response)
        with closing(reading.all_of(items)) as pages:
            return exporter.write(pages, target)


def stored_pages(
    database: Database,
    job: Job,
    formats: Iterable[Format] = (),
    with_response: bool = False,
    items: Iterable[Item] | None = None,
) -> Iterator[StoredPage]:
    """The rows of these items, or of all. A format that the job did not ask for is made from the stored response."""
    reading = PageReading(database, job, formats, with_response)
    return map(reading.page_of, Results(database, job).items() if items is None else items)
