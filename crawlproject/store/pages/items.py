"""A stored page, and the rows that it gives."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from crawlproject.records.compression import pack, unpack
from crawlproject.records.jobs import Change
from crawlproject.records.page_rows import FinalRow
from crawlproject.records.pages import Row

# Among the additions of a changed or removed page: what its records or chunks are compared with.
EARLIER_KEY = "earlier"
_TEXT_FORMATS = ("markdown", "text", "html")
# What grows with the number of a page's records or chunks.
_BY_PART = ("data", "sources", "diff", EARLIER_KEY)


class Item(NamedTuple):
    """A returned page, whose `content` is None until it is converted, or a removed one, which has no visit."""

    number: int
    visit_key: str
    url: str
    http_status: int | None
    depth: int | None
    parent_url: str | None
    fetched_with: str | None = None
    proxied: int = False
    content: bytes | None = None
    pictures: bytes | None = None
    extraction: bytes | None = None
    body_from: int | None = None
    change: Change | None = None
    additions: bytes | None = None
    # A PDF or a text file has none, but every row has the same keys.
    picture_formats: Sequence[str] = ()
    # What the spider and the user's pipelines made of the standard row.
    final: FinalRow | None = None

    @property
    def place(self) -> tuple[str, int | None, int | None, str | None]:
        return self.url, self.http_status, self.depth, self.parent_url

    def comparison(self) -> Row:
        """What `since` adds to the row."""
        if self.change is None:
            return {}
        removal = None if self.change != "removed" else "unlinked" if self.http_status is None else "gone"
        additions = unpack(self.additions) if self.additions else {}
        additions.pop(EARLIER_KEY, None)
        return {"change": self.change, "removal": removal, "diff": None, **additions}

    def earlier(self) -> Row:
        return dict(unpack(self.additions).get(EARLIER_KEY, {})) if self.additions else {}

    def row(self) -> Row:
        """Exactly as it left the item pipelines."""
        return self.final.row if self.final else self.standard_row()

    def page_row(self) -> Row:
        """The row for code that needs the standard keys. One that was taken out is empty, and `url` is the page's."""
        if self.final is None:
            return self.standard_row()
        row = self.final.row
        if not self.final.is_part:
            standard = self.standard_row()
        else:
            content, extraction, additions = map(_without_parts, (self.content, self.extraction, self.additions))
            standard = self._replace(content=content, extraction=extraction, additions=additions).standard_row()
            standard |= {name: row.get(name) for name in ("data", "diff") if name in standard}
            standard |= {"status": "removed"} if self.final.change == "removed" else {}
        filled = _filled(row, standard)
        if standard["metadata"]:
            metadata = filled["metadata"] or {}
            filled["metadata"] = metadata | _filled(metadata, standard["metadata"])
        return row | filled | {"url": self.url, "status": standard["status"]}

    def standard_row(self) -> Row:
        row = {
            "url": self.url,
            "status": "success",
            "http_status": self.http_status,
            "title": None,
            "depth": self.depth,
            "parent_url": self.parent_url,
            "metadata": None,
            "fetched_with": self.fetched_with,
            "proxied": bool(self.proxied),
        }
        for packed in (self.content, self.pictures, self.extraction):
            row |= unpack(packed) if packed else {}
        return row | {name: None for name in self.picture_formats if name not in row} | self.comparison()


@lru_cache(maxsize=3)
def _without_parts(packed: bytes | None) -> bytes | None:
    """Each of a page's thousands of records or chunks would otherwise unpack them all."""
    if not packed:
        return packed
    values = unpack(packed)
    values.pop("chunks", None)
    return pack(values | {name: type(values[name])() for name in _BY_PART if name in values})


def _filled(row: Row, standard: Row) -> Row:
    """The row's value for each standard key, or an empty one where it has none of the standard type."""
    filled = {}
    for name, usual in standard.items():
        if usual is None or isinstance(row.get(name), type(usual)):
            filled[name] = row.get(name)
        else:
            filled[name] = type(usual)() if isinstance(usual, dict | list) or name in _TEXT_FORMATS else None
    return filled
