"""The full report: every URL that a job saw and did not return."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from crawlproject.records.jobs import Job, UrlRecord
from crawlproject.report.advice import advice_for
from crawlproject.report.comparison import open_pages, why_unchecked
from crawlproject.report.summary import job_details, summary
from crawlproject.store.pages.results import Results
from crawlproject.text.formatting import counted
from crawlproject.text.terminal import printable


def record_data(record: UrlRecord) -> dict[str, Any]:
    return {
        "url": record.url,
        "reason": record.reason,
        "found_on": record.parent_url,
        "pattern": record.pattern,
        "detail": record.detail,
        "target": record.target,
        "http_status": record.http_status,
        "depth": record.depth,
    }


def report_data(job: Job, results: Results) -> dict[str, Any]:
    return {
        **job_details(job, results),
        "advice": advice_for(job, results),
        "unmatched_patterns": job.progress.unmatched_patterns,
        "kinds": job.progress.kinds,
        "sections": job.progress.sections,
        "model_usage": asdict(results.model_usage()),
        "merged": results.merged(),
        "changed_urls": results.changed_urls() if job.progress.changes else None,
        "unchecked": [{"url": url, "reason": reason} for url, reason in _unchecked(job, results)],
        "cached": results.cached_count(),
        "partial": [record_data(record) for record in results.partial_records()] if job.progress.partial else [],
        "sitemaps": job.progress.sitemaps,
        "fetched_with": results.tier_counts(),
        "skipped_by_reason": results.reason_counts("skipped"),
        "failed_by_reason": results.reason_counts("failed"),
        **{
            state: [record_data(record) for record in results.records(state)]
            for state in ("skipped", "failed", "navigation", "waiting", "redirected")
        },
    }


def report_lines(job: Job, results: Results) -> Iterator[str]:
    yield summary(job, results, most_fields=None)
    if job.progress.scope:
        yield f"Scope: {job.progress.scope}"
    for sitemap in job.progress.sitemaps:
        if "pages" in sitemap:
            yield f"Sitemap: {sitemap['url']}, {counted(sitemap['pages'], 'page')}"
    for change, urls in results.changed_urls().items():
        if urls:
            yield f"\n{change.capitalize()} ({len(urls):,})"
            yield from (printable(f"  {url}") for url in urls)
    if unchecked := _unchecked(job, results):
        yield f"\nEarlier pages that were not checked ({len(unchecked):,})"
        yield from (printable(f"  {url}  ({reason})") for url, reason in unchecked)
    for state in ("failed", "skipped"):
        for reason, count in results.reason_counts(state).items():
            yield f"\n{state.capitalize()}, {reason} ({count:,})"
            yield from map(_line, results.records(state, reason))
    if job.progress.partial:
        yield f"\nLoaded only in part ({job.progress.partial:,})"
        yield from map(_line, results.partial_records())
    for other in ("navigation", "waiting"):
        if records := results.records(other):
            yield f"\n{other.capitalize()} ({len(records):,})"
            yield from map(_line, records)


def _unchecked(job: Job, results: Results) -> list[tuple[str, str]]:
    pages = open_pages(job, results).unchecked if job.has_ended else {}
    return [(url, why_unchecked(job, results, key, url)) for key, url in pages.items()]


def record_facts(record: UrlRecord) -> list[str]:
    relation = "same as" if record.reason == "duplicate_page" else "redirects to"
    facts = [
        record.pattern and f"pattern {record.pattern}",
        record.detail and " ".join(record.detail.split()),
        record.target and f"{relation} {record.target}",
        record.parent_url and f"found on {record.parent_url}",
    ]
    return [fact for fact in facts if fact]


def _line(record: UrlRecord) -> str:
    facts = "; ".join(record_facts(record))
    return printable(f"  {record.url}  ({facts})" if facts else f"  {record.url}")
