"""Fill an empty store from a backup."""

from __future__ import annotations

import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from crawlproject.records.errors import InvalidParameterError, StorageError
from crawlproject.store.backups.backing_up import Contents
from crawlproject.store.backups.backup_file import prepared_sites, unpack_backup_file
from crawlproject.store.backups.copying import copy_rows, sqlite_store_in
from crawlproject.store.database import Database
from crawlproject.store.output.replacing_file import ReplacingFile
from crawlproject.store.secrets import KEY_FILE, KEY_VARIABLE


class Restored(NamedTuple):
    contents: Contents
    # Where the data folder's key went, if it had another.
    earlier_key: Path | None


def restore(database: Database, path: Path) -> Restored:
    """All of it is restored, or nothing. A backup of an older format is migrated on its way."""
    _require_empty(database)
    try:
        with tempfile.TemporaryDirectory(prefix=".restore-", dir=database.home) as folder:
            unpack_backup_file(path, Path(folder))
            with sqlite_store_in(Path(folder)) as source:
                restored = _fill(database, source)
    except OSError as error:
        raise StorageError(f"cannot restore into {database.home}: {error.strerror or error}") from error
    database.release_free_space()
    return restored


def _fill(database: Database, source: Database) -> Restored:
    home, key = database.home, (source.home / KEY_FILE).read_bytes()
    if (chosen := os.environb.get(KEY_VARIABLE.encode())) and chosen != key:
        raise InvalidParameterError(f"{KEY_VARIABLE} is not the backup's key; unset it, or set it to that key")
    if not chosen and key != key.strip():
        cause = f"the backup's key starts or ends with white space, which {KEY_FILE} cannot hold"
        raise InvalidParameterError(f"{cause}; set {KEY_VARIABLE} as it was when the backup was made")
    sites = {home / site.relative_to(source.home): site.read_bytes() for site in prepared_sites(source.home)}
    for place, text in sites.items():
        if place.exists() and place.read_bytes() != text:
            raise InvalidParameterError(f"{place} differs from the backup's; move it away first")
    earlier_key = None
    with ExitStack() as undo:
        with database.bulk_transaction("restore"):
            _require_empty(database)
            copy_rows(source, database)
            # The files come before the commit, so that no kill leaves the rows without their key.
            if not chosen and (home / KEY_FILE).exists() and (home / KEY_FILE).read_bytes().strip() != key:
                earlier_key = (home / KEY_FILE).rename(home / f"{KEY_FILE}.{time.time_ns()}")
                undo.callback(earlier_key.replace, home / KEY_FILE)
            for place, content in (sites | ({} if chosen else {home / KEY_FILE: key})).items():
                if not place.exists():
                    undo.callback(place.unlink, missing_ok=True)
                    with ReplacingFile(place, mode=0o600) as output:
                        output.file.write(content)
        undo.pop_all()
    return Restored(Contents.of(source, source.home), earlier_key)


def _require_empty(database: Database) -> None:
    contents = Contents.of(database, database.home)
    if contents.jobs or contents.schedules:
        fix = "restore into a new one, through CRAWLPROJECT_HOME or CRAWLPROJECT_DATABASE_URL"
        raise InvalidParameterError(f"the store in {database.name} has jobs or schedules; {fix}")
