"""Zyte Scrapy Cloud's writer of items, limited to the size that its storage takes."""

from __future__ import annotations

import json
import logging
from typing import Any

from scrapinghub.hubstorage.serialization import jsondefault
from scrapy import Spider
from scrapy.crawler import Crawler
from sh_scrapy.extension import HubstorageExtension

from crawlproject.spiders.site import site_spider

logger = logging.getLogger(__name__)

# A message on Zyte's pipe may have 1 MiB, as ASCII. This leaves room for its command and the numbers of a part.
_MOST_BYTES = 2**20 - 1024
# For the fields that every part repeats.
_SHARED_BYTES = 2**16


class ZyteItems(HubstorageExtension):  # type: ignore[misc]
    """Takes the place of Zyte's own extension, and writes an item that is too large as several."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        run = site_spider(crawler).run
        if run.spec.since and not run.database.url:
            logger.warning("since: a job's disk here does not last; set CRAWLPROJECT_DATABASE_URL to keep earlier jobs")

    def item_scraped(self, item: Any, spider: Spider) -> None:
        parts = split_item({"_type": type(item).__name__} | self.exporter.export_item(item))
        if len(parts) > 1:
            logger.warning(
                "%s is over Zyte's 1 MiB, and is stored in %d parts", parts[0].get("url", "An item"), len(parts)
            )
        for part in parts:
            self.pipe_writer.write_item(part)


def split_item(item: dict[str, Any]) -> list[dict[str, Any]]:
    """Each part has the small fields and a piece of one large field: of its text, or else of its JSON."""
    if _size(item) <= _MOST_BYTES:
        return [item]
    sizes = {name: _size({name: value}) for name, value in item.items()}
    shared, used = {}, 0
    for name in sorted(item, key=sizes.__getitem__):
        if (used := used + sizes[name]) <= _SHARED_BYTES:
            shared[name] = item[name]
    texts = dict(
        (name, value) if isinstance(value, str) else (f"{name}_json", _json(value, ensure_ascii=False))
        for name, value in item.items()
        if name not in shared
    )
    room = _MOST_BYTES - _SHARED_BYTES
    pieces = [{name: piece} for name, text in texts.items() for piece in _pieces(text, room - _size(name))]
    return [shared | piece | {"_part": number, "_parts": len(pieces)} for number, piece in enumerate(pieces, 1)]


def _pieces(text: str, room: int) -> list[str]:
    pieces: list[str] = []
    start = 0
    while start < len(text) or not pieces:
        piece = text[start : start + room]
        # An escaped character takes up to 12 bytes.
        while (size := _size(piece)) > room:
            piece = piece[: len(piece) * room // size * 99 // 100]
        pieces.append(piece)
        start += len(piece)
    return pieces


def _size(value: object) -> int:
    return len(_json(value, ensure_ascii=True))


def _json(value: object, ensure_ascii: bool) -> str:
    return json.dumps(value, separators=(",", ":"), default=jsondefault, ensure_ascii=ensure_ascii)
