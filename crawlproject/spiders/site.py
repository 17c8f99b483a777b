"""The one spider. Its arguments are the job parameters."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spiders import CrawlSpider, Rule

from crawlproject.content.media_types import may_be_page
from crawlproject.frontier.visit_book import Fetch
from crawlproject.handlers.responses import reply_of
from crawlproject.items import PageItem
from crawlproject.model.errors import PageError, StorageError
from crawlproject.net.addresses import AddressPolicy
from crawlproject.net.body import BodyLimits
from crawlproject.net.network import Network
from crawlproject.readers.pool import ReaderPool
from crawlproject.runner.job_run import JobRun
from crawlproject.spiders.arguments import run_from_arguments
from crawlproject.spiders.link_extractor import JobLinkExtractor


class SiteSpider(CrawlSpider):
    name = "site"
    _logs_requests = False

    def __init__(self, run: JobRun, network: Network) -> None:
        self.run = run
        self.network = network
        self.job_id = run.job.id
        self._extractor = JobLinkExtractor(run.spec)
        self.rules = (Rule(self._extractor, self.parse_page, follow=run.spec.follows_links),)
        self._crawling: asyncio.Task[None] | None = None
        self._downloads: set[asyncio.Task[None]] = set()
        super().__init__()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        run = kwargs.get("run")
        if not isinstance(run, JobRun):
            run = run_from_arguments(crawler.settings, kwargs, ReaderPool())
        settings = crawler.settings
        network = Network(
            run.spec,
            AddressPolicy([] if run.job.submission.is_remote else run.spec.start_urls, run.job.allowed_networks),
            BodyLimits(settings.getint("DOWNLOAD_MAXSIZE"), may_be_page),
            settings.getfloat("DOWNLOAD_TIMEOUT"),
            settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
        )
        spider = super().from_crawler(crawler, run, network)
        # Scrapy filters by level only after it has made the record.
        spider._logs_requests = settings.get("LOG_LEVEL") in ("DEBUG", logging.DEBUG)
        crawler.signals.connect(network.close, signals.engine_stopped)
        crawler.signals.connect(run.close, signals.engine_stopped)
        if _starts_assistants(run, settings):
            from crawlproject.spiders.assistants import LocalAssistants

            crawler.signals.connect(LocalAssistants(run, settings).end, signals.engine_stopped, weak=False)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        self._crawling = asyncio.create_task(self.run.crawl(self._extractor.rules, self._send, self._emit))
        self._crawling.add_done_callback(self._close_engine)
        return
        yield  # Scrapy wants a generator, but requests come from the frontier.

    def parse_page(self, response: Response) -> None:
        self.run.answered(response.meta["fetch"], reply_of(response))

    async def wind_up(self) -> None:
        if self._crawling is not None and not self._crawling.done():
            self.run.abort("user")
            await self._crawling

    def _send(self, fetch: Fetch) -> None:
        request = Request(fetch.url, self.parse_page, meta={"fetch": fetch, "verbatim_url": True})
        download = asyncio.create_task(self._download(request, fetch))
        self._downloads.add(download)
        download.add_done_callback(self._downloads.discard)

    async def _download(self, request: Request, fetch: Fetch) -> None:
        """Straight to the downloader middlewares. The engine's queues would add a third to the cost of a request."""
        downloader = self.crawler.engine.downloader
        try:
            result = await downloader.middleware.download_async(downloader.handlers.download_request_async, request)
        except PageError as error:
            self.run.answered(fetch, error)
        except Exception as error:
            self.logger.debug("Downloading %s failed", request.url, exc_info=True)
            self.run.answered(fetch, PageError.from_unforeseen("download_error", error))
        else:
            if isinstance(result, Request):
                self.run.answered(fetch, None)
                return
            result.request = request
            if self._logs_requests:
                self.logger.debug("Crawled (%d) %s", result.status, request.url)
            self.crawler.signals.send_catch_log(
                signals.response_received, response=result, request=request, spider=self
            )
            self.parse_page(result)

    async def _emit(self, item: PageItem) -> None:
        """As Scrapy's scraper does it, except that a row which cannot be written fails the job."""
        send = self.crawler.signals.send_catch_log_async
        try:
            item = await self.crawler.engine.scraper.itemproc.process_item_async(item)
        except DropItem as reason:
            await send(signals.item_dropped, item=item, response=None, spider=self, exception=reason)
            return
        write_errors = (OSError, StorageError)
        for _, result in await send(signals.item_scraped, item=item, response=None, spider=self, dont_log=write_errors):
            if isinstance(result, OSError):
                raise StorageError(f"cannot write the output: {result.strerror or result}")
            if isinstance(result, Exception):
                raise result

    def _close_engine(self, _: object) -> None:
        for download in self._downloads:
            download.cancel()
        job = self.run.job
        reason = job.error_code or job.stop_reason or ("incomplete" if job.exit_status else "finished")
        closing = self.crawler.engine.close_spider_async(reason=reason, error=bool(job.error_code))
        self._closing = asyncio.ensure_future(closing)


def _starts_assistants(run: JobRun, settings: BaseSettings) -> bool:
    fetches_many = run.job.source is None and run.spec.kind != "scrape"
    is_shared = run.owns_job and run.spec.workers > 1 and fetches_many
    return is_shared and not settings.getbool("CRAWLPROJECT_ASSISTANTS_ARE_PLACED")


def site_spider(crawler: Crawler) -> SiteSpider:
    assert isinstance(crawler.spider, SiteSpider), "crawlproject's components serve the site spider only"
    return crawler.spider
