"""Addresses that cannot exist, each shaped like real ones so that the same part of the site answers it."""

from __future__ import annotations

import re
from typing import NamedTuple

from crawlproject.urls import split

_NO_NAME = "crawlproject-no-such-page"
_NO_NUMBER = "987654321"
_DIGITS = re.compile(r"\d+")
_TAIL = re.compile(r"(?:/(?:index|default))?\.[a-z]{2,5}$|/$", re.IGNORECASE)
_LONGEST_TAIL = len("/default.xhtml")
# Past the end of a list, many sites show its last or first page.
_PAGE_NUMBER = re.compile(r"(?<![a-z])(?:page|paged|pg|start|offset)[=/_-]?\d", re.IGNORECASE)


class NotFoundProbe(NamedTuple):
    # The same for all URLs that differ only in the parts that name a page.
    pattern: str
    # None where no such address can be made.
    url: str | None


def probe_for(url: str, folder: str) -> NotFoundProbe:
    """The start folder and the first folder beneath it are kept."""
    parts = split(url)
    tail = _TAIL.search(parts.path, max(0, len(parts.path) - _LONGEST_TAIL))
    stem = parts.path[: tail.start()] if tail else parts.path
    if parts.query:
        pairs = [pair.rpartition("=") for pair in parts.query.split("&")]
        page = f"{parts.origin}{parts.path}?"
        pattern = page + "&".join(sorted(name for name, _, _ in pairs))
        probe = page + "&".join(name + sign + _unknown(value) for name, sign, value in pairs)
    else:
        base = folder if stem.startswith(folder) else "/"
        names = stem[len(base) :].split("/")
        head, ending = parts.origin + base + (names.pop(0) + "/" if len(names) > 1 else ""), parts.path[len(stem) :]
        pattern = head + "/".join("*" * len(names)) + ending
        probe = head + "/".join(map(_unknown, names)) + ending
    # Many sites show their home page for any unknown address, which does not make it a missing page.
    is_home = not parts.query and stem + "/" in ("/", folder)
    return NotFoundProbe(pattern, None if is_home or "#" in url or has_page_number(url) else probe)


def probe_beside(url: str) -> NotFoundProbe:
    """For what the site answers in the folder of this URL."""
    parts = split(url.partition("#")[0])
    folder = parts.path.rpartition("/")[0] + "/"
    return probe_for(f"{parts.origin}{folder}page", folder)


def site_probe(url: str) -> NotFoundProbe:
    """For what the site answers outside all of its folders."""
    return probe_for(split(url).origin + "/page", "/")


def has_page_number(url: str) -> bool:
    return _PAGE_NUMBER.search(url, len(split(url).origin)) is not None


def _unknown(name: str) -> str:
    """A number stays in its place, as in item-12, because the rest may be what routes the request."""
    return _DIGITS.sub(_NO_NUMBER, name) if "%" not in name and _DIGITS.search(name) else _NO_NAME
