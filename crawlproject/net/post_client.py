"""The HTTP client for what is not crawling: posts to webhooks and to the language model.

It is built on aiohttp, which lets us check each address as it is connected to, and which logs no URL.
"""

from __future__ import annotations

import asyncio
import base64
import socket
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote_to_bytes

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from yarl import URL

from crawlproject.net.addresses import AddressPolicy, private_address_error
from crawlproject.net.proxy.environment import EnvironmentProxies
from crawlproject.net.proxy.gateway import Gateway
from crawlproject.net.proxy.gateway_port import GatewayPort
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.proxy.tunnels import check_proxy_let_us_in, proxy_error, tunnel_error
from crawlproject.net.targets import LOOKUP_THREADS, Resolver, Targets
from crawlproject.net.tls.authorities import tls_context
from crawlproject.net.tls.failures import tls_error
from crawlproject.records.errors import PageError
from crawlproject.records.visits import Reply
from crawlproject.urls import split
from crawlproject.version import __version__

_CONNECT_SECONDS = 15
_MOST_HEADER_BYTES = 100 * 1024
_DEFAULT_HEADERS = {"content-type": "application/json", "user-agent": f"crawlproject/{__version__}"}
# The first that fits. The library's own messages may quote the URL, which can hold secrets.
_FAILURES = (
    (TimeoutError, "timeout", "no answer within {seconds:.0f} s"),
    (aiohttp.ClientConnectorDNSError, "dns", "the {peer}'s name was not found"),
    (aiohttp.ClientConnectorCertificateError, "tls", "the {peer}'s certificate is not trusted"),
    (aiohttp.ClientConnectorError, "connection_failed", "could not connect to the {peer}"),
    (aiohttp.ClientResponseError, "bad_response", "the {peer} gave no HTTP answer"),
    (ValueError, "bad_url", "the {peer}'s address cannot be used"),
    (Exception, "connection_lost", "the {peer} gave no HTTP answer"),
)


class NoAnswerError(PageError):
    """The time ran out after the connection was made, so the other side may have acted on the request."""


class PostClient:
    """Posts JSON on one event loop. It follows no redirect and keeps no cookie.

    It goes through the proxy that the environment names. `peer` is what its errors call the other side.
    """

    def __init__(self, peer: str) -> None:
        self._peer = peer
        self._proxies = EnvironmentProxies()
        self._resolver = Resolver()
        self._socks_port: GatewayPort | None = None
        self._socks_gateways: dict[Proxy, Gateway] = {}
        self._session = aiohttp.ClientSession(
            connector=_CheckingConnector(limit=0, resolver=_SystemResolver(), socket_factory=_open_socket),
            timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            # A compressed body could unpack to any size.
            skip_auto_headers=["Accept-Encoding"],
            auto_decompress=False,
            max_field_size=_MOST_HEADER_BYTES,
        )

    async def post(
        self,
        url: str,
        body: bytes,
        headers: Mapping[str, str],
        *,
        seconds: float,
        max_bytes: int,
        needs_body: bool = True,
        policy: AddressPolicy | None = None,
    ) -> Reply:
        """Raises PageError unless the reply is there within `seconds`. The URL must be in its normal form.

        Without `needs_body`, a status is reply enough. The body is then read only to keep the connection.
        """
        parts, head = split(url), None
        proxy = self._proxies.proxy_for(parts)
        # With a proxy, the address that is connected to is the proxy's own.
        _request.set(request := _Request(parts.host, None if proxy else policy, proxy))
        try:
            target = URL(url, encoded=True)
            if proxy is not None:
                await Targets(policy, self._resolver).check_for_proxy(parts.host, parts.port)
            async with (
                asyncio.timeout(seconds),
                self._session.post(
                    target.with_user(None),
                    data=body,
                    headers=_DEFAULT_HEADERS | _basic_auth(target) | {name.lower(): headers[name] for name in headers},
                    allow_redirects=False,
                    proxy=self._http_proxy_url(proxy) if proxy else None,
                    ssl=tls_context() if parts.scheme == "https" or (proxy and proxy.scheme == "https") else True,
                ) as response,
            ):
                answer = Reply(response.status, list(response.headers.items()), b"")
                check_proxy_let_us_in(proxy, answer)
                head = answer
                return head._replace(body=await self._body_of(response, max_bytes))
        except (aiohttp.ClientError, OSError, ValueError, PageError) as error:
            if head and not needs_body:
                return head
            cause = request.refusal or self._socks_failure(proxy, url) or self._explained(error, request, seconds)
            raise self._proxies.explained(cause, parts) from None

    async def close(self) -> None:
        await self._session.close()
        if self._socks_port is not None:
            self._socks_port.close()

    async def _body_of(self, response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
        body = bytearray()
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) > max_bytes:
                raise PageError("too_large", f"the {self._peer}'s reply is over {max_bytes:,} bytes")
        return bytes(body)

    def _http_proxy_url(self, proxy: Proxy) -> str:
        """aiohttp knows no SOCKS, so a gateway of ours stands in between."""
        if proxy.scheme != "socks5":
            return proxy.curl_url
        self._socks_port = self._socks_port or GatewayPort()
        if proxy not in self._socks_gateways:
            self._socks_gateways[proxy] = Gateway(self._socks_port, Targets(None), proxy)
        return self._socks_gateways[proxy].address.curl_url

    def _socks_failure(self, proxy: Proxy | None, url: str) -> PageError | None:
        return self._socks_gateways[proxy].failure_at(url) if proxy in self._socks_gateways else None

    def _explained(self, error: Exception, request: _Request, seconds: float) -> PageError:
        if isinstance(error, PageError):
            return error
        if request.proxy and isinstance(error, aiohttp.ClientHttpProxyError):
            return tunnel_error(request.proxy, str(error.status))
        if isinstance(error, aiohttp.ClientConnectorError):
            is_at_proxy = request.proxy and (error.host, error.port) == (
                request.proxy.host.strip("[]"),
                request.proxy.port,
            )
            if isinstance(error, aiohttp.ClientSSLError):
                said = getattr(error, "certificate_error", None) or error.os_error
                if known := tls_error(str(said), "proxy" if is_at_proxy else self._peer):
                    return known
            if request.proxy and is_at_proxy:
                return proxy_error(request.proxy, "it cannot be reached")
        code, cause = next(failure[1:] for failure in _FAILURES if isinstance(error, failure[0]))
        if code == "timeout" and request.is_connected:
            return NoAnswerError(code, cause.format(seconds=seconds))
        return PageError(code, cause.format(peer=self._peer, seconds=min(seconds, _CONNECT_SECONDS)))


