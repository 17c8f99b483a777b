"""The headers of each request, chosen anew at each hop, and notice of a page that would get no cookie."""

from __future__ import annotations

import logging
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlproject.model.errors import PageError
from crawlproject.model.urls import is_sign_in_url, page_url
from crawlproject.net.identities import Identities
from crawlproject.spiders.site import site_spider

logger = logging.getLogger(__name__)


class RequestHeadersMiddleware:
    """`USER_AGENT` and `DEFAULT_REQUEST_HEADERS` go everywhere; the job's `headers` only to the typed origin."""

    def __init__(self, defaults: dict[str, str], identities: Identities) -> None:
        self._defaults = [(name.encode(), value.encode()) for name, value in defaults.items()]
        self._identities = identities
        self._has_seen_page = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        defaults = {"User-Agent": settings["USER_AGENT"], **settings.getdict("DEFAULT_REQUEST_HEADERS")}
        return cls(defaults, site_spider(crawler).network.identities)

    def process_request(self, request: Request) -> None:
        # The other handlers bring a browser's own.
        if request.meta.get("download_handler", "http") == "http":
            for name, value in self._defaults:
                if name not in request.headers:
                    request.headers[name] = value
        fetch = request.meta.get("fetch")
        if fetch is not None and fetch.is_for_page and self._identities.have_cookies_expired(request.url):
            raise PageError("credentials_expired", "every cookie is past its expiry date")
        if fetch is not None and fetch.validators and not fetch.needs_browser:
            request.headers.update(fetch.validators)
        if own := self._identities.at(request.url).headers:
            request.headers.update(own)

    def process_response(self, request: Request, response: Response) -> Response:
        """Only the first page's answer shows whether the site redirects to where the cookies apply."""
        fetch = request.meta.get("fetch")
        if not self._has_seen_page and fetch is not None and fetch.is_for_page and not _leads_on(response):
            self._has_seen_page = True
            if cause := self._identities.why_no_cookie_at(request.url):
                logger.warning("%s was fetched without your cookies: %s", request.url, cause)
        return response


def _leads_on(response: Response) -> bool:
    """Whether it is a redirect, other than to a sign-in page."""
    location = response.headers.get("Location") if 300 <= response.status < 400 else None
    target = page_url(response.url, location.decode("latin-1")) if location else None
    return target is not None and not is_sign_in_url(target)
