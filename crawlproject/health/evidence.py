"""Compare each field with the baseline, page by page, and say from which page on the rows must wait for more."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Collection, Iterator
from typing import NamedTuple

from crawlproject.health.collapse import FEWEST_PAGES, MANY_PAGES, Collapse, Tally, ValueChange
from crawlproject.health.sections import WHOLE_JOB, Sections
from crawlproject.health.values import Declared, Values, may_be_constant, present

# A changed value waits for this many more pages of its section that had the field.
_WINDOW = 20
_MOST_FIELDS = 300
_SECTION_SHARE = 0.1

# A section and a field.
_Place = tuple[str, str]


class ComparedPage(NamedTuple):
    """`before` is None for a new page, which has in `stand_in` the values of an earlier page of its section."""

    number: int
    url: str
    before: Values | None
    after: Values
    stand_in: Values


class _Window:
    """The latest pages of one section that had one field, while a change among them is undecided."""

    def __init__(self) -> None:
        # For each: the number of the first undecided page up to it, and what its value changed to.
        self.pages: deque[tuple[int | None, int | None]] = deque()
        # The first undecided page after those.
        self.pending: int | None = None

    @property
    def first_undecided(self) -> int | None:
        return next((number for number, _ in self.pages if number is not None), self.pending)

    @property
    def has_repeats(self) -> bool:
        changes = Counter(digest for _, digest in self.pages if digest is not None)
        return max(changes.values(), default=0) >= FEWEST_PAGES


class FieldEvidence:
    """Compares each page's fields with the baseline, to find the fields that have collapsed.

    Pages must come in order. What it says follows from them alone, so timing cannot change it.

    A change is let through once the pages after it show that it is no pattern. If they do not, all later rows wait for
    the end of the crawl, when `collapses` has all the evidence.
    """

    def __init__(self, sections: Sections, declared: dict[str, Declared], accepted: Collection[str]) -> None:
        self._sections = sections
        self._declared = declared
        self._accepted = accepted
        self._names: set[str] = set()
        self._same_urls: dict[_Place, Tally] = {}
        self._new_urls: dict[_Place, Tally] = {}
        self._new_pages: Counter[str] = Counter()
        self._windows: dict[_Place, _Window] = {}
        self._held_from = math.inf

    @property
    def first_undecided(self) -> float:
        """The number of the first page whose row must wait. Infinite if there is none."""
        return min([self._held_from, *(window.first_undecided or math.inf for window in self._windows.values())])

    def add(self, page: ComparedPage) -> None:
        sections = self._sections.of(page.url)
        for name, change in self._changes(page):
            is_suspect = self._is_suspect(name, change) or (page.before is None and bool(change.after))
            for section in sections:
                if change.before:
                    self._tally(self._new_urls if page.before is None else self._same_urls, section, name).add(change)
                if is_suspect and self._sections.has_unseen(section):
                    window = self._windows.setdefault((section, name), _Window())
                    window.pending = window.pending or page.number
                if page.before is not None and change.before and (section, name) in self._windows:
                    self._advance((section, name), change.digest if is_suspect else None)
            if page.before is not None and is_suspect and not change.digest and self._is_required(name):
                self._held_from = min(self._held_from, page.number)
        if page.before is None:
            self._new_pages.update(sections)
        elif finished := self._sections.see(sections):
            for place in [place for place in self._windows if place[0] in finished]:
                window = self._windows.pop(place)
                self._decide(place, window, window.first_undecided)

    def collapses(self, has_seen_all: bool, unmatched: Collection[str] = ()) -> dict[str, Collapse]:
        """By field, in the section where the most pages show it. New URLs count only where no earlier one does.

        `unmatched` names the fields whose selectors have found nothing, for which any loss is a collapse.
        """
        tallies = self._same_urls | {
            (section, name): tally
            for (section, name), tally in self._new_urls.items()
            if (section, name) not in self._same_urls
            and tally.had >= max(FEWEST_PAGES, self._new_pages[section] / 2)
            # A run that ended early may have seen only new pages of another kind.
            and (has_seen_all or section != WHOLE_JOB)
        }
        found: dict[str, Collapse] = {}
        for (section, name), tally in tallies.items():
            whole = self._same_urls.get((WHOLE_JOB, name), tally)
            fewest = max(FEWEST_PAGES, min(MANY_PAGES, math.ceil(_SECTION_SHARE * whole.had)))
            is_required = (self._is_required(name) or name in unmatched) and (section, name) in self._same_urls
            collapse = tally.collapse(section, fewest, is_required)
            if collapse and (name not in found or collapse.pages > found[name].pages):
                found[name] = collapse
        return found

    def had(self, name: str) -> bool:
        """Whether one of the pages so far had the field in the baseline."""
        return (WHOLE_JOB, name) in self._same_urls

    def suspects(self, page: ComparedPage) -> Iterator[tuple[str, ValueChange]]:
        """The page's fields whose change would be part of a collapse, if there were one."""
        for name, change in self._changes(page):
            if self._is_suspect(name, change) or (page.before is None and change.after):
                yield name, change

    def _changes(self, page: ComparedPage) -> Iterator[tuple[str, ValueChange]]:
        before = page.stand_in if page.before is None else page.before
        for name in before | page.after:
            if name not in self._accepted and (name in self._names or len(self._names) < _MOST_FIELDS):
                self._names.add(name)
                yield name, ValueChange.of(page.url, present(before, name), present(page.after, name))

    def _is_suspect(self, name: str, change: ValueChange) -> bool:
        if change.before == change.after:
            return False
        return not change.digest or not (type(change.after[0]) is bool or self._may_be_constant(name))

    def _is_required(self, name: str) -> bool:
        return name in self._declared and self._declared[name].is_required

    def _may_be_constant(self, name: str) -> bool:
        return may_be_constant(name, self._declared.get(name))

    def _tally(self, tallies: dict[_Place, Tally], section: str, name: str) -> Tally:
        if (tally := tallies.get((section, name))) is None:
            tally = tallies[section, name] = Tally(self._may_be_constant(name))
        return tally

    def _advance(self, place: _Place, digest: int | None) -> None:
        window = self._windows[place]
        window.pages.append((window.pending, digest))
        window.pending = None
        if len(window.pages) > _WINDOW:
            self._decide(place, window, window.pages[0][0])
            window.pages.popleft()
            if window.first_undecided is None:
                del self._windows[place]

    def _decide(self, place: _Place, window: _Window, number: int | None) -> None:
        if number is not None and number < self._held_from:
            tally = self._same_urls.get(place)
            if window.has_repeats or (tally and tally.is_doubtful):
                self._held_from = number
