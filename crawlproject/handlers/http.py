"""The download handlers that need no browser.

Settings: `DOWNLOAD_MAXSIZE` (after decompression), `DOWNLOAD_TIMEOUT` and `DOWNLOAD_VERIFY_CERTIFICATES`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlproject.handlers.proxies import proxy_of
from crawlproject.handlers.responses import response_for
from crawlproject.net.body import BodyRule
from crawlproject.net.curl.chains import send_completing_chain
from crawlproject.net.curl.client import Client
from crawlproject.net.curl.transfer import Outgoing
from crawlproject.net.network import Network
from crawlproject.records.fetching import Tool
from crawlproject.records.visits import Reply
from crawlproject.request_meta import attempt_of
from crawlproject.scope.file_types import DOCUMENT_ENDINGS, TABLE_ENDINGS, has_ending
from crawlproject.spec.credentials import Cookie
from crawlproject.spiders.site import site_spider
from crawlproject.urls import split

if TYPE_CHECKING:
    from crawlproject.net.curl.impersonation import ImpersonatingClient

_BODY_RULES: dict[str, BodyRule] = {
    "page": "pages_only",
    "example": "pages_only",
    "check": "pages_only",
    "robots": "start_only",
}


class CurlDownloadHandler:
    lazy = True
    tool: ClassVar[Tool] = "http"

    def __init__(self, network: Network, client: Client | ImpersonatingClient) -> None:
        self._network = network
        self._client = client

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        network = site_spider(crawler).network
        return cls(network, Client(network))

    async def download_request(self, request: Request) -> Response:
        proxy = proxy_of(request)
        headers = [
            b"%s: %s" % (name, value)
            for name, values in dict.items(request.headers)
            for value in values
            if name.lower() != b"proxy-authorization"
        ]
        if request.cookies:
            self._network.identities.at(request.url).jar.add(_cookies_of(request))
        outgoing = Outgoing(request.url, headers, _body_rule(request), proxy, request.method, request.body)
        reply = await send_completing_chain(self._network, self._client.send, outgoing)
        return response_for(request, Reply(reply.status, reply.headers, reply.body, self.tool, proxy is not None))

    async def close(self) -> None:
        await self._client.close()


class ImpersonatingDownloadHandler(CurlDownloadHandler):
    tool = "impersonate"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        from crawlproject.net.curl.impersonation import ImpersonatingClient

        network = site_spider(crawler).network
        return cls(network, ImpersonatingClient(network))


def _body_rule(request: Request) -> BodyRule:
    if (attempt := attempt_of(request)) is None or attempt.fetch.takes_any_type:
        return "whole"
    rule = _BODY_RULES.get(attempt.fetch.purpose, "whole")
    # Servers that look into such a file call it a ZIP archive.
    if rule == "pages_only" and has_ending(request.url, DOCUMENT_ENDINGS):
        return "small_table" if attempt.fetch.is_discovered and has_ending(request.url, TABLE_ENDINGS) else "whole"
    return rule


def _cookies_of(request: Request) -> list[Cookie]:
    """`Request.cookies`, for the request's own host."""
    given = request.cookies
    pairs = given.items() if isinstance(given, dict) else [(cookie["name"], cookie["value"]) for cookie in given]
    host = split(request.url).host
    return [Cookie(_text(name), _text(value), host) for name, value in pairs]


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
