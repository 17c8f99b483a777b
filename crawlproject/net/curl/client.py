"""Plain HTTP, with libcurl. It follows no redirect: each hop is the frontier's to judge."""

from __future__ import annotations

import socket
from collections import defaultdict
from typing import Any, Self, cast

import pycurl

from crawlproject.net import open_files
from crawlproject.net.addresses import AddressPolicy, private_address_error
from crawlproject.net.cookies import CookieJar, cookies_in
from crawlproject.net.curl.transfer import Outgoing, Transfer
from crawlproject.net.network import Network
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.proxy.tunnels import check_proxy_let_us_in, proxy_error, tunnel_error
from crawlproject.net.tls.authorities import has_named_authorities
from crawlproject.net.tls.failures import tls_error
from crawlproject.net.tls.trust import Bundle
from crawlproject.records.errors import PageError
from crawlproject.records.visits import Reply
from crawlproject.spec.credentials import Cookie
from crawlproject.urls import UrlParts, split

_CONNECT_SECONDS = 15
_SILENCE_SECONDS = 30
_SOCKS_FAILED = 97
_NO_CONNECTION = (pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_COULDNT_CONNECT, _SOCKS_FAILED)


class Client:
    """Sends requests through libcurl, with the job's cookies, proxies and address policy."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._idle: defaultdict[CookieJar, list[_Handle]] = defaultdict(list)
        self._multi = pycurl.AsyncCurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, open_files.budget().idle_connections)
        self._notes_certificates = has_named_authorities() and network.verifies_certificates
        self._options: dict[int, Any] = {
            pycurl.COOKIEFILE: "",
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            # libcurl's own reading of the environment would get past the address policy, or past proxy=always.
            pycurl.PROXY: "",
            pycurl.NOPROXY: "",
            pycurl.ACCEPT_ENCODING: "",
            pycurl.NOSIGNAL: True,
            pycurl.BUFFERSIZE: 2**16,
            pycurl.CAPATH: None,
            pycurl.PROXY_CAPATH: None,
            pycurl.OPT_CERTINFO: self._notes_certificates,
            pycurl.SSL_VERIFYPEER: network.verifies_certificates,
            pycurl.SSL_VERIFYHOST: 2 if network.verifies_certificates else 0,
            pycurl.TIMEOUT_MS: int(network.timeout * 1000),
            pycurl.CONNECTTIMEOUT: _CONNECT_SECONDS,
            pycurl.LOW_SPEED_LIMIT: 1,
            pycurl.LOW_SPEED_TIME: _SILENCE_SECONDS,
        }

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def send(self, request: Outgoing) -> Reply:
        """Raises PageError."""
        url, target = request.url, split(request.url)
        proxy = await self._checked_proxy(request)
        jar = self._network.identities.at(url).jar
        idle = self._idle[jar]
        handle = idle.pop() if idle else _Handle(self._options, jar, self._network.policy)
        transfer = Transfer(self._network.limits, request.rule)
        handle.prepare(url, request.headers, proxy, transfer)
        self._give_bundle(handle, target, proxy)
        for name, value in (method_options := request.method_options).items():
            handle.curl.setopt(getattr(pycurl, name), value)
        failure = None
        try:
            await self._multi.perform(handle.curl)
        except pycurl.error as error:
            failure = cast(tuple[int, str], error.args)
        # Not reached on cancellation, when libcurl may still hold the handle.
        handle.save_cookies()
        if not method_options:
            idle.append(handle)
        if failure and (cause := handle.cause_of(failure, has_response=transfer.head.status > 0)):
            raise cause
        if self._notes_certificates and transfer.head.status and target.scheme == "https":
            for certificate in handle.certificates()[:1]:
                self._network.trust.verified_certificates.setdefault(target.origin, certificate)
        try:
            reply = transfer.result(failure)
        except PageError as error:
            raise self._network.environment_proxies.explained(error, target) from None
        check_proxy_let_us_in(proxy, reply)
        return reply

    async def served_certificates(self, request: Outgoing, verifies: bool) -> list[bytes]:
        """The site's own first, from a handshake that no request follows. Raises PageError."""
        proxy, transfer = await self._checked_proxy(request), Transfer(self._network.limits, "start_only")
        options = {pycurl.SSL_VERIFYPEER: verifies, pycurl.OPT_CERTINFO: True, pycurl.CONNECT_ONLY: True}
        handle = _Handle(self._options | options, CookieJar(), self._network.policy)
        handle.prepare(request.url, [], proxy, transfer)
        self._give_bundle(handle, split(request.url), proxy)
        try:
            await self._multi.perform(handle.curl)
        except pycurl.error as error:
            transfer.result(cast(tuple[int, str], error.args))
        return handle.certificates()

    async def close(self) -> None:
        await self._multi.aclose()

    async def _checked_proxy(self, request: Outgoing) -> Proxy | None:
        target = split(request.url)
        if proxy := request.proxy or self._network.environment_proxies.proxy_for(target):
            await self._network.targets.check_for_proxy(target.host, target.port)
        return proxy

    def _give_bundle(self, handle: _Handle, target: UrlParts, proxy: Proxy | None) -> None:
        if target.scheme == "https" and self._network.verifies_certificates:
            handle.verify_with(self._network.trust.bundle_for(target.origin))
        if proxy is not None and proxy.scheme == "https":
            handle.curl.setopt(pycurl.PROXY_CAINFO, self._network.trust.bundle_for(None).path)


