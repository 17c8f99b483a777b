"""The store on PostgreSQL: a session, with leases for locks."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from typing import Any

from crawlproject.store.backends.postgres.connection import POOLED_ENDING
from crawlproject.store.backends.postgres.leases import LeaseLock
from crawlproject.store.backends.postgres.session import PostgresSession

_DISCONNECT_CHECKS = 6


class PostgresBackend(PostgresSession):
    def batches(self, sql: str, size: int) -> Iterator[list[Any]]:
        cursor = f"batches_{os.urandom(8).hex()}"
        self.query(f"DECLARE {cursor} NO SCROLL CURSOR FOR {sql}")
        while batch := self.query(f"FETCH {size} FROM {cursor}"):
            yield batch
        self.query(f"CLOSE {cursor}")

    def lock_transaction(self, name: str) -> None:
        self.query("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", (name,))

    def forgo_replay(self) -> None:
        self.query("SET LOCAL idle_in_transaction_session_timeout = 0")
        self._log = None

    def lock(self, name: str) -> LeaseLock:
        return LeaseLock(self, name)

    def is_locked(self, name: str) -> bool:
        # In a snapshot, now() is the moment that the snapshot shows.
        return bool(self.query("SELECT 1 FROM leases WHERE name = ? AND expires_at > now()", (name,)))

    def free_lock_of_dead(self, name: str) -> None:
        """End the lease now if its holder has no connection. The server takes a moment to see one close."""
        for _ in range(_DISCONNECT_CHECKS):
            self.write_at_once(
                """DELETE FROM leases WHERE name = ? AND holder NOT LIKE ?
                   AND NOT EXISTS (SELECT 1 FROM pg_stat_activity WHERE application_name = holder)""",
                (name, f"%{POOLED_ENDING}"),
            )
            if not self.is_locked(name):
                return
            time.sleep(0.05)

    def release_free_space(self) -> None:
        """The server's autovacuum does it."""

    def vacuum(self) -> None:
        # Not through `query`, which behind a pooler would open a transaction.
        with self._translating_errors():
            self._connection.execute("VACUUM", prepare=False)
