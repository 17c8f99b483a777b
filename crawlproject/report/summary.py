"""A job in a few lines, and as data."""

from __future__ import annotations

from typing import Any

from crawlproject.records.errors import StorageError
from crawlproject.records.jobs import START_ERRORS, Job
from crawlproject.report.advice import advice_for
from crawlproject.report.comparison import first_checked
from crawlproject.report.field_health import field_lines
from crawlproject.spec.parameter_groups import WHAT_TO_EXTRACT
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Results
from crawlproject.text.formatting import counted, iso_time
from crawlproject.text.terminal import printable

_MOST_SECTIONS = 3
_MOST_FIELD_LINES = 20
_ENDINGS = {
    None: "nothing was left to fetch",
    "max_pages": "it reached max_pages",
    "max_items": "it reached max_items",
    "max_seconds": "it reached max_seconds",
    "user": "it was asked to stop",
}


def job_data(job: Job) -> dict[str, Any]:
    progress = job.progress
    return {
        "id": job.id,
        "kind": job.submission.kind,
        "url": job.url,
        **job.outcome,
        "counts": {
            name: getattr(progress, name) for name in ("seen", "returned", "navigation", "failed", "skipped", "waiting")
        },
        "start_redirected_to": progress.start_url if progress.start_url != job.url else None,
        "scope": progress.scope,
        "understood_as": progress.understood_as,
        "compared_with": progress.compared_with,
        "extracted_from": job.source,
        "extraction": {"empty": progress.empty, "unfinished": progress.unfinished} if _extracts(job) else None,
        "parameters": job.parameters,
        "has_credentials": job.secrets is not None,
        "created_at": iso_time(job.created_at),
        "finished_at": iso_time(job.finished_at) if job.finished_at else None,
    }


def job_details(job: Job, results: Results) -> dict[str, Any]:
    """The job as the command line, Python and REST give it: `job_data`, and what takes a query of its own."""
    undelivered = results.undelivered_events()
    return job_data(job) | {"undelivered_events": None if undelivered is None else undelivered._asdict()}


def _section(section: dict[str, Any]) -> str:
    return f"{'part of ' * section['in_part']}{section['name']} ({section['source']}, {section['pages']:,})"


def summary(job: Job, results: Results, most_fields: int | None = _MOST_FIELD_LINES) -> str:
    progress = job.progress
    lines = [_headline(job)]
    if progress.understood_as:
        lines.append(f"Understood as: {progress.understood_as}")
    for label, is_chosen in (("Chosen", True), ("Passed over", False)):
        if sections := [each for each in progress.sections if each["chosen"] == is_chosen][:_MOST_SECTIONS]:
            lines.append(f"{label}: {'; '.join(map(_section, sections))}")
    if job.error_code not in START_ERRORS:
        lines.append(
            f"{progress.returned:,} returned, {progress.navigation:,} navigation, {progress.failed:,} failed, "
            f"{progress.skipped:,} skipped, {progress.waiting:,} waiting; {progress.fetched:,} fetched."
        )
        if progress.extra_rows or progress.dropped_items:
            dropped = f"; item pipelines dropped {progress.dropped_items:,} more" if progress.dropped_items else ""
            lines.append(f"Rows from the returned pages: {progress.rows:,}{dropped}.")
        tiers = {name: count for name, count in results.tier_counts().items() if count}
        if tiers.keys() - {"http"}:
            lines.append(f"Fetched with: {_listed(tiers)}.")
        for state in ("failed", "skipped"):
            if counts := results.reason_counts(state):
                lines.append(f"{state.capitalize()}: {_listed(counts)}.")
        lines += _recrawl_lines(job, results) + _data_lines(job, results, most_fields)
    return printable("\n".join(lines + _webhook_lines(job, results) + advice_for(job, results)))


def closing_summary(job: Job, closed: Database) -> str:
    try:
        with closed.reopened() as database:
            text = summary(job, Results(database, job))
    except StorageError:
        return printable(f"{_headline(job)}\nWhen that is mended: crawlproject resume {job.id}")
    has_more = job.error_code is None and job.progress.failed + job.progress.skipped > 0
    return f"{text}\nEvery page left out: crawlproject report {job.id}" if has_more else text


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _extracts(job: Job) -> bool:
    return any(job.parameters.get(name) for name in WHAT_TO_EXTRACT)


def _recrawl_lines(job: Job, results: Results) -> list[str]:
    progress = job.progress
    lines = []
    if job.parameters.get("cache"):
        lines.append(f"From the cache: {results.cached_count():,} of the fetched pages.")
    if progress.changes:
        opening = f"Since job {progress.compared_with}" if progress.compared_with else "No earlier job is like this one"
        lines.append(f"{opening}: {_listed(progress.changes)}.")
    if count := len(first_checked(job, results)):
        lines.append(f"Of the new pages, {count:,} may be old: job {progress.compared_with} did not get to them.")
    if progress.unconfirmed:
        earlier = counted(progress.unconfirmed, "earlier page was", "earlier pages were")
        lines.append(f"{earlier} neither returned nor proven gone; the next run looks again.")
    return lines


def _data_lines(job: Job, results: Results, most_fields: int | None) -> list[str]:
    progress, usage = job.progress, results.model_usage()
    lines = []
    if _extracts(job) and progress.returned and job.status in ("completed", "stopped"):
        merged = ", merged into one object" if job.parameters.get("merge") else ""
        filled = counted(progress.returned - progress.empty, "page")
        lines.append(f"Data: from {filled}{merged}; {progress.empty:,} empty.")
    if progress.fields:
        lines += ["Fields:", *field_lines(job, most_fields)]
    if usage.calls:
        tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} tokens out"
        lines.append(f"Model: {counted(usage.calls, 'call')}, {tokens}.")
    return lines


def _webhook_lines(job: Job, results: Results) -> list[str]:
    undelivered = results.undelivered_events()
    if undelivered is None or not undelivered.total:
        return []
    counts = f"{undelivered.pending:,} pending, {undelivered.failed:,} failed"
    return [f"Undelivered webhook events: {counts}. See: crawlproject webhooks {job.id}"]


def _headline(job: Job) -> str:
    if job.status == "failed":
        return f"Job {job.id} failed: {job.error_code}: {job.error_detail}"
    if job.status == "interrupted":
        return f"Job {job.id} was interrupted: its process is gone."
    if job.status in ("queued", "running"):
        return f"Job {job.id} is {job.status}."
    if job.source and job.stop_reason is None:
        return f"Job {job.id} {job.status}: it went through the stored pages of job {job.source}."
    return f"Job {job.id} {job.status}: {_ENDINGS[job.stop_reason]}."
