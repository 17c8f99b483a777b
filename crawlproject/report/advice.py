"""What a user should know about how a job went, and what to change."""

from __future__ import annotations

from pathlib import Path

from crawlproject.records.content import NO_CONTENT_LEFT
from crawlproject.records.jobs import START_ERRORS, Job, UrlRecord
from crawlproject.records.row_splitting import NO_RECORDS
from crawlproject.records.shortfall import broken_clause, problem_of
from crawlproject.records.visits import SITEMAP_OVER_LIMIT
from crawlproject.report.field_health import field_notes
from crawlproject.report.reasons import REASONS
from crawlproject.store.output.replacing_file import partial_path
from crawlproject.store.pages.results import Results
from crawlproject.text.formatting import counted

_MOST_SITEMAP_NOTES = 5
# Asking again gives the same.
_LASTING_FAILURES = frozenset(("not_found", "soft_404", "too_large", "bad_url", "credentials_expired"))
# Skips that may stand between the start page and the wanted pages, the likeliest first.
_OBSTACLES = (
    "include_pattern",
    "exclude_pattern",
    "robots_txt",
    "outside_start_path",
    "other_version_or_language",
    "depth",
    "breadth",
    "links_per_page",
    "redirected_off_site",
    "private_address",
    "outside_domain",
)


def advice_for(job: Job, results: Results) -> list[str]:
    """The notes, and then the command that goes on with the job, if it can go on."""
    command = _command_to_go_on(job, results)
    return notes_on(job, results) + ([f"To go on: {command}"] if command else [])


def notes_on(job: Job, results: Results, *, with_held_removals: bool = True) -> list[str]:
    """What is said about pages that were not reached is for jobs that fetch."""
    notes = job.progress.notes + ([] if job.source else _crawling_notes(job, results))
    notes += _selector_notes(job, results) + field_notes(job) + _output_notes(job, with_held_removals)
    if job.error_code == "storage_error":
        is_full = any(word in (job.error_detail or "") for word in ("full", "space", "quota", "too large", "I/O"))
        fix = "Make room" if is_full else "Mend the cause"
        notes.append(f"The pages so far are kept. {fix}, then: crawlproject resume {job.id}")
    return notes


def can_retry(job: Job, results: Results) -> bool:
    """Whether resuming a completed job, with nothing changed, asks again for something that may come this time."""
    progress = job.progress
    if job.status != "completed":
        return False
    sitemap_errors = (each["error"] for each in progress.sitemaps if "error" in each)
    has_unread_sitemap = any(not error.startswith(SITEMAP_OVER_LIMIT) for error in sitemap_errors)
    reasons = results.reason_counts("failed").keys() if progress.failed > progress.gone else set()
    return bool(has_unread_sitemap or reasons - _LASTING_FAILURES or progress.awaiting_model)


def shortfall_of(job: Job) -> str | None:
    """One sentence on why a completed job's result cannot be trusted, for callers who see no exit status."""
    return f"The result is incomplete: {problem_of(job)}." if job.verdict == "incomplete" else None


def _selector_notes(job: Job, results: Results) -> list[str]:
    has_selectors = job.parameters.get("keep_elements") or job.parameters.get("remove_elements")
    if not has_selectors or not (count := results.reason_counts("skipped").get(NO_CONTENT_LEFT)):
        return []
    example = _example(results.records("skipped", NO_CONTENT_LEFT, limit=1))
    return [f"{counted(count, 'page was', 'pages were')} left out for having no content.{example}"]


def _output_notes(job: Job, with_held_removals: bool) -> list[str]:
    notes = []
    if job.progress.has_partial_source:
        notes.append(f"Job {job.source} did not get every page, so this job lacks them too.")
    if with_held_removals and (held := job.progress.held_removals):
        notes.append(
            f"{counted(held, 'earlier page')} would go, which is too many to trust, so nothing of theirs was removed. "
            f"The next run removes them if it finds the same; or now: crawlproject resume {job.id} --accept-removals"
        )
    if job.status in ("completed", "stopped") and job.outputs.format != "markdown":
        cause = broken_clause(job) or "this run lacks pages"
        notes += [
            f"{path} was left as it was, because {cause}. Its rows are in {partial_path(Path(path))}."
            for path in job.outputs.kept or ()
        ]
        if job.outputs.kept and job.has_gaps and not job.is_cut_short:
            notes.append(f"To replace it all the same: crawlproject resume {job.id} --accept-removals")
    return notes


