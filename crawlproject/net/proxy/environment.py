"""The proxy that HTTPS_PROXY and its like name: the way out of this machine's network for a direct request."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from ipaddress import ip_address, ip_network

from crawlproject.net.proxy.proxies import Proxy, parse_proxy
from crawlproject.records.errors import PageError
from crawlproject.urls import UrlParts

_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):(\d+)")


class EnvironmentProxies:
    """Reads the variables once. One in lower case comes before its twin in upper case."""

    def __init__(self) -> None:
        self._by_scheme = {
            scheme: _variable(f"{scheme}_proxy") or _variable("all_proxy") for scheme in ("http", "https")
        }
        self._exempt = os.environ.get(_variable("no_proxy") or "", "")
        self._values = {name: os.environ[name].strip() for name in self._by_scheme.values() if name}

    def proxy_for(self, url: UrlParts, takes_any: bool = False) -> Proxy | None:
        """With `takes_any`, that of https serves where http has none. Raises PageError if a variable is malformed."""
        variable = self._by_scheme[url.scheme] or (self._by_scheme["https"] if takes_any else None)
        if variable is None or _is_exempt(url.host.strip("[]").rstrip("."), url.port, self._exempt):
            return None
        return _proxy_in(variable, self._values[variable])

    def explained(self, error: PageError, url: UrlParts) -> PageError:
        """With a hint, where a name was not found and only the other scheme has a proxy."""
        if error.code != "dns" or self._by_scheme[url.scheme] or not self._values:
            return error
        [other] = self._values
        return PageError(
            "dns", f"{error.detail}; {other} is not for {url.scheme}://, so set {url.scheme.upper()}_PROXY too"
        )


def _variable(name: str) -> str | None:
    # Under CGI, HTTP_PROXY is a header that the visitor sent.
    names = [name] if name == "http_proxy" and "REQUEST_METHOD" in os.environ else [name, name.upper()]
    return next((each for each in names if os.environ.get(each, "").strip()), None)


@lru_cache(maxsize=8)
def _proxy_in(variable: str, value: str) -> Proxy:
    if (proxy := parse_proxy(value)) is None:
        # It may hold a password, so it is not shown.
        raise PageError(
            "bad_proxy",
            f"{variable} is not a proxy; write it like http://user:password@host:8080 (http, https or socks5)",
        )
    return replace(proxy, variable=variable)


@lru_cache(maxsize=1024)
def _is_exempt(host: str, port: int, no_proxy: str) -> bool:
    """This machine always is, as to a proxy those names mean the proxy's machine."""
    entries = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0", *no_proxy.lower().replace(",", " ").split()]
    return any(_covers(entry, host, port) for entry in entries)


def _covers(entry: str, host: str, port: int) -> bool:
    if with_port := _WITH_PORT.fullmatch(entry):
        return with_port[2] == str(port) and _covers(with_port[1], host, port)
    with suppress(ValueError):
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    return entry == "*" or f".{host}".endswith("." + entry.lstrip("*").strip("."))
