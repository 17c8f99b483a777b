"""What a URL says about its page."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from crawlproject.scope.editions import folder_language
from crawlproject.text.lexicon import LISTINGS
from crawlproject.urls import split

_INDEX = re.compile(r"(?:^|(?<=/))(?:index|default)\.\w+$")
_ENDING = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|md)$")
# With no word for "page" before it, a long number is an id, and one with a dot a version.
_PAGE_NUMBERING = re.compile(
    r"(?<![a-z])(?:(?:paged?|seite|pagina|offset|start|index)(?:\W?\d+)?|pg|p|html?|php)(?![a-z])"
    r"|(?<!\d)(?<!\d\.)\d\d?(?!\.?\d)|[\W_]"
)
_NUMBER = re.compile(r"(?:^|=)[\d_-]+$")
_LATER_PAGE = re.compile(r"(?:^|/)(?:paged?|seite|pagina)[-_/=]?\d+$")
_DATE_ARCHIVE = re.compile(r"(?:^|/)(?:19|20)\d\d/[01]\d(?:/[0-3]\d)?$")
_ID = re.compile(r"[?&]id=[^&]*")
_PAGE_PARAMETER = re.compile(r"[?&](?:[^?&=]*(?:page|seite|offset)[^?&=]{0,9}|after|from|skip)=\d+(?=&|$)")


class Address(NamedTuple):
    """The pairs of a query count as further segments of the path."""

    origin: str
    segments: tuple[str, ...]
    # Whether the page stands for a folder, as /docs and /docs/index.html do.
    is_folder: bool
    # How many of the segments are the query's.
    query_length: int

    @property
    def name(self) -> str:
        return self.segments[-1].rpartition("=")[2] if self.segments else ""

    @property
    def first_page(self) -> tuple[str, ...] | None:
        """For an address such as /blog/page/2, the segments before its page number."""
        before, *rest = _LATER_PAGE.split("/".join(self.segments))
        return tuple(filter(None, before.split("/"))) if rest else None

    @property
    def is_dated_archive(self) -> bool:
        return _DATE_ARCHIVE.search("/".join(self.segments)) is not None

    @property
    def is_archive(self) -> bool:
        """As /tag/tea, /product-category/tea, /page/2 and /2021/03 are."""
        folder = "".join(self.segments[-2:-1]).rpartition("-")[2]
        is_filed = LISTINGS["category"].has(folder) or LISTINGS["tag"].has(folder)
        return is_filed or self.is_dated_archive or self.first_page is not None

    def shape(self, literal: int = 1) -> tuple[str, ...]:
        """With "*" for the name, for numbers, and for the folders past the first `literal` ones."""
        *folders, name = self.segments or ("",)
        literal = len(folders) if self.query_length else literal
        shown = (
            each if index < literal and not _NUMBER.search(each) else _any(each) for index, each in enumerate(folders)
        )
        return (*shown, _any(name)) if name else ()


def _any(segment: str) -> str:
    key, is_pair, _ = segment.partition("=")
    return f"{key}=*" if is_pair else "*"


@lru_cache(maxsize=50_000)
def read_address(url: str) -> Address:
    parts = split(url.replace("#/", "", 1))
    path = _INDEX.sub("", parts.path)
    query = [f"{key}={value}" for key, value in parse_qsl(parts.query)]
    segments = (*filter(None, _ENDING.sub("", unquote(path)).split("/")), *query)
    return Address(parts.origin, segments, not query and not _ENDING.search(path), len(query))


@lru_cache(maxsize=50_000)
def is_front_page(url: str) -> bool:
    return all(segment == "home" or folder_language(segment) for segment in read_address(url).segments)


def is_source_view(url: str) -> bool:
    """Whether the URL is in one of the folders where Sphinx shows a program's code or a page's markup."""
    return not {"_modules", "_sources"}.isdisjoint(read_address(url).segments)


def differ_in_page_number(url: str, other: str) -> bool:
    return without_page_number(url) == without_page_number(other)


def differ_in_cursor(url: str, other: str) -> bool:
    """Whether only their queries differ, and not in an id."""
    return url.partition("?")[0] == other.partition("?")[0] and _ID.findall(url) == _ID.findall(other)


def without_page_number(url: str) -> str:
    return _PAGE_NUMBERING.sub("", _PAGE_PARAMETER.sub("", url.lower()))
