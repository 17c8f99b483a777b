"""What every entry point does with a spec before its job can run."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from crawlproject.crawling.recrawl.config_fingerprint import named_baseline
from crawlproject.net.proxy.proxies import SETTING, Proxy, proxies_for, read_proxies
from crawlproject.records.corrections import CORRECTIONS
from crawlproject.records.errors import IdempotencyError, InvalidParameterError
from crawlproject.records.jobs import Job, Outputs, Submission
from crawlproject.records.language_models import ModelEndpoint
from crawlproject.store.database import Database
from crawlproject.store.extractors import ready_extractors
from crawlproject.store.jobs.job_store import Idempotency, JobStore
from crawlproject.store.key_check import warn_of_other_key
from crawlproject.store.output.job_outputs import redirected, with_earlier_files

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

# These annotations tell how a request arrived, or repeat what its spec says.
_INCIDENTAL = ("origin", "warning", "spellings", "options")


def store_job(
    database: Database,
    spec: JobSpec,
    allowed_networks: list[str],
    outputs: Outputs,
    submission: Submission | None = None,
    source: Job | None = None,
) -> Job:
    """Gives the earlier job instead, if one has the same idempotency key. `source` has the pages to extract from."""
    sites = [*spec.start_urls, source.progress.start_url or source.url] if source else spec.start_urls
    submission, source_id = submission or Submission(spec.kind), source.id if source else None
    outputs = with_earlier_files(outputs)
    if spec.has_credentials or spec.webhook:
        warn_of_other_key(database)
    # A job that corrects another's data extracts nothing else, so it could not tell whether a site's rules work.
    uses_prepared = spec.extracts and submission.kind != "prepare" and CORRECTIONS not in submission.annotations
    with database.transaction():
        job = JobStore(database).create(
            spec.start_urls[0],
            spec.given(),
            allowed_networks,
            outputs,
            sealed_secrets(database.home, spec),
            ready_extractors(database.home, sites) if uses_prepared else None,
            source_id,
            submission=submission,
            idempotency=_idempotency(database.home, spec),
        )
        if job.is_repeat and _asked_besides(job.submission, job.source) != _asked_besides(submission, source_id):
            raise IdempotencyError(f"idempotency_key: job {job.id} used it for another request; give a new key")
        if spec.since not in (None, "last") and not job.is_repeat:
            named_baseline(database, spec)
        if spec.webhook and not job.is_repeat:
            from crawlproject.store.webhooks.subscriptions import subscribe

            subscribe(database, job, spec.webhook)
    job.outputs = replace(redirected(job.outputs, outputs), appended=job.outputs.appended)
    return job


def _idempotency(home: Path, spec: JobSpec) -> Idempotency | None:
    if spec.idempotency_key is None:
        return None
    from crawlproject.store.secrets import keyed_digest

    # A new export of the same cookies, with later expiry dates, is the same request.
    undated = spec.model_copy(update={"cookies": [cookie._replace(expires=0) for cookie in spec.cookies]})
    request = [spec.given(), undated.secrets(), spec.model_dump(mode="json", include={"webhook"})]
    return Idempotency(spec.idempotency_key, keyed_digest(home, orjson.dumps(request, option=orjson.OPT_SORT_KEYS)))


def _asked_besides(submission: Submission, source_id: str | None) -> bytes:
    """What a request asks for that is not in its spec, and so not in the stored digest."""
    options = {name: value for name, value in submission.annotations.items() if value and name not in _INCIDENTAL}
    return orjson.dumps([submission.dialect, source_id, options], option=orjson.OPT_SORT_KEYS)


def endpoint_of(spec: JobSpec, settings: Mapping[str, Any]) -> ModelEndpoint | None:
    """The language model, if one is set and the job has a use for it. Raises InvalidParameterError if it needs one."""
    endpoint = None
    if (spec.asks_model_for_data or spec.instruction) and spec.max_model_calls:
        endpoint = ModelEndpoint.from_settings(settings)
    if endpoint is None and spec.prompt and not (spec.schema or spec.selectors):
        fix = "set CRAWLPROJECT_LLM_URL and CRAWLPROJECT_LLM_MODEL" if spec.max_model_calls else "raise max_model_calls"
        raise InvalidParameterError(f"prompt: needs a language model; {fix}, or give a schema")
    return endpoint


def proxies_of(spec: JobSpec, settings: Mapping[str, Any]) -> list[Proxy]:
    """Raises InvalidParameterError if the job needs proxies that the settings do not have."""
    if spec.proxy == "never":
        return []
    return proxies_for(read_proxies(settings.get(SETTING)), spec.proxy, spec.proxy_country)


def check_settings(spec: JobSpec, settings: Mapping[str, Any] = os.environ) -> None:
    """Raises InvalidParameterError if the job needs proxies or a language model that are not set."""
    proxies_of(spec, settings)
    endpoint_of(spec, settings)


def sealed_secrets(home: Path, spec: JobSpec) -> bytes | None:
    if not spec.has_credentials:
        return None
    from crawlproject.store.secrets import seal

    return seal(home, spec.secrets())


def restore_secrets(home: Path, job: Job, spec: JobSpec) -> JobSpec:
    """The spec with the job's stored cookies, headers and login, where it does not bring new ones."""
    if job.secrets is None:
        return spec
    from crawlproject.store.secrets import unseal

    try:
        stored = unseal(home, job.secrets)
    except InvalidParameterError:
        if spec.has_credentials:
            return spec
        raise
    return spec.stored(spec.given() | stored | spec.secrets())
