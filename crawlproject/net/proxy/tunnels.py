"""Open a checked connection to a target, directly or through one of the user's proxies."""

from __future__ import annotations

import asyncio
import base64

from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.targets import Targets
from crawlproject.net.tls.authorities import tls_context
from crawlproject.net.tls.failures import tls_error
from crawlproject.records.errors import PageError
from crawlproject.records.visits import Reply

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]
END_OF_HEAD = b"\r\n\r\n"
LOGIN_REFUSED = "it refused the user name and password"


def status_in(head: bytes) -> str:
    return head.partition(b" ")[2].lstrip()[:3].decode(errors="replace")


def proxy_error(proxy: Proxy, cause: object) -> PageError:
    source = f" in {proxy.variable}" if proxy.variable else ""
    return PageError("proxy_failed", f"the proxy {proxy}{source} failed: {cause}")


def tunnel_error(proxy: Proxy, status: str) -> PageError:
    """For the status with which a proxy refused a tunnel. The network's own proxy stands for a direct connection."""
    if proxy.variable and status.startswith("5"):
        detail = f"the proxy {proxy} in {proxy.variable} could not reach it, and answered {status}"
        return PageError("connection_failed", detail)
    return proxy_error(proxy, LOGIN_REFUSED if status in ("401", "407") else f"it answered {status}")


def check_proxy_let_us_in(proxy: Proxy | None, reply: Reply) -> None:
    """Over plain http a proxy's refusal comes in the place of the site's answer. tinyproxy says 401."""
    is_refusal = reply.status == 407 or (reply.status == 401 and reply.header("server").startswith("tinyproxy"))
    if proxy is not None and is_refusal:
        raise proxy_error(proxy, LOGIN_REFUSED)


def proxy_login(proxy: Proxy) -> list[bytes]:
    token = base64.b64encode(":".join(proxy.login).encode())
    return [b"Proxy-Authorization: Basic " + token] if proxy.user else []


async def open_tunnel(targets: Targets, proxy: Proxy | None, host: str, port: int) -> Stream:
    """Raises PageError."""
    if proxy is None:
        return await _open_directly(targets, host, port)
    await targets.check_for_proxy(host, port)
    if proxy.scheme == "socks5":
        return await _open_through_socks(proxy, host, port)
    reader, writer = await open_proxy(proxy)
    try:
        authority = f"{host}:{port}".encode()
        writer.write(b"\r\n".join([b"CONNECT %s HTTP/1.1" % authority, b"Host: " + authority, *proxy_login(proxy)]))
        writer.write(END_OF_HEAD)
        status = status_in(await reader.readuntil(END_OF_HEAD))
    except (OSError, EOFError, asyncio.LimitOverrunError):
        status = "nothing"
    if status != "200":
        writer.close()
        raise tunnel_error(proxy, status)
    return reader, writer


async def open_proxy(proxy: Proxy) -> Stream:
    try:
        return await asyncio.open_connection(
            proxy.host.strip("[]"), proxy.port, ssl=tls_context() if proxy.scheme == "https" else None
        )
    except OSError as error:
        known = tls_error(str(error), "proxy")
        raise proxy_error(proxy, known.detail if known else error.strerror or error) from None


async def _open_directly(targets: Targets, host: str, port: int) -> Stream:
    cause = None
    for address in await targets.addresses(host, port):
        try:
            return await asyncio.open_connection(address, port)
        except OSError as error:
            cause = error.strerror
    raise PageError("connection_failed", f"could not connect to {host} port {port}: {cause}")


async def _open_through_socks(proxy: Proxy, host: str, port: int) -> Stream:
    from python_socks import ProxyError, ProxyType
    from python_socks.async_.asyncio import Proxy as Socks

    user, password = proxy.login
    socks = Socks(ProxyType.SOCKS5, proxy.host.strip("[]"), proxy.port, user or None, password or None, rdns=True)
    try:
        return await asyncio.open_connection(sock=await socks.connect(host.strip("[]"), port))
    except (OSError, ProxyError) as error:
        raise proxy_error(proxy, error) from None
