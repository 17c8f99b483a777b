"""The store on PostgreSQL: a session, with leases for locks."""

from __future__ import annotations

import time

from crawlproject.store.backends.postgres.connection import POOLED_ENDING
from crawlproject.store.backends.postgres.leases import LeaseLock
from crawlproject.store.backends.postgres.session import PostgresSession

_DISCONNECT_CHECKS = 6


class PostgresBackend(PostgresSession):
    def lock_transaction(self, name: str) -> None:
        self.query("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", (name,))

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
