"""Shared parts of statements, and all that is worded differently for SQLite and PostgreSQL.

A statement is written once, in SQL that both accept, with `?` for each value. Nothing else in it is rewritten.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence, Sized
from dataclasses import dataclass

import orjson

# No row's number is higher.
LAST_POSITION = 2**31 - 1
# The columns that may be too long for a B-tree of PostgreSQL's. Their type there is `long_key`.
_LONG_KEYS = ("key", "visit_key")


@dataclass(frozen=True, slots=True)
class Dialect:
    """The clauses in which the backends differ. A statement takes them from `Database.dialect`."""

    # Ends a SELECT of rows that the transaction will claim, so that it skips those which others are claiming.
    skip_locked: str
    index_hint: str
    indexed_long_key: str
    lookup_join: str
    # Ends a CREATE TABLE whose rows are best kept in the order of its key.
    clustered: str
    # Follows a text column's type, so that it sorts by code points.
    bytewise: str
    # The table of `key` and `value` for a JSON object, which is one parameter.
    json_pairs: str
    # The text under a key of the JSON object in a column.
    json_value: str
    # Gives the name and the type of each column of a table, which is its one parameter.
    columns: str
    # Makes a table's new rows get numbers above its one parameter.
    last_number: str

    def indexed_by(self, index: str) -> str:
        """Follows a table's name, where SQLite would choose a worse index."""
        return self.index_hint.format(index)

    def join(self, table: str, condition: str) -> str:
        """A JOIN, which LEFT may precede, that looks up the rows of `table` in its index for each row on the left."""
        return self.lookup_join.format(table=table, condition=condition)

    def upsert(self, table: str, key: Sequence[str], others: Sequence[str]) -> str:
        """An INSERT that updates the row if it exists. It takes the values of `key`, then those of the `others`."""
        unique = (self.indexed_long_key.format(name) if name in _LONG_KEYS else name for name in key)
        return f"""{insert(table, (*key, *others))} ON CONFLICT ({", ".join(unique)})
                   DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in others)}"""


SQLITE = Dialect(
    skip_locked="",
    index_hint="INDEXED BY {}",
    indexed_long_key="{}",
    lookup_join="JOIN {table} ON {condition}",
    clustered="WITHOUT ROWID",
    bytewise="",
    json_pairs="json_each(?)",
    json_value="json_extract({column}, '$.{key}')",
    columns="SELECT name, type FROM pragma_table_info(?)",
    last_number="UPDATE sqlite_sequence SET seq = ? WHERE name = '{table}'",
)
POSTGRES = Dialect(
    skip_locked="FOR UPDATE SKIP LOCKED",
    index_hint="",
    indexed_long_key="indexable({})",
    # By its statistics a new job has one row, so with a plain join the planner may read all of the job's rows for each
    # row on the left. OFFSET keeps it from turning the subquery into such a join.
    lookup_join="JOIN LATERAL (SELECT * FROM {table} WHERE {condition} OFFSET 0) AS {table} ON TRUE",
    clustered="",
    bytewise='COLLATE "C"',
    json_pairs="json_each_text(CAST(? AS JSON))",
    # Its JSON cannot hold NUL.
    json_value=r"(CAST(replace({column}, '\u0000', '\u0020') AS JSON) ->> '{key}')",
    columns="""SELECT attname::TEXT, format_type(atttypid, NULL) FROM pg_attribute
               WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum""",
    last_number="SELECT setval(pg_get_serial_sequence('{table}', 'number'), ?)",
)


def insert(table: str, columns: Collection[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({placeholders(columns)})"


def placeholders(values: Sized) -> str:
    return ", ".join("?" * len(values))


def json_text(value: object) -> str:
    return orjson.dumps(value).decode()
