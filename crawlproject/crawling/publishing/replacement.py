"""Decide whether a run that has ended may replace the files of an earlier one."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from crawlproject.records.jobs import Job
from crawlproject.records.removals import is_mass_removal
from crawlproject.store.database import Database
from crawlproject.store.output.replacing_file import holds_rows
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprints
from crawlproject.store.recrawls.history import outcomes_of_failures


def review_outputs(database: Database, job: Job) -> None:
    """Leave in `outputs.kept` the files that must stay as they are. The job must have its final status."""
    # A later job may have written to a file that was this one's when it first ran.
    paths = [*(job.outputs.kept or ()), *(path for path in job.outputs.files if holds_rows(Path(path)))]
    writers = {path: _writer_of(database, job, path) for path in paths}
    others = {path: writer for path, writer in writers.items() if writer is not job}
    if not job.is_repeat:
        _hold_back_shrinkage(database, job, filter(None, others.values()))
    job.outputs.kept = [path for path, writer in others.items() if _loses_pages(database, job, writer)]


def _writer_of(database: Database, job: Job, path: str) -> Job | None:
    """The job whose rows the file has, if that is this one or one like it."""
    for other in ConfigFingerprints(database).jobs_like(job):
        if other.number == job.number:
            if not job.outputs.keeps(path):
                break
        elif other.status in ("completed", "stopped") and path in other.outputs.files and not other.outputs.keeps(path):
            return other
    return None if job.outputs.keeps(path) else job


def _hold_back_shrinkage(database: Database, job: Job, writers: Iterable[Job]) -> None:
    """Pages can also vanish without being removed or failing: without `since`, or behind a new robots.txt."""
    progress = job.progress
    if job.is_cut_short or job.stop_reason or job.source or job.parameters.get("accept_removals"):
        return
    earlier = list(writers)
    if not earlier and not progress.compared_with:
        return
    last = next(ConfigFingerprints(database).completed_before(job), None)
    if last and last.progress.held_removals and not _lost_since(last, job):
        return
    for other in earlier or filter(None, [last]):
        if (lost := _lost_since(other, job)) and "page" not in outcomes_of_failures(database, job, other):
            progress.held_removals = lost


def _lost_since(earlier: Job, job: Job) -> int:
    """How many fewer pages the job has, beyond those reported as removed, if that is a mass removal."""
    before = earlier.progress.returned
    lost = before - job.progress.returned - job.progress.changes.get("removed", 0)
    return lost if is_mass_removal(lost, before) else 0


def _loses_pages(database: Database, job: Job, writer: Job | None) -> bool:
    progress = job.progress
    if job.status != "completed" or progress.held_removals or progress.broken_fields:
        return True
    if not job.is_cut_short and (job.parameters.get("accept_removals") or not job.has_gaps):
        return False
    if writer is None or progress.extraction_failures > writer.progress.extraction_failures:
        return True
    # A page that fails every night must not keep the file from ever being replaced.
    outcomes = outcomes_of_failures(database, job, writer)
    has_fewer = progress.returned < writer.progress.returned
    return "page" in outcomes or (has_fewer and (job.is_cut_short or "unseen" in outcomes))
