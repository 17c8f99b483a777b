"""The proxy of a request, as Scrapy's users and plugins name it."""

from __future__ import annotations

import base64
from dataclasses import replace
from functools import lru_cache

from scrapy import Request

from crawlproject.net.proxy.proxies import Proxy, parse_proxy
from crawlproject.records.errors import PageError
from crawlproject.request_meta import attempt_of


def proxy_of(request: Request) -> Proxy | None:
    """From `meta["proxy"]`, with its login there or in a Proxy-Authorization header. Raises PageError."""
    if not (url := request.meta.get("proxy")):
        return None
    authorization, attempt = request.headers.get("Proxy-Authorization"), attempt_of(request)
    if authorization is None and attempt and attempt.proxy and attempt.proxy.curl_url == url:
        return attempt.proxy  # It has its session, which a URL cannot hold.
    return _proxy(str(url), authorization)


@lru_cache(maxsize=1024)
def _proxy(url: str, authorization: bytes | None) -> Proxy:
    if (proxy := parse_proxy(url)) is None:
        # It may hold a password, so it is not shown.
        raise PageError("bad_proxy", 'meta["proxy"] is not a proxy; write it like http://user:password@host:8080')
    if authorization is None:
        return proxy
    user, _, password = base64.b64decode(authorization.split()[-1]).decode("latin-1").partition(":")
    return replace(proxy, user=user, password=password)
