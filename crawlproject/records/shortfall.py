"""Why a job failed or is incomplete, in one line."""

from __future__ import annotations

from crawlproject.records.jobs import Job
from crawlproject.text.formatting import counted


def shortfall_of(job: Job) -> str | None:
    """None unless its verdict is one of those two."""
    if job.verdict == "failed":
        return f"{job.error_code}: {job.error_detail}"
    if job.verdict != "incomplete":
        return None
    progress = job.progress
    counts = {
        "could not be read": progress.failed - progress.gone,
        "came only in part": progress.partial,
        "gave an extraction error": progress.extraction_failures,
        "would be removed, which is held back": progress.held_removals,
    }
    causes = [f"{counted(count, 'page')} {words}" for words, count in counts.items() if count > 0]
    others = {
        "a sitemap could not be read": any(sitemap.get("error") for sitemap in progress.sitemaps),
        f"broken fields: {', '.join(progress.broken_fields)}": progress.broken_fields,
        "it reached the default max_pages": job.has_hit_default_limit,
        "the earlier output was left in place": job.outputs.kept,
    }
    return "; ".join(causes + [words for words, applies in others.items() if applies])
