"""Pages that only repeat other pages, such as the print view of a book or a manual built as a single page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from crawlproject.crawling.frontier.page_text import MAX_REMEMBERED_PAGES, SHORT_LINES_ALLOWANCE, PageText
from crawlproject.records.jobs import Skip
from crawlproject.records.passages import length_of
from crawlproject.urls import split

_WHOLE = (
    r"print(?:able|[-_]?(?:all|page|view|version))?|(?:single|one)[-_]?(?:page|html|file)|single|all(?:[-_]in[-_]one)?"
)
_NAMED_AS_WHOLE = re.compile(
    rf"/_?(?:[\w.-]*[-_.](?:print|single|(?:single|one)[-_]?page)|{_WHOLE}|full|html[-_]single)(?:/index)?(?:\.\w+|/)?$"
    rf"|[?&](?:(?:view|format|mode|output|page)=)?(?:{_WHOLE})(?:[=&]|$)",
    re.IGNORECASE,
)
# A page that has the heading of the start page is held if it is so many times as long.
_LONGER_THAN_START = 3
# A page with less text than this may have nothing but the site's own, so to quote it means nothing.
_SHORTEST_QUOTED = 100
# A passage or a heading that has made so many pages suspect is the site's own, and stops counting.
_MOST_ALARMS = 3
# How much of a page another must have to be held, and to count as repeating it.
_QUOTED, _REPEATED = 0.9, 0.5
# No one page is more than this share of a compilation.
_LARGEST_PART = 0.9
# Parts needed, and how many where neither its name nor its heading marks the page as a view of them.
_FEWEST_PARTS, _FEWEST_PARTS_UNMARKED = 2, 5
# What a compilation may have that no returned page has: as a share of its text, and in bytes at one place.
_OWN_SHARE, _LONGEST_OWN_RUN = 0.03, 300


class Compilations:
    """Keeps the passages of the returned pages. They are searched only if some page was suspect."""

    def __init__(self) -> None:
        self._returned: list[tuple[str, PageText]] = []
        # One passage of each returned page, by which a page that quotes it is noticed.
        self._markers: dict[int, PageText] = {}
        self._alarms: Counter[int | str] = Counter()

    def add(self, url: str, text: PageText) -> None:
        if len(self._returned) < MAX_REMEMBERED_PAGES:
            self._returned.append((url, text))
            if (numbers := text.passages.numbers) and (marker := numbers[len(numbers) // 2]) not in self._alarms:
                self._markers.setdefault(marker, text)

    def suspects(self, url: str, text: PageText) -> bool:
        """Whether the page may turn out to be one. The pages that it repeats may be yet to come."""
        if len(text.passages.numbers) < _FEWEST_PARTS:
            return False
        return _is_named_as_whole(url) or self._quotes_a_page(text) or self._outgrows_start(text)

    def verdicts(self, suspects: Sequence[tuple[str, PageText]]) -> list[Skip | None]:
        """The shortest is judged first, as one that stays may be a chapter of a longer one."""
        if not suspects:
            return []
        sources = _Sources({number for _, text in suspects for number in text.passages.numbers})
        for url, text in self._returned:
            sources.add(url, text)
        verdicts: list[Skip | None] = [None] * len(suspects)
        for index in sorted(range(len(suspects)), key=lambda index: length_of(suspects[index][1].passages.numbers)):
            url, text = suspects[index]
            verdicts[index] = self._verdict(url, text, sources.parts_of(text))
            if verdicts[index] is None:
                sources.add(url, text)
        return verdicts

    def _quotes_a_page(self, text: PageText) -> bool:
        if not (markers := self._markers.keys() & text.passages.numbers):
            return False
        # An index page has the markers of thousands of pages, so what concerns it alone is computed once.
        ours, largest_part = set(text.passages.numbers), _LARGEST_PART * length_of(text.passages.numbers)
        quoted: list[int] = []
        for marker in markers:
            theirs = self._markers[marker].passages.numbers
            shared = length_of(ours.intersection(theirs))
            if _QUOTED * length_of(theirs) <= shared <= largest_part:
                quoted.append(shared)
            self._alarms[marker] += 1
            if self._alarms[marker] >= _MOST_ALARMS:
                del self._markers[marker]
            if len(quoted) >= _FEWEST_PARTS:
                return True
        return sum(quoted) >= _SHORTEST_QUOTED

    def _outgrows_start(self, text: PageText) -> bool:
        """A manual on one page has the same title as its table of contents."""
        if not self._returned or text.headline != (start := self._returned[0][1]).headline:
            return False
        is_longer = length_of(text.passages.numbers) >= _LONGER_THAN_START * length_of(start.passages.numbers)
        self._alarms[text.headline] += 1 if is_longer else _MOST_ALARMS
        return is_longer and self._alarms[text.headline] <= _MOST_ALARMS

    def _verdict(self, url: str, text: PageText, parts: list[_Source]) -> Skip | None:
        headlines = {part.text.headline for part in parts} | {start.headline for _, start in self._returned[:1]}
        is_marked = _is_named_as_whole(url) or text.headline in headlines
        if len(parts) < (_FEWEST_PARTS if is_marked else _FEWEST_PARTS_UNMARKED):
            return None
        return Skip("duplicate_page", detail=f"it only repeats {len(parts):,} other pages, such as {parts[0].url}")


class _Source(NamedTuple):
    url: str
    text: PageText
    length: int


class _Sources:
    """The returned pages that have any of the wanted passages."""

    def __init__(self, wanted: set[int]) -> None:
        self._wanted = wanted
        self._pages: list[_Source] = []
        self._pages_with: dict[int, list[int]] = {}

    def add(self, url: str, text: PageText) -> None:
        if shared := self._wanted.intersection(text.passages.numbers):
            for number in shared:
                self._pages_with.setdefault(number, []).append(len(self._pages))
            self._pages.append(_Source(url, text, length_of(text.passages.numbers)))

    def parts_of(self, text: PageText) -> list[_Source]:
        """The pages that the text is put together from. There are none if it has more than a little of its own."""
        numbers = text.passages.numbers
        length = length_of(numbers)
        shared: dict[int, set[int]] = {}
        for number in numbers:
            for index in self._pages_with.get(number, ()):
                # Only shorter pages count, so that a chapter never gives way to a page that holds it.
                if self._pages[index].length <= _LARGEST_PART * length:
                    shared.setdefault(index, set()).add(number)
        covered = set[int]().union(*shared.values())
        own_runs = [length_of(run) for is_covered, run in groupby(numbers, covered.__contains__) if not is_covered]
        if sum(own_runs) > _OWN_SHARE * length or max(own_runs, default=0) > _LONGEST_OWN_RUN:
            return []
        parts, claimed = [], set[int]()
        for index in sorted(shared):
            if length_of(shared[index] - claimed) >= _REPEATED * self._pages[index].length:
                parts.append(self._pages[index])
                claimed |= shared[index]
        # Short lines, such as the rows of a table of figures, are not compared. There must be room for them.
        room = sum(part.text.passages.short_length for part in parts) + SHORT_LINES_ALLOWANCE
        return parts if text.passages.short_length <= room else []


def _is_named_as_whole(url: str) -> bool:
    parts = split(url)
    return (
        _NAMED_AS_WHOLE.search(f"{parts.path[-100:]}?{parts.query}" if parts.query else parts.path[-100:]) is not None
    )
