"""Cookies and headers in the forms that people have them. No message here quotes a value: they are secrets."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from crawlproject.model.urls import split

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
# What Python makes of bytes in an argument that are not UTF-8.
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_HTTP_ONLY = "#HttpOnly_"
_NETSCAPE_LINE = re.compile(r"(\S+)\t(TRUE|FALSE)\t([^\t]+)\t(TRUE|FALSE)\t(-?[\d.]*)\t([^\t]*)(?:\t(.*))?", re.I)
_TRANSPORT_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
# What browsers and libcurl accept.
_MAX_COOKIE_BYTES = 4096


class Cookie(NamedTuple):
    name: str
    value: str
    # With a leading dot it covers subdomains. Empty means the start page's host.
    domain: str = ""
    path: str = "/"
    secure: bool = False
    # Seconds since the epoch; 0 for a session cookie.
    expires: int = 0
    http_only: bool = False

    def netscape_line(self) -> str:
        flags = [str(flag).upper() for flag in (self.domain.startswith("."), self.secure)]
        fields = (self.domain, flags[0], self.path, flags[1], str(self.expires), self.name, self.value)
        return (_HTTP_ONLY if self.http_only else "") + "\t".join(fields)

    @classmethod
    def from_netscape_line(cls, line: str) -> Cookie | None:
        # Editors turn tabs into spaces.
        tabbed = line if "\t" in line else "\t".join(line.split(maxsplit=6))
        match = _NETSCAPE_LINE.fullmatch(tabbed.removeprefix(_HTTP_ONLY))
        if match is None:
            return None
        domain, has_subdomains, path, secure, expires, name, value = match.groups("")
        domain = "." + domain.lstrip(".") if has_subdomains.upper() == "TRUE" else domain
        is_http_only = line.startswith(_HTTP_ONLY)
        return cls(name.strip(), value.strip(), domain, path, secure.upper() == "TRUE", _expiry(expires), is_http_only)


def parse_cookies(given: object) -> list[Cookie]:
    """From a Cookie header, the text of a cookies.txt, an object of names and values, or a browser's JSON export."""
    if isinstance(given, str) and given.lstrip().startswith(("{", "[")):
        given = _json(given)
    if isinstance(given, Mapping) and isinstance(given.get("cookies"), list):
        given = given["cookies"]
    if given is None:
        return []
    if isinstance(given, str):
        return _from_text(given)
    if isinstance(given, Mapping):
        return [Cookie(str(name), _scalar(value)) for name, value in given.items()]
    if isinstance(given, list | tuple):
        return [_from_export(entry) for entry in given]
    raise ValueError("give a string such as 'name=value; other=value', an object, or a cookies.txt file")


def cookies_for(url: str, cookies: list[Cookie]) -> list[Cookie]:
    """Those that belong to the URL's site. A browser's file has every site's, and the others are not ours to keep."""
    host = split(url).host.removeprefix("www.")
    ours = [cookie for cookie in cookies if _covers(cookie.domain.lower(), host)]
    fresh = [cookie for cookie in ours if not 0 < cookie.expires < time.time()]
    if cookies and not fresh:
        problem = f"those for {host} have expired" if ours else f"none of them is for {host}"
        raise ValueError(f"{problem}; sign in and export them again")
    for cookie in fresh:
        if not cookie.name or re.search(r"[\s;=]", cookie.name) or _CONTROL.search("".join(cookie[:4])):
            number = cookies.index(cookie) + 1
            raise ValueError(f"cookie {number} has no name, or a character that cookies cannot hold")
        if _SURROGATE.search("".join(cookie[:4])):
            raise ValueError(f"cookie {cookies.index(cookie) + 1} is not UTF-8 text")
        if ";" in cookie.value or len(f"{cookie.name}{cookie.value}".encode()) > _MAX_COOKIE_BYTES:
            raise ValueError(f"{cookie.name} has a ';' in its value or is over {_MAX_COOKIE_BYTES} bytes")
    return fresh


def parse_headers(given: object) -> dict[str, str]:
    """From an object, or from 'Name: value' lines."""
    pairs: list[tuple[object, object]] = []
    for part in given if isinstance(given, list | tuple) else [given or ""]:
        if isinstance(part, str) and part.lstrip().startswith(("{", "[")):
            pairs += parse_headers(_json(part)).items()
        elif isinstance(part, Mapping):
            pairs += part.items()
        elif isinstance(part, str) and ":" in part and not _CONTROL.search(part.strip()):
            name, _, value = part.partition(":")
            pairs.append((name, value))
        elif part != "":
            raise ValueError("give each as 'Name: value' on one line, or all as an object")
    headers = {str(name).strip(): _scalar(value).strip() for name, value in pairs}
    for name, value in headers.items():
        if not _TOKEN.fullmatch(name):
            raise ValueError("a name is empty or has a character that header names cannot hold")
        if _CONTROL.search(value):
            raise ValueError(f"{name} has a line break or control character in its value")
        if _SURROGATE.search(value):
            raise ValueError(f"the value of {name} is not UTF-8 text")
        if name.lower() in _TRANSPORT_HEADERS:
            raise ValueError(f"{name} is set by the crawler; leave it out")
    return headers


def _covers(domain: str, host: str) -> bool:
    if domain.startswith("."):
        return f".www.{host}".endswith(domain)
    return domain in ("", host, f"www.{host}")


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("starts like JSON but is not valid JSON") from None


def _scalar(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("each value must be a string")
    return str(value)


def _expiry(value: object) -> int:
    try:
        return max(0, int(float(str(value))))
    except (ValueError, OverflowError):
        return 0


def _from_text(text: str) -> list[Cookie]:
    cookies: list[Cookie] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and (line.startswith(_HTTP_ONLY) or not line.startswith("#")):
            cookie = Cookie.from_netscape_line(line)
            cookies += [cookie] if cookie else _from_header(line, number)
    if not cookies:
        raise ValueError("holds no cookie; give one as name=value")
    return cookies


def _from_header(line: str, number: int) -> Iterable[Cookie]:
    for pair in filter(str.strip, re.sub(r"(?i)^cookie:", "", line).split(";")):
        name, equals, value = pair.partition("=")
        if not equals:
            raise ValueError(f"line {number} is neither 'name=value; other=value' nor a line of a cookies.txt file")
        yield Cookie(name.strip(), value.strip())


def _from_export(entry: object) -> Cookie:
    if isinstance(entry, Cookie):
        return entry
    if not isinstance(entry, Mapping) or "name" not in entry or "value" not in entry:
        raise ValueError("each cookie in a list must be an object with a name and a value")
    return Cookie(
        str(entry["name"] or "").strip(),
        _scalar(entry["value"]),
        str(entry.get("domain") or ""),
        str(entry.get("path") or "/"),
        entry.get("secure") is True,
        _expiry(entry.get("expires", entry.get("expirationDate"))),
        entry.get("httpOnly") is True,
    )


def are_only_preferences(headers: Iterable[str]) -> bool:
    """Whether the headers say what the client is and likes, and so sign nobody in."""
    return all(name.lower() in ("accept", "accept-language", "user-agent") for name in headers)


def trusted_origins(typed_url: str) -> frozenset[str]:
    """Where credentials may go: the origin as typed, its `www.` twin, and their https forms."""
    url = split(typed_url)
    has_twin = not re.fullmatch(r"[\d.]+|\[.*\]", url.host)
    authorities = (url.site, f"www.{url.site}") if has_twin else (url.authority,)
    return frozenset(f"{scheme}://{authority}" for scheme in (url.scheme, "https") for authority in authorities)
