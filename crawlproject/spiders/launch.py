"""Run a job's spider as the whole work of this process."""

from __future__ import annotations

from collections.abc import Callable

from scrapy import signals
from scrapy.crawler import CrawlerProcessBase

from crawlproject.items import PageItem
from crawlproject.readers.memory import tune_memory
from crawlproject.runner.job_run import JobRun
from crawlproject.spiders.site import SiteSpider


def run_spider(process: CrawlerProcessBase, run: JobRun, on_item: Callable[[PageItem], None] | None = None) -> None:
    def item_scraped(item: PageItem) -> None:
        if on_item is not None:
            on_item(item)

    try:
        crawler = process.create_crawler(SiteSpider)
        crawler.settings.set("CRAWLPROJECT_OWNS_PROCESS", True)
        if on_item is not None:
            crawler.signals.connect(item_scraped, signals.item_scraped)
        process.crawl(crawler, run=run)
        tune_memory()
        process.start(install_signal_handlers=False)
    finally:
        run.close()