class _Handle:
    def __init__(self, options: dict[int, Any], jar: CookieJar, policy: AddressPolicy) -> None:
        self._jar = jar
        self._copied_cookies: set[Cookie] = set()
        self._policy = policy
        self._proxy: Proxy | None = None
        self._bundle: Bundle | None = None
        self.curl = pycurl.Curl()
        if jar.share is not None:
            self.curl.setopt(pycurl.SHARE, jar.share)
        for option, value in options.items():
            self.curl.setopt(option, value)
        self.curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)

    def prepare(self, url: str, headers: list[bytes], proxy: Proxy | None, transfer: Transfer) -> None:
        self._url = url
        self._has_socket = False
        self._refusal: PageError | None = None
        self._socket_error: OSError | None = None
        if proxy is not self._proxy:
            self._proxy = proxy
            self.curl.setopt(pycurl.PROXY, proxy.curl_url if proxy else "")
            for option in (pycurl.FRESH_CONNECT, pycurl.FORBID_REUSE):
                self.curl.setopt(option, proxy is not None and proxy.needs_new_connections)
        self.curl.setopt(pycurl.URL, url)
        self.curl.setopt(pycurl.HTTPHEADER, headers)
        self.curl.setopt(pycurl.HEADERFUNCTION, transfer.take_header)
        self.curl.setopt(pycurl.WRITEFUNCTION, transfer.take_body)
        if self._jar.share is None:
            self._copied_cookies = self._jar.cookies()
            self.curl.setopt(pycurl.COOKIELIST, "ALL")  # Erases the last copy.
            for cookie in self._copied_cookies:
                self.curl.setopt(pycurl.COOKIELIST, cookie.netscape_line().encode())

    def verify_with(self, bundle: Bundle) -> None:
        if bundle is not self._bundle:
            self._bundle = bundle
            self.curl.setopt(pycurl.CAINFO, bundle.path)
            self.curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_PARTIALCHAIN if bundle.needs_root else 0)

    def certificates(self) -> list[bytes]:
        return [dict(fields)[b"Cert"] for fields in self.curl.getinfo_raw(pycurl.INFO_CERTINFO)]

    def save_cookies(self) -> None:
        if self._jar.share is None:
            self._jar.update(self._copied_cookies, cookies_in(self.curl.getinfo_raw(pycurl.INFO_COOKIELIST)))

    def cause_of(self, failure: tuple[int, str], has_response: bool) -> PageError | None:
        """A better explanation than libcurl's, where this machine, the proxy or the address policy is to blame."""
        if self._proxy is not None and (tunnel_status := self.curl.getinfo(pycurl.HTTP_CONNECTCODE)):
            return None if tunnel_status == 200 else tunnel_error(self._proxy, str(tunnel_status))
        if has_response:
            return None
        if self._proxy is None:
            return (None if self._has_socket else self._refusal) or open_files.shortage(self._socket_error)
        return open_files.shortage(self._socket_error) or self._fault_of(self._proxy, *failure)

    def _fault_of(self, proxy: Proxy, number: int, message: str) -> PageError | None:
        if known := tls_error(message, "proxy"):
            return proxy_error(proxy, known.detail) if proxy.scheme == "https" else None
        # A tunnel that was open already has no status this time. Silence behind the network's own proxy is the site's.
        is_new_or_plain = self._has_socket or not self._url.startswith("https:")
        is_silent = is_new_or_plain and not proxy.variable and number != pycurl.E_PEER_FAILED_VERIFICATION
        return proxy_error(proxy, message) if is_silent or number in _NO_CONNECTION else None

    def _open_socket(self, purpose: int, address: Any) -> socket.socket | int:
        ip, port = address.addr[:2]
        if self._proxy is None and not self._policy.allows(split(self._url).host, ip, port):
            self._refusal = private_address_error(ip, port)
            return pycurl.SOCKET_BAD
        try:
            opened = socket.socket(address.family, address.socktype, address.protocol)
        except OSError as error:  # Such as no IPv6 on this machine.
            self._socket_error = error
            return pycurl.SOCKET_BAD
        self._has_socket = True
        return opened
