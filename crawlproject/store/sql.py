"""Parts of statements, and values, that several tables need."""

from __future__ import annotations

from collections.abc import Sequence, Sized

import orjson

# No row's number is higher.
LAST_POSITION = 2**31 - 1


def placeholders(values: Sized) -> str:
    return ", ".join("?" * len(values))


def upsert(table: str, key: Sequence[str], others: Sequence[str]) -> str:
    """Takes the values of the `key` columns, then those of the `others`."""
    columns = (*key, *others)
    return f"""INSERT INTO {table} ({", ".join(columns)}) VALUES ({placeholders(columns)})
               ON CONFLICT ({", ".join(key)})
               DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in others)}"""


def json_text(value: object) -> str:
    return orjson.dumps(value).decode()
