"""Move the rows of old recrawls into archives."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from crawlproject.records.jobs import Job
from crawlproject.store.archives.archive import DELTA_COLUMNS, DELTAS, INPUT_COLUMNS, INPUTS, TABLES, base_part
from crawlproject.store.archives.body_plan import BodyPlan
from crawlproject.store.archives.codec import compress_against, rows_to_bytes
from crawlproject.store.database import Database
from crawlproject.store.jobs.deletion import PARTLY_DELETED
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.bodies import Bodies
from crawlproject.store.sql import LAST_POSITION, insert
from crawlproject.store.tables import columns_of, read_table
from crawlproject.store.undelivered import JOB_HAS_PENDING_EVENTS

_PART_ROWS = 1000
_LEVEL = 6
_CACHE_SECONDS = 7 * 86_400
_LIKE = "likenesses AS own JOIN likenesses AS other USING (parameters, credentials)"
_IS_AT_REST = f"""status NOT IN ('queued', 'running') AND coalesce(error_code, '') <> '{PARTLY_DELETED}'
                  AND NOT {JOB_HAS_PENDING_EVENTS}"""


class _Part(NamedTuple):
    name: str
    number: int
    packed: bytes


def archive_before(database: Database, latest: Job, limit: int = LAST_POSITION, is_dry_run: bool = False) -> int:
    """Archive the recrawls like `latest` that came before it, but those that a run is likely to compare with next.

    Returns how many. Pictures are most of a job that has them, and never the same, so such a job is left as it is.
    """
    if {"screenshot", "pdf"} & {*latest.parameters.get("formats", ())}:
        return 0
    candidates = database.query(
        f"""SELECT jobs.id FROM {_LIKE} JOIN jobs ON jobs.number = other.job
            WHERE own.job = ? AND other.job < own.job AND other.has_baseline
                  AND NOT EXISTS (SELECT 1 FROM archives WHERE job = jobs.number)
                  AND NOT EXISTS (SELECT 1 FROM schedules WHERE last_job = jobs.id)
            ORDER BY other.job""",
        (latest.number,),
    )
    # It stays the baseline until a later run can take its place.
    spared = None if latest.is_baseline else latest.progress.compared_with
    count = 0
    for (job_id,) in candidates:
        if count == limit:
            break
        for job in JobStore(database).select(f"WHERE id = ? AND {_IS_AT_REST}", job_id):
            if job.id != spared and not _serves_cache(database, job, latest):
                count += is_dry_run or _Archiving(database, job, latest).run()
    return count


def _serves_cache(database: Database, job: Job, latest: Job) -> bool:
    """The cache does not see archives, so a recent run waits if the latest has not fetched its pages on its terms."""
    if job.created_at < time.time() - _CACHE_SECONDS:
        return False
    terms = "SELECT access FROM visits WHERE job = ? AND access IS NOT NULL"
    has_more = latest.stop_reason is not None and latest.progress.fetched < job.progress.fetched
    return has_more or bool(database.query(f"{terms} EXCEPT {terms}", (job.number, latest.number)))


class _Archiving:
    """The work is done on a snapshot. Other writers wait only while its result is stored."""

    def __init__(self, database: Database, job: Job, latest: Job) -> None:
        self._database = database
        self._job = job
        self._latest = latest
        self._base_parts: list[_Part] = []

    def run(self) -> bool:
        """False if the job or its series changed meanwhile."""
        database, job = self._database, self._job
        with database.transaction(writes=False):
            series, base = self._series_and_base()
            if (state := self._state(series)) is None:
                return False
            parts = [part for name in (*TABLES, INPUTS) for part in self._parts(name, self._rows_of(name), base)]
            size = None if base is None else sum(len(part.packed) for part in parts)
            plan = BodyPlan(database, job, self._latest, series)
            deltas = (rows_to_bytes(DELTA_COLUMNS, batch) for batch in _batches(plan.deltas()))
            parts += self._parts(DELTAS, deltas, base)
        with Bodies(database, job).held():
            if self._state(series) != state:
                return False
            if base is None:
                base = database.value("SELECT coalesce(max(base), 0) + 1 FROM archive_bases")
                self._insert_parts("archive_bases", "base", base, self._base_parts)
            database.query(insert("archives", ("job", "series", "base", "size")), (job.number, series, base, size))
            self._insert_parts("archive_parts", "job", job.number, parts)
            self._delete_rows()
            plan.apply()
        return True

    def _series_and_base(self) -> tuple[int, int | None]:
        """A new base is due once the archives have grown by more than the old one cost, as the site moved on."""
        for series, base in self._database.query(
            f"""SELECT series, base FROM {_LIKE} JOIN archives ON archives.job = other.job
                WHERE own.job = ? ORDER BY other.job DESC LIMIT 1""",
            (self._job.number,),
        ):
            sql = "SELECT coalesce(sum(size) - count(size) * min(size), 0) FROM archives WHERE base = ?"
            excess = self._database.value(sql, (base,))
            cost = self._database.value("SELECT sum(length(packed)) FROM archive_bases WHERE base = ?", (base,))
            return series, base if excess < cost else None
        return self._job.number, None

    def _state(self, series: int) -> Any:
        """None if the job may not be archived."""
        rows = self._database.query(
            f"""SELECT revision, finished_at, (SELECT count(*) FROM archives WHERE series = ?),
                       (SELECT sum(job) FROM archives WHERE series = ?)
                FROM jobs WHERE number = ? AND {_IS_AT_REST}
                                AND NOT EXISTS (SELECT 1 FROM archives WHERE job = number)""",
            (series, series, self._job.number),
        )
        return rows[0] if rows else None

    def _rows_of(self, table: str) -> Iterator[bytes]:
        columns = [name for name in columns_of(self._database, table) if name != "job"]
        columns = list(INPUT_COLUMNS) if table == INPUTS else columns
        clauses = f"WHERE job = {self._job.number} ORDER BY {TABLES.get(table, 'job')}"
        return (
            rows_to_bytes(columns, rows) for rows in read_table(self._database, table, columns, _PART_ROWS, clauses)
        )

    def _parts(self, name: str, batches: Iterable[bytes], base: int | None) -> Iterator[_Part]:
        for number, data in enumerate(batches):
            if base is not None:
                known = base_part(self._database, base, name, number)
            elif name == DELTAS:
                known = b""
            else:
                self._base_parts.append(_Part(name, number, compress_against(known := data, b"", _LEVEL)))
            yield _Part(name, number, compress_against(data, known, _LEVEL))

    def _insert_parts(self, table: str, owner: str, number: int, parts: list[_Part]) -> None:
        self._database.execute_many(insert(table, (owner, *_Part._fields)), [(number, *part) for part in parts])

    def _delete_rows(self) -> None:
        query, number = self._database.query, self._job.number
        # The cache will not see that the job found these pages gone, so their earlier copies are taken out of it.
        gone = "SELECT key FROM visits WHERE job = ? AND (outcome = 'redirect' OR reason IN ('not_found', 'soft_404'))"
        self._database.execute_many(
            "UPDATE visits SET access = NULL WHERE key = ? AND job < ? AND access IS NOT NULL",
            [(key, number) for (key,) in query(gone, (number,))],
        )
        for table in TABLES:
            condition = " AND state = 'delivered'" if table == "deliveries" else ""
            query(f"DELETE FROM {table} WHERE job = ?{condition}", (number,))
        query(f"UPDATE job_inputs SET {', '.join(f'{name} = NULL' for name in INPUT_COLUMNS)} WHERE job = ?", (number,))
        query("UPDATE jobs SET revision = revision + 1 WHERE number = ?", (number,))


def _batches(rows: Iterator[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    while batch := list(islice(rows, _PART_ROWS)):
        yield batch
