"""Why a job failed or is incomplete, in one line."""

from __future__ import annotations

from crawlproject.records.jobs import Job
from crawlproject.text.formatting import counted

_MOST_NAMED_FIELDS = 5


def problem_of(job: Job) -> str | None:
    """None unless its verdict is `failed` or `incomplete`."""
    if job.verdict == "failed":
        return f"{job.error_code}: {job.error_detail}"
    if job.verdict != "incomplete":
        return None
    progress = job.progress
    causes = [
        progress.failed > progress.gone and f"{counted(progress.failed - progress.gone, 'page')} failed",
        progress.partial and f"{counted(progress.partial, 'page')} could be loaded only in part",
        any("error" in sitemap for sitemap in progress.sitemaps) and "a sitemap could not be read",
        job.has_hit_default_limit and "it reached the default limit of pages",
        progress.held_removals and "removals were held back",
        progress.extraction_failures and f"the data of {counted(progress.extraction_failures, 'page')} is unfinished",
        broken_clause(job),
        progress.has_partial_source and "the job that it extracts from lacks pages",
    ]
    return ", ".join(cause for cause in causes if cause) or "its file was not written"


def broken_clause(job: Job) -> str:
    names = list(job.progress.broken_fields)
    listed = ", ".join(names[:_MOST_NAMED_FIELDS]) + (" and others" if names[_MOST_NAMED_FIELDS:] else "")
    return f"the fields {listed} are broken" if names[1:] else f"the field {listed} is broken" if names else ""
