"""A backup is a ZIP file with a manifest, the store as a SQLite database, the secret key and the prepared sites."""

from __future__ import annotations

import errno
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import orjson

from crawlproject.records.errors import InvalidParameterError
from crawlproject.store.backends.schema import FORMAT_VERSION, SQLITE_FILE
from crawlproject.store.secrets import KEY_FILE
from crawlproject.text.formatting import iso_time
from crawlproject.version import __version__

_MANIFEST = "crawlproject-backup.json"
_MOST_MANIFEST_BYTES = 2**16
_PREPARED_SITE = re.compile(r"extractors/[^/\\\0]+\.yaml")
_ZIP_START = b"PK\x03\x04"
_SQLITE_START = b"SQLite format 3\0"


def prepared_sites(folder: Path) -> list[Path]:
    return sorted(folder.glob("extractors/*.yaml"))


def write_backup_file(file: BinaryIO, database_file: Path, key: bytes, home: Path) -> None:
    manifest = {"format": FORMAT_VERSION, "version": __version__, "created_at": iso_time(time.time())}
    # Most of a store is compressed already.
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as backup:
        backup.writestr(_MANIFEST, orjson.dumps(manifest))
        backup.writestr(KEY_FILE, key)
        for site in prepared_sites(home):
            backup.write(site, site.relative_to(home))
        backup.write(database_file, SQLITE_FILE)


def unpack_backup_file(path: Path, folder: Path) -> None:
    """Make a data folder of it. Raises InvalidParameterError unless it is a backup, and every checksum holds."""
    with _opened(path) as backup:
        if _MANIFEST not in backup.namelist():
            raise InvalidParameterError(f"{path} is a ZIP file, but not one that `crawlproject backup` wrote")
        with backup.open(_MANIFEST) as manifest:
            if orjson.loads(manifest.read(_MOST_MANIFEST_BYTES))["format"] > FORMAT_VERSION:
                raise InvalidParameterError(f"{path} was written by a newer crawlproject; upgrade to restore it")
        (folder / "extractors").mkdir()
        for name in (SQLITE_FILE, KEY_FILE, *filter(_PREPARED_SITE.fullmatch, backup.namelist())):
            with backup.open(name) as packed, (folder / name).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InvalidParameterError(f"cannot read {path}: {error.strerror}") from None
    with file:
        if not file.seekable():
            raise InvalidParameterError(f"cannot read a backup from the pipe {path}; save it to a file first")
        start = file.read(len(_SQLITE_START))
        if start == _SQLITE_START:
            fix = "to move it, set CRAWLPROJECT_HOME to its folder and run: crawlproject backup FILE"
            raise InvalidParameterError(f"{path} is a SQLite database and no backup; {fix}")
        if not start.startswith(_ZIP_START):
            cause = "is not a file that `crawlproject backup` wrote" if start else "is empty"
            raise InvalidParameterError(f"{path} {cause}")
        damaged = InvalidParameterError(f"{path} is cut off or damaged; nothing was restored")
        try:
            with ZipFile(file) as backup:
                yield backup
        except InvalidParameterError:
            raise
        except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError):
            raise damaged from None
        except OSError as error:
            # A damaged offset makes for a seek before the start.
            raise damaged if error.errno in (None, errno.EINVAL) else error from None
