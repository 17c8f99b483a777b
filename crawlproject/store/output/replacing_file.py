"""Output files that appear whole or not at all."""

from __future__ import annotations

import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from crawlproject.records.errors import StorageError

_DESCRIPTOR_PATH = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")
_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}


class ReplacingFile:
    """Write to `file`; `commit` puts it in the place of `path`, and `discard` leaves `path` as it was.

    A pipe, a device or an open descriptor (/dev/stdout) cannot be replaced, so it is written directly.
    Opening and committing raise StorageError. As a context manager it commits unless the block raises, and an
    OSError from the block becomes a StorageError too.
    """

    file: BinaryIO

    def __init__(self, path: Path | str, tag: str | None = None, mode: int | None = None) -> None:
        """A draft that a killed process left behind is cleared by the next one with the same `tag`.

        Without `mode`, the file gets that of the one which it replaces.
        """
        self._path = Path(path)
        self._tag = tag or os.urandom(6).hex()
        self._mode = mode
        self._draft: Path | None = None
        try:
            if (descriptor := _descriptor_named_by(self._path)) is not None:
                # Opening it anew would empty a file that the shell opened with ">>".
                self.file = os.fdopen(os.dup(descriptor), "wb")
            elif is_stream(self._path):
                self.file = self._path.open("wb")
            else:
                self._open_draft()
        except OSError as error:
            raise write_failure(self._path, error) from error

    def _open_draft(self) -> None:
        self._destination = Path(os.path.realpath(self._path))
        try:
            earlier = self._destination.stat()
        except FileNotFoundError:
            earlier = None
            self._destination.parent.mkdir(parents=True, exist_ok=True)
        else:
            # A rename would get past a read-only file, and fail on a folder only once all is written.
            os.close(os.open(self._destination, os.O_WRONLY))
        self._draft = self._destination.with_name(f".{self._destination.name[:40]}.{self._tag}.part")
        self._draft.unlink(missing_ok=True)
        self.file = os.fdopen(os.open(self._draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, self._mode or 0o666), "wb")
        if earlier and not self._mode:
            with suppress(OSError):  # Some file systems have no modes.
                self._draft.chmod(stat.S_IMODE(earlier.st_mode))

    def sync(self) -> None:
        """Put what was written on disk, so that `commit` needs no more room."""
        if not self.file.closed:
            self.file.flush()
            if self._draft:
                os.fsync(self.file.fileno())

    def commit(self, instead: Path | None = None) -> None:
        """With `instead`, the file goes there, and `path` stays as it was."""
        try:
            self.sync()
            self.file.close()
            if self._draft:
                self._draft.replace(instead or self._destination)
                self._draft = None
        except OSError as error:
            raise write_failure(self._path, error) from error
        finally:
            self.discard()

    def discard(self) -> None:
        """Does nothing after `commit`."""
        with suppress(OSError):  # Closing flushes, which fails again on a full disk.
            self.file.close()
        if self._draft:
            self._draft.unlink(missing_ok=True)
            self._draft = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error is None:
            self.commit()
            return
        self.discard()
        if isinstance(error, OSError):
            raise write_failure(self._path, error) from error


def is_stream(path: Path) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor."""
    if _descriptor_named_by(path) is not None:
        return True
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def partial_path(path: Path) -> Path:
    """Where the rows of a run go that must not replace `path`. No pattern such as *.jsonl matches it."""
    file = Path(os.path.realpath(path / "llms.txt" if path.is_dir() else path))
    return file.with_name(f"{file.name[:240]}.partial")


def holds_rows(path: Path) -> bool:
    """Whether there is a file to protect. A folder stands for the llms.txt in it."""
    file = path / "llms.txt" if path.is_dir() else path
    return not is_stream(file) and file.is_file() and file.stat().st_size > 0


def write_failure(path: Path, error: OSError) -> StorageError:
    return StorageError(f"cannot write {path}: {error.strerror or error}")


def _descriptor_named_by(path: Path) -> int | None:
    match = _DESCRIPTOR_PATH.fullmatch(str(path))
    return int(match[1]) if match else _STANDARD_STREAMS.get(str(path))
