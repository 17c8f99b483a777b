"""Delete a job and free its disk space, also when the disk is full."""

from __future__ import annotations

from typing import Any

from crawlproject.records.errors import StorageError
from crawlproject.records.jobs import Job
from crawlproject.store.archives.archive import Archive
from crawlproject.store.backends.disk_reserve import DiskReserve, may_be_full_disk, with_remedy
from crawlproject.store.database import Database
from crawlproject.store.pages.bodies import Bodies
from crawlproject.store.search.catalog import IndexCatalog

# The error code of a job whose deletion in steps has begun.
PARTLY_DELETED = "partly_deleted"
_ROWS_A_STEP = 100
_PAGES_A_STEP = 200
# The tables that grow with a job, each with the column that picks its rows. What refers to a visit goes before it.
_LISTS = {
    "deliveries": "event",
    "events": "number",
    "changes": "visit_key",
    "urls": "number",
    "extractions": "key",
    "page_rows": "key",
    "templates": "key",
    "consultations": "key",
    "model_answers": "number",
    "fetches": "number",
}
_WITH_BODIES = ("baselines", "visits")


def delete_job(database: Database, job: Job) -> None:
    """The caller holds the job's lock."""
    try:
        _delete_at_once(database, job)
        database.release_free_space()
    except StorageError as error:
        if not may_be_full_disk(error):
            raise
        try:
            _delete_in_steps(database, job)
        except StorageError as again:
            raise with_remedy(again) from again


def _delete_at_once(database: Database, job: Job) -> None:
    with database.transaction():
        IndexCatalog(database, job).drop()
        Archive(database, job).drop()
        Bodies(database, job).delete_with_job()


def _delete_in_steps(database: Database, job: Job) -> None:
    """SQLite logs a whole transaction before it frees anything. Short transactions reuse the same log space."""
    reserve, bodies = DiskReserve(database.home), Bodies(database, job)
    reserve.spend()
    database.query("PRAGMA wal_checkpoint(TRUNCATE)")
    # Some builds would log zeros for every page that is freed.
    database.query("PRAGMA secure_delete = FAST")
    database.query(
        """UPDATE jobs SET status = 'failed', stop_reason = NULL, error_code = ?,
                           error_detail = 'delete it again' WHERE number = ?""",
        (PARTLY_DELETED, job.number),
    )
    for table, column in _LISTS.items():
        while _delete_some(database, job, table, column, "1"):
            pass
    for table in _WITH_BODIES:
        rows = None
        while rows != []:
            with bodies.held():
                rows = _delete_some(database, job, table, "key", "body_from, key")
                bodies.release(rows)
    _delete_at_once(database, job)
    _shrink_in_steps(database)
    reserve.keep()


def _shrink_in_steps(database: Database) -> None:
    [(free_pages,)] = database.query("PRAGMA freelist_count")
    for _ in range(free_pages // _PAGES_A_STEP):
        with database.transaction():
            for _ in range(_PAGES_A_STEP):
                # Python runs this statement only as far as its first page.
                database.query("PRAGMA incremental_vacuum(1)")
    database.release_free_space()


def _delete_some(database: Database, job: Job, table: str, column: str, returning: str) -> list[Any]:
    some = f"SELECT {column} FROM {table} WHERE job = ? LIMIT {_ROWS_A_STEP}"
    sql = f"DELETE FROM {table} WHERE job = ? AND {column} IN ({some}) RETURNING {returning}"
    return database.query(sql, (job.number, job.number))
