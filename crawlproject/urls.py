"""URLs as browsers read them (the WHATWG URL Standard)."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ada_url import join_url

WEB_SCHEMES = ("http://", "https://")
# "localhost:8000" names a port, not a scheme.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
# As in "http//example.com", "https://https://example.com" and an address that was pasted twice.
_MISTYPED_SCHEME = re.compile(r"(?:https?://)?(?:https?[/;]|[^/?#]*(?<!^http)(?<!^https)://)|[a-z]+//", re.IGNORECASE)
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|\[.+\]")
# Valid in Python and in JavaScript.
ROUTE = r"#(?:!?/|!(?![/#]))[^#]+"
_ROUTE = re.compile(ROUTE)
_INDEX_FILE = re.compile(r"/(?:index|default)\.\w+$", re.IGNORECASE)
_FILE_ENDING = re.compile(r"\.[a-z]{2,5}$", re.IGNORECASE)
_NO_APP = re.compile(r"\.(?:pdf|txt|md|xml|json|ya?ml|csv|ipynb|docx?|xlsx?|pptx?|epub)$", re.IGNORECASE)
_SIGN_IN = re.compile(
    r"/(?:[\w-]+[-_.])?(?:(?:log|sign)[-_]?(?:in|on)|authorize|sessions?/new)(?:\.\w+)?(?:[/?;]|$)", re.I
)
_CONSENT = re.compile(
    r"[^?]*(?:consent|cookie[-_]?(?:wall|gate|muur|check)|privacy[-_]?(?:wall|gate)|zustimmung"
    r"|(?:cookies?|gdpr|privacy)[^?/]*/?\?)",
    re.IGNORECASE,
)


class UrlParts(NamedTuple):
    scheme: str
    authority: str
    path: str
    query: str

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def port(self) -> int:
        return int(self.authority[len(self.host) + 1 :] or (443 if self.scheme == "https" else 80))

    @property
    def site(self) -> str:
        """`www.` and the bare host are one site, over http and https alike."""
        return self.authority.removeprefix("www.")

    @property
    def host(self) -> str:
        host, colon, port = self.authority.rpartition(":")
        return host if colon and port.isdigit() else self.authority


def resolve(base: str, href: str) -> str | None:
    """The absolute form of `href`, whatever its scheme, or None where a browser would reject it."""
    try:
        return join_url(base, href)
    except ValueError:
        return None


def page_url(base: str, href: str) -> str | None:
    """The http(s) URL to fetch for `href`: absolute, with no fragment, user name or password."""
    url = resolve(base, href)
    if url is None or not url.startswith(WEB_SCHEMES):
        return None
    url = url.partition("#")[0]
    if "@" in url:
        scheme, _, authority, rest = url.split("/", 3)
        url = f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    return url


def route_of(href: str) -> str:
    """The fragment if it is a hash route, such as "#/guide", which an app shows as a page of its own."""
    match = _ROUTE.match(href, max(href.find("#"), 0))
    return match[0] if match else ""


def routed_url(base: str, href: str) -> str | None:
    """As `page_url`, but with a hash route kept."""
    url = page_url(base, href)
    return url and url + route_of(resolve(base, href) or "")


def fragment_of(url: str) -> str:
    """With its "#". A URL that a crawl has found has one only if it names a view of an app."""
    return "".join(url.partition("#")[1:])


def without_anchor(url: str) -> str:
    """Without its fragment, unless that is a hash route."""
    return url.partition("#")[0] + route_of(url)


def typed_url(text: str) -> str:
    """The URL that a person means by `text`. Raises ValueError if there is none, or if it can only be a slip."""
    url = normal_url(text)
    if _MISTYPED_SCHEME.match(text.strip()):
        raise ValueError(f"{_shown(text)} is not a web address; start it with https:// once, or leave that out")
    if not _HOST.fullmatch(split(url).host):
        raise ValueError(f"{_shown(text)} is not a web address; check its host for a stray sign or a doubled dot")
    return url


def _shown(text: str) -> str:
    return repr(text.strip().rpartition("@")[2][:200])


def normal_url(text: str) -> str:
    """As `typed_url`, but it takes whatever a browser would try."""
    text = text.strip()
    is_path = text.startswith(("/", ".", "~", "\\")) and not text.startswith("//")
    absolute = text if _SCHEME.match(text) else "https://" + text.removeprefix("//")
    resolved = None if is_path else resolve("about:blank", absolute)
    if resolved is None or not resolved.startswith(WEB_SCHEMES):
        raise ValueError(f"{_shown(text)} is not a web address; give one such as https://example.com/docs/")
    url = page_url(resolved, resolved)
    if url != resolved.partition("#")[0]:
        raise ValueError("must not hold a user name or password; remove the part before '@'")
    fragment = fragment_of(resolved).partition(":~:")[0]
    # Whether any other fragment is a view or an anchor shows when the page is fetched.
    may_be_view = fragment.strip("#!/") and not _NO_APP.search(split(url).path)
    return url + (route_of(resolved) or (fragment if may_be_view else ""))


def without_query(url: str) -> str:
    """For messages, as a query or a fragment may hold a token."""
    return url.partition("#")[0].partition("?")[0]


def is_sign_in_url(url: str) -> bool:
    return _SIGN_IN.search(split(url).path[-200:]) is not None


def is_consent_url(url: str) -> bool:
    """Whether it is named like a page that asks for consent, and then sends its visitor back."""
    return _CONSENT.match(url[:500]) is not None


def name_of(url: str) -> str:
    """What tells a page from its neighbours: the values of its query, or else its last name without the ending."""
    parts = split(url.replace("#!", "", 1).replace("#", "", 1))
    if parts.query:
        return " ".join(pair.rpartition("=")[2] for pair in parts.query.split("&"))
    return _FILE_ENDING.sub("", _INDEX_FILE.sub("", parts.path).rstrip("/").rpartition("/")[2])


@lru_cache(maxsize=512)  # A page's URL is split a dozen times on its way.
def split(url: str) -> UrlParts:
    """Split a URL that `page_url` returned. Those are regular enough to need no second parse."""
    scheme, _, authority, rest = url.split("/", 3)
    path, _, query = rest.partition("?")
    return UrlParts(scheme[:-1], authority, "/" + path, query)
