"""Spans of dates and of versions in an instruction, such as "since March 2021" and "versions 2.0 to 2.3"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from crawlproject.text.lexicon import MONTHS

# A year, a month and a day, or a version's numbers. The last ones may be left out.
Point = tuple[int, ...]
Scale = Literal["date", "version"]

_MONTH = "|".join(MONTHS)
_YEAR = r"(?:19|20)\d\d"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|\.)?"
_DATE = (
    rf"{_YEAR}[-/](?:0[1-9]|1[0-2])(?:[-/][0-3]\d)?|{_YEAR}年(?:\d\d?月)?"
    rf"|(?:{_DAY} (?:de |of )?)?(?:{_MONTH})\.?(?: {_DAY})?,? (?:de |of )?{_YEAR}|{_YEAR}"
)
_VERSION = r"(?:(?:versions?|releases?) v?|v)\d{1,3}(?:\.(?:\d+|x))*|\d{1,3}(?:\.(?:\d+|x))+"
# The words before and after a point that make it the first or last, and whether it is left out itself.
_BOUNDS = {
    ("first", False): (
        "since|starting(?: from| with| in)?|seit|ab|depuis|desde",
        r" onwards?| on$| to (?:now|today|date)|\+|以[降后来]"
        "| (?:or|and) (?:in )?(?:all |any )?(?:later|newer|after|onwards?|above|up|higher)",
    ),
    ("first", True): ("after|(?:newer|later) than|nach|apr[eè]s|despu[eé]s de", "之后"),
    ("last", False): ("until|up to|through|bis|hasta", " (?:or|and) (?:earlier|older|before|below|lower)|以前"),
    ("last", True): ("before|prior to|(?:older|earlier) than|vor|avant|antes de", "之前"),
}
_BEFORE, _AFTER = ("|".join(words) for words in zip(*_BOUNDS.values(), strict=True))


def _spans(point: str, short_first: str, short_last: str) -> re.Pattern[str]:
    """An end may be short where the other tells what it is, as in "March to May 2021" and "versions 2 to 4"."""
    first = rf"(?P<between>(?:between|zwischen|entre) )?(?P<first>{point}|{short_first})"
    joint = r"(?(between) \w+ |(?: (?:to|through|until|bis|[aà]) | ?[-–] ?|(?P<also> (?:and|or) )))"
    return re.compile(
        rf"(?<![a-z\d./-])(?:{first}{joint}(?P<last>{point}|{short_last})"
        rf"|(?:(?P<before>{_BEFORE}) )?(?P<point>{point})(?P<after>(?:{_AFTER})(?! (?:{point})))?)(?![a-z\d]|\.\d)",
        re.IGNORECASE,
    )


_PATTERNS: dict[Scale, re.Pattern[str]] = {
    "date": _spans(_DATE, _MONTH, "(?!)"),
    "version": _spans(_VERSION, "(?!)", r"\d\d?"),
}


class ValueRange(NamedTuple):
    """An end that is empty is open. One that is strict lies outside."""

    scale: Scale
    first: Point = ()
    last: Point = ()
    is_first_strict: bool = False
    is_last_strict: bool = False

    def admits(self, point: Point) -> bool:
        """2021 is in "since March 2021", as it may be."""
        first, last = self.first, self.last
        is_early = point[: len(first)] < first[: len(point)] or (self.is_first_strict and point[: len(first)] == first)
        is_late = point[: len(last)] > last[: len(point)] or (self.is_last_strict and point[: len(last)] == last)
        return not (is_early or is_late)

    def surely_has(self, point: Point) -> bool:
        return bool(point) and self.admits((*point, 0, 0)) and self.admits((*point, 9999))

    def describe(self) -> str:
        first, last = (
            "-".join(f"{number:02}" for number in end) if self.scale == "date" else ".".join(map(str, end))
            for end in (self.first, self.last)
        )
        start = first and f"{'after' if self.is_first_strict else 'from' if last else 'since'} {first}"
        end = f"{'before' if self.is_last_strict else 'up to'} {last}" if last not in ("", first) else ""
        return " ".join(filter(None, (start, end)))


def numbers_in(text: str) -> Point:
    return tuple(map(int, re.findall(r"\d{1,9}", text)))


def split_at_spans(text: str, scale: Scale) -> Iterator[str | ValueRange]:
    """A lone version stays in the text, where it is a word like any other."""
    start, spans = 0, list[ValueRange]()
    for match in _PATTERNS[scale].finditer(text):
        found = _read(match, scale)
        if scale == "version" and all(span.first == span.last for span in found):
            continue
        gap, start = text[start : match.start()], match.end()
        if spans and len(gap) < len(" and not ") and not (spans[-1].last or found[0].first):
            spans[-1] = spans[-1]._replace(last=found[0].last, is_last_strict=found[0].is_last_strict)
            continue
        yield from spans
        yield gap
        spans = found
    yield from spans
    yield text[start:]


def _read(match: re.Match[str], scale: Scale) -> list[ValueRange]:
    read = _date_in if scale == "date" else numbers_in
    if match["point"] is None:
        first, last = read(match["first"]), read(match["last"])
        if scale == "date" and not first[0]:
            first = (last[0] - (len(last) > 1 and first[1] > last[1]), *first[1:])
        return (
            [ValueRange(scale, end, end) for end in (first, last)]
            if match["also"]
            else [ValueRange(scale, first, last)]
        )
    point = read(match["point"])
    for (end, is_strict), (before, after) in _BOUNDS.items():
        if re.fullmatch(before, match["before"] or "", re.I) or re.fullmatch(after, match["after"] or "", re.I):
            return [
                ValueRange(scale, point, (), is_strict)
                if end == "first"
                else ValueRange(scale, (), point, False, is_strict)
            ]
    return [ValueRange(scale, point, point)]


def _date_in(text: str) -> Point:
    """Its year is 0 if it has none."""
    months = [MONTHS[word] for word in re.findall(r"[^\W\d]+", text.lower()) if word in MONTHS]
    numbers = numbers_in(text)
    return (next((each for each in numbers if each > 99), 0), *months, *(each for each in numbers if each <= 99))
