"""Read whole tables, in a form that either backend takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from crawlproject.store.database import Database


def columns_of(database: Database, table: str) -> dict[str, bool]:
    """Each column's name, and whether it holds truth values."""
    return {name: kind.upper() == "BOOLEAN" for name, kind in database.query(database.dialect.columns, (table,))}


def read_table(
    database: Database, table: str, columns: Sequence[str], size: int, clauses: str = ""
) -> Iterator[list[Sequence[Any]]]:
    """Its rows in batches of that size. Call it in a snapshot."""
    kinds = columns_of(database, table)
    # SQLite gives them as numbers, which PostgreSQL refuses.
    booleans = [place for place, name in enumerate(columns) if kinds[name]]
    for batch in database.batches(f"SELECT {', '.join(columns)} FROM {table} {clauses}", size):
        yield [_with_booleans(row, booleans) for row in batch] if booleans else batch


def _with_booleans(row: Sequence[Any], places: list[int]) -> list[Any]:
    values = list(row)
    for place in places:
        if values[place] is not None:
            values[place] = bool(values[place])
    return values
