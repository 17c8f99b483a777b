"""What the store remembers of its set-up."""

from __future__ import annotations

from typing import Literal, cast

from crawlproject.store.database import Database

Setting = Literal["retention_seconds", "key_digest"]


def stored_setting(database: Database, name: Setting) -> str | None:
    return cast(str | None, database.value("SELECT value FROM settings WHERE name = ?", (name,)))


def store_setting(database: Database, name: Setting, value: str | None) -> None:
    """Nothing is written if it has that value already, so that a server can start on a full disk."""
    if value == stored_setting(database, name):
        return
    if value is None:
        database.query("DELETE FROM settings WHERE name = ?", (name,))
    else:
        database.query(database.dialect.upsert("settings", ["name"], ["value"]), (name, value))
