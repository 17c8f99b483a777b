import json
import sqlite3
import stat
import tracemalloc
import zipfile
from contextlib import closing

import pytest

from crawlproject.records.errors import InvalidParameterError, StorageError
from crawlproject.records.jobs import Outputs
from crawlproject.service.pages.search import search_job
from crawlproject.store.backends.disk_reserve import DiskReserve
from crawlproject.store.backups import copying, restoring
from crawlproject.store.backups.backing_up import back_up
from crawlproject.store.backups.restoring import restore
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.key_check import adopt_key, require_own_key
from crawlproject.store.secrets import seal
from tests.store.samples import contents
from tests.store.test_formats import as_far_as, restore_sample
from tests.support.product import Product, wait_until
from tests.support.shapes import star


@pytest.fixture
def sample(tmp_path, request):
    restore_sample(2, "sqlite", tmp_path, request)
    with Database(tmp_path / "home") as database:
        yield database


@pytest.fixture
def backup(sample, tmp_path):
    back_up(sample, tmp_path / "store.zip")
    return tmp_path / "store.zip"


def new_job(database):
    return JobStore(database).create("https://example.com/", {}, [], Outputs())


def test_a_store_moves_to_postgresql_and_back_whole(sample, postgres, tmp_path):
    expected, oldest, path = contents(sample), JobStore(sample).newest(100)[-1], tmp_path / "store.zip"
    hits = search_job(sample, oldest, "kettle").hits
    path.touch(0o644)
    assert back_up(sample, path) == (5, 1, 1)
    for name, url in (("server", postgres.new_database()), ("file", None)):
        with Database(tmp_path / name, url) as database:
            restore(database, path)
            require_own_key(database)
            assert contents(database) == expected
            assert search_job(database, oldest, "kettle").hits == hits != []
            back_up(database, path)
            assert new_job(database).number == 6
        assert {stat.S_IMODE(file.stat().st_mode) for file in (path, tmp_path / name / "secret.key")} == {0o600}
    assert not list(tmp_path.rglob(".*"))


def test_a_backup_is_the_store_at_one_moment(database, tmp_path, monkeypatch):
    def read_and_write(*arguments):
        new_job(writer)
        return read_table(*arguments)

    read_table = copying.read_table
    with database.reopened() as writer, monkeypatch.context() as patch:
        patch.setattr(copying, "read_table", read_and_write)
        jobs = back_up(database, tmp_path / "store.zip").jobs
    with Database(tmp_path / "new") as restored:
        restore(restored, tmp_path / "store.zip")
        assert restored.value("SELECT count(*) FROM job_inputs") == jobs == 1


def test_a_backup_of_an_older_format_is_migrated(tmp_path, request):
    restore_sample(1, "sqlite", tmp_path / "old", request)
    with closing(sqlite3.connect(tmp_path / "old/home/crawlproject.db")) as connection:
        connection.execute("PRAGMA wal_checkpoint")
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as old:
        old.writestr("crawlproject-backup.json", '{"format": 1}')
        old.writestr("extractors/../../escaped.yaml", "")
        for file in (tmp_path / "old/home").rglob("*"):
            old.write(file, file.relative_to(tmp_path / "old/home"))
    with Database(tmp_path / "new", request.getfixturevalue("postgres").new_database()) as database:
        restore(database, tmp_path / "old.zip")
        kept = json.loads((tmp_path / "old/contents.json").read_text())
        assert as_far_as(kept, contents(database)) == kept
    assert not list(tmp_path.rglob("escaped.yaml"))


def test_memory_stays_flat(sample, postgres, tmp_path, monkeypatch):
    monkeypatch.setattr(DiskReserve, "keep", lambda _: None)
    sample.execute_many(
        "INSERT INTO bodies (first_job, key, body) VALUES (1, ?, zeroblob(10000))", [(str(n),) for n in range(2000)]
    )
    back_up(sample, tmp_path / "store.zip")
    with Database(tmp_path / "new", postgres.new_database()) as database:
        tracemalloc.start()
        restore(database, tmp_path / "store.zip")
        back_up(database, tmp_path / "store.zip")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 5_000_000


