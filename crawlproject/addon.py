"""Give Scrapy's own components back to other spiders, such as those of `scrapy shell` and `scrapy fetch`."""

from __future__ import annotations

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import Settings, default_settings

from crawlproject.spiders.site import SiteSpider

_REPLACED = (
    "SCHEDULER",
    "RESPONSE_MAX_ACTIVE_SIZE",
    "DOWNLOAD_HANDLERS_BASE",
    "DOWNLOADER_MIDDLEWARES_BASE",
    "SPIDER_MIDDLEWARES_BASE",
    "EXTENSIONS_BASE",
)
_ADDED_TO = ("DOWNLOAD_HANDLERS_BY_NAME", "DOWNLOADER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS", "FEED_STORAGES")


class OtherSpidersAddon:
    """Our components need a job. What the user added beside them stays."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if issubclass(crawler.spidercls, SiteSpider):
            raise NotConfigured
        return cls()

    def update_settings(self, settings: Settings) -> None:
        for name in _REPLACED:
            settings.set(name, getattr(default_settings, name), "project")
        for name in _ADDED_TO:
            others = {key: value for key, value in settings.getdict(name).items() if not _is_ours(key, value)}
            settings.set(name, others, settings.getpriority(name) or "project")


def _is_ours(*parts: object) -> bool:
    return any(isinstance(part, str) and part.startswith("crawlproject.") for part in parts)
