"""The list of the files that exports wrote into a folder, in the format of sha256sum."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from crawlproject.service.exports.markdown_file import url_in

MANIFEST = ".crawlproject-export"


class Entry(NamedTuple):
    path: str
    checksum: str
    url: str


def checksum_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_manifest(file: Path, entries: Iterable[Entry]) -> None:
    with file.open("w", encoding="utf-8") as manifest:
        manifest.writelines(f"{entry.checksum}  {entry.path}\n" for entry in entries)


def own_files(folder: Path) -> dict[str, Entry]:
    """By path, the listed files that are still just as an export wrote them."""
    own: dict[str, Entry] = {}
    folder = folder.resolve()
    with suppress(FileNotFoundError), (folder / MANIFEST).open(encoding="utf-8", errors="replace") as manifest:
        for line in (line.rstrip("\n") for line in manifest):
            checksum, _, path = line.partition("  ")
            if _is_file_within(folder / path, folder):
                content = (folder / path).read_bytes()
                if checksum_of(content) == checksum and (url := url_in(content)):
                    own[path] = Entry(path, checksum, url)
    return own


def _is_file_within(file: Path, folder: Path) -> bool:
    """With no link and no `..` on the way: anyone may have edited the list."""
    return file.is_file() and file.is_relative_to(folder) and os.path.realpath(file) == str(file)
