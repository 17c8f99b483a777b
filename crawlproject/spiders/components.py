"""The Scrapy components that the site spider runs on, in the order in which a page meets them."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.conf import closest_scrapy_cfg

from crawlproject import settings as our_settings

_CORE = {
    "SCHEDULER": "crawlproject.scheduler.FrontierScheduler",
    "DOWNLOADER": "crawlproject.downloader.JobDownloader",
    "ITEM_PROCESSOR": "crawlproject.pipelines.processor.RowProcessor",
}
# These replace Scrapy's. Redirects, depth and scope are the frontier's, and cookies and compression the handler's.
_BASES: dict[str, dict[str, Any]] = {
    # A request passes them downwards and its response upwards. The user's belong between 0 and 1000.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "crawlproject.middlewares.page_cache.PageCacheMiddleware": -60,
        "crawlproject.middlewares.robots.RobotsMiddleware": -50,
        "crawlproject.middlewares.optional.Login": -45,
        "crawlproject.middlewares.fallback.FallbackMiddleware": -40,
        "crawlproject.middlewares.parse.ParseMiddleware": -30,
        "crawlproject.middlewares.retry.RetryMiddleware": -20,
        "crawlproject.middlewares.headers.DefaultHeadersMiddleware": -10,
        "crawlproject.middlewares.optional.Cookies": 700,
        "crawlproject.middlewares.optional.HttpCache": 900,
        "crawlproject.middlewares.revalidation.RevalidationMiddleware": 2000,
        "crawlproject.middlewares.credentials.CredentialsMiddleware": 2010,
    },
    "DOWNLOAD_HANDLERS_BASE": dict.fromkeys(("http", "https"), "crawlproject.handlers.http.CurlDownloadHandler"),
    "SPIDER_MIDDLEWARES_BASE": {"crawlproject.middlewares.frontier.FrontierMiddleware": -10},
    "ITEM_PIPELINES_BASE": {
        "crawlproject.pipelines.markdown.MarkdownPipeline": -30,
        "crawlproject.pipelines.data.DataPipeline": -20,
        "crawlproject.pipelines.changes.ChangesPipeline": -10,
        "crawlproject.pipelines.jsonl.JsonlPipeline": 2000,
        "crawlproject.pipelines.webhook.WebhookPipeline": 2010,
    },
    "EXTENSIONS_BASE": {
        "scrapy.extensions.corestats.CoreStats": 0,
        "scrapy.extensions.logcount.LogCount": 0,
        "scrapy.extensions.logstats.LogStats": 0,
        "scrapy.extensions.feedexport.FeedExporter": 0,
        "crawlproject.extensions.limits.LimitExtension": 0,
        "crawlproject.extensions.limits.OtherLimits": 0,
        "crawlproject.extensions.stop.StopExtension": 0,
        "crawlproject.extensions.progress.ProgressExtension": 0,
    },
}
# Ours, in the place of a platform's components.
_REPLACEMENTS = {"sh_scrapy.extension.HubstorageExtension": "crawlproject.extensions.zyte.ZyteItems"}
# These join Scrapy's and the user's.
_ADDITIONS = {
    "DOWNLOAD_HANDLERS_BY_NAME": {
        "impersonate": "crawlproject.handlers.http.ImpersonatingDownloadHandler",
        "browser": "crawlproject.handlers.browser.BrowserDownloadHandler",
    },
    "FEED_STORAGES": dict.fromkeys(("", "file", "stdout"), "crawlproject.extensions.feed_storage.JobFileFeedStorage"),
    "FEED_EXPORTERS": {
        **dict.fromkeys(
            ("jsonl", "jsonlines", "jl", "ndjson"), "crawlproject.extensions.feed_formats.JsonLinesExporter"
        ),
        "csv": "crawlproject.extensions.feed_formats.CsvExporter",
        "xml": "crawlproject.extensions.feed_formats.XmlExporter",
    },
}


def install_components(settings: BaseSettings) -> None:
    """Also in a project whose settings know nothing of ours. There, ours fill in what the user has not set."""
    for name in filter(str.isupper, dir(our_settings)):
        # The event loop is running by now.
        if (
            name != "ASYNCIO_EVENT_LOOP"
            and not settings.getpriority(name)
            and not isinstance(settings[name], BaseSettings)
        ):
            settings.set(name, getattr(our_settings, name), "addon")
    settings.setdict(_CORE, "cmdline")
    for name, components in _BASES.items():
        # A platform's, such as Zyte's, stay. Not its spider middlewares, which would turn revalidation off.
        stock = getattr(default_settings, name)
        others = {} if name.startswith("SPIDER") else settings.getdict(name)
        components = {
            _REPLACEMENTS.get(path, path): value for path, value in others.items() if path not in stock
        } | components
        # Each entry has the lowest priority, as Scrapy's own have, so that the user's win over them.
        settings.set(name, BaseSettings(components, "default"), "cmdline")
    for name, ours in _ADDITIONS.items():
        settings.set(name, ours | settings.getdict(name), settings.getpriority(name) or "addon")
    if settings.getbool("HTTPCACHE_ENABLED") and not closest_scrapy_cfg():
        # Scrapy would find no folder for it, and turn it off.
        settings.set("HTTPCACHE_DIR", str(Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute()), "cmdline")
    if settings.get("LOG_LEVEL") not in ("DEBUG", logging.DEBUG):
        # These log each request, and Scrapy filters by level only after it has made the record.
        levels = dict.fromkeys(("scrapy.core.engine", "crawlproject.downloader"), "INFO")
        settings.set("LOG_LEVELS", levels | settings.getdict("LOG_LEVELS"), "cmdline")
