"""When two jobs can be compared, and when one may use a page that another fetched."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from crawlproject.model.credentials import are_only_preferences
from crawlproject.model.errors import InvalidParameterError, JobNotFoundError
from crawlproject.model.jobs import Job
from crawlproject.model.urls import split
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.likenesses import Likeness, Likenesses

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

_SCOPE = ("url", "urls", "scope", "subdomains", "include", "exclude", "keep", "instruction", "depth", "breadth")
_DISCOVERY = ("sitemap", "ignore_query")
_FORM = ("formats", "main_content", "markdown_engine", "chunk_size", "schema", "selectors", "prompt")
_FETCHING = ("render", "wait_for", "wait_ms", "proxy_country")
_VISITOR_PREFIX = "visitor "


def likeness_of(spec: JobSpec) -> Likeness:
    return Likeness(_digest(_traits(spec)), _visitor_digest(bool(spec.cookies), spec.headers))


def save_likeness(database: Database, job: Job, spec: JobSpec) -> None:
    likenesses, likeness = Likenesses(database), likeness_of(spec)
    likenesses.save(job, likeness)
    for earlier in likenesses.outdated(likeness.parameters, _VISITOR_PREFIX) if likeness.credentials else ():
        # Format 1 has a digest of the credentials' values. One that was sealed under another key stays unlike.
        with suppress(InvalidParameterError):
            likenesses.save(earlier, Likeness(likeness.parameters, _visitor_of(database.home, earlier)))


def named_baseline(database: Database, spec: JobSpec) -> Job:
    """The job that `since` names. Raises InvalidParameterError if it cannot be compared with."""
    try:
        job = JobStore(database).find(spec.since or "")
    except JobNotFoundError as error:
        raise InvalidParameterError(f"since: {error}") from None
    if job.status != "completed":
        raise InvalidParameterError(f"since: job {job.id} is {job.status}; name a completed job, or give since=last")
    if Likenesses(database).of(job) is None:
        raise InvalidParameterError(f"since: job {job.id} fetched nothing itself; name the job that did")
    ours, theirs = _traits(spec), _traits(spec.parse(job.parameters))
    # A list may grow and shrink.
    differing = [name for name in ours if ours[name] != theirs[name] and name != "urls"]
    if _visitor_of(database.home, job) != likeness_of(spec).credentials:
        differing.append("cookies or headers")
    if differing:
        raise InvalidParameterError(
            f"since: job {job.id} differs in {', '.join(differing)}; give the same, or since=last to start afresh"
        )
    return job


class Access:
    """Sums up how a job gets at a URL. A page is reused only on the terms on which it was fetched."""

    def __init__(self, home: Path, job: Job, spec: JobSpec) -> None:
        self._spec = spec
        self._credentials = _credentials_digest(home, spec)
        # A stored page must be no way round the address policy or robots.txt.
        self._terms = [job.submission.is_remote, sorted(job.allowed_networks), spec.robots, spec.picture_formats]
        self._terms += [getattr(spec, name) for name in _FETCHING]
        self._named_sites = {split(url).site for url in spec.start_urls}
        self._by_origin: dict[str, str] = {}

    def at(self, url: str) -> str:
        parts = split(url)
        if (digest := self._by_origin.get(parts.origin)) is None:
            credentials = self._credentials if parts.origin in self._spec.typed_origins else ""
            digest = _digest([self._terms, parts.site in self._named_sites, credentials])
            self._by_origin[parts.origin] = digest
        return digest


def _traits(spec: JobSpec) -> dict[str, Any]:
    values = {name: getattr(spec, name) for name in (*_SCOPE, *_DISCOVERY, *_FORM, *_FETCHING)}
    values["sitemap"] = spec.sitemap if spec.reads_sitemaps else "skip"
    return {name: sorted(set(value)) if isinstance(value, list) else value for name, value in values.items()}


def _visitor_digest(has_cookies: bool, headers: Mapping[str, str]) -> str:
    """Whether the job signs in, and the preferences that it states. A renewed cookie or token changes neither."""
    if not has_cookies and not headers:
        return ""
    preferences = sorted((name.lower(), value) for name, value in headers.items() if are_only_preferences([name]))
    return _VISITOR_PREFIX + _digest([has_cookies or not are_only_preferences(headers), preferences])


def _visitor_of(home: Path, job: Job) -> str:
    if job.secrets is None:
        return ""
    from crawlproject.store.secrets import unseal

    secrets = unseal(home, job.secrets)
    return _visitor_digest(bool(secrets.get("cookies")), secrets.get("headers", {}))


def _credentials_digest(home: Path, spec: JobSpec) -> str:
    if not spec.has_credentials:
        return ""
    from crawlproject.store.secrets import keyed_digest

    cookies = sorted(cookie[:4] for cookie in spec.cookies)
    headers = sorted((name.lower(), value) for name, value in spec.headers.items())
    return keyed_digest(home, orjson.dumps([cookies, headers]))


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]
