"""Connect to PostgreSQL and bring its tables up to date. No message shows the URL, which may hold a password."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from crawlproject.records.errors import InvalidParameterError
from crawlproject.store.backends.locks import lease_seconds
from crawlproject.store.backends.postgres.parameters import adapt_values
from crawlproject.store.backends.schema import FORMAT_VERSION, migrations_after

# It warns of a connection that breaks during a batch, which the session recovers from.
logging.getLogger("psycopg").setLevel(logging.ERROR)

# Ends the name of a session behind a pooler, where the server cannot see whether its process is still there.
POOLED_ENDING = " pooled"
# Every query has an index, but a job grows faster than the planner's statistics, which would have it scan.
_SETTINGS = {"enable_seqscan": "off", "enable_bitmapscan": "off", "enable_mergejoin": "off", "jit": "off"}


class Connection(psycopg.Connection[Any]):
    """Behind a pooler, each transaction may run in a session that other clients use too.

    It then prepares no statement, and its settings last for one transaction.
    """

    is_pooled = False
    local_settings = ""

    def begin(self, mode: str = "ISOLATION LEVEL READ COMMITTED", then: str = "") -> None:
        self.execute(f"BEGIN {mode}; {self.local_settings} {then}", prepare=False)

    @contextmanager
    def settings_applied(self) -> Iterator[None]:
        """For a statement that may be outside any transaction."""
        if not self.is_pooled or self.info.transaction_status != TransactionStatus.IDLE:
            yield
            return
        try:
            self.begin()
            yield
            self.execute("COMMIT")
        finally:
            with suppress(psycopg.Error):
                self.rollback()

    def is_lost(self, error: psycopg.Error) -> bool:
        """A pooler that has lost its server says so in an error, and only then hangs up."""
        if (error.sqlstate or "").startswith("08") and self.is_pooled:
            self.close()
        return self.closed


def server_name(url: str) -> str:
    """Raises InvalidParameterError for a URL that is none, or in which a part of the password passes for a name."""
    try:
        parts = conninfo_to_dict(url) if url.startswith(("postgresql://", "postgres://")) else None
    except (psycopg.Error, UnicodeError):
        parts = None
    host, port, database = (str((parts or {}).get(name, "")) for name in ("host", "port", "dbname"))
    if parts is None or "@" in host + database or port.strip("0123456789,"):
        raise InvalidParameterError(
            "CRAWLPROJECT_DATABASE_URL: must look like postgresql://user:password@host:5432/database, "
            "with signs such as @ and / in the password percent-encoded"
        )
    return f"PostgreSQL at {host or 'localhost'}:{port or 5432}/{database}"


def connect(url: str, session_name: str) -> Connection:
    seconds = max(2, round(lease_seconds()))
    # So that a server which vanishes without closing the connection is noticed.
    defaults = {"connect_timeout": min(seconds, 10), "keepalives_idle": seconds, "tcp_user_timeout": 1000 * seconds}
    options: dict[str, Any] = defaults | conninfo_to_dict(url) | {"client_encoding": "utf8"}
    connection = Connection.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **options)
    adapt_values(connection)
    # A process that freezes in a transaction must not keep its locks.
    settings = _SETTINGS | {"lock_timeout": "60s", "idle_in_transaction_session_timeout": str(1000 * seconds)}
    # A pooler makes up the process number that it greets a client with.
    [(server_pid,)] = connection.execute("SELECT pg_backend_pid()").fetchall()
    if server_pid == connection.info.backend_pid:
        settings |= {"application_name": session_name, "default_transaction_isolation": "read committed"}
        connection.execute(_assignments(settings, "SESSION"))
    else:
        connection.is_pooled, connection.prepare_threshold = True, None
        connection.local_settings = _assignments(settings | {"application_name": session_name + POOLED_ENDING}, "LOCAL")
    return connection


def _assignments(settings: dict[str, str], scope: str) -> str:
    return "".join(f"SET {scope} {name} = '{value}';" for name, value in settings.items())


def migrate(connection: Connection, store_name: str) -> None:
    with connection.settings_applied():
        if _version(connection) == FORMAT_VERSION:
            return
    with connection.settings_applied(), connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('migration', 0))")
        for number, sql in migrations_after(_version(connection), "postgres", store_name):
            connection.execute(f"{sql} UPDATE store_format SET version = {number}")


def _version(connection: Connection) -> int:
    exists = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'store_format'"
    if not connection.execute(exists).fetchall():
        return 0
    return int(connection.execute("SELECT version FROM store_format").fetchall()[0][0])
