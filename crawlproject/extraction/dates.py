"""Dates and times in any language, in ISO 8601."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime
from functools import lru_cache

from crawlproject.content.dates import iso_date

_LONGEST = 100
_NUMERIC = re.compile(r"(?<![\d.])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d|\.\d)")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년.] ?(\d\d?) ?[月월.] ?(\d\d?)")
_SPELLED = re.compile(r"(?<!\d)(\d\d?)(?:er|º|\.)? (?:de |of )?([^\W\d]{3,12})\.?,? (?:del? )?(\d{4})")
_CLOCK = re.compile(r"(?<![\d:+-])(\d\d?)(?:[:h](\d\d)(?::(\d\d))?(?: ?([ap]\.?m\b))?| ?([ap]\.?m\b))", re.I)
# "10:00-12:00" is a range. With a minus and a colon, an offset follows seconds or a space.
_OFFSET = re.compile(
    r" ?\(?(?:GMT|UTC) ?([+-])(\d\d?)(?::?([0-5]\d))?(?!\d)"
    r"|(?: ?(\+)|(?:(?<=:\d\d:\d\d)| |(?=-\d{4}))(-))(\d\d):?(00|30|45)(?: \(?[A-Z]{3,5}\)?)?$",
    re.ASCII,
)
_END_OF_RANGE = re.compile(r" ?(?:[-–—]|to) ?(\d\d?)(?::\d\d)? ?([ap])\.?m\b", re.I)
_LARGEST_OFFSET = 14
# Tried after the page's own language, which is often declared wrongly.
_COMMON_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "pl", "ru", "sv", "tr")


def read_date(text: str, language: str | None) -> str | None:
    """The date, with its time if there is one. None if the day, month or year would be a guess."""
    text = text[:_LONGEST]
    day = iso_date(text) or _local_date(text, (language or "").lower())
    return day if day is None or "T" in day else day + _clock(text)


def as_date_time(moment: str) -> str:
    """RFC 3339 demands a time and an offset, so midnight and UTC stand in for those that the page omits."""
    parsed = datetime.fromisoformat(moment)
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).isoformat()


def _local_date(text: str, locale: str) -> str | None:
    if match := _EAST_ASIAN.search(text):
        return _day(*map(int, match.groups()))
    if match := _SPELLED.search(text):
        month = _month_number(match[2].lower(), locale.partition("-")[0])
        return _day(int(match[3]), month, int(match[1])) if month else None
    if not (match := _NUMERIC.search(text)):
        return None
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    if first > 12 or second > 12 or first == second:
        return _day(year, min(first, second), max(first, second))
    if match[2] != "." and locale in ("", "en"):
        return None
    return _day(year, first, second) if locale == "en-us" and match[2] != "." else _day(year, second, first)


@lru_cache(maxsize=1024)
def _month_number(name: str, language: str) -> int | None:
    from dateparser.data import language_order
    from dateparser.languages.loader import default_loader

    months = "january february march april may june july august september october november december".split()  # noqa: SIM905
    for code in (language, *_COMMON_LANGUAGES):
        if code in language_order:
            names = default_loader.get_locale(code).info
            for number, month in enumerate(months, 1):
                if name in (spelling.lower() for spelling in names[month]):
                    return number
    return None


def _day(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat() if year >= 1000 else None
    except ValueError:
        return None


def _clock(text: str) -> str:
    match = _CLOCK.search(text)
    if match is None:
        return ""
    hour, minute, second = int(match[1]), int(match[2] or 0), int(match[3] or 0)
    if half := match[4] or match[5]:
        hour = _hour_of_day(hour, half)
    elif hour <= 12 and (end := _END_OF_RANGE.match(text, match.end())):  # "7:00-9:00 pm", but also "11:00-1:00 pm".
        hour = _hour_of_day(hour, end[2])
        hour = hour if hour <= _hour_of_day(int(end[1]), end[2]) else (hour + 12) % 24
    if hour > 23 or minute > 59 or second > 59:
        return ""
    return f"T{hour:02}:{minute:02}:{second:02}{_offset(text, match.end())}"


def _hour_of_day(hour: int, half: str) -> int:
    return hour % 12 + (12 if half[0] in "pP" else 0)


def _offset(text: str, start: int) -> str:
    if not (match := _OFFSET.search(text, start)):
        return ""
    sign, hours, *minutes = filter(None, match.groups())
    return f"{sign}{int(hours):02}:{minutes[0] if minutes else '00'}" if int(hours) <= _LARGEST_OFFSET else ""
