"""The store: a SQLite file in the data folder, or the PostgreSQL server of CRAWLPROJECT_DATABASE_URL."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from crawlproject.model.errors import InvalidParameterError, StorageError
from crawlproject.store.locks import JobLock, Lock, is_locked
from crawlproject.store.reserve import Reserve, may_be_full_disk, with_remedy
from crawlproject.store.sqlite import SqliteEngine

if TYPE_CHECKING:
    from crawlproject.store.postgres.engine import PostgresEngine


def data_folder(chosen: str | None = None) -> Path:
    chosen = chosen or os.environ.get("CRAWLPROJECT_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "crawlproject"


class Database:
    """Every failure of the store, such as a full disk or a server that stays away, is raised as StorageError."""

    def __init__(self, home: Path | None = None, url: str | None = None) -> None:
        self.home = home or data_folder()
        self.url = url or os.environ.get("CRAWLPROJECT_DATABASE_URL") or None
        try:
            # Crawled pages may be private.
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"cannot use the data folder {self.home}: {error.strerror}") from error
        self._reserve = Reserve(self.home)
        self._engine = _postgres(self.url) if self.url else self._sqlite()

    @property
    def name(self) -> str:
        """For messages. It has no password."""
        return self._engine.name

    @property
    def skip_locked(self) -> str:
        """Ends a SELECT of rows that the transaction is to take, so that it passes over those which others take."""
        return "FOR UPDATE SKIP LOCKED" if self.url else ""

    def reopened(self) -> Database:
        """Another connection to the same store. This one may be closed."""
        return Database(self.home, self.url)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._engine.query(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._engine.execute_many(sql, rows)

    def transaction(self, writes: bool = True) -> AbstractContextManager[None]:
        """Inside another, it is a part of that one. One that does not write sees a snapshot."""
        if writes and not self.url:
            self._reserve.keep()
        return self._engine.transaction(writes)

    @contextmanager
    def exclusive(self, name: str) -> Iterator[None]:
        """A transaction that waits for every other of this name, so that what it has read stays true."""
        with self.transaction():
            self._engine.take_turn(name)
            yield

    def lock(self, name: str) -> Lock:
        """Against every process that uses the store. Raises JobRunningError if one has it. Not in a transaction."""
        if isinstance(self._engine, SqliteEngine):
            return JobLock(self.home, name)
        from crawlproject.store.postgres.leases import Lease

        return Lease(self._engine, name)

    def is_locked(self, name: str) -> bool:
        if isinstance(self._engine, SqliteEngine):
            return is_locked(self.home, name)
        from crawlproject.store.postgres.leases import is_leased

        return is_leased(self._engine, name)

    def free_lock_of_dead(self, name: str) -> None:
        """For one who has seen the holder's process end. A file lock is free by then, but a lease would run on."""
        if not isinstance(self._engine, SqliteEngine):
            from crawlproject.store.postgres.leases import revoke_orphaned

            revoke_orphaned(self._engine, name)

    def release_free_space(self) -> None:
        self._engine.release_free_space()

    def close(self) -> None:
        self._engine.close()
        if not self.url:
            self._reserve.keep()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _sqlite(self) -> SqliteEngine:
        try:
            return SqliteEngine(self.home)
        except StorageError as error:
            if not may_be_full_disk(error):
                raise
        self._reserve.spend_on_opening()
        try:
            return SqliteEngine(self.home)
        except StorageError as error:
            raise with_remedy(error) from error


def _postgres(url: str) -> PostgresEngine:
    try:
        from crawlproject.store.postgres.engine import PostgresEngine
    except ImportError:
        fix = "run: pip install 'crawlproject[postgres]'"
        raise InvalidParameterError(f"CRAWLPROJECT_DATABASE_URL: needs psycopg; {fix}") from None
    return PostgresEngine(url)
