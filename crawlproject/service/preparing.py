"""Prepare a site: fetch its example pages, and store the extractors that are learned from them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawlproject.crawling.preparation import endpoint_of
from crawlproject.records.errors import CodedError, InvalidParameterError, JobNotFoundError
from crawlproject.records.extraction import AUTO, ExtractionOrder
from crawlproject.records.jobs import Job, Outputs, Submission
from crawlproject.service.launch import create_job, run_job
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.json_schema import check_only
from crawlproject.spec.one_page import NO_ADDRESS, one_page_spec
from crawlproject.spec.parameter_groups import DATA_PARAMETERS, FETCH_PARAMETERS, SECRET_PARAMETERS
from crawlproject.store.backends.locks import FileLock, is_locked
from crawlproject.store.database import Database
from crawlproject.store.extractors import ExtractorFile
from crawlproject.store.jobs.job_filter import JobFilter
from crawlproject.store.output.replacing_file import ReplacingFile
from crawlproject.store.pages.results import Item, Results
from crawlproject.urls import split, typed_url

if TYPE_CHECKING:
    from crawlproject.service.service import Service

MOST_EXAMPLES = 5
PREPARE_PARAMETERS = (
    *(name for name in DATA_PARAMETERS if name != "merge"),
    "robots",
    *FETCH_PARAMETERS,
    *SECRET_PARAMETERS,
)

_UNDER_WAY = JobFilter(statuses=("queued", "running"), kinds=("prepare",))


def site_named(domain: str, urls: list[str]) -> str:
    """The site that the domain names. It takes the examples' port if it has none. Raises InvalidParameterError."""
    try:
        named = split(typed_url(domain))
        examples = [split(typed_url(url)) for url in urls]
    except ValueError as error:
        raise InvalidParameterError(f"prepare: {error}") from None
    is_bare = named.authority == named.host
    site = examples[0].site if examples and is_bare and examples[0].site.startswith(f"{named.site}:") else named.site
    for url, example in zip(urls, examples, strict=True):
        if example.site != site:
            raise InvalidParameterError(f"prepare: {url} is not on {site}; each host is prepared by itself")
    return site


def preparation_status(home: Path, site: str) -> dict[str, Any] | None:
    file = ExtractorFile(home, site)
    document: dict[str, Any] | None
    if is_locked(home, _lock_name(file)):
        document = {"status": "preparing", "roles": {}}
    elif (document := file.read()) is None:
        return None
    elif document["status"] == "preparing" and not is_locked(home, _lock_name(file)):  # It may have just begun.
        document |= {"status": "failed", "error": {"code": "interrupted", "detail": "its process is gone"}}
    elif document["status"] == "stale":
        cause = str(document.get("stale_because") or "its rules no longer work")
        document |= {"error": {"code": "stale_rules", "detail": cause}}
    roles = {name: list(role["fields"]) for name, role in document["roles"].items()}
    facts = {"status": document["status"], "roles": roles, "error": document.get("error")}
    return {"domain": site, **facts, "file": str(file.path)}


def pages_to_prepare(urls: list[str], parameters: dict[str, Any]) -> list[str]:
    """Those that are named, and those of the `examples` parameter."""
    if len(urls) > MOST_EXAMPLES:
        raise InvalidParameterError(f"prepare: give 1 to {MOST_EXAMPLES} example pages, not {len(urls)}")
    if not parameters.get("examples"):
        return urls
    taught = [each.url for each in one_page_spec({"url": NO_ADDRESS, "examples": parameters["examples"]}).examples]
    try:
        return list(dict.fromkeys([*map(typed_url, urls), *taught]))
    except ValueError as error:
        raise InvalidParameterError(f"prepare: {error}") from None


def examples_spec(urls: list[str], parameters: dict[str, Any]) -> JobSpec:
    """`urls` come from `pages_to_prepare`."""
    if not urls:
        raise InvalidParameterError(f"prepare: give 1 to {MOST_EXAMPLES} example pages, not 0")
    check_only(parameters, PREPARE_PARAMETERS, "prepare")
    default = {} if "prompt" in parameters or parameters.get("examples") else {"schema": AUTO}
    spec = JobSpec.parse(default | parameters | {"urls": urls, "formats": "none"})
    endpoint_of(spec, os.environ)
    return spec


def prepare_site(site: str, urls: list[str], parameters: dict[str, Any], allow_net: Iterable[str] = ()) -> Job:
    """Blocks until the site is ready. Raises CodedError if it fails."""
    spec = examples_spec(urls, parameters)
    with Database() as database, preparing(database.home, site) as learn_from:
        job = create_job(database, spec, Outputs(), allow_net, Submission("prepare", annotations={"site": site}))
        if run_job(database, job, spec, is_quiet=True).was_interrupted_by_keyboard:
            raise KeyboardInterrupt
        learn_from(job)
    return job


