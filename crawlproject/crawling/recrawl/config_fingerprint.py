"""When two jobs can be compared, and when one may use a page that another fetched."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from crawlproject.records.errors import InvalidParameterError, JobNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.spec.credentials import are_only_preferences
from crawlproject.spec.parameter_groups import ELEMENT_PARAMETERS
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprint, ConfigFingerprints
from crawlproject.urls import split, without_anchor

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_SCOPE = ("url", "urls", "scope", "subdomains", "include", "exclude", "keep", "instruction", "depth", "breadth")
_DISCOVERY = ("sitemap", "ignore_query", "links_per_page")
_FORM = ("formats", "main_content", "markdown_engine", "chunk_size", "schema", "selectors", "prompt")
_FETCHING = ("render", "wait_for", "wait_ms", "proxy_country")
# Left out of the digest where they have these values, so that it stays that of the jobs which lacked them.
_LATER_TRAITS: tuple[tuple[str, object], ...] = (
    ("rows", "pages"),
    ("examples", {}),
    ("keep_elements", []),
    ("remove_elements", []),
    ("actions", {}),
    ("links_per_page", None),
)
_VISITOR_PREFIX = "visitor "


def fingerprint_of(spec: JobSpec) -> ConfigFingerprint:
    traits = {name: value for name, value in _traits(spec).items() if (name, value) not in _LATER_TRAITS}
    return ConfigFingerprint(_digest(traits), _visitor_digest(bool(spec.cookies or spec.login), spec.headers))


def save_fingerprint(database: Database, job: Job, spec: JobSpec) -> None:
    fingerprints, fingerprint = ConfigFingerprints(database), fingerprint_of(spec)
    fingerprints.save(job, fingerprint)
    for earlier in fingerprints.outdated(fingerprint.parameters, _VISITOR_PREFIX) if fingerprint.credentials else ():
        # Format 1 has a digest of the credentials' values. One that was sealed under another key stays unlike.
        with suppress(InvalidParameterError):
            fingerprints.save(earlier, ConfigFingerprint(fingerprint.parameters, _visitor_of(database.home, earlier)))


def named_baseline(database: Database, spec: JobSpec) -> Job:
    """The job that `since` names. Raises InvalidParameterError if it cannot be compared with."""
    try:
        job = JobStore(database).find(spec.since or "")
    except JobNotFoundError as error:
        raise InvalidParameterError(f"since: {error}") from None
    if job.status != "completed":
        raise InvalidParameterError(f"since: job {job.id} is {job.status}; name a completed job, or give since=last")
    if ConfigFingerprints(database).of(job) is None:
        raise InvalidParameterError(f"since: job {job.id} fetched nothing itself; name the job that did")
    ours, theirs = _traits(spec), _traits(spec.stored(job.parameters))
    # A list may grow and shrink.
    differing = [name for name in ours if ours[name] != theirs[name] and name != "urls"]
    if _visitor_of(database.home, job) != fingerprint_of(spec).credentials:
        differing.append("login" if spec.login else "cookies or headers")
    if differing:
        raise InvalidParameterError(
            f"since: job {job.id} differs in {', '.join(differing)}; give the same, or since=last to start afresh"
        )
    return job


class Access:
    """Sums up how a job gets at a URL. A page is reused only on the terms on which it was fetched."""

    def __init__(
        self, home: Path, job: Job, spec: JobSpec, has_spider_code: bool = False, middlewares: Sequence[str] = ()
    ) -> None:
        """`middlewares` are the user's, which may sign in or change a response."""
        self._spec = spec
        self.has_spider_code = has_spider_code
        self._credentials = _credentials_digest(home, spec)
        # A stored page must be no way round the address policy or robots.txt.
        self._terms = [job.submission.is_remote, sorted(job.allowed_networks), spec.robots, spec.picture_formats]
        self._terms += [getattr(spec, name) for name in _FETCHING]
        self._terms += [spec.actions] if spec.actions else []
        # What that code made of a page is stored with it, and must not serve a job that has no such code.
        self._terms += ["spider code"] if has_spider_code else []
        self._terms += sorted(middlewares)
        self._named_sites = {split(url).site for url in (*spec.start_urls, *spec.login_urls)}
        self._by_origin: dict[str, str] = {}

    def at(self, url: str) -> str:
        parts = split(url)
        if (digest := self._by_origin.get(parts.origin)) is None:
            credentials = self._credentials if parts.origin in self._spec.typed_origins else ""
            digest = _digest([self._terms, parts.site in self._named_sites, credentials])
            self._by_origin[parts.origin] = digest
        return digest


def _traits(spec: JobSpec) -> dict[str, Any]:
    values = {name: getattr(spec, name) for name in (*_SCOPE, *_DISCOVERY, *_FORM, *ELEMENT_PARAMETERS, *_FETCHING)}
    values |= {"rows": spec.rows, "examples": dict(spec.examples)}
    values |= {"url": spec.url and without_anchor(spec.url), "urls": list(map(without_anchor, spec.urls))}
    # By number, as the order of a list does not count here.
    values["actions"] = {str(number): step for number, step in enumerate(spec.actions)}
    values["sitemap"] = spec.sitemap if spec.reads_sitemaps else "skip"
    return {name: sorted(set(value)) if isinstance(value, list) else value for name, value in values.items()}


def _visitor_digest(has_session: bool, headers: Mapping[str, str]) -> str:
    """Whether the job signs in, and the preferences that it states. A renewed cookie or token changes neither."""
    if not has_session and not headers:
        return ""
    preferences = sorted((name.lower(), value) for name, value in headers.items() if are_only_preferences([name]))
    return _VISITOR_PREFIX + _digest([has_session or not are_only_preferences(headers), preferences])


def _visitor_of(home: Path, job: Job) -> str:
    if job.secrets is None:
        return ""
    from crawlproject.store.secrets import unseal

    secrets = unseal(home, job.secrets)
    return _visitor_digest(bool(secrets.get("cookies") or secrets.get("login")), secrets.get("headers", {}))


def _credentials_digest(home: Path, spec: JobSpec) -> str:
    if not spec.has_credentials:
        return ""
    from crawlproject.store.secrets import keyed_digest

    cookies = sorted(cookie[:4] for cookie in spec.cookies)
    headers = sorted((name.lower(), value) for name, value in spec.headers.items())
    logins = [spec.login] if spec.login else []
    return keyed_digest(home, orjson.dumps([cookies, headers, *logins], option=orjson.OPT_SORT_KEYS))


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]
