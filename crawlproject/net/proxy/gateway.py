"""A proxy on loopback that the browser and the impersonating client must use, so that each connection is checked."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Coroutine, Sequence
from contextlib import closing

from crawlproject.net import open_files
from crawlproject.net.proxy.environment import EnvironmentProxies
from crawlproject.net.proxy.gateway_port import GatewayPort, empty_response
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.proxy.tunnels import (
    END_OF_HEAD,
    LOGIN_REFUSED,
    Stream,
    open_proxy,
    open_tunnel,
    proxy_error,
    proxy_login,
    status_in,
)
from crawlproject.net.targets import Targets
from crawlproject.records.errors import PageError
from crawlproject.urls import UrlParts, page_url, split

_CONNECT_SECONDS = 15
_BLOCK = 2**16
_MAX_REMEMBERED = 1000
_CONNECTION_HEADERS = (b"connection:", b"keep-alive:", b"proxy-connection:", b"proxy-authorization:")
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d{1,12})", re.IGNORECASE)


class Gateway:
    """It serves those who have the password in `address`. On their hosts, only `cookie_origins` get cookies."""

    def __init__(
        self,
        port: GatewayPort,
        targets: Targets,
        proxy: Proxy | None,
        cookie_origins: frozenset[str] = frozenset(),
        environment: EnvironmentProxies | None = None,
    ) -> None:
        self._targets = targets
        self._proxy = proxy
        self._environment = environment or EnvironmentProxies()
        self._cookie_origins = cookie_origins
        self._cookie_hosts = {split(origin + "/").host for origin in cookie_origins}
        self._failures: dict[str, PageError] = {}
        self.address = port.add(self._serve)
        # A request for this goes no further, so a client can sign in with it.
        self.url = f"http://{self.address}/"

    def failure_at(self, url: str) -> PageError | None:
        """Why the last connection to the URL's origin failed, which its client cannot know."""
        return self._failures.get(split(url).origin)

    async def _serve(self, client: Stream, head: bytes) -> None:
        method, target, _ = head.partition(b"\r\n")[0].decode("latin-1").split(" ")
        is_tunnel = method == "CONNECT"
        address = f"https://{target}/" if is_tunnel else target
        if address == self.url:
            client[1].write(empty_response(b"204 No Content"))
        elif url := page_url(address, address):
            parts = split(url)
            try:
                await (self._tunnel(client, parts) if is_tunnel else self._forward(client, parts, head))
            except PageError as error:
                if len(self._failures) > _MAX_REMEMBERED:
                    self._failures.clear()
                self._failures[parts.origin] = open_files.shortage() or self._environment.explained(error, parts)

    def _hides_cookies(self, url: UrlParts) -> bool:
        """A browser sends a host's cookies to every port."""
        return url.host in self._cookie_hosts and url.origin not in self._cookie_origins

    async def _tunnel(self, client: Stream, url: UrlParts) -> None:
        # Cookies cannot be taken out inside a tunnel. One to a plain origin is for a WebSocket.
        plain_origin = f"http://{url.host}:{url.port}".removesuffix(":80")
        if self._hides_cookies(url) and plain_origin not in self._cookie_origins:
            return
        server = await self._connect(url, self._proxy or self._environment.proxy_for(url), None)
        self._failures.pop(url.origin, None)
        with closing(server[1]):
            client[1].write(b"HTTP/1.1 200 OK" + END_OF_HEAD)
            await _until_either_ends(_copy(client[0], server[1]), _copy(server[0], client[1]))

    async def _forward(self, client: Stream, url: UrlParts, head: bytes) -> None:
        # Chromium's request for a missing certificate, which has to be plain http, is its only one without Accept.
        is_for_certificate = b"\r\naccept:" not in head.lower()
        proxy = self._proxy or self._environment.proxy_for(url, takes_any=is_for_certificate)
        forwarder = proxy if proxy and proxy.scheme != "socks5" else None
        server = await self._connect(url, proxy, forwarder)

        async def respond() -> None:
            response = await _response_head(server[0], forwarder)
            self._failures.pop(url.origin, None)
            client[1].write(_last_on_connection(response))
            await _copy(server[0], client[1])

        with closing(server[1]):
            server[1].write(_forwarded_head(head, forwarder, self._hides_cookies(url)))
            await _until_either_ends(_send_request_body(head, client[0], server[1]), respond())

    async def _connect(self, url: UrlParts, proxy: Proxy | None, forwarder: Proxy | None) -> Stream:
        """To the target, or to the proxy that is to forward the request. Raises PageError."""
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                if forwarder is None:
                    return await open_tunnel(self._targets, proxy, url.host, url.port)
                await self._targets.check_for_proxy(url.host, url.port)
                return await open_proxy(forwarder)
        except TimeoutError:
            late = proxy_error(self._proxy, "it timed out") if self._proxy else PageError("timeout", "no connection")
            raise late from None


def _forwarded_head(head: bytes, forwarder: Proxy | None, hides_cookies: bool) -> bytes:
    if forwarder is None:
        head = re.sub(rb" http://[^/ ]*", b" ", head, count=1)
    return _last_on_connection(
        head, (b"cookie:",) if hides_cookies else (), proxy_login(forwarder) if forwarder else []
    )


def _last_on_connection(head: bytes, dropped: tuple[bytes, ...] = (), added: Sequence[bytes] = ()) -> bytes:
    """One request a connection: the next may be for another host."""
    lines = [line for line in head.splitlines() if line and not line.lower().startswith(_CONNECTION_HEADERS + dropped)]
    return b"\r\n".join([*lines, *added, b"Connection: close"]) + END_OF_HEAD


async def _send_request_body(head: bytes, client: asyncio.StreamReader, server: asyncio.StreamWriter) -> None:
    left = int(length[1]) if (length := _CONTENT_LENGTH.search(head)) else 0
    while left and (block := await client.read(min(left, _BLOCK))):
        left -= len(block)
        server.write(block)
        await server.drain()
    await client.read(1)  # Returns when the client hangs up.


async def _response_head(server: asyncio.StreamReader, forwarder: Proxy | None) -> bytes:
    """Never a 407, which the browser would take for our own, and forget the password."""
    while (status := status_in(head := await server.readuntil(END_OF_HEAD))).startswith("1"):
        pass
    if status != "407":
        return head
    if forwarder is not None:
        raise proxy_error(forwarder, LOGIN_REFUSED)
    return head.replace(b"407", b"400", 1)


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    while block := await source.read(_BLOCK):
        sink.write(block)
        await sink.drain()


async def _until_either_ends(*directions: Coroutine[None, None, None]) -> None:
    tasks = [asyncio.create_task(direction) for direction in directions]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
