"""With `since`: which of a page's records or chunks are new, changed, unchanged or removed."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

import orjson

from crawlproject.records.columns import changed_columns, with_data_columns
from crawlproject.records.extraction import ERROR_KEY
from crawlproject.records.jobs import Change
from crawlproject.records.pages import Row
from crawlproject.records.row_splitting import RowSplitter

_IDENTIFIER = re.compile(r"(?:^|[._ -])(?:id|sku|gtin|isbn|url|link|href)$", re.IGNORECASE)
_CHUNK_FACTS = ("id", "title", "headings", "anchor_url")

# A row's values that are compared, by column. Nulls are left out.
_Values = dict[str, Any]


def compared_rows(splitter: RowSplitter, row: Row, earlier: Row) -> list[Row]:
    """The page's rows, each with its own `change`, and after them those that it has lost.

    `earlier` has the title, data and chunks that a changed or removed page had.
    """
    rows = splitter.split(row)
    if row["change"] in ("new", "unchanged"):
        return rows
    is_chunks = splitter.unit == "chunks"
    if ERROR_KEY in row and not is_chunks:
        # Data that a failure left unfinished says nothing about the page.
        return [_marked(each, "unchanged") for each in rows]
    old_rows = splitter.split(row | earlier)
    names = (*(_CHUNK_FACTS if is_chunks else ()), *(() if ERROR_KEY in row else ("data",)))
    old, new = ([_values(each, names) for each in version] for version in (old_rows, rows))
    pairs: dict[int, int] = {}
    _pair(old, new, pairs, lambda values: orjson.dumps(values, option=orjson.OPT_SORT_KEYS))
    if key := "id" if is_chunks else _key_column(old, new):
        _pair(old, new, pairs, lambda values: values[key])
    paired = set(pairs.values())
    return [
        *(
            _compared(each, old[pairs[n]], new[n]) if n in pairs else _marked(each, "new")
            for n, each in enumerate(rows)
        ),
        *(_removed(each, is_chunks) for n, each in enumerate(old_rows) if n not in paired),
    ]


def _values(row: Row, names: tuple[str, ...]) -> _Values:
    columns = with_data_columns({name: row.get(name) for name in names})
    return {name: value for name, value in columns.items() if value is not None}


def _pair(old: list[_Values], new: list[_Values], pairs: dict[int, int], identity: Callable[[_Values], Any]) -> None:
    """Adds to `pairs`, which gives the index of an old row by that of the new one."""
    taken = set(pairs.values())
    waiting: defaultdict[Any, deque[int]] = defaultdict(deque)
    for index, values in enumerate(old):
        if index not in taken:
            waiting[identity(values)].append(index)
    for index, values in enumerate(new):
        if index not in pairs and (same := waiting.get(identity(values))):
            pairs[index] = same.popleft()


def _key_column(old: list[_Values], new: list[_Values]) -> str | None:
    """The field that tells records apart: one named like an identifier, or else their first text."""
    if not old or not new:
        return None
    identifiers = [name for name in new[0] if _IDENTIFIER.search(name)]
    first_text = [name for name, value in new[0].items() if isinstance(value, str)][:1]
    return next((name for name in identifiers + first_text if _is_key(name, old) and _is_key(name, new)), None)


def _is_key(name: str, rows: list[_Values]) -> bool:
    return len({values[name] for values in rows if isinstance(values.get(name), str | int | float)}) == len(rows)


def _marked(row: Row, change: Change) -> Row:
    return row | {"change": change, "diff": None}


def _compared(row: Row, old: _Values, new: _Values) -> Row:
    fields = changed_columns(old, new)
    if not fields:
        return _marked(row, "unchanged")
    return _marked(row, "changed") | {"diff": {"text": None, "fields": fields, "chunks": None}}


def _removed(row: Row, is_chunk: bool) -> Row:
    removal = {"status": "removed", "removal": row.get("removal") or "unlisted"}
    return _marked(row, "removed") | removal | ({"text": None} if is_chunk else {})
