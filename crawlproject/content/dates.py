"""Dates as pages write them, in ISO 8601."""

from __future__ import annotations

import re
from datetime import date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Other languages' months that start alike are the same ones, but for the Finnish November.
_MONTH = rf"(?!marras)(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# 01/02/2024 is absent because it names two different days.
_SPELLINGS = (
    r"\b(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
    rf"\b{_MONTH} {_DAY},? (?:[\d:]+ \w+ )?(?P<year>\d{{4}})\b",
    rf"\b{_DAY}[ -]{_MONTH},?[ -](?P<year>\d{{4}})\b",
)
# Earlier years are placeholders, such as 0001-01-01.
_EARLIEST_YEAR = 1000


def iso_date(text: str) -> str | None:
    """The date, with its time if that was given in ISO 8601; None if there is no unambiguous date."""
    text = text.strip()[:100]
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return _spelled_date(text)
    if moment.year < _EARLIEST_YEAR:
        return None
    return moment.isoformat(timespec="seconds") if ":" in text else moment.date().isoformat()


def _spelled_date(text: str) -> str | None:
    for spelling in _SPELLINGS:
        if (match := re.search(spelling, text, re.IGNORECASE | re.ASCII)) and int(match["year"]) >= _EARLIEST_YEAR:
            month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"].lower()) + 1
            try:
                return date(int(match["year"]), month, int(match["day"])).isoformat()
            except ValueError:
                return None
    return None