@dataclass(slots=True)
class _Request:
    """What the connection hooks know of the request that they serve, and what they found."""

    host: str
    policy: AddressPolicy | None
    proxy: Proxy | None
    refusal: PageError | None = None
    has_allowed_address: bool = False
    is_connected: bool = False

    def check(self, address: str, port: int) -> None:
        if self.policy and not self.policy.allows(self.host, address, port):
            # One of a name's addresses may be refused while another is merely down.
            self.refusal = None if self.has_allowed_address else private_address_error(address, port)
            raise PermissionError
        self.has_allowed_address, self.refusal = True, None


_request: ContextVar[_Request] = ContextVar("request")


def _open_socket(candidate: aiohttp.AddrInfoType) -> socket.socket:
    """Called for each address that is about to be connected to."""
    family, kind, protocol, _, address = candidate
    _request.get().check(address[0], address[1])
    return socket.socket(family, kind, protocol)


class _CheckingConnector(aiohttp.TCPConnector):
    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        """The connection may have been left open by a request with another policy."""
        connection, request = await super().connect(*arguments, **options), _request.get()
        try:
            if not (peer := connection.transport and connection.transport.get_extra_info("peername")):
                raise ConnectionResetError
            request.check(*peer[:2])
        except OSError:
            connection.close()
            raise
        request.is_connected = True
        return connection


class _SystemResolver(AbstractResolver):
    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        # RFC 6761, which not every system follows.
        name = "localhost" if host.rstrip(".").endswith(".localhost") else host
        lookup = LOOKUP_THREADS.submit(socket.getaddrinfo, name, port, family, socket.SOCK_STREAM)
        return [
            ResolveResult(hostname=host, host=str(address[0]), port=port, family=found, proto=protocol, flags=0)
            for found, _, protocol, _, address in await asyncio.wrap_future(lookup)
        ]

    async def close(self) -> None:
        pass


def _basic_auth(url: URL) -> dict[str, str]:
    if not (url.raw_user or url.raw_password):
        return {}
    credentials = unquote_to_bytes(f"{url.raw_user or ''}:{url.raw_password or ''}")
    return {"authorization": f"Basic {base64.b64encode(credentials).decode()}"}
