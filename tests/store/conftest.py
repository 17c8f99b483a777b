import pytest

from crawlproject.records.jobs import Outputs
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from tests.support.postgres import postgres  # noqa: F401


@pytest.fixture(scope="session")
def shared_url(postgres):  # noqa: F811
    return postgres.new_database()


@pytest.fixture
def server_database(shared_url, tmp_path):
    """On PostgreSQL, and empty."""
    with Database(tmp_path / "home", shared_url) as database:
        database.query("DELETE FROM jobs")
        database.query("DELETE FROM leases")
        yield database


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    if request.param == "postgres":
        yield request.getfixturevalue("server_database")
    else:
        with Database(tmp_path / "home") as database:
            yield database


@pytest.fixture
def jobs(database):
    return JobStore(database)


@pytest.fixture
def job(jobs):
    job = jobs.create("https://site.test/", {}, [], Outputs())
    lock = jobs.claim(job)
    yield job
    lock.release()
