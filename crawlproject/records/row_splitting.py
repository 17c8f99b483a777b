"""The `rows` parameter: a page's row as a row for each of its records, or for each of its chunks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from crawlproject.records.content import text_hash
from crawlproject.records.extraction import ERROR_KEY, missing_in
from crawlproject.records.jobs import Skip
from crawlproject.records.pages import Row

RowUnit = Literal["pages", "records", "chunks"]
# The keys that lead from `data` to a list.
ListPath = tuple[str, ...]

# The reasons of a page that has nothing to give a row for.
NO_RECORDS = "no_records"
NO_CHUNKS = "no_chunks"
BROKEN_FIELD = "broken_field"
# Those of a page that other fields or rules may get a row from.
DATA_SKIPS = (NO_RECORDS, BROKEN_FIELD)
# Goes before the name of a page's field that its records have too.
_PAGE_PREFIX = "page_"


class RowSplitter(NamedTuple):
    unit: RowUnit
    # None where each page's data decides, as with `auto` or a prompt.
    list_path: ListPath | None = None

    def split(self, row: Row) -> list[Row]:
        """The rows share their values with the page's, and with one another."""
        if self.unit == "chunks":
            page = _without(row, ("metadata", "chunks"))
            return [page | _chunk_keys(chunk) for chunk in row.get("chunks") or ()]
        paths = _lists_in(row.get("data")) if self.list_path is None else [self.list_path]
        return _record_rows(row, paths[0], is_auto=self.list_path is None) if len(paths) == 1 else []

    def why_none(self, row: Row) -> Skip:
        if self.unit == "chunks":
            return Skip(NO_CHUNKS)
        if error := row.get(ERROR_KEY):
            return Skip(NO_RECORDS, detail=f"{error['code']}: {error['detail']}")
        if self.list_path is None and len(paths := _lists_in(row.get("data"))) > 1:
            names = ", ".join(".".join(path) for path in paths)
            return Skip(NO_RECORDS, detail=f"its data has several lists of objects ({names}); give a schema with one")
        return Skip(NO_RECORDS)


def _chunk_keys(chunk: Row) -> Row:
    keys = {"id": chunk["id"], "text": chunk["text"], "headings": chunk["headings"], "anchor_url": chunk["url"]}
    return keys | {"page": chunk.get("page"), "text_hash": text_hash(chunk["text"]), "repeats": None}


def _without(holder: Row, names: Collection[str]) -> Row:
    return {name: value for name, value in holder.items() if name not in names}


def _lists_in(data: Any) -> list[ListPath]:
    if isinstance(data, dict):
        return [(name, *path) for name, value in data.items() for path in _lists_in(value)]
    return [()] if isinstance(data, list) and any(isinstance(item, dict) for item in data) else []


def _record_rows(row: Row, path: ListPath, is_auto: bool) -> list[Row]:
    data = items = row.get("data")
    for step in path:
        items = items.get(step) if isinstance(items, dict) else None
    if not isinstance(items, list):
        return []
    records = {index: item for index, item in enumerate(items) if isinstance(item, dict) and has_value(item)}
    shared = _beside(data, path)
    if is_auto and shared.get("type") == "listing":
        # These say what the page is, and the row has its title already.
        shared = _without(shared, ("type", "title"))
    names = _names_for(shared, {name for record in records.values() for name in record})
    own_sources, shared_sources = _sorted_sources(row.get("sources") or {}, ".".join(path), names)
    page, shared = _without(row, ("metadata",)), {names[name]: value for name, value in shared.items()}
    rows = []
    for index, record in records.items():
        sources = own_sources.get(str(index)) or _whole_sources(record, own_sources.get("", {}))
        whole = record | shared
        rows.append(
            page | {"data": whole, "sources": sources | shared_sources, "missing": missing_in(whole), "empty": False}
        )
    return rows


def has_value(value: Any) -> bool:
    return any(map(has_value, value.values())) if isinstance(value, dict) else value not in (None, [])


def _beside(data: Any, path: ListPath) -> Row:
    """The data without the list."""
    if not path:
        return {}
    rest = _beside(data[path[0]], path[1:])
    return data | {path[0]: rest} if rest else _without(data, path[:1])


def _names_for(shared: Row, own: set[str]) -> dict[str, str]:
    names = {}
    for name in shared:
        free = name
        while free in own or (free != name and free in shared):
            free = _PAGE_PREFIX + free
        names[name] = free
    return names


def _sorted_sources(sources: Row, list_name: str, names: dict[str, str]) -> tuple[dict[str, Row], Row]:
    """Each record's by its index, and those of the fields beside the list. A source of the whole list has no index."""
    own: defaultdict[str, Row] = defaultdict(dict)
    shared = {}
    for place, source in sources.items():
        if place == list_name or place.startswith(f"{list_name}["):
            index, _, inside = place[len(list_name) + 1 :].partition("]")
            own[index][inside.removeprefix(".")] = source
        elif name := next((name for name in names if f"{place}.".startswith((f"{name}.", f"{name}["))), None):
            shared[names[name] + place.removeprefix(name)] = source
    return own, shared


def _whole_sources(record: Row, of_list: Row) -> Row:
    return {name: source for source in of_list.values() for name, value in record.items() if value is not None}
