"""The store: a SQLite file in the data folder, or the PostgreSQL server of CRAWLPROJECT_DATABASE_URL."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from crawlproject.records.errors import InvalidParameterError, StorageError
from crawlproject.store.backends.base import Backend
from crawlproject.store.backends.locks import Lock
from crawlproject.store.backends.sqlite import SqliteBackend
from crawlproject.store.sql import POSTGRES, SQLITE


def data_folder(chosen: str | None = None) -> Path:
    chosen = chosen or os.environ.get("CRAWLPROJECT_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "crawlproject"


class Database:
    """One connection to the store. It runs statements and transactions, and takes locks between processes.

    Every failure, such as a full disk or a server that stays away, is raised as StorageError.
    """

    def __init__(self, home: Path | None = None, url: str | None = None, backend: SqliteBackend | None = None) -> None:
        """With `backend`, it is that database and not the store."""
        self.home = home or data_folder()
        self.url = None if backend else url or os.environ.get("CRAWLPROJECT_DATABASE_URL") or None
        try:
            # Crawled pages may be private.
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"cannot use the data folder {self.home}: {error.strerror}") from error
        self._backend: Backend = _postgres(self.url) if self.url else backend or SqliteBackend(self.home)
        self.dialect = POSTGRES if self.url else SQLITE
        self.name = self._backend.name
        # The archived jobs that were last read through this connection, by their number and revision.
        self.archive_copies: dict[tuple[int, int], Database] = {}

    def reopened(self) -> Database:
        """Another connection to the same store. This one may be closed."""
        return Database(self.home, self.url)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._backend.query(sql, parameters)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None if there is no row."""
        rows = self.query(sql, parameters)
        return rows[0][0] if rows else None

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._backend.execute_many(sql, rows)

    def batches(self, sql: str, size: int) -> Iterator[list[Any]]:
        """The rows of a SELECT, without holding them all. Call it in a snapshot."""
        return self._backend.batches(sql, size)

    def transaction(self, writes: bool = True) -> AbstractContextManager[None]:
        """A nested transaction is part of the outer one. A transaction that does not write sees a snapshot."""
        return self._backend.transaction(writes)

    @contextmanager
    def exclusive(self, name: str) -> Iterator[None]:
        """A transaction that waits for every other of this name, so that what it has read stays true."""
        with self.transaction():
            self._backend.lock_transaction(name)
            yield

    @contextmanager
    def bulk_transaction(self, name: str) -> Iterator[None]:
        """As `exclusive`, for more rows than memory holds. It fails if its connection is lost."""
        with self.exclusive(name):
            self._backend.forgo_replay()
            yield

    def lock(self, name: str) -> Lock:
        """Lock out every other process. Raises JobRunningError if one has the lock. Not for use in a transaction."""
        return self._backend.lock(name)

    def is_locked(self, name: str) -> bool:
        return self._backend.is_locked(name)

    def free_lock_of_dead(self, name: str) -> None:
        """Free a lock whose holder was seen to exit, without waiting for its lease to run out."""
        self._backend.free_lock_of_dead(name)

    def release_free_space(self) -> None:
        self._backend.release_free_space()

    def vacuum(self) -> None:
        """Give back the space of deleted rows, or on PostgreSQL make it reusable without waiting for autovacuum."""
        self._backend.vacuum()

    def close(self) -> None:
        while self.archive_copies:
            self.archive_copies.popitem()[1].close()
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _postgres(url: str) -> Backend:
    try:
        from crawlproject.store.backends.postgres.backend import PostgresBackend
    except ImportError:
        fix = "run: pip install 'crawlproject[postgres]'"
        raise InvalidParameterError(f"CRAWLPROJECT_DATABASE_URL: needs psycopg; {fix}") from None
    return PostgresBackend(url)
