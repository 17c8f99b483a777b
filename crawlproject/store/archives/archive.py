"""Read a job's archive, put its rows back in the usual tables, or drop it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from crawlproject.records.jobs import Job
from crawlproject.store.archives.codec import decompress_against, rows_from_bytes, with_delta
from crawlproject.store.database import Database
from crawlproject.store.pages.bodies import Bodies
from crawlproject.store.sql import insert

# The tables whose rows are archived, each with an order in which like jobs have like rows.
TABLES = {
    "visits": "key",
    "baselines": "key, is_returned",
    "urls": "number",
    "events": "number",
    "changes": "visit_key",
    "extractions": "key",
    "page_rows": "key",
    "templates": "is_inherited, key, sample_size",
    "deliveries": "event",
}
# The name of the parts with the large columns of `job_inputs`.
INPUTS = "job_inputs"
INPUT_COLUMNS = ("profile", "extractors", "merged")
# The name of the parts with the bodies that differ a little from another of the same key, that of the job `reference`.
DELTAS = "body_deltas"
BODY_COLUMNS = ("outline", "content", "body")
DELTA_COLUMNS = ("first_job", "key", "reference", *BODY_COLUMNS)


class Archive:
    """One job's archived rows."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._bodies = Bodies(database, job)

    def exists(self) -> bool:
        return bool(self._database.query("SELECT 1 FROM archives WHERE job = ?", (self._job,)))

    def revision(self) -> int:
        return int(self._database.value("SELECT revision FROM jobs WHERE number = ?", (self._job,)) or 0)

    def copy_tables(self, target: Database) -> None:
        """Insert its rows, but for the bodies."""
        for table in TABLES:
            for columns, rows in self.parts(table):
                # Deliveries that failed are left in their table too, to be counted.
                sql = f"{insert(table, ['job', *columns])} ON CONFLICT DO NOTHING"
                target.execute_many(sql, [(self._job, *row) for row in rows])
        for columns, [row] in self.parts(INPUTS):
            assignments = ", ".join(f"{name} = ?" for name in columns)
            target.query(f"UPDATE job_inputs SET {assignments} WHERE job = ?", (*row, self._job))

    def parts(self, name: str) -> Iterator[tuple[list[str], list[tuple[Any, ...]]]]:
        """The columns and the rows of each."""
        base = self._database.value("SELECT base FROM archives WHERE job = ?", (self._job,))
        sql = "SELECT packed FROM archive_parts WHERE job = ? AND name = ? AND number = ?"
        number = 0
        while packed := self._database.value(sql, (self._job, name, number)):
            yield rows_from_bytes(decompress_against(packed, base_part(self._database, base, name, number)))
            number += 1

    def deltas(self) -> Iterator[tuple[Any, ...]]:
        """As `DELTA_COLUMNS`."""
        for columns, rows in self.parts(DELTAS):
            places = [columns.index(name) for name in DELTA_COLUMNS]
            yield from (tuple(row[place] for place in places) for row in rows)

    def unpack(self) -> None:
        """Put its rows back in the usual tables, if it is archived."""
        with self._bodies.held():
            # This also makes anyone who is archiving it just now give up.
            self._database.query("UPDATE jobs SET revision = revision + 1 WHERE number = ?", (self._job,))
            if not self.exists():
                return
            self.copy_tables(self._database)
            save = f"{insert('bodies', ['first_job', 'key', *BODY_COLUMNS])} ON CONFLICT DO NOTHING"
            for first_job, key, reference, *deltas in self.deltas():
                self._database.query(
                    save, (first_job, key, *map(with_delta, body_of(self._database, reference, key), deltas))
                )
            self.drop()

    def drop(self) -> None:
        """Delete it, and the base and the bodies that no other archive needs."""
        database = self._database
        with self._bodies.held():
            for series, base in database.query(
                "DELETE FROM archives WHERE job = ? RETURNING series, base", (self._job,)
            ):
                database.query(
                    "DELETE FROM archive_bases WHERE base = ? AND NOT EXISTS (SELECT 1 FROM archives WHERE base = ?)",
                    (base, base),
                )
                unused = database.query(
                    """DELETE FROM archived_bodies WHERE series = ? AND NOT EXISTS (
                           SELECT 1 FROM archives WHERE series = ? AND job BETWEEN used_from AND used_until
                       ) RETURNING first_job, key""",
                    (series, series),
                )
                self._bodies.release(unused)


def base_part(database: Database, base: int, name: str, number: int) -> bytes:
    """Empty if the base has no such part."""
    sql = "SELECT packed FROM archive_bases WHERE base = ? AND name = ? AND number = ?"
    # The visits have the keys that the deltas have.
    packed = database.value(sql, (base, "visits" if name == DELTAS else name, number))
    return decompress_against(packed, b"") if packed else b""


def body_of(database: Database, first_job: int, key: str) -> tuple[bytes | None, ...]:
    """As `BODY_COLUMNS`."""
    sql = f"SELECT {', '.join(BODY_COLUMNS)} FROM bodies WHERE first_job = ? AND key = ?"
    return next(iter(database.query(sql, (first_job, key))), (None,) * len(BODY_COLUMNS))