@contextmanager
def preparing(home: Path, site: str) -> Iterator[Callable[[Job], None]]:
    """Gives the function to call with the job that fetched the examples. Ready extractors serve until that succeeds."""
    file = ExtractorFile(home, site)
    lock = FileLock(home, _lock_name(file))
    replaces = True

    def learn_from(job: Job) -> None:
        roles = _learned_roles(home, job)
        if replaces:
            _keep_old(file)
        file.write({"domain": site, "status": "ready", "roles": roles})

    try:
        if not (replaces := _has_extractors(file)):
            file.write({"domain": site, "status": "preparing"})
        yield learn_from
    except BaseException as error:
        if not replaces:
            code, detail = (error.code, error.detail) if isinstance(error, CodedError) else ("aborted", repr(error))
            file.write({"domain": site, "status": "failed", "error": {"code": code, "detail": detail}})
        raise
    finally:
        lock.release()


@contextmanager
def edited_roles(home: Path, site: str) -> Iterator[dict[str, Any]]:
    """The site's roles as its file has them, to be changed. A site that was not prepared is ready afterwards."""
    from crawlproject.spec.user_files import read_document

    file = ExtractorFile(home, site)
    with ExitStack() as stack:
        stack.callback(FileLock(home, _lock_name(file)).release)
        has_rules = (file.read() or {}).get("status") in ("ready", "stale")
        document: dict[str, Any] = (
            read_document("extractor", file.path) if has_rules else {"domain": site, "status": "ready"}
        )
        roles = {str(name): role for name, role in document.get("roles", {}).items()}
        yield roles
        if has_rules:
            _keep_old(file)
        file.write(document | {"roles": roles})


def _keep_old(file: ExtractorFile) -> None:
    if file.path.exists():
        with ReplacingFile(file.path.with_suffix(".yaml.old")) as kept:
            kept.file.write(file.path.read_bytes())


def _lock_name(file: ExtractorFile) -> str:
    return f"prepare-{file.path.stem}"


def _has_extractors(file: ExtractorFile) -> bool:
    try:
        return (file.read() or {}).get("status") in ("ready", "stale")
    except InvalidParameterError:
        return True


def _learned_roles(home: Path, job: Job) -> dict[str, Any]:
    from crawlproject.crawling.parsers.reading import parse_capture
    from crawlproject.extraction.learning.roles import learn_roles
    from crawlproject.extraction.learning.templates import Sample
    from crawlproject.spec.schemas import schema_like

    if job.error_code:
        raise CodedError(job.error_code, job.error_detail or "")
    spec = JobSpec.stored(job.parameters)
    with Database(home) as database:
        results = Results(database, job)
        items = list(results.items())
        if not items:
            causes = [f"{record.url}: {record.detail or record.reason}" for record in results.records("failed")]
            raise CodedError("examples_unreachable", "; ".join(causes) or f"see: crawlproject report {job.id}")
        pages = [parse_capture(item.url, results.capture(item.visit_key)) for item in items]
        taught = _examples_by_page(spec, results, items)
    rows = {item.url: item.page_row() for item in items}
    schema = spec.json_schema or (schema_like([row["data"] for row in rows.values()]) if spec.prompt else None)
    samples = [Sample(page, None, taught.get(item.url)) for page, item in zip(pages, items, strict=True)]
    if not (roles := learn_roles(samples, ExtractionOrder(schema, spec.selectors), rows)):
        raise CodedError("nothing_to_extract", "the examples gave no data; give a schema, selectors or other pages")
    return roles


def _examples_by_page(spec: JobSpec, results: Results, items: list[Item]) -> dict[str, Any]:
    """By the URL that each one's page has after its redirects."""
    pages = {record.url: item.url for item in items for record in results.records_of(item.url, item.url)}
    pages |= {item.url: item.url for item in items}
    causes = {record.url: record.detail or record.reason for record in results.records("failed")}
    for url, _ in spec.examples:
        if url not in pages:
            raise CodedError("examples_unreachable", f"{url}: {causes.get(url) or 'it gave no page'}")
    return {pages[url]: data for url, data in spec.examples}


def queue_preparation(
    service: Service, domain: str, urls: list[str], parameters: dict[str, Any], replaces: bool = False
) -> dict[str, Any]:
    """Returns the status at once. `already_prepared` is true if the site was ready and is left as it was."""
    urls = pages_to_prepare(urls, parameters)
    spec = examples_spec(urls, parameters)
    site = site_named(domain, urls)
    status = _status(service, site)
    if status is None or status["status"] in ("failed", "stale") or (replaces and status["status"] == "ready"):
        service.create(spec, Submission("prepare", annotations={"site": site}))
        status = _preparing(site)
    return status | {"already_prepared": status["status"] == "ready"}


def served_preparation(service: Service, domain: str) -> dict[str, Any]:
    """`domain`, `status`, `roles` and `error`. Raises JobNotFoundError for a site that was never prepared."""
    site = site_named(domain, [])
    if (status := _status(service, site)) is None:
        raise JobNotFoundError(f"{site} is not prepared")
    return status


def _status(service: Service, site: str) -> dict[str, Any] | None:
    under_way = service.jobs.newest(service.options.max_queued, _UNDER_WAY)
    if any(job.submission.annotations.get("site") == site for job in under_way):
        return _preparing(site)
    status = preparation_status(service.home, site)
    return status and {name: value for name, value in status.items() if name != "file"}


def _preparing(site: str) -> dict[str, Any]:
    return {"domain": site, "status": "preparing", "roles": {}, "error": None}