def test_a_file_that_is_no_whole_backup_is_named_and_restores_nothing(backup, tmp_path):
    whole, middle = backup.read_bytes(), backup.stat().st_size // 2
    for name, manifest in (("other.zip", "readme"), ("newer.zip", "crawlproject-backup.json")):
        with zipfile.ZipFile(tmp_path / name, "w") as other:
            other.writestr(manifest, '{"format": 999}')
    with Database(tmp_path / "new") as database:
        for content, words in [
            (whole[:-1], "cut off or damaged"),
            (whole[:middle] + b"?!" + whole[middle + 2 :], "cut off or damaged"),
            (b"", "is empty"),
            (b'{"url": 1}', "not a file that"),
            ((tmp_path / "home/crawlproject.db").read_bytes(), "a SQLite database"),
            ((tmp_path / "other.zip").read_bytes(), "a ZIP file, but"),
            ((tmp_path / "newer.zip").read_bytes(), "newer crawlproject"),
        ]:
            backup.write_bytes(content)
            with pytest.raises(InvalidParameterError, match=words):
                restore(database, backup)
        assert JobStore(database).count() == 0
    assert not (tmp_path / "new/secret.key").exists()


def test_a_restore_that_fails_leaves_the_store_and_its_key_as_they_were(backup, sample, tmp_path, monkeypatch):
    def fail_at_the_key(path, mode):
        if path.name == "secret.key":
            raise StorageError("no room")
        return replacing_file(path, mode=mode)

    with pytest.raises(InvalidParameterError, match="has jobs or schedules"):
        restore(sample, backup)
    replacing_file, key = restoring.ReplacingFile, tmp_path / "new/secret.key"
    with Database(key.parent) as database:
        key.write_text("earlier")
        with monkeypatch.context() as patch:
            patch.setattr(restoring, "ReplacingFile", fail_at_the_key)
            with pytest.raises(StorageError, match="no room"):
                restore(database, backup)
            patch.setenv("CRAWLPROJECT_SECRET_KEY", "another")
            with pytest.raises(InvalidParameterError, match="not the backup's key"):
                restore(database, backup)
        assert (JobStore(database).count(), key.read_text(), list(key.parent.rglob("*.yaml"))) == (0, "earlier", [])
        with pytest.raises(InvalidParameterError, match="is empty, so"):
            back_up(database, backup)
        assert restore(database, backup).earlier_key.read_text() == "earlier"


def test_a_key_that_is_missing_or_another_is_noticed_until_it_is_adopted(sample, tmp_path):
    key = sample.home / "secret.key"
    key.unlink()
    refused = Product(tmp_path).run("serve", "--port", 0)
    assert (refused.returncode, key.exists()) == (1, False)
    assert f"{key} is missing" in refused.stderr and "--adopt-key" in refused.stderr
    key.write_text("another")
    assert "is not this store's key" in Product(tmp_path).run("jobs").stderr
    with pytest.raises(StorageError, match="is not this store's key"):
        back_up(sample, tmp_path / "store.zip")
    adopt_key(sample)
    require_own_key(sample)


def test_an_empty_key_file_is_no_key(tmp_path):
    (tmp_path / "secret.key").write_text("\n")
    with pytest.raises(StorageError, match="is empty; put the store's key back"):
        seal(tmp_path, {"cookies": "session=hush"})


def test_a_key_from_a_file_with_windows_line_ends_is_not_restored_as_another(tmp_path, monkeypatch):
    with Database(tmp_path / "old") as old, Database(tmp_path / "new") as new:
        with monkeypatch.context() as patch:
            patch.setenv("CRAWLPROJECT_SECRET_KEY", "hush\r")
            back_up(old, tmp_path / "store.zip")
        with pytest.raises(InvalidParameterError, match="ends with white space"):
            restore(new, tmp_path / "store.zip")


def test_a_job_that_ran_during_the_backup_resumes_after_the_restore(product, postgres, serve, tmp_path):
    site = serve(star(30))
    running = product.start("crawl", site.url(), "--delay", 5, "--cookies", "session=hush", "-o", "pages.jsonl")
    with Database(product.home) as database:
        wait_until(lambda: any(job.progress.fetched for job in JobStore(database).newest(1)))
    assert product.run("backup", "store.zip").returncode == 0
    running.kill()
    product.environment |= {
        "CRAWLPROJECT_HOME": str(tmp_path / "new"),
        "CRAWLPROJECT_DATABASE_URL": postgres.new_database(),
    }
    assert "Restored 1 job" in product.run("restore", "store.zip").stderr
    assert product.report()["status"] == "interrupted"
    assert product.run("resume", "last", "--delay", 0).returncode == 0
    assert product.report()["counts"]["returned"] == 31
    assert {hit.headers.get("cookie") for hit in site.hits if hit.path == "/ba"} == {"session=hush"}
