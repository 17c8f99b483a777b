"""Write a backup of a store that may be in use."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import NamedTuple, Self

from crawlproject.records.errors import InvalidParameterError
from crawlproject.store.backends.schema import SQLITE_FILE
from crawlproject.store.backups.backup_file import prepared_sites, write_backup_file
from crawlproject.store.backups.copying import copy_rows, sqlite_store_in
from crawlproject.store.database import Database
from crawlproject.store.key_check import require_own_key
from crawlproject.store.output.replacing_file import ReplacingFile, holds_rows, is_stream
from crawlproject.store.secrets import KEY_FILE, secret_key


class Contents(NamedTuple):
    jobs: int
    schedules: int
    prepared_sites: int

    @classmethod
    def of(cls, database: Database, home: Path) -> Self:
        jobs, schedules = (database.value(f"SELECT count(*) FROM {table}") for table in ("jobs", "schedules"))
        return cls(jobs, schedules, len(prepared_sites(home)))


def back_up(database: Database, path: Path) -> Contents:
    """The file appears whole or not at all, and only its owner can read it."""
    home, real = database.home, Path(os.path.realpath(path))
    if real.parent == home.resolve() and real.name.startswith((SQLITE_FILE, KEY_FILE)):
        raise InvalidParameterError(f"{path} is a part of the store; give another name")
    # Either would be a poor exchange for an earlier backup.
    require_own_key(database)
    if holds_rows(path) and not any(Contents.of(database, home)):
        fix = "check CRAWLPROJECT_HOME and CRAWLPROJECT_DATABASE_URL"
        raise InvalidParameterError(f"the store in {database.name} is empty, so {path} was left as it is; {fix}")
    # Beside the backup, as the store's own disk may be full.
    beside = None if is_stream(path) else real.parent
    with (
        ReplacingFile(path, mode=0o600) as output,
        tempfile.TemporaryDirectory(prefix=".crawlproject-backup-", dir=beside) as folder,
    ):
        with sqlite_store_in(Path(folder)) as copy:
            copy.query("PRAGMA journal_mode = OFF")
            with copy.transaction():
                copy_rows(database, copy)
            contents = Contents.of(copy, home)
        write_backup_file(output.file, Path(folder, SQLITE_FILE), secret_key(home), home)
    return contents
