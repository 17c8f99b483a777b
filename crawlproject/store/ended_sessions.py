"""The dashboard's sessions that were signed out. Each is kept until its cookie would have expired."""

from __future__ import annotations

import time

from crawlproject.store.database import Database


def end_session(database: Database, name: str, expires_at: float) -> None:
    with database.transaction():
        database.query("DELETE FROM ended_sessions WHERE expires_at < ?", (time.time(),))
        database.query(
            "INSERT INTO ended_sessions (name, expires_at) VALUES (?, ?) ON CONFLICT (name) DO NOTHING",
            (name, expires_at),
        )


def has_ended(database: Database, name: str) -> bool:
    return bool(database.query("SELECT 1 FROM ended_sessions WHERE name = ?", (name,)))
