"""The store as a SQLite file in the data folder."""

from __future__ import annotations

import fcntl
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crawlproject.records.errors import StorageError
from crawlproject.store.backends.disk_reserve import DiskReserve, may_be_full_disk, with_remedy
from crawlproject.store.backends.locks import FileLock, is_locked
from crawlproject.store.backends.schema import FORMAT_VERSION, SQLITE_FILE, migrations_after

_LOCK_WAIT_SECONDS = 60


class SqliteBackend:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._reserve = DiskReserve(home)
        self.name = str(home)
        try:
            self._connect()
        except StorageError as error:
            if not may_be_full_disk(error):
                raise
            self._reserve.spend_on_opening()
            try:
                self._connect()
            except StorageError as again:
                raise with_remedy(again) from again

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._translating_errors():
            return self._connection.execute(sql, parameters).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._translating_errors():
            self._connection.executemany(sql, rows)

    def batches(self, sql: str, size: int) -> Iterator[list[Any]]:
        with self._translating_errors():
            cursor = self._connection.execute(sql)
            while batch := cursor.fetchmany(size):
                yield batch

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[None]:
        if writes:
            self._reserve.keep()
        if self._connection.in_transaction:
            yield
            return
        with self._translating_errors():
            self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            with self._connection:
                yield

    def lock_transaction(self, name: str) -> None:
        """A transaction that writes has the whole file to itself already."""

    def forgo_replay(self) -> None:
        """No connection can be lost."""

    def lock(self, name: str) -> FileLock:
        return FileLock(self._home, name)

    def is_locked(self, name: str) -> bool:
        return is_locked(self._home, name)

    def free_lock_of_dead(self, name: str) -> None:
        """The system has freed it already."""

    def release_free_space(self) -> None:
        with self._translating_errors():
            self._connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    vacuum = release_free_space

    def close(self) -> None:
        self._connection.close()
        self._reserve.keep()

    def _connect(self) -> None:
        with self._translating_errors():
            path = self._home / SQLITE_FILE
            if not path.exists():
                path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            if self._version() != FORMAT_VERSION:
                self._migrate()
            self._connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")

    def _version(self) -> int:
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        # SQLite does not wait for its lock when it changes journal mode, so processes take turns here.
        with (self._home / "migration.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            version = self._version()
            if version == 0:
                self._connection.executescript(
                    "PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                )
            for number, sql in migrations_after(version, "sqlite", self.name):
                self._connection.executescript(f"BEGIN IMMEDIATE; {sql} PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"cannot use the data folder {self._home}: {error.strerror or error}") from error
        except sqlite3.DatabaseError as error:
            hint = "; the disk may be full" if "disk I/O" in str(error) else ""
            raise StorageError(f"cannot use the data folder {self._home}: {error}{hint}") from error


class TemporaryBackend(SqliteBackend):
    """An empty store that ends with its connection, and checks no foreign keys. It is in memory until it is large."""

    def __init__(self, home: Path, script: str = "", *functions: Callable[..., Any]) -> None:
        """`script` changes its schema, and may call the functions by their names."""
        self._script = script
        self._functions = functions
        super().__init__(home)

    def _connect(self) -> None:
        with self._translating_errors():
            self._connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
            for function in self._functions:
                self._connection.create_function(function.__name__, -1, function)
            schema = "".join(sql for _, sql in migrations_after(0, "sqlite", self.name))
            self._connection.executescript(f"PRAGMA cache_size = -8192; BEGIN; {schema} {self._script} COMMIT;")
