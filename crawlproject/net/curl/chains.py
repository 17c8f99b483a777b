"""Ask a site again once the intermediate certificates that it leaves out have been fetched, as browsers do."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from crawlproject.net.curl.client import Client
from crawlproject.net.curl.transfer import Outgoing, UnknownIssuerError
from crawlproject.net.network import Network
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.records.errors import PageError
from crawlproject.records.visits import Reply
from crawlproject.urls import page_url, split
from crawlproject.version import __version__

_HEADERS = [f"User-Agent: crawlproject/{__version__}".encode()]
_SECONDS = 15
_MOST_REQUESTS = 4


async def send_completing_chain(
    network: Network, send: Callable[[Outgoing], Awaitable[Reply]], request: Outgoing
) -> Reply:
    """Raises PageError."""
    try:
        return await send(request)
    except UnknownIssuerError:
        if not await network.trust.complete_chain(split(request.url).origin, partial(_find_links, network, request)):
            raise
    return await send(request)


async def _find_links(network: Network, request: Outgoing, known: list[bytes]) -> list[bytes]:
    from crawlproject.net.tls.issuers import missing_links

    async with Client(network) as client:
        served = await client.served_certificates(request, verifies=False)
        return await missing_links(served, known, partial(_download, network, client, request.proxy))


async def _download(network: Network, client: Client, proxy: Proxy | None, url: str) -> bytes:
    """The site chooses the address, so it is held to the address policy, and only the start of a long file is read."""
    try:
        async with asyncio.timeout(_SECONDS):
            for _ in range(_MOST_REQUESTS):
                # These addresses are plain http, even on a network that has only HTTPS_PROXY.
                way = proxy or network.environment_proxies.proxy_for(split(url), takes_any=True)
                reply = await client.send(Outgoing(url, _HEADERS, "start_only", way))
                if reply.status == 200:
                    return reply.body
                if reply.status < 500:
                    location = reply.header("location")
                    if not (target := location and page_url(url, location)):
                        break
                    url = target
    except TimeoutError:
        raise PageError("timeout", f"no answer within {_SECONDS} s") from None
    raise PageError("http_error", f"HTTP {reply.status}")