def _crawling_notes(job: Job, results: Results) -> list[str]:
    progress = job.progress
    notes = []
    if progress.start_url and progress.start_url != job.url:
        notes.append(f"The start page redirects to {progress.start_url}; the scope followed it to {progress.scope}.")
    unread = [sitemap for sitemap in progress.sitemaps if "error" in sitemap][:_MOST_SITEMAP_NOTES]
    notes += [f"The sitemap {sitemap['url']} could not be read: {sitemap['error']}" for sitemap in unread]
    missing = [sitemap for sitemap in progress.sitemaps if "missing" in sitemap][:_MOST_SITEMAP_NOTES]
    notes += [f"The site names the sitemap {each['url']}, which is of no use: {each['missing']}" for each in missing]
    if job.error_code not in START_ERRORS:
        for name, patterns in progress.unmatched_patterns.items():
            notes += [f"The {name} pattern {pattern} matched nothing." for pattern in patterns]
        notes += _fetching_notes(job, results)
    found_only_start = progress.returned == 1 and "url" in job.parameters and job.parameters.get("depth") != 0
    # An instruction may well mean one page, and explains itself when it finds none on a site that it could walk.
    is_explained = bool(progress.kinds) and (progress.returned > 0 or progress.navigation > 1)
    is_little = (not progress.returned or found_only_start) and not (is_explained or job.has_collapsed_fields)
    if job.status == "completed" and job.stop_reason is None and is_little:
        notes.append(_why_so_little(job, results))
    return notes


def _fetching_notes(job: Job, results: Results) -> list[str]:
    failures = results.reason_counts("failed") if job.progress.failed else {}
    notes = []
    if count := failures.get("credentials_expired"):
        notes.append(
            f"The cookies or headers have expired: {counted(count, 'page')} could not be read. "
            f"Get new ones, then: crawlproject resume {job.id} --cookies FILE"
        )
    if count := failures.get("access_denied"):
        example = _example(results.records("failed", "access_denied", limit=1))
        notes.append(
            f"{counted(count, 'page')} could not be read although the job had signed in.{example} "
            "Use an account that may see them, or exclude them."
        )
    if count := failures.get("action_failed"):
        example = _example(results.records("failed", "action_failed", limit=1))
        notes.append(
            f"The actions failed on {counted(count, 'page')}.{example} "
            'A step that only some pages need takes "optional": true.'
        )
    if count := failures.get("wall"):
        example = _example(results.records("failed", "wall", limit=1))
        remedy = " If the session has expired, resume with new cookies." if job.secrets else ""
        notes.append(
            f"{counted(count, 'page is', 'pages are')} behind a wall, such as a maintenance, error, consent or "
            f"sign-in page.{example}{remedy}"
        )
    if count := job.progress.partial:
        example = _example(results.partial_records(limit=1))
        notes.append(f"{counted(count, 'page')} could be loaded only in part.{example}")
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


def _example(records: list[UrlRecord]) -> str:
    return "".join(f" For {record.url}: {record.detail}." for record in records)


def _why_so_little(job: Job, results: Results) -> str:
    progress = job.progress
    opening = "Only one page was returned." if progress.returned else "No page was returned."
    if job.parameters.get("sitemap") == "only" and not progress.sitemaps:
        return f"{opening} The site has no sitemap; leave out sitemap=only to follow links."
    if job.parameters.get("keep") and progress.navigation > 1:
        return f"{opening} {progress.navigation:,} pages were read that keep does not match; widen keep."
    if count := results.reason_counts("skipped").get(NO_RECORDS):
        return f"{opening} No record was found on {counted(count, 'page')}; check the schema, or give selectors."
    if NO_CONTENT_LEFT in results.reason_counts("skipped"):
        return f"{opening} For more: {REASONS[NO_CONTENT_LEFT].remedy}."
    own_reasons = results.reason_counts("skipped").keys() & {"not_followed", "middleware_dropped", "pipeline_dropped"}
    if own_reasons or (job.submission.spider and progress.navigation):
        return f"{opening} Your spider, middlewares and pipelines gave no row for the others."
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


def _command_to_go_on(job: Job, results: Results) -> str | None:
    resume = f"crawlproject resume {job.id}"
    if job.error_code == "storage_error":
        return None
    if job.error_code == "login_failed":
        return f"{resume} --login FILE"
    if job.stop_reason in ("max_pages", "max_items"):
        return f"{resume} --{job.stop_reason.replace('_', '-')} N"
    if job.status in ("stopped", "interrupted") or job.stop_reason == "max_seconds":
        return resume
    return resume if job.error_code == "wall" or (job.has_failures and can_retry(job, results)) else None
