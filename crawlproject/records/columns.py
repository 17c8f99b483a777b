"""A row's `data` as columns of a table."""

from __future__ import annotations

from typing import Any

from crawlproject.records.pages import Row


def with_data_columns(row: Row) -> Row:
    """The row with a column such as `data.offer.price` for each value, in the place of `data`. Lists stay whole."""
    columns: Row = {}
    for name, value in row.items():
        columns |= _columns(name, value) if name == "data" else {name: value}
    return columns


def changed_columns(old: Row, new: Row) -> dict[str, dict[str, Any]]:
    """The `fields` of a diff: each column that differs, with both of its values."""
    return {
        name: {"before": old.get(name), "after": new.get(name)} for name in old | new if old.get(name) != new.get(name)
    }


def _columns(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {name: value}
    return {column: cell for key, part in value.items() for column, cell in _columns(f"{name}.{key}", part).items()}
