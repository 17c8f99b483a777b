"""The checks of job parameters against one another. Each raises ValueError, which names a parameter and the fix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crawlproject.spec.credentials import trusted_origins
from crawlproject.spec.patterns import NOT
from crawlproject.urls import split

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec


def check_combinations(spec: JobSpec) -> None:
    _check_fetching(spec)
    _check_start(spec)
    _check_negated_patterns(spec)
    _check_examples(spec)
    _check_results(spec)
    _check_rows(spec)


def _check_fetching(spec: JobSpec) -> None:
    if spec.render == "never" and (demand := spec.demand_for_browser):
        raise ValueError(f"{demand}: needs a browser; leave out render=never")
    if spec.proxy == "never" and spec.proxy_country:
        raise ValueError("proxy_country: needs a proxy; leave out proxy=never")
    if spec.signs_in and spec.urls:
        origins = trusted_origins(spec.urls[0])
        if stranger := next((url for url in spec.urls if split(url).origin not in origins), None):
            name = "login" if spec.login else "cookies" if spec.cookies else "headers"
            raise ValueError(f"{name}: all urls must share one origin, and {stranger} does not; split the job")


def _check_start(spec: JobSpec) -> None:
    if spec.url and spec.urls:
        raise ValueError("url: give either url or urls, not both")
    if not spec.url and not spec.urls:
        if "urls" in spec.model_fields_set:
            raise ValueError("urls: the list is empty; give at least one page")
        raise ValueError("url: missing; give the start page, such as https://example.com/docs/")
    if spec.urls and spec.sitemap == "only":
        raise ValueError("sitemap: 'only' needs a start page; give url instead of urls")


def _check_negated_patterns(spec: JobSpec) -> None:
    for name, patterns in (("include", spec.include), ("exclude", spec.exclude)):
        if any(pattern.startswith(NOT) for pattern in patterns):
            raise ValueError(f"{name}: only keep takes a pattern that starts with {NOT!r}")


def _check_examples(spec: JobSpec) -> None:
    if not spec.examples:
        return
    from crawlproject.spec.schemas import check_examples_fit, schema_of_examples

    try:
        check_examples_fit(spec.examples, spec.json_schema or schema_of_examples(spec.examples), spec.selectors or {})
    except ValueError as error:
        raise ValueError(f"examples: {error}") from None


def _check_results(spec: JobSpec) -> None:
    if spec.merge and not spec.extracts:
        raise ValueError("merge: there is no data to merge; give a schema, selectors or a prompt")
    if spec.changes_only and not spec.since:
        raise ValueError("changes_only: there is nothing to compare with; give since, such as since=last")
    if spec.changes_only and spec.merge:
        raise ValueError("changes_only: merge gives one object for all pages; leave out one of the two")


def _check_rows(spec: JobSpec) -> None:
    if spec.merge and spec.rows != "pages":
        raise ValueError(f"rows: merge gives one object for all pages, not {spec.rows}; leave out one of the two")
    if spec.rows == "chunks" and "text" in spec.formats:
        raise ValueError("formats: with rows=chunks, text is the chunk's own; leave it out, or ask for markdown")
    if spec.rows == "records" and not spec.extracts:
        raise ValueError(
            'rows: records need data; give a schema such as [{"name": "string"}], selectors, examples or a prompt'
        )
    try:
        spec.record_list()
    except ValueError as error:
        raise ValueError(f"rows: {error}") from None
