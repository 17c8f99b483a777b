"""Locks that hold across machines: rows that a thread renews, by the database's clock."""

from __future__ import annotations

import threading
from contextlib import closing, suppress

from crawlproject.records.errors import StorageError
from crawlproject.store.backends.locks import held_elsewhere, lease_seconds
from crawlproject.store.backends.postgres.session import PostgresSession

_RENEWALS_IN_A_LEASE = 10
_EXPIRY = "clock_timestamp() + make_interval(secs => ?)"
# The server's own timeout misses a process that froze in the middle of a batch, or of reading an answer.
_END_LAPSED_TRANSACTIONS = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN leases ON application_name = holder
    WHERE expires_at <= clock_timestamp() AND xact_start < expires_at AND usename = current_user
          AND pid != pg_backend_pid()"""


class LeaseLock:
    """A lock that expires unless it is renewed. Once it has expired, the session cannot commit until it is released."""

    def __init__(self, session: PostgresSession, name: str) -> None:
        self._session = session
        self._seconds = lease_seconds()
        session.query(_END_LAPSED_TRANSACTIONS)
        session.write_at_once("DELETE FROM leases WHERE expires_at <= clock_timestamp()")
        taken = session.write_at_once(
            f"""INSERT INTO leases (name, holder, expires_at) VALUES (?, ?, {_EXPIRY})
                ON CONFLICT (name) DO NOTHING RETURNING token""",
            (name, session.holder_name, self._seconds),
        )
        if not taken:
            raise held_elsewhere(name)
        self._token: int = taken[0][0]
        session.fences[self._token] = 0
        self._is_released = threading.Event()
        threading.Thread(target=self._keep_renewing, name="lease", daemon=True).start()

    def holds(self) -> bool:
        try:
            with self._session.transaction():
                return True
        except StorageError:
            return False

    def release(self) -> None:
        self._is_released.set()
        self._session.fences.pop(self._token, None)
        with suppress(StorageError):  # It runs out by itself.
            self._session.write_at_once("DELETE FROM leases WHERE token = ?", (self._token,))

    def _keep_renewing(self) -> None:
        """On a connection of its own, because the job's may be busy for long."""
        while self._wait_for_renewal():
            with suppress(StorageError), closing(PostgresSession(self._session.url)) as session:
                while self._renew(session) and self._wait_for_renewal():
                    session.query(_END_LAPSED_TRANSACTIONS)
                return

    def _wait_for_renewal(self) -> bool:
        return not self._is_released.wait(self._seconds / _RENEWALS_IN_A_LEASE)

    def _renew(self, session: PostgresSession) -> bool:
        renewal = f"UPDATE leases SET expires_at = {_EXPIRY} WHERE token = ? AND expires_at > clock_timestamp()"
        return bool(session.query(f"{renewal} RETURNING 1", (self._seconds, self._token)))
