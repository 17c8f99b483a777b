"""Run statements on PostgreSQL. Lost connections are restored, and a commit needs this process's leases to hold."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import Any

import psycopg

from crawlproject.records.errors import StorageError
from crawlproject.store.backends.locks import LeaseLostError, TransactionLostError, lease_seconds
from crawlproject.store.backends.postgres.connection import POOLED_ENDING, Connection, connect, migrate, server_name
from crawlproject.store.backends.postgres.parameters import number_placeholders

_Step = Callable[[Connection], list[Any]]
_RECONNECT_SECONDS = 0.1
# A statement that loses its connection again and again may be the cause.
_MOST_LOSSES = 3
_SNAPSHOT = ("ISOLATION LEVEL REPEATABLE READ READ ONLY", "SET LOCAL idle_in_transaction_session_timeout = 0")
# A server that has come back without its last commits fails this too.
_FENCE = "token = ? AND commits = ? AND expires_at > clock_timestamp()"
_HOLDS = f"SELECT 1 FROM leases WHERE {_FENCE}"
_COUNT_COMMIT = f"UPDATE leases SET commits = commits + 1 WHERE {_FENCE} RETURNING 1"


class PostgresSession:
    """A connection that survives interruptions.

    A transaction that loses its connection is replayed on a new one, and goes on if it gets the same rows.
    """

    def __init__(self, url: str) -> None:
        self.url = url
        self.name = server_name(url)
        self.session_name = f"crawlproject {os.urandom(8).hex()}"
        # The token of each lease that this connection holds, and how many commits it has made under it.
        self.fences: dict[int, int] = {}
        self._patience = lease_seconds()
        self._lost_at: float | None = None
        self._is_closed = False
        self._in_transaction = False
        # What the transaction has done. A snapshot has no such log, as it cannot be taken again.
        self._log: list[tuple[_Step, list[Any]]] | None = None
        with self._translating_errors():
            self._connection = connect(url, self.session_name)
            try:
                migrate(self._connection, self.name)
            except BaseException:
                self.close()
                raise

    @property
    def holder_name(self) -> str:
        """Its `application_name` on the server, by which a lease knows it."""
        return self.session_name + (POOLED_ENDING if self._connection.is_pooled else "")

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        step = partial(_fetch, sql, parameters)
        if self._in_transaction or sql.lstrip().startswith("SELECT"):
            return self._run(step)
        if not self.fences:
            return self.write_at_once(sql, parameters)
        with self.transaction():
            return self._run(step)

    def write_at_once(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run one statement, unchecked by leases. It is never retried: if its answer is lost, it may have run."""
        self._run(partial(_command, "SELECT"))  # Finds a connection that was lost while it lay idle.
        with self._translating_errors():
            return _fetch(sql, parameters, self._connection)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if batch := list(rows):
            with self.transaction():
                self._run(partial(_execute_many, sql, batch))

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[None]:
        if self._in_transaction:
            yield
            return
        begin = partial(_begin, writes)
        self._run(begin)
        self._in_transaction, self._log = True, [(begin, [])] if writes else None
        try:
            if writes:
                # At the start too, so that a process which wakes does not get in the way of its successor.
                self._check_fences(_HOLDS)
            yield
            if writes:
                self._commit()
        finally:
            self._in_transaction, self._log = False, None
            with suppress(psycopg.Error):
                self._connection.rollback()

    def close(self) -> None:
        self._is_closed = True
        self._connection.close()

    def _check_fences(self, sql: str) -> None:
        if not all(self.query(sql, fence) for fence in self.fences.items()):
            raise LeaseLostError(f"its lease in {self.name} ran out")

    def _commit(self) -> None:
        self._check_fences(_COUNT_COMMIT)
        while not self._try_commit():
            self._replay(self._log)
        self.fences = {token: commits + 1 for token, commits in self.fences.items()}

    def _try_commit(self) -> bool:
        with self._translating_errors():
            try:
                self._connection.execute("COMMIT")
                return True
            except psycopg.Error as error:
                if not (self._connection.is_lost(error) and self.fences):
                    raise
        # The answer was lost, but the lease's count of commits tells what it was.
        token, commits = next(iter(self.fences.items()))
        self._replay([])
        with self._translating_errors():
            counted = _fetch("SELECT commits FROM leases WHERE token = ? FOR SHARE", (token,), self._connection)
        return counted == [(commits + 1,)]

    def _run(self, step: _Step) -> list[Any]:
        with self._translating_errors():
            for losses in count():
                try:
                    rows = step(self._connection)
                    break
                except psycopg.Error as error:
                    is_transient = self._connection.is_lost(error) or isinstance(error, psycopg.errors.DeadlockDetected)
                    if not is_transient or self._is_closed or losses == _MOST_LOSSES:
                        raise
                self._replay(self._log if self._in_transaction else [])
        if self._log is not None:
            self._log.append((step, rows))
        return rows

    def _replay(self, log: list[tuple[_Step, list[Any]]] | None) -> None:
        """Reconnect and repeat `log`. After an outage longer than a lease, each call makes only one attempt."""
        self._lost_at = self._lost_at or time.monotonic()
        with self._translating_errors():
            while log is not None:
                self._connection.close()
                try:
                    self._connection = connect(self.url, self.session_name)
                    is_same = all(step(self._connection) == rows for step, rows in log)
                except psycopg.Error as error:
                    if not self._connection.is_lost(error) or time.monotonic() - self._lost_at > self._patience:
                        raise
                    time.sleep(_RECONNECT_SECONDS)
                    continue
                self._lost_at = None
                if is_same:
                    return
                break
        self._lost_at = None
        self._connection.close()
        raise TransactionLostError(f"cannot use {self.name}: the connection was lost in the middle of a transaction")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            kind = LeaseLostError if self.fences and self._connection.closed else StorageError
            raise kind(f"cannot use {self.name}: " + str(error).partition("\n")[0]) from None


def _command(sql: str, connection: Connection) -> list[Any]:
    connection.execute(sql, prepare=False)
    return []


def _begin(writes: bool, connection: Connection) -> list[Any]:
    connection.begin(*(() if writes else _SNAPSHOT))
    return []


def _fetch(sql: str, parameters: Sequence[Any], connection: Connection) -> list[Any]:
    with connection.settings_applied():
        cursor = connection.execute(number_placeholders(sql, len(parameters)), parameters, binary=True)
    return cursor.fetchall() if cursor.rownumber is not None else []


def _execute_many(sql: str, rows: list[Sequence[Any]], connection: Connection) -> list[Any]:
    connection.cursor().executemany(number_placeholders(sql, len(rows[0])), rows)
    return []
