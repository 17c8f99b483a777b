"""Copy the rows of one store to another, whatever their backends."""

from __future__ import annotations

from pathlib import Path

from crawlproject.store.backends.sqlite import SqliteBackend, TemporaryBackend
from crawlproject.store.database import Database
from crawlproject.store.sql import insert
from crawlproject.store.tables import columns_of, read_table

# These describe running processes, but for the last: a search builds its index again.
_LEFT_OUT = ("leases", "assistants", "fetches", "sign_ins", "host_shares", "sqlite_sequence", "search_indexes")
# Few, as a page may have megabytes.
_BATCH_ROWS = 64


def sqlite_store_in(folder: Path) -> Database:
    """Also where CRAWLPROJECT_DATABASE_URL is set."""
    return Database(folder, backend=SqliteBackend(folder))


def copy_rows(source: Database, target: Database) -> None:
    """Replace the target's rows, in a transaction of the caller's. The source may be in use: a snapshot is read."""
    with Database(target.home, backend=TemporaryBackend(target.home)) as schema:
        # In the order in which they were made, so each comes after those that it refers to.
        listed = schema.query("SELECT name, sql LIKE '%AUTOINCREMENT%' FROM sqlite_schema WHERE type = 'table'")
    tables = {table: is_numbered for table, is_numbered in listed if table not in _LEFT_OUT}
    with source.transaction(writes=False):
        for table in tables:
            columns = list(columns_of(target, table))
            target.query(f"DELETE FROM {table}")
            for rows in read_table(source, table, columns, _BATCH_ROWS):
                target.execute_many(insert(table, columns), rows)
    for table in filter(tables.get, tables):
        highest = target.value(f"SELECT max(number) FROM {table}") or 0
        if table == "jobs":
            # A body outlives the job that it is filed under.
            highest = max(highest, target.value("SELECT max(first_job) FROM bodies") or 0)
        if highest:
            target.query(target.dialect.last_number.format(table=table), (highest,))
