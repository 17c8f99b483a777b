"""Cookies and headers in the forms that people have them. No message here quotes a value: they are secrets."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from crawlproject.text.surrogates import SURROGATE
from crawlproject.urls import page_url, split

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
# What Python makes of bytes in an argument that are not UTF-8.
_HTTP_ONLY = "#HttpOnly_"
_NETSCAPE_LINE = re.compile(
    r"(\S+)\t(TRUE|FALSE)\t([^\t]+)\t(TRUE|FALSE)\t(-?\d+(?:\.\d*)?|)\t([^\t]*)(?:\t(.*))?", re.I
)
_TRANSPORT_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
# What browsers and libcurl accept.
_MAX_COOKIE_BYTES = 4096
# The end of the year 9999. Playwright refuses a cookie that expires later.
_LAST_EXPIRY = 253_402_300_799
_SECURE_PREFIXES = ("__secure-", "__host-")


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

    @property
    def key(self) -> tuple[str, str, str]:
        """A cookie replaces the one with the same key."""
        return self.name, self.domain, self.path

    @property
    def has_expired(self) -> bool:
        return 0 < self.expires < time.time()

    def matches_host(self, host: str) -> bool:
        """As in curl, an IP address or a top-level domain has no subdomains."""
        host, domain = host.strip("[]"), self.domain.lower().removeprefix(".").strip("[]")
        has_subdomains = self.domain.startswith(".") and "." in domain and not _is_ip_address(host)
        return not self.domain or host == domain or (has_subdomains and host.endswith(f".{domain}"))

    def matches_path(self, path: str) -> bool:
        return not self.path.startswith("/") or f"{path}/".startswith(self.path.removesuffix("/") + "/")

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
        domain = _cookie_domain(domain, has_subdomains.upper() == "TRUE")
        is_http_only = line.startswith(_HTTP_ONLY)
        return cls(name.strip(), value.strip(), domain, path, secure.upper() == "TRUE", _expiry(expires), is_http_only)


def parse_cookies(given: object) -> list[Cookie]:
    """From a Cookie header, the text of a cookies.txt, an object of names and values, or a browser's JSON export."""
    if isinstance(given, str) and given.lstrip().startswith(("{", "[")):
        given = _json(given)
    if isinstance(given, Mapping) and isinstance(given.get("cookies"), list):
        given = given["cookies"]
    if isinstance(given, Mapping) and {"name", "value", "domain"} <= given.keys():
        given = [given]
    if given is None:
        return []
    if isinstance(given, str):
        return _from_text(given)
    if isinstance(given, Mapping):
        return [_from_pair(str(name), _scalar(value)) for name, value in given.items()]
    if isinstance(given, list | tuple):
        return [_from_entry(entry, number) for number, entry in enumerate(given, 1)]
    raise ValueError("give a string such as 'name=value; other=value', an object, or a cookies.txt file")


def cookies_for(url: str, cookies: list[Cookie], given: object) -> list[Cookie]:
    """Those that belong to the URL's site. A browser's file has every site's, and the others are not ours to keep.

    `given` is what they were parsed from.
    """
    host = split(url).host.removeprefix("www.")
    hosts = hosts_of(trusted_origins(url))
    ours = [cookie for cookie in cookies if any(map(cookie.matches_host, hosts))]
    valid = [cookie for cookie in ours if _obeys_prefix(cookie)]
    fresh = [cookie for cookie in valid if not cookie.has_expired]
    if ours and not valid:
        raise ValueError(
            f"those for {host} break the rule of their prefix: __Secure- and __Host- need Secure, "
            "and __Host- also the path / and no subdomains; export them again"
        )
    if cookies and not fresh:
        problem = f"those for {host} have expired" if ours else f"none of them is for {host}"
        raise ValueError(f"{problem}; sign in and export them again")
    # Stored cookies tell which jobs can be compared, so the set must not change when one of them expires.
    kept = valid if isinstance(given, list) and all(map(_is_stored, given)) else fresh
    for cookie in kept:
        if not cookie.name or re.search(r"[\s;=]", cookie.name) or _CONTROL.search("".join(cookie[:4])):
            number = cookies.index(cookie) + 1
            raise ValueError(f"cookie {number} has no name, or a character that cookies cannot hold")
        if SURROGATE.search("".join(cookie[:4])):
            raise ValueError(f"cookie {cookies.index(cookie) + 1} is not UTF-8 text")
        if ";" in cookie.value or len(f"{cookie.name}{cookie.value}".encode()) > _MAX_COOKIE_BYTES:
            raise ValueError(f"{cookie.name} has a ';' in its value or is over {_MAX_COOKIE_BYTES} bytes")
    return kept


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
        if SURROGATE.search(value):
            raise ValueError(f"the value of {name} is not UTF-8 text")
        if name.lower() in _TRANSPORT_HEADERS:
            raise ValueError(f"{name} is set by the crawler; leave it out")
    return headers


def _obeys_prefix(cookie: Cookie) -> bool:
    name = cookie.name.lower()
    if name.startswith("__host-"):
        return cookie.secure and cookie.path == "/" and not cookie.domain.startswith(".")
    return cookie.secure or not name.startswith("__secure-")


