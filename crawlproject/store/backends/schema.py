"""The numbered migrations: plain SQL, in a folder for each backend."""

from __future__ import annotations

from importlib.resources import files
from typing import Literal

from crawlproject.records.errors import StorageError

FORMAT_VERSION = 3
SQLITE_FILE = "crawlproject.db"


def migrations_after(version: int, backend: Literal["sqlite", "postgres"], store_name: str) -> list[tuple[int, str]]:
    """Each later format's number, and the SQL that leads to it: the files whose names start with that number."""
    if version > FORMAT_VERSION:
        raise StorageError(f"{store_name} was written by a newer crawlproject; upgrade to open it")
    scripts = sorted((files(__package__) / "migrations" / backend).iterdir(), key=lambda script: script.name)
    return [
        (number, "".join(script.read_text("utf-8") for script in scripts if script.name.startswith(f"{number:04}")))
        for number in range(version + 1, FORMAT_VERSION + 1)
    ]
