"""Collections that move to a temporary SQLite database once they are large, so that a crawl's memory stays level."""

from __future__ import annotations

import pickle
import sqlite3
import weakref
from collections import deque
from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from crawlproject.records.errors import StorageError

# How many entries each collection keeps in memory.
MEMORY_ENTRIES = 30_000
# A queue goes to disk in batches of this share of that.
_BATCH_SHARE = 1 / 6

_Key = TypeVar("_Key", str, bytes)
_Value = TypeVar("_Value", int, str)
_Item = TypeVar("_Item")


class _TemporaryTable:
    """SQLite deletes the file as soon as it is open, so a crash leaves nothing behind."""

    def __init__(self, definition: str) -> None:
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._connection.executescript(f"PRAGMA journal_mode = OFF; CREATE TABLE spilled {definition}")

    def read(self, sql: str, *values: object) -> Any:
        """The first row, or None."""
        try:
            return self._connection.execute(sql, values).fetchone()
        except sqlite3.Error as error:
            raise _failure(error) from error

    def write(self, sql: str, rows: Iterable[tuple[Any, ...]]) -> None:
        try:
            with self._connection:
                self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise _failure(error) from error


def _failure(error: sqlite3.Error) -> StorageError:
    return StorageError(f"a temporary file of this large crawl failed ({error}); TMPDIR names the folder for it")


class SpillingDict(Generic[_Key, _Value]):
    """Keeps the keys that were used lately in memory, so that a menu's links cost no query."""

    def __init__(self) -> None:
        self._recent: dict[_Key, _Value] = {}
        self._disk: _TemporaryTable | None = None

    def __contains__(self, key: _Key) -> bool:
        return key in self._recent or self.get(key) is not None

    def __setitem__(self, key: _Key, value: _Value) -> None:
        if len(self._recent) >= MEMORY_ENTRIES:
            self._spill()
        self._recent[key] = value

    def get(self, key: _Key) -> _Value | None:
        value = self._recent.get(key)
        if value is not None or self._disk is None:
            return value
        if row := self._disk.read("SELECT value FROM spilled WHERE key = ?", key):
            value = self[key] = row[0]
        return value

    def pop(self, key: _Key) -> _Value | None:
        if (value := self.get(key)) is not None:
            del self._recent[key]
            if self._disk is not None:
                self._disk.write("DELETE FROM spilled WHERE key = ?", [(key,)])
        return value

    def missing(self, keys: Iterable[_Key]) -> list[_Key]:
        """Those of the keys that it does not have, in their order."""
        recent = self._recent
        others = [key for key in keys if key not in recent]
        return others if self._disk is None else [key for key in others if self.get(key) is None]

    def _spill(self) -> None:
        self._disk = self._disk or _TemporaryTable("(key PRIMARY KEY, value) WITHOUT ROWID")
        self._disk.write("INSERT OR REPLACE INTO spilled VALUES (?, ?)", sorted(self._recent.items()))
        self._recent = {}


class SpillingQueue(Generic[_Item]):
    """First in, first out. An item that has been on disk comes back as a copy."""

    def __init__(self) -> None:
        # The head is empty only if the whole queue is.
        self._head: deque[_Item] = deque()
        self._tail: list[_Item] = []
        self._batches_on_disk = 0
        self._disk: _TemporaryTable | None = None

    def __bool__(self) -> bool:
        return bool(self._head)

    def __getitem__(self, index: int) -> _Item:
        """Only the first item is sure to be at hand."""
        return self._head[index]

    def append(self, item: _Item) -> None:
        if len(self._head) < MEMORY_ENTRIES and not (self._tail or self._batches_on_disk):
            self._head.append(item)
            return
        self._tail.append(item)
        if len(self._tail) >= _BATCH_SHARE * MEMORY_ENTRIES:
            self._disk = self._disk or _TemporaryTable("(batch BLOB)")
            self._disk.write("INSERT INTO spilled VALUES (?)", [(pickle.dumps(self._tail, pickle.HIGHEST_PROTOCOL),)])
            self._tail = []
            self._batches_on_disk += 1

    def extend(self, items: Iterable[_Item]) -> None:
        for item in items:
            self.append(item)

    def extendleft(self, items: Iterable[_Item]) -> None:
        self._head.extendleft(items)

    def popleft(self) -> _Item:
        item = self._head.popleft()
        if not self._head:
            self._head.extend(self._take_batch())
        return item

    def _take_batch(self) -> list[_Item]:
        if self._disk is not None and self._batches_on_disk:
            number, pickled = self._disk.read("SELECT rowid, batch FROM spilled ORDER BY rowid LIMIT 1")
            self._disk.write("DELETE FROM spilled WHERE rowid = ?", [(number,)])
            self._batches_on_disk -= 1
            batch: list[_Item] = pickle.loads(pickled)
        else:
            batch, self._tail = self._tail, []
        return batch
