"""A temporary database with the rows of one archived job."""

from __future__ import annotations

from crawlproject.records.jobs import Job
from crawlproject.store.archives.archive import BODY_COLUMNS, DELTA_COLUMNS, DELTAS, Archive
from crawlproject.store.archives.codec import with_delta
from crawlproject.store.backends.sqlite import TemporaryBackend
from crawlproject.store.database import Database
from crawlproject.store.sql import insert

# Bodies are far larger than the rest, so each is got from the store when a query reads it.
_BODIES = f"""
    DROP TABLE bodies;
    CREATE TABLE {DELTAS} ({", ".join(DELTA_COLUMNS)}, PRIMARY KEY (first_job, key));
    CREATE VIEW bodies AS SELECT first_job, key,
        {", ".join(f"stored('{name}', reference, key, {name}) AS {name}" for name in BODY_COLUMNS)} FROM {DELTAS};"""
# An empty delta stands for a body that the store has as it is.
_SHARED = f"""INSERT INTO {DELTAS} SELECT body_from, key, body_from, x'', x'', x'' FROM {{}}
              WHERE body_from IS NOT NULL ON CONFLICT DO NOTHING"""
# The rows that stay in the store, and that queries join with the archived ones.
_BESIDE = {
    "job_inputs": ("job", "parameters", "annotations"),
    "webhooks": ("job", "sealed", "event_types", "seen_through", "due_at"),
}


def temporary_copy(database: Database, job: Job, archive: Archive) -> Database:
    """Make it, and query it, in a snapshot of the store."""

    def stored(column: str, first_job: int, key: str, delta: bytes | None) -> bytes | None:
        sql = f"SELECT {column} FROM bodies WHERE first_job = ? AND key = ?"
        return with_delta(database.value(sql, (first_job, key)), delta)

    copy = Database(database.home, backend=TemporaryBackend(database.home, _BODIES, stored))
    with copy.transaction():
        for table, columns in _BESIDE.items():
            rows = database.query(f"SELECT {', '.join(columns)} FROM {table} WHERE job = ?", (job.number,))
            copy.execute_many(insert(table, columns), rows)
        archive.copy_tables(copy)
        copy.execute_many(insert(DELTAS, DELTA_COLUMNS), archive.deltas())
        for table in ("visits", "baselines"):
            copy.query(_SHARED.format(table))
    return copy
