"""The store behind PgBouncer in transaction mode, where clients take turns in a few sessions."""

import shutil
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

from crawlproject.records.errors import StorageError
from crawlproject.store.backends.locks import TransactionLostError
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from tests.support.postgres import as_nobody
from tests.support.product import wait_until
from tests.support.shapes import tree

ADD_CRASH = "UPDATE jobs SET crashes = crashes + 1"


@contextmanager
def pgbouncer(postgres, mode, port):
    """Gives a function that makes a database, and returns its URL through the pooler."""
    folder = postgres.folder
    settings = {"listen_port": port, "unix_socket_dir": folder, "auth_type": "any", "pool_mode": mode}
    settings |= {"default_pool_size": 3, "server_round_robin": 1, "server_login_retry": 0.1}
    lines = [
        "[databases]",
        f"* = host={folder} user=crawler",
        "[pgbouncer]",
        *map("{} = {}".format, settings, settings.values()),
    ]
    (folder / f"{port}.ini").write_text("\n".join(lines))
    program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
    process = subprocess.Popen([*as_nobody(), program, "-q", folder / f"{port}.ini"], cwd=folder)
    try:
        wait_until((folder / f".s.PGSQL.{port}").exists)
        yield lambda: f"{postgres.new_database()}&port={port}"
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def new_url(postgres):
    with pgbouncer(postgres, "transaction", 6432) as new_url:
        yield new_url


@pytest.fixture
def database(new_url, tmp_path):
    with Database(tmp_path / "home", new_url()) as database:
        yield database


def test_a_shared_crawl_works_and_leaves_nothing_in_the_pools_sessions(new_url, serve, product):
    url = product.environment["CRAWLPROJECT_DATABASE_URL"] = new_url()
    crawled = product.crawl(serve(tree(80)).url(), workers=2)
    assert (crawled.status, crawled.paths) == (0, list(tree(80)))
    left = """SELECT name FROM pg_settings WHERE source = 'session' AND setting != reset_val
              UNION SELECT name FROM pg_prepared_statements"""
    strangers = [psycopg.connect(url) for _ in range(3)]
    assert [stranger.execute(left).fetchall() for stranger in strangers] == [[], [], []]
    for stranger in strangers:
        stranger.close()


def test_our_settings_hold_in_and_outside_a_transaction(database):
    asked = "SELECT current_setting('enable_seqscan'), current_setting('transaction_isolation')"
    assert database.query(asked) == [("off", "read committed")]
    with database.transaction(writes=False):
        assert database.query(asked) == [("off", "repeatable read")]
    with pytest.raises(StorageError):
        database.query("SELECT 1 / 0")
    assert database.value("SELECT 1") == 1


def test_a_transaction_goes_on_through_a_restart_of_the_server(database, job, postgres):
    with database.transaction():
        database.query(ADD_CRASH)
        postgres.restart()
        database.query(ADD_CRASH)
    assert database.value("SELECT crashes FROM jobs") == 2


def test_a_holder_between_transactions_is_not_taken_for_dead(database, job):
    [(name,)] = database.query("SELECT name FROM leases")
    with Database(database.home, database.url.removesuffix("&port=6432")) as direct:
        direct.free_lock_of_dead(name)
        assert direct.is_locked(name)


def test_a_successor_ends_the_transaction_of_a_frozen_process(database, job):
    with database.reopened() as other, pytest.raises(TransactionLostError), database.transaction():
        database.query(ADD_CRASH)
        other.query("UPDATE leases SET expires_at = clock_timestamp()")
        JobStore(other).claim(JobStore(other).find(job.id)).release()
    assert database.value("SELECT crashes FROM jobs") == 0


def test_statement_mode_is_refused_by_name(postgres, tmp_path):
    with pgbouncer(postgres, "statement", 6433) as new_url, pytest.raises(StorageError, match="statement pooling"):
        Database(tmp_path, new_url())
