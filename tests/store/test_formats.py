import json
import sqlite3
import subprocess
import tarfile
from contextlib import closing

import psycopg
import pytest

from crawlproject.store.backends.schema import FORMAT_VERSION
from crawlproject.store.database import Database
from crawlproject.store.jobs.consultations import ConsultationLog
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.schedule_runs import ScheduleRuns, take_unlogged_runs
from crawlproject.store.jobs.schedules import ScheduleStore
from tests.store.samples import FOLDER, contents
from tests.support.postgres import postgres_programs


def as_far_as(kept, found):
    """Later versions may add keys."""
    if isinstance(kept, dict) and isinstance(found, dict):
        return {key: as_far_as(kept[key], value) for key, value in found.items() if key in kept}
    if isinstance(kept, list) and isinstance(found, list) and len(kept) == len(found):
        return list(map(as_far_as, kept, found))
    return found


def restore_sample(version, engine, tmp_path, request):
    """Returns the URL of the database, if it is on PostgreSQL."""
    with tarfile.open(FOLDER / f"{version}-{engine}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    url = request.getfixturevalue("postgres").new_database() if engine == "postgres" else None
    if url:
        restore = [postgres_programs() / "psql", "-q", "-v", "ON_ERROR_STOP=1", "-f", tmp_path / "dump.sql", url]
        subprocess.run(restore, check=True, stdout=subprocess.DEVNULL)
    return url


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_each_format_opens_whole(version, engine, tmp_path, request):
    url = restore_sample(version, engine, tmp_path, request)
    kept = json.loads((tmp_path / "contents.json").read_text())
    assert [len(kept[name]) for name in ("jobs", "schedules", "extractors")] == [5 if version < 3 else 9, 1, 1]
    with Database(tmp_path / "home", url) as database:
        assert as_far_as(kept, contents(database)) == kept
        assert database.value("SELECT count(*) FROM archive_parts WHERE name = 'body_deltas'") >= (version >= 3)


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_answers_that_format_1_stored_as_visits_become_consultations(engine, tmp_path, request):
    url = restore_sample(1, engine, tmp_path, request)
    with closing(psycopg.connect(url) if url else sqlite3.connect(tmp_path / "home/crawlproject.db")) as connection:
        [(visits,)] = connection.execute("SELECT count(*) FROM visits")
        connection.execute(
            """INSERT INTO visits (job, key, url, outcome, counted, detail)
               SELECT max(number), 'question kinds 1f', '', 'listing', FALSE, '{"note": "é"}' FROM jobs"""
        )
        connection.commit()
    with Database(tmp_path / "home", url) as database:
        answers = [ConsultationLog(database, job).all() for job in JobStore(database).newest(2)]
        assert answers == [{"kinds 1f": '{"note": "é"}'}, {}]
        assert database.query("SELECT count(*) FROM visits") == [(visits,)]
        assert database.query("SELECT DISTINCT row_number FROM events") == [(0,)]


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_the_runs_of_a_format_2_schedule_get_their_verdicts(engine, tmp_path, request):
    url = restore_sample(2, engine, tmp_path, request)
    with closing(psycopg.connect(url) if url else sqlite3.connect(tmp_path / "home/crawlproject.db")) as connection:
        for statement in (
            """UPDATE job_inputs SET annotations = '{"schedule":"' || (SELECT id FROM schedules) || '"}'""",
            "UPDATE jobs SET queue = 'server'",
            """UPDATE jobs SET progress = replace(progress, '"partial":0', '"partial":1') WHERE number = 2""",
            "UPDATE jobs SET status = 'failed' WHERE number = 5",
        ):
            connection.execute(statement)
        connection.commit()
    with Database(tmp_path / "home", url) as database:
        runs = ScheduleRuns(database, ScheduleStore(database).find("sample"))
        assert runs.counts() == {"completed": 3, "incomplete": 1, "stopped": 0, "failed": 1}
        assert database.query("SELECT verdict FROM jobs ORDER BY number DESC") == [(r.verdict,) for r in runs.newest(9)]
        assert take_unlogged_runs(database) == []


def test_both_backends_have_the_same_tables_columns_and_indexes(server_database, tmp_path):
    types = {"bigint": "INTEGER", "bytea": "BLOB", "boolean": "BOOLEAN", "text": "TEXT"}
    server_columns = server_database.query(
        """SELECT table_name::text, column_name::text, data_type::text, is_nullable = 'NO'
           FROM information_schema.columns WHERE table_schema = current_schema() AND table_name != 'store_format'"""
    )
    server_indexes = server_database.query(
        """SELECT tablename::text, indexname::text FROM pg_indexes
           WHERE schemaname = current_schema() AND indexdef NOT LIKE 'CREATE UNIQUE %'"""
    )
    with Database(tmp_path / "file") as database:
        columns = database.query(
            """SELECT tables.name, columns.name, columns.type, "notnull" OR pk
               FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
               WHERE tables.type = 'table' AND tables.name != 'sqlite_sequence'"""
        )
        indexes = database.query("SELECT tbl_name, name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL")
    assert set(columns) == {
        (table, column, types.get(kind, kind.upper()), is_required)
        for table, column, kind, is_required in server_columns
    }
    assert set(indexes) == set(server_indexes)
