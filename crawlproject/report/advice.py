"""What a user should know about how a job went, and what to change."""

from __future__ import annotations

from crawlproject.model.jobs import START_ERRORS, Job
from crawlproject.model.wording import counted
from crawlproject.report.reasons import REASONS
from crawlproject.store.results import Results

_MOST_SITEMAP_NOTES = 5
# Skips that may stand between the start page and the wanted pages, the likeliest first.
_OBSTACLES = (
    "include_pattern",
    "exclude_pattern",
    "robots_txt",
    "outside_start_path",
    "other_version_or_language",
    "depth",
    "breadth",
    "redirected_off_site",
    "private_address",
    "outside_domain",
)


def advice_for(job: Job, results: Results) -> list[str]:
    """The notes, and then the command that goes on with the job, if it can go on."""
    command = _command_to_go_on(job)
    return notes_on(job, results) + ([f"To go on: {command}"] if command else [])


def notes_on(job: Job, results: Results) -> list[str]:
    """What is said about pages that were not reached is for jobs that fetch."""
    notes = job.progress.notes + ([] if job.source else _crawling_notes(job, results))
    if job.error_code == "storage_error":
        notes.append(f"The pages so far are kept. Make room, then: crawlproject resume {job.id}")
    return notes


def _crawling_notes(job: Job, results: Results) -> list[str]:
    progress = job.progress
    notes = []
    if progress.start_url and progress.start_url != job.url:
        notes.append(f"The start page redirects to {progress.start_url}; the scope followed it to {progress.scope}.")
    unread = [sitemap for sitemap in progress.sitemaps if "error" in sitemap][:_MOST_SITEMAP_NOTES]
    notes += [f"The sitemap {sitemap['url']} could not be read: {sitemap['error']}" for sitemap in unread]
    if job.error_code not in START_ERRORS:
        for name, patterns in progress.unmatched_patterns.items():
            notes += [f"The {name} pattern {pattern} matched nothing." for pattern in patterns]
        notes += _fetching_notes(job, results)
    found_only_start = progress.returned == 1 and "url" in job.parameters and job.parameters.get("depth") != 0
    # An instruction may well mean one page, and explains itself when it finds none on a site that it could walk.
    is_explained = bool(progress.kinds) and (progress.returned > 0 or progress.navigation > 1)
    is_little = (not progress.returned or found_only_start) and not is_explained
    if job.status == "completed" and job.stop_reason is None and is_little:
        notes.append(_why_so_little(job, results))
    return notes


def _fetching_notes(job: Job, results: Results) -> list[str]:
    failures = results.reason_counts("failed") if job.progress.failed else {}
    notes = []
    if count := failures.get("credentials_expired"):
        notes.append(
            f"The cookies or headers have expired: {counted(count, 'page')} asked to sign in. "
            f"Get new ones, then: crawlproject resume {job.id} --cookies FILE"
        )
    if "browser_missing" in failures:
        notes.append(f"Some pages need a browser. Run `crawlproject setup`, then: crawlproject resume {job.id}")
    elif job.progress.unrendered:
        notes.append(
            f"{counted(job.progress.unrendered, 'page')} may have more to show in a browser, but could not be "
            "rendered; the output has what the server sent. If there is no browser, run `crawlproject setup`."
        )
    if count := failures.get("blocked"):
        pages = counted(count, "page was", "pages were")
        notes.append(f"{pages} blocked. Proxies or stealth may get in; CAPTCHAs are never solved.")
    return notes


def _why_so_little(job: Job, results: Results) -> str:
    progress = job.progress
    opening = "Only one page was returned." if progress.returned else "No page was returned."
    if job.parameters.get("sitemap") == "only" and not progress.sitemaps:
        return f"{opening} The site has no sitemap; leave out sitemap=only to follow links."
    if job.parameters.get("keep") and progress.navigation > 1:
        return f"{opening} {progress.navigation:,} pages were read that keep does not match; widen keep."
    for reason in _OBSTACLES:
        if examples := results.records("skipped", reason, limit=3):
            urls = ", ".join(record.url for record in examples)
            meaning, remedy = REASONS[reason]
            return f"{opening} Skipped because {meaning}: {urls}. To get further: {remedy}."
    if job.parameters.get("keep") and progress.navigation:
        return f"{opening} The start page does not match keep and leads nowhere."
    if progress.failed:
        return f"{opening} The others failed; the report has each cause."
    return f"{opening} The start page links to no other page; if scripts add its links, set render=always."


def _command_to_go_on(job: Job) -> str | None:
    resume = f"crawlproject resume {job.id}"
    if job.error_code == "storage_error":
        return None
    if job.stop_reason in ("max_pages", "max_items"):
        return f"{resume} --{job.stop_reason.replace('_', '-')} N"
    if job.status in ("stopped", "interrupted") or job.stop_reason == "max_seconds":
        return resume
    return None
