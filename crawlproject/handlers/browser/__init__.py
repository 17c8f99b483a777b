"""The download handler that renders pages in Chromium. Nothing of the browser loads until a page needs it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlproject.crawling.fetch.steps import ListingSteps
from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.handlers.browser.rendering import Rendering
from crawlproject.handlers.proxies import proxy_of
from crawlproject.handlers.responses import response_for
from crawlproject.request_meta import attempt_of

if TYPE_CHECKING:
    from crawlproject.handlers.browser.browsers import Browsers


class BrowserDownloadHandler:
    """Settings: `CRAWLPROJECT_BROWSER`, and scrapy-playwright's `PLAYWRIGHT_LAUNCH_OPTIONS`."""

    lazy = True

    def __init__(self, browsers: Browsers, crawler: Crawler) -> None:
        self._crawler = crawler
        self._browsers = browsers

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        from crawlproject.handlers.browser.browsers import Browsers
        from crawlproject.spiders.site import site_spider

        spider = site_spider(crawler)
        return cls(Browsers(crawler.settings, spider.run.spec, spider.network), crawler)

    async def download_request(self, request: Request) -> Response:
        rendering = Rendering(request.url, proxy_of(request))
        if attempt := attempt_of(request):
            awaits_check = attempt.block == "check" and attempt.document is None
            rendering = rendering._replace(document=attempt.document, awaits_check=awaits_check, tries=attempt.tries)
            rendering = self._for_fetch(rendering, attempt.fetch)
        return response_for(request, await self._browsers.render(rendering))

    async def close(self) -> None:
        await self._browsers.close()

    def _for_fetch(self, rendering: Rendering, fetch: Fetch) -> Rendering:
        from crawlproject.scheduler import frontier_scheduler
        from crawlproject.spiders.site import site_spider

        run, scheduler = site_spider(self._crawler).run, frontier_scheduler(self._crawler)
        is_paged = fetch.purpose != "check" and not run.job.explores
        return rendering._replace(
            steps=ListingSteps(run, fetch, scheduler.pace_at(fetch.url), scheduler.robots) if is_paged else None,
            came_from=fetch.entry.url if fetch.entry and fetch.entry.url != fetch.url else None,
            is_start=fetch.purpose == "start",
            may_be_anchor=fetch.may_be_anchor,
        )
