"""Operations on stored jobs."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from crawlproject.model.compression import decompress
from crawlproject.model.content import Format
from crawlproject.model.errors import InvalidParameterError, JobRunningError, PageError
from crawlproject.model.jobs import Job
from crawlproject.model.pages import StoredPage, StoredResponse
from crawlproject.model.profiles import JobProfile
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.results import Item, Results, unpack_content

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
)
_ROW_FORMATS = ("jsonl", "json", "csv")
_STOP_WAIT_SECONDS = 120


def stop_job(database: Database, job: Job) -> Job:
    """Returns once the job has stopped. One that is not running is left as it is."""
    jobs = JobStore(database)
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
    from crawlproject.service.exports import census_of, exporter_for, folder_exporter

    exporter = exporter_for(target, format_name)
    with database.transaction(writes=False):
        if job.parameters.get("merge") and exporter.name in _ROW_FORMATS and not by_page:
            merged = Results(database, job).merged()
            if merged is None:
                raise InvalidParameterError(f"job {job.id} has not merged its pages yet; resume it, or add --pages")
            exporter.write([StoredPage(merged, None)], target)
            return int(merged["pages"])
        if exporter.name == "markdown":
            exporter = folder_exporter(census_of(database, job))
        # The other formats are copies of the site, so they have each page that exists, changed or not.
        items = None if exporter.name in _ROW_FORMATS else Results(database, job).pages()
        return exporter.write(stored_pages(database, job, exporter.formats, exporter.needs_response, items), target)


def stored_pages(
    database: Database,
    job: Job,
    formats: Iterable[Format] = (),
    with_response: bool = False,
    items: Iterable[Item] | None = None,
) -> Iterator[StoredPage]:
    """The rows of these items, or of all. A format that the job did not ask for is made from the stored response."""
    results = Results(database, job)
    profile = results.profile() or JobProfile()
    lacking = [name for name in formats if name not in job.parameters.get("formats", ["markdown"])]
    options = None
    for item in results.items() if items is None else items:
        if item.change == "removed":
            yield StoredPage(dict(item.row(), **dict.fromkeys(lacking)), None)
            continue
        needs_conversion = bool(lacking) or item.content is None
        capture = results.capture(item.visit_key) if needs_conversion or with_response else None
        row = item.row()
        if capture is not None and needs_conversion:
            from crawlproject.model.spec import JobSpec
            from crawlproject.readers.reading import convert_capture

            options = options or JobSpec.parse(job.parameters).content_options
            wanted = replace(options, formats=(*(() if item.content else options.formats), *lacking))
            try:
                row |= unpack_content(convert_capture(item.url, capture, wanted, profile.for_url(item.url)))
            except PageError as error:
                raise PageError(error.code, f"{item.url}: {error.detail}") from None
        response = None
        if capture is not None and with_response:
            headers = [(name, value) for name, value in orjson.loads(capture.headers)]
            response = StoredResponse(capture.fetched_at, headers, decompress(capture.body))
        yield StoredPage(row, response)
