"""HTTP with Chrome's TLS and HTTP/2 fingerprint. It cannot check addresses itself, so it goes through the gateway."""

from __future__ import annotations

from typing import cast

from curl_cffi import AsyncCurl, Curl, CurlError, CurlHttpVersion, CurlInfo, CurlMOpt, CurlOpt
from curl_cffi.curl import CURL_WRITEFUNC_ERROR
from curl_cffi.requests.impersonate import DEFAULT_CHROME

from crawlproject.net import open_files
from crawlproject.net.cookies import cookies_in
from crawlproject.net.curl.client import Client
from crawlproject.net.curl.transfer import Outgoing, Transfer
from crawlproject.net.network import Network
from crawlproject.net.proxy.tunnels import check_proxy_let_us_in, proxy_login
from crawlproject.records.visits import Reply
from crawlproject.urls import split

_OTHER_KEY = 90


class ImpersonatingClient:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._multi = AsyncCurl()
        # Each has two more ends in the gateway.
        self._multi.setopt(CurlMOpt.MAXCONNECTS, 1 + open_files.budget().idle_connections // 3)  # type: ignore[no-untyped-call]

    async def send(self, request: Outgoing) -> Reply:
        """Raises PageError."""
        network, url = self._network, request.url
        identity = network.identities.at(url)
        gateway = network.gateway(request.proxy, identity)
        transfer = Transfer(network.limits, request.rule)
        verifies = network.verifies_certificates and url.startswith("https:")
        origin = split(url).origin
        pin = await self._verified_key(request) if network.trust.was_completed(origin) else None
        curl = Curl(cacert=network.trust.bundle_for(None).path if verifies else "")
        curl.impersonate(DEFAULT_CHROME)
        options = {
            CurlOpt.URL: url,
            # With the login, so that curl reuses no tunnel of another gateway.
            CurlOpt.PROXY: gateway.address.curl_url,
            # It leaves the login out if the job has a header of that name.
            CurlOpt.PROXYHEADER: proxy_login(gateway.address),
            CurlOpt.HTTP_VERSION: CurlHttpVersion.V2TLS,
            CurlOpt.NOPROXY: "",
            CurlOpt.SUPPRESS_CONNECT_HEADERS: 1,
            CurlOpt.HTTPHEADER: request.headers,
            CurlOpt.ACCEPT_ENCODING: "gzip, deflate, br, zstd",
            CurlOpt.COOKIEFILE: "",
            CurlOpt.TIMEOUT_MS: int(network.timeout * 1000),
            CurlOpt.SSL_VERIFYPEER: int(network.verifies_certificates),
            CurlOpt.SSL_VERIFYHOST: 2 * network.verifies_certificates,
            CurlOpt.HEADERFUNCTION: lambda line: transfer.take_header(line) or CURL_WRITEFUNC_ERROR,
            CurlOpt.WRITEFUNCTION: lambda chunk: transfer.take_body(chunk) or CURL_WRITEFUNC_ERROR,
            **({CurlOpt.SSL_VERIFYPEER: 0, CurlOpt.PINNEDPUBLICKEY: f"sha256//{pin}"} if pin else {}),
            **{CurlOpt[name]: value for name, value in request.method_options.items()},
        }
        for option, value in options.items():
            curl.setopt(option, value)
        sent = identity.jar.cookies()
        for cookie in sent:
            curl.setopt(CurlOpt.COOKIELIST, cookie.netscape_line())
        failure = None
        try:
            await self._multi.add_handle(curl)
        except CurlError as error:
            failure = (int(error.code), str(error).partition(" See https://")[0])
        finally:
            self._multi.remove_handle(curl)
            lines = cast(list[bytes], curl.getinfo(CurlInfo.COOKIELIST))
            curl.close()
        identity.jar.update(sent, cookies_in(lines))
        if failure and failure[0] == _OTHER_KEY:
            network.trust.verified_certificates.pop(origin, None)
        if failure and not transfer.head.status and (cause := gateway.failure_at(url) or open_files.shortage()):
            raise cause
        reply = transfer.result(failure)
        check_proxy_let_us_in(request.proxy, reply)
        return reply

    async def _verified_key(self, request: Outgoing) -> str:
        """BoringSSL skips checks on every certificate in its bundle, so it must not be given fetched ones."""
        from crawlproject.net.tls.issuers import key_pin

        origin, verified = split(request.url).origin, self._network.trust.verified_certificates
        if origin not in verified:
            async with Client(self._network) as client:
                verified[origin] = (await client.served_certificates(request, verifies=True))[0]
        return key_pin(verified[origin])

    async def close(self) -> None:
        await self._multi.close()  # type: ignore[no-untyped-call]
