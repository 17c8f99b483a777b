"""JSON-LD blocks, as values that any JSON writer accepts."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Document

from crawlproject.text.surrogates import SURROGATE

MAX_DEPTH = 64

_WRAPPERS = re.compile(r"\A(?>(?:\s|<!--|//|/\*|\*/|<!\[CDATA\[)*)")
_TRAILING_COMMA = re.compile(r",(?=\s{0,80}[}\]])")
# Pages often leave raw line breaks in strings.
_DECODER = json.JSONDecoder(strict=False)


def read_json_ld(document: Document) -> list[dict[str, Any]]:
    """The objects in all of a page's scripts. A trailing comma is forgiven, and any other broken script is skipped."""
    scripts = [script.text for script in document.select('script[type*="ld+json" i]')]
    return [block for text in scripts for block in _objects_in(text) or _objects_in(_TRAILING_COMMA.sub("", text))]


def _objects_in(script: str) -> list[dict[str, Any]]:
    try:
        value = _portable(_DECODER.raw_decode(_WRAPPERS.sub("", script))[0], MAX_DEPTH)
    except (ValueError, RecursionError):
        return []
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def entities(blocks: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The things that a page describes, leaving out those that it only mentions, such as reviews and comments."""
    for block in blocks:
        graph = block.get("@graph")
        for entity in [block, *(graph if isinstance(graph, list) else [graph]), block.get("mainEntity")]:
            if isinstance(entity, dict):
                yield entity


def _portable(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_portable(key, 0): _portable(item, depth - 1) for key, item in value.items()} if depth else None
    if isinstance(value, list):
        return [_portable(item, depth - 1) for item in value] if depth else None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return str(value)
    return value
