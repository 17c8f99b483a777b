"""What a subclass of the site spider, and the project's settings, add to a job's parameters."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings

from crawlproject.project import chosen
from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Job
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database

_OURS = "crawlproject.spiders.site"
# Subclasses had arguments of these names before the job did, and keep them.
_LATER_PARAMETERS = {"login", "actions"}
# In Scrapy, 0 means no limit.
_LIMITS = {
    "DEPTH_LIMIT": "depth",
    "CLOSESPIDER_PAGECOUNT": "max_pages",
    "CLOSESPIDER_ITEMCOUNT": "max_items",
    "CLOSESPIDER_TIMEOUT": "max_seconds",
    "DOWNLOAD_DELAY": "delay",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "concurrency",
}


def own_classes(spider_class: type[Spider]) -> list[type]:
    """The classes that the user has put on top of ours."""
    classes = spider_class.__mro__
    return list(classes[: next(index for index, each in enumerate(classes) if each.__module__ == _OURS)])


def own_arguments(spider_class: type[Spider], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are no job parameter, and that the subclass has as an attribute or names in `__init__`."""
    known: set[str] = set()
    for each in own_classes(spider_class):
        methods = {name for name in _LATER_PARAMETERS if callable(vars(each).get(name))}
        known |= {*vars(each), *inspect.get_annotations(each)} - methods
        known |= set(inspect.signature(vars(each)["__init__"]).parameters) if "__init__" in vars(each) else set()
    known -= JobSpec.model_fields.keys() - _LATER_PARAMETERS
    return {name: value for name, value in arguments.items() if name in known}


def stored_arguments(database: Database, job: Job) -> dict[str, Any]:
    if job.submission.spider_arguments is None:
        return {}
    from crawlproject.store.secrets import unseal_object

    return dict(unseal_object(database.home, job.submission.spider_arguments))


def start_parameters(spider: Spider) -> dict[str, Any]:
    """Whoever writes `start_urls` expects the rules, and not the start page's folder, to bound the crawl."""
    urls = list(spider.start_urls)
    scope = {"scope": "domain" if getattr(spider, "allowed_domains", None) else "host"}
    return {"url": urls[0], **scope} if len(urls) == 1 else {"urls": urls} if urls else {}


def with_defaults(spec: JobSpec, settings: BaseSettings, spider: Spider | None) -> JobSpec:
    """Scrapy's settings give the defaults of the parameters that match them. `spider` is one of a subclass.

    Raises InvalidParameterError.
    """
    defaults: dict[str, Any] = {}
    for setting, name in _LIMITS.items():
        if (value := chosen(settings, setting)) not in (None, 0, "0", ""):
            try:
                defaults[name] = getattr(JobSpec.parse({"url": "https://site.test/", name: value}), name)
            except InvalidParameterError as error:
                raise InvalidParameterError(f"{setting}, which sets {error}") from None
    if chosen(settings, "ROBOTSTXT_OBEY") is not None:
        defaults["robots"] = settings.getbool("ROBOTSTXT_OBEY")
    if spider is not None:
        _check_subclass(spider, spec)
        if getattr(spider, "has_own_callbacks", False):
            defaults["sitemap"] = "skip"
    return spec.model_copy(
        update={name: value for name, value in defaults.items() if name not in spec.model_fields_set}
    )


def _check_subclass(spider: Spider, spec: JobSpec) -> None:
    name = type(spider).__name__
    if not hasattr(spider, "has_own_callbacks"):
        raise InvalidParameterError(f"{name}: its __init__ must call super().__init__()")
    for rule in getattr(spider, "rules", ()):
        for method in (rule.callback, rule.errback, rule.process_links, rule.process_request):
            if isinstance(method, str) and not hasattr(spider, method):
                raise InvalidParameterError(f"{name}: a rule names {method!r}, and it has no such method")
    for each in own_classes(type(spider)):
        if start := next((start for start in ("start", "start_requests") if start in vars(each)), None):
            raise InvalidParameterError(f"{name}: a job makes its own first requests; give start_urls, not {start}()")
    if getattr(spider, "has_own_callbacks", False) and (spec.changes_only or spec.merge):
        parameter = "merge" if spec.merge else "changes_only"
        raise InvalidParameterError(f"{parameter}: knows pages, and not the items of {name}'s callbacks; leave it out")
