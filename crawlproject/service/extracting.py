"""Extraction that fetches nothing: from a page at hand, or from a job's stored pages."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from crawlproject.crawling.preparation import endpoint_of, store_job
from crawlproject.crawling.templates.example_pages import example_key, stored_example
from crawlproject.records.corrections import CORRECTIONS, corrections_of
from crawlproject.records.errors import InvalidParameterError, JobRunningError
from crawlproject.records.extraction import AUTO, ERROR_KEY, NO_MODEL_NOTE, Extraction
from crawlproject.records.jobs import Job, Outputs, Submission
from crawlproject.records.language_models import ModelUsage
from crawlproject.records.pages import Row
from crawlproject.records.row_splitting import DATA_SKIPS
from crawlproject.records.templates import ALONE
from crawlproject.records.visits import Capture, Reading
from crawlproject.scope.keys import url_key
from crawlproject.spec.arguments import with_files_read
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.json_schema import check_only
from crawlproject.spec.one_page import NO_ADDRESS, one_page_spec
from crawlproject.spec.parameter_groups import CONTENT_PARAMETERS, DATA_PARAMETERS, WHAT_TO_EXTRACT
from crawlproject.store.database import Database, data_folder
from crawlproject.store.extractors import ready_extractors
from crawlproject.store.jobs.extractions import Extractions
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.model_answers import StoredAnswers
from crawlproject.store.jobs.templates import TemplateStore
from crawlproject.store.journal import Journal
from crawlproject.store.pages.results import Results
from crawlproject.urls import split

if TYPE_CHECKING:
    from crawlproject.llm.client import AnswerCache
    from crawlproject.page.parsing import ParsedPage
    from crawlproject.records.extraction import ExtractionOrder
    from crawlproject.site.templates import Template

AGAIN_PARAMETERS = (*DATA_PARAMETERS, *CONTENT_PARAMETERS, "rows", "webhook", "idempotency_key")


@dataclass(frozen=True, slots=True)
class Extracted:
    """`extraction_error` has a `code` and a `detail` if the language model failed; the data then lacks its part."""

    data: Any
    sources: dict[str, str]
    missing: list[str]
    empty: bool
    extraction_error: dict[str, str] | None = None


def extract(
    html: str | bytes, schema: Any = None, url: str | None = None, *, content_type: str = "", **parameters: Any
) -> Extracted:
    """Structured data from a page that you already have. Only a language model, if one is set, is contacted.

    Takes `selectors`, `examples`, `prompt` and `max_model_calls` too. With none of them and no schema, the page's kind
    decides the fields. An example must be of this very page. Raises InvalidParameterError for a bad argument, and
    PageError for a page that cannot be read or that lacks a value of its example.
    """
    check_only(parameters, DATA_PARAMETERS, "extract")
    given = with_files_read(parameters | {"schema": schema})
    spec = one_page_spec(with_something_to_extract(given) | {"url": NO_ADDRESS})
    if spec.prompt and endpoint_of(spec, os.environ) is None:
        import warnings

        warnings.warn(NO_MODEL_NOTE, stacklevel=2)
    return Extracted(**extract_from_body(html, url, content_type, spec))


def extract_from_body(
    body: str | bytes, url: str | None, content_type: str, spec: JobSpec, usage: ModelUsage | None = None
) -> Extraction:
    """What the language model costs is added to `usage`."""
    from crawlproject.markdown.convert import parse_given

    page = parse_given(body, url, content_type)
    url = page.source.url
    order = spec.extraction_order(ready_extractors(data_folder(), [url]), url)
    template = _taught_by_own_example(page, spec, order) if spec.examples else None
    return _extract(page, spec, order, template, None, usage)


def _taught_by_own_example(page: ParsedPage, spec: JobSpec, order: ExtractionOrder) -> Template:
    from crawlproject.extraction.learning.alone import check_example_values
    from crawlproject.extraction.learning.templates import Sample, learn_template

    for example in spec.examples:
        if url_key(example.url).removesuffix("/") != url_key(page.source.url).removesuffix("/"):
            raise InvalidParameterError(
                f"examples: {example.url} is not the given page, and nothing is fetched here; "
                "give the page's own URL and an example for that, or scrape the page by its URL"
            )
    samples = [Sample(page, None, example.data) for example in spec.examples]
    check_example_values(samples, order)
    return learn_template(samples, order, None)


def create_extraction_job(
    database: Database,
    source: Job,
    changes: dict[str, Any],
    outputs: Outputs,
    allow_net: Iterable[str] = (),
    submission: Submission | None = None,
) -> tuple[Job, JobSpec]:
    """A new job with a copy of the source's pages. It extracts what the source did, unless `changes` says what."""
    check_only(changes, AGAIN_PARAMETERS, "extract")
    if source.status in ("queued", "running"):
        raise JobRunningError(f"job {source.id} is {source.status}; wait for it, or run: crawlproject stop {source.id}")
    results = Results(database, source)
    if not results.item_count() and not any(results.records("skipped", reason, limit=1) for reason in DATA_SKIPS):
        raise InvalidParameterError(f"job {source.id} has no pages to extract from")
    spec = _extraction_spec(source, changes)
    endpoint_of(spec, os.environ)
    submission = submission or Submission("extract")
    if corrections_of(source) and not any(name in changes for name in WHAT_TO_EXTRACT):
        inherited = {CORRECTIONS: source.submission.annotations[CORRECTIONS]}
        submission = replace(submission, annotations=inherited | submission.annotations)
    examples = _stored_examples(results, source, spec)
    keeps_content = spec.content_options == JobSpec.stored(source.parameters).content_options
    with database.transaction():
        job = store_job(database, spec, list(allow_net), outputs, submission, source)
        if not job.is_repeat:
            Extractions(database, job).copy_pages(source, keeps_content)
            if corrections_of(job):
                Extractions(database, job).copy_data(source)
            journal = Journal(database, job)
            for key, reading in examples.items():
                journal.add_visit(key, reading)
            journal.commit(())
    return job, spec


