"""Load each origin's robots.txt once, and judge URLs by it (RFC 9309)."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from crawlproject.crawling.frontier.fetch import Fetch, Fetcher, OnResult
from crawlproject.crawling.frontier.sitemaps import ROBOTS_PATH
from crawlproject.net.retries import MAX_RETRY_AFTER
from crawlproject.net.robots import RobotsRules
from crawlproject.records.visits import CANCELLED, Cancelled, FetchResult, Outline, Reading, Visit
from crawlproject.urls import page_url, split

AGENT = "crawlproject"
_MAX_REDIRECTS = 5
# The rules, or the visit that stands for each of the origin's URLs because there are none to be had.
Loaded = asyncio.Future[RobotsRules | Visit]


class Robots:
    """Fetches and keeps the robots.txt rules of each origin.

    `set_delay` is told the crawl delay of each origin.
    """

    def __init__(self, fetcher: Fetcher, set_delay: Callable[[str, float], None]) -> None:
        self._fetcher = fetcher
        self._set_delay = set_delay
        self._by_origin: dict[str, Loaded] = {}

    def load(self, url: str) -> Loaded:
        """The future is cancelled if a stop gives the file up."""
        origin = split(url).origin
        if origin not in self._by_origin:
            self._by_origin[origin] = asyncio.get_running_loop().create_future()
            self._fetch(origin, origin + ROBOTS_PATH, redirects=0)
        return self._by_origin[origin]

    def is_known_to_allow(self, url: str) -> bool:
        """False too while the origin's file has not been loaded."""
        loaded = self.load(url)
        return loaded.done() and not loaded.cancelled() and refusal(loaded.result(), url) is None

    def list_sitemaps(self, url: str, on_result: OnResult) -> None:
        """Answer a fetch of robots.txt with the sitemaps that it names."""
        self.load(url).add_done_callback(lambda loaded: on_result(_sitemaps_in(loaded, url)))

    def _fetch(self, origin: str, url: str, redirects: int) -> None:
        self._fetcher.submit(Fetch(origin, url, "robots"), partial(self._fetched, origin, redirects))

    def _fetched(self, origin: str, redirects: int, result: FetchResult) -> None:
        if isinstance(result, Cancelled):
            self._by_origin[origin].cancel()
        elif result.visit.outcome == "redirect" and result.visit.detail and redirects < _MAX_REDIRECTS:
            self._fetch(origin, result.visit.detail, redirects + 1)
        else:
            rules = _rules_from(result, was_redirected=redirects > 0)
            if isinstance(rules, RobotsRules) and rules.crawl_delay <= MAX_RETRY_AFTER:
                self._set_delay(origin + "/", rules.crawl_delay)
            self._by_origin[origin].set_result(rules)


def refusal(rules: RobotsRules | Visit, url: str) -> Visit | None:
    """The URL's visit, if it may not be fetched."""
    if isinstance(rules, Visit):
        return rules._replace(url=url)
    if rules.crawl_delay > MAX_RETRY_AFTER:
        detail = f"robots.txt asks for {rules.crawl_delay:g} s between requests; robots=false ignores it"
        return Visit(url, "failed", reason="rate_limited", detail=detail)
    return None if rules.allows(url) else Visit(url, "refused", reason="robots_txt")


def _sitemaps_in(loaded: Loaded, url: str) -> FetchResult:
    if loaded.cancelled():
        return CANCELLED
    if isinstance(rules := loaded.result(), Visit):
        return Reading(rules._replace(url=url))
    sitemaps = [sitemap for name in rules.sitemaps if (sitemap := page_url(url, name))]
    return Reading(Visit(url, "listing", outline=Outline([], sitemaps).pack()))


def _rules_from(reading: Reading, was_redirected: bool) -> RobotsRules | Visit:
    visit = reading.visit
    if visit.reason == "private_address" and not was_redirected:
        return visit
    status = visit.http_status
    if visit.outcome != "failed" or (status is not None and status < 500 and status != 429):
        return RobotsRules(reading.body, AGENT)
    if status is None:
        return visit
    detail = f"robots.txt answered {status}, which forbids crawling until it is back; robots=false ignores it"
    return Visit(visit.url, "failed", reason="robots_unreachable", detail=detail)