def _has_secure_prefix(name: str) -> bool:
    return name.lower().startswith(_SECURE_PREFIXES)


def _is_ip_address(host: str) -> bool:
    return ":" in host or re.fullmatch(r"[\d.]+", host) is not None


def _cookie_domain(domain: str, has_subdomains: bool) -> str:
    bare = domain.lstrip(".")
    return f".{bare}" if has_subdomains and bare else bare or domain


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("starts like JSON but is not valid JSON") from None


def _scalar(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("each value must be a string")
    return str(value)


def _expiry(seconds: str | float) -> int:
    return int(min(max(0, float(seconds or 0)), _LAST_EXPIRY))


def _exported_expiry(value: object, number: int) -> int:
    """From seconds, milliseconds, an ISO date or an HTTP date."""
    text = str(value or 0).strip()
    if text.lower() == "session":
        return 0
    with suppress(ValueError):
        return _expiry(float(text) / 1000 if float(text) > _LAST_EXPIRY else text)
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            date = parse(text)
            # 0 would mean a session cookie.
            return _expiry(max(1, date.replace(tzinfo=date.tzinfo or UTC).timestamp()))
    raise ValueError(f"the expiry of cookie {number} is neither seconds since 1970 nor a date such as 2030-01-31")


def _exported_flag(fields: Mapping[str, object], name: str, number: int, default: bool) -> bool:
    value = fields.get(name, fields.get(f"is{name}", default))
    text = str(value).strip().lower()
    if text not in ("true", "1", "false", "0"):
        raise ValueError(f"{name} of cookie {number} is neither true nor false")
    return text in ("true", "1")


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
        # Taken for a name and a value, a damaged line of a cookies.txt would lose its domain and its Secure flag.
        if not equals or re.search(r"(?i)[\s,\"](?:TRUE|FALSE)[\s,\"]", name):
            raise ValueError(f"line {number} is neither 'name=value; other=value' nor a line of a cookies.txt file")
        yield _from_pair(name.strip(), value.strip())


def _from_pair(name: str, value: str) -> Cookie:
    return Cookie(name, value, secure=_has_secure_prefix(name))


def _from_entry(entry: Any, number: int) -> Cookie:
    if isinstance(entry, Cookie):
        return entry
    # Exporters differ in spelling: httpOnly, HttpOnly, http_only.
    pairs = entry.items() if isinstance(entry, Mapping) else ()
    fields = {str(key).lower().replace("_", ""): "" if value is None else value for key, value in pairs}
    if "name" not in fields or "value" not in fields:
        raise ValueError("each cookie in a list must be an object with a name and a value")
    cookie = _from_export({key: value for key, value in fields.items() if value != ""}, number)
    if _is_stored(entry) and not _obeys_prefix(cookie):
        # Earlier versions stored such a cookie as it came, and sent it as a Secure one for the start page's host.
        return cookie._replace(secure=True, domain="" if cookie.domain.startswith(".") else cookie.domain)
    return cookie


def _is_stored(entry: object) -> bool:
    """Whether it has the form that `JobSpec.secrets` gives."""
    return isinstance(entry, Mapping) and entry.keys() == set(Cookie._fields)


def _from_export(fields: Mapping[str, object], number: int) -> Cookie:
    name = str(fields.get("name", "")).strip()
    domain, is_secure = str(fields.get("domain", fields.get("host", ""))).strip(), _has_secure_prefix(name)
    # Playwright and Puppeteer take a URL in the place of a domain.
    if not domain and "url" in fields:
        if (url := page_url("about:blank", str(fields["url"]))) is None:
            raise ValueError(f"the url of cookie {number} is not a web address")
        domain, is_secure = split(url).host, is_secure or url.startswith("https:")
    expiry = next((fields[key] for key in ("expires", "expirationdate", "expiry") if key in fields), None)
    return Cookie(
        name,
        _scalar(fields.get("value", "")),
        _cookie_domain(domain, not _exported_flag(fields, "hostonly", number, not domain.startswith("."))),
        str(fields.get("path", "/")).strip(),
        _exported_flag(fields, "secure", number, is_secure),
        _exported_expiry(expiry, number),
        _exported_flag(fields, "httponly", number, False),
    )


def are_only_preferences(headers: Iterable[str]) -> bool:
    """Whether the headers say what the client is and likes, and so sign nobody in."""
    return all(name.lower() in ("accept", "accept-language", "user-agent") for name in headers)


def trusted_origins(typed_url: str) -> frozenset[str]:
    """Where credentials may go: the origin as typed, its `www.` twin, and their https forms."""
    url = split(typed_url)
    has_twin = not _is_ip_address(url.host)
    authorities = (url.site, f"www.{url.site}") if has_twin else (url.authority,)
    return frozenset(f"{scheme}://{authority}" for scheme in (url.scheme, "https") for authority in authorities)


def hosts_of(origins: Iterable[str]) -> set[str]:
    """As a cookie's domain names them, with no brackets round an IPv6 address."""
    return {split(origin + "/").host.strip("[]") for origin in origins}