def _stored_examples(results: Results, source: Job, spec: JobSpec) -> dict[str, Reading]:
    found = {}
    for url, _ in spec.examples:
        if (reading := stored_example(results, url, bool(source.parameters.get("ignore_query")))) is None:
            raise InvalidParameterError(
                f"examples: {url} is not among the pages of job {source.id}, and extract fetches nothing; "
                f"for those, see: crawlproject report {source.id}"
            )
        found[example_key(url)] = reading
    return found


def _extraction_spec(source: Job, changes: dict[str, Any]) -> JobSpec:
    """It has the source's `rows`, unless the new fields rule those out."""
    has_own_request = any(name in changes for name in WHAT_TO_EXTRACT)
    kept = ("url", "urls", *CONTENT_PARAMETERS, *(() if has_own_request else DATA_PARAMETERS))
    inherited = {name: value for name, value in source.parameters.items() if name in kept}
    rows = source.parameters.get("rows", "pages")
    if rows != "pages" and "rows" not in changes:
        with suppress(InvalidParameterError):
            return JobSpec.stored(with_something_to_extract(inherited | {"rows": rows} | changes))
    if changes.get("rows", "pages") != rows:
        inherited = {name: value for name, value in inherited.items() if name not in ("formats", "merge")}
    return JobSpec.stored(with_something_to_extract(inherited | changes))


def retry_page(database: Database, job: Job, url: str) -> Row:
    """Extract one page of the job again, asking the model anew, and put the result in its place."""
    from crawlproject.crawling.parsers.reading import parse_capture
    from crawlproject.report.why import explain

    spec = JobSpec.stored(job.parameters)
    if not spec.extracts:
        raise InvalidParameterError(f"retry: job {job.id} extracts nothing; give a schema instead of --retry")
    if corrections_of(job):
        raise InvalidParameterError(f"retry: job {job.id} only corrects the data of job {job.source}; retry it there")
    if spec.rows != "pages":
        raise InvalidParameterError(f"retry: the job's rows are {spec.rows}; run: crawlproject extract {job.id}")
    lock = JobStore(database).lock(job)
    try:
        results = Results(database, job)
        found = explain(job, results, url)
        item = results.item_after(found.record.item - 1) if found.record and found.record.item else None
        if item is None:
            raise InvalidParameterError(f"retry: job {job.id} did not return that page. {found.explanation}")
        capture = results.capture(item.visit_key)
        page, template = parse_capture(item.url, capture), _stored_template(database, job, item.url, capture)
        order = spec.extraction_order(results.extractors(), item.url)
        extraction = _extract(page, spec, order, template, StoredAnswers(database, job, is_fresh=True))
        if item.final is not None:
            raise InvalidParameterError(
                f"retry: the row has passed an item pipeline; run: crawlproject extract {job.id}"
            )
        before = item.page_row()
        # A retry that fails leaves what there was.
        if ERROR_KEY not in extraction:
            with database.transaction():
                Extractions(database, job).save(item.visit_key, extraction, is_retried=True)
                job.progress.empty += extraction["empty"] - before.get("empty", False)
                job.progress.unfinished -= ERROR_KEY in before
                job.progress.extraction_failures = min(job.progress.extraction_failures, job.progress.unfinished)
                JobStore(database).save_progress(job)
        return item._replace(extraction=None).row() | extraction
    finally:
        lock.release()


def _stored_template(database: Database, job: Job, url: str, capture: Capture) -> Template | None:
    """The version that the page was extracted with. One that kept its baseline's data has the latest."""
    from crawlproject.crawling.templates.packing import matching, unpack_structure, unpack_template

    if capture.template == ALONE or not capture.structure:
        return None
    own = [each for each in TemplateStore(database, job).all() if each.site == split(url).site]
    used = [each for each in own if each.key == capture.template]
    versions = used or matching(unpack_structure(capture.structure), own)
    return unpack_template(versions[-1].packed) if versions else None


def with_something_to_extract(parameters: dict[str, Any]) -> dict[str, Any]:
    """Adds `schema: auto` unless a schema, selectors, examples or a prompt is given."""
    is_given = any(parameters.get(name) not in (None, []) for name in WHAT_TO_EXTRACT)
    return parameters if is_given else parameters | {"schema": AUTO}


def _extract(
    page: ParsedPage,
    spec: JobSpec,
    order: ExtractionOrder,
    template: Template | None,
    cache: AnswerCache | None,
    usage: ModelUsage | None = None,
) -> Extraction:
    from crawlproject.extraction.learning.plain import extract_plainly

    if (endpoint := endpoint_of(spec, os.environ)) is None or not spec.asks_model_for_data:
        return extract_plainly(page, order, template)
    from crawlproject.extraction.learning.alone import extract_with_model
    from crawlproject.llm.client import LanguageModel

    plain = extract_plainly(page, order, template) if order.schema else None
    model = LanguageModel(endpoint, spec.max_model_calls, usage, cache)
    return extract_with_model(page, order, model, spec.prompt, plain)
