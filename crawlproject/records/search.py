"""What a search index holds, and what a search gives."""

from __future__ import annotations

from typing import NamedTuple, NotRequired, Self, TypedDict

from crawlproject.records.compression import pack, unpack


class SearchHit(TypedDict):
    """A section that was found. `text` is its Markdown."""

    url: str
    title: str | None
    headings: list[str]
    text: str
    score: float
    chunk_id: str | None
    # Only in a PDF.
    page: NotRequired[int]


class IndexEntry(NamedTuple):
    """A section with its terms, by where they stand. Each string of terms has a space before and after every term."""

    hit: SearchHit
    page_url: str
    # The first section of a page is 0.
    order: int
    text: str
    heading: str
    # The page's title, and the headings above the section's own.
    title: str
    parents: str
    address: str
    # What the section defines, such as an option or a function. A line for each.
    definitions: str

    def pack(self) -> bytes:
        return pack(tuple(self))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return cls(*unpack(packed))


class Indexed(NamedTuple):
    """A packed entry, and all the terms that it is found by."""

    packed: bytes
    terms: str
