"""The state of every URL seen, and the counts that follow from them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from crawlproject.records.jobs import Progress, Skip, UrlRecord, UrlState
from crawlproject.records.spider_output import StoredRequest
from crawlproject.records.visits import PARTIAL
from crawlproject.store.spilling import SpillingDict

EntryRole = Literal["start", "page", "listing"]


@dataclass(slots=True, eq=False)
class Entry(UrlRecord):
    """A URL on its way through the frontier. Listings pass through too, but get no record."""

    role: EntryRole = "page"
    is_suspect: bool = False
    # How many pages in a row led here that were barren, and that were duplicates.
    barren_chain: int = 0
    duplicate_chain: int = 0
    # With an instruction: the key that it was linked by, and whether it may lie outside the start folder.
    candidate_key: str | None = None
    is_invited: bool = False
    # It was navigation, and more is known about it now.
    is_read_again: bool = False
    # The spider's request for it, unless that is a plain one, and how many rows it gives if it is returned.
    request: StoredRequest | None = None
    row_count: int = 1

    @property
    def link_depth(self) -> int | None:
        return None if self.depth is None else self.depth + 1


class UrlStates:
    """The state of each URL by its key. It keeps the counts in `Progress`, and knows which records have changed."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.decided = SpillingDict[str, int]()
        # Verdicts that a link from a better place overturns.
        self._provisional = SpillingDict[str, int]()
        self._states: list[UrlState] = []
        self._gone: set[int] = set()
        self._partial: set[int] = set()
        self._extra_rows: dict[int, int] = {}
        self._changed: dict[int, UrlRecord] = {}

    @property
    def size(self) -> int:
        return len(self._states)

    @property
    def waiting(self) -> int:
        return self._progress.waiting

    def number(self, key: str) -> int:
        """How many URLs were seen before this one, or -1 if it was not seen."""
        if (number := self.decided.get(key)) is None:
            number = self._provisional.get(key)
        return -1 if number is None else number

    def state(self, key: str) -> UrlState | None:
        number = self.number(key)
        return None if number < 0 else self._states[number]

    def write(self, record: Entry, state: UrlState, is_provisional: bool = False) -> None:
        numbers, others = (self._provisional, self.decided) if is_provisional else (self.decided, self._provisional)
        if (number := numbers.get(record.key)) is None:
            number = others.pop(record.key)
        if number is None:
            number = len(self._states)
            self._states.append(state)
        else:
            self._count(self._states[number], -1)
            self._states[number] = state
        numbers[record.key] = record.number = number
        record.state = state
        self._changed[number] = record
        self._count(state, 1)
        self._progress.extra_rows -= self._extra_rows.pop(number, 0)
        if state == "returned" and record.row_count != 1:
            self._extra_rows[number] = record.row_count - 1
            self._progress.extra_rows += record.row_count - 1
        self._progress.gone = _tally(self._gone, number, state == "failed" and record.is_gone)
        self._progress.partial = _tally(self._partial, number, record.reason == PARTIAL)

    def skip(self, record: Entry, skip: Skip, is_provisional: bool = False) -> None:
        record.reason, record.pattern, record.detail = skip
        self.write(record, "skipped", is_provisional)

    def reopen(self, key: str) -> None:
        """Let the next verdict overturn a skip."""
        if self.state(key) == "skipped" and (number := self.decided.pop(key)) is not None:
            self._provisional[key] = number

    def take_changes(self) -> Collection[UrlRecord]:
        changed, self._changed = self._changed, {}
        return changed.values()

    def _count(self, state: UrlState, change: int) -> None:
        if state != "redirected":
            setattr(self._progress, state, getattr(self._progress, state) + change)


def _tally(numbers: set[int], number: int, belongs: bool) -> int:
    if belongs:
        numbers.add(number)
    else:
        numbers.discard(number)
    return len(numbers)
