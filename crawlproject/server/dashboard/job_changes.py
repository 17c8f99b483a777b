"""A job's changes in a few words, for lists of jobs."""

from __future__ import annotations

from crawlproject.records.jobs import Job
from crawlproject.report.comparison import incomplete_baseline
from crawlproject.store.database import Database


def changes_in_words(database: Database, job: Job) -> str:
    """Such as "2 new, 1 changed". Empty if nothing was compared."""
    progress = job.progress
    if not progress.compared_with:
        return ""
    counts = [f"{count:,} {kind}" for kind in ("new", "changed", "removed") if (count := progress.changes.get(kind))]
    if counts:
        # Telling which new pages were only missed before reads every URL of both jobs, too much for a list.
        return ("Up to " if incomplete_baseline(database, job) else "") + ", ".join(counts)
    if job.status != "completed":
        return ""
    return "No changes" if job.complete and not progress.unconfirmed else "Not all checked"
