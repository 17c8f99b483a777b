"""What only a server can do to a store: go away, and outlast a process's lease."""

import traceback
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from crawlproject.records.errors import CrawlProjectError, StorageError
from crawlproject.store.backends.locks import LeaseLostError, TransactionLostError
from crawlproject.store.backends.postgres.parameters import number_placeholders
from crawlproject.store.backends.schema import FORMAT_VERSION
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue
from tests.support.postgres import PASSWORD

ADD_CRASH = "UPDATE jobs SET crashes = crashes + 1"


@pytest.fixture
def database(server_database):
    return server_database


@pytest.fixture
def other(database):
    with database.reopened() as other:
        yield other


def cut_connection(other):
    """That of the lease's holder."""
    other.query(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity JOIN leases ON application_name = holder"
    )


def test_processes_that_find_an_empty_database_together_make_its_tables_once(postgres, tmp_path):
    url = postgres.new_database()
    with ThreadPoolExecutor(4) as pool:
        databases = list(pool.map(lambda _: Database(tmp_path, url), range(4)))
    assert databases[0].query("UPDATE store_format SET version = version + 1 RETURNING version") == [
        (FORMAT_VERSION + 1,)
    ]
    for database in databases:
        database.close()
    with pytest.raises(StorageError, match="upgrade"):
        Database(tmp_path, url)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://user:{password}@/store?host={folder}",
        "postgresql://user:{password}%zz@/store?host={folder}",
        "postgresql://user:x@{password}@/store?port=1&hostaddr=127.0.0.1",
        "postgresql://user:1/{password}@/store?host={folder}",
        "postgresql://user:{password}/x@/store?host={folder}",
        "mysql://user:{password}@/store",
    ],
)
def test_no_error_shows_the_password(url, tmp_path):
    with pytest.raises(CrawlProjectError) as raised:
        Database(tmp_path, url.format(password=PASSWORD, folder=tmp_path))
    assert "\n" not in str(raised.value)
    assert PASSWORD not in "".join(traceback.format_exception(raised.value))


def test_a_transaction_goes_on_through_a_restart(database, jobs, job, postgres):
    with database.transaction():
        database.query(ADD_CRASH)
        postgres.restart()
        database.query(ADD_CRASH)
    assert (database.query("SELECT crashes FROM jobs"), jobs.find(job.id).status) == ([(2,)], "running")


def test_it_does_not_go_on_if_what_it_has_read_changed_meanwhile(database, other, job):
    with pytest.raises(TransactionLostError), database.transaction():
        database.query(f"{ADD_CRASH} RETURNING crashes")
        cut_connection(other)
        other.query(ADD_CRASH)
    assert database.query("SELECT crashes FROM jobs") == [(1,)]


@pytest.mark.parametrize("arrives", [True, False])
def test_a_commit_whose_answer_is_lost_takes_effect_once(database, other, job, monkeypatch, arrives):
    execute = psycopg.Connection.execute

    def lose_answer(connection, sql, *arguments, **options):
        if sql == "COMMIT":
            monkeypatch.undo()
            if arrives:
                execute(connection, sql)
            cut_connection(other)
        return execute(connection, sql, *arguments, **options)

    monkeypatch.setattr(psycopg.Connection, "execute", lose_answer)
    database.query(ADD_CRASH)
    database.query(ADD_CRASH)
    assert other.query("SELECT crashes FROM jobs") == [(2,)]


def test_nothing_is_committed_under_a_lease_that_has_run_out(database, other, jobs, job):
    with pytest.raises(LeaseLostError), database.transaction():
        database.query(ADD_CRASH)
        other.query("UPDATE leases SET expires_at = now()")
    job.status = "completed"
    for write in (jobs.finish, jobs.save_status, jobs.request_stop):
        with pytest.raises(LeaseLostError):
            write(job)
    assert (other.query("SELECT crashes FROM jobs"), JobStore(other).find(job.id).status) == ([(0,)], "interrupted")


def test_a_successor_does_not_wait_for_the_rows_that_a_frozen_process_has_locked(database, other, job):
    other.query("SET lock_timeout = '5s'")
    with pytest.raises(TransactionLostError), database.transaction():
        database.query(ADD_CRASH)
        other.query("UPDATE leases SET expires_at = now()")
        lock = JobStore(other).claim(job)
    assert (lock.holds(), other.query("SELECT crashes FROM jobs")) == (True, [(0,)])
    lock.release()


def test_a_job_whose_worker_was_seen_to_die_need_not_wait_for_its_lease(other, job):
    cut_connection(other)
    for crash, status in ((None, "running"), ("killed", "queued")):
        JobQueue(other, "main").recover(job.id, crash)
        assert JobStore(other).find(job.id).status == status


def test_only_placeholders_are_rewritten():
    assert number_placeholders("SELECT '%' FROM t WHERE t.key = ? AND key = ? || 'x'", 2) == (
        "SELECT '%' FROM t WHERE t.key = $1 AND key = $2 || 'x'"
    )


def test_a_question_mark_that_is_no_placeholder_is_refused(database):
    with pytest.raises(ValueError, match="0 values for 1 question marks"):
        database.query("SELECT 'why?'")


def test_an_ordinary_role_can_make_the_store_in_its_own_schema(postgres, tmp_path):
    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE ROLE ordinary LOGIN; CREATE SCHEMA AUTHORIZATION ordinary")
    with Database(tmp_path, url.replace("//crawler:", "//ordinary:")) as database:
        plan = database.query("EXPLAIN SELECT * FROM extractions WHERE key = 'a' AND job = 1")
        assert (database.value("SELECT current_schema()::text"), "octet_length" in str(plan)) == ("ordinary", True)
