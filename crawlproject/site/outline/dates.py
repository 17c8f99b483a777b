"""The dates of pages, as far as a text or an address tells them."""

from __future__ import annotations

import re
from functools import lru_cache

from crawlproject.text.lexicon import MONTHS
from crawlproject.values.dates import find_date, read_day, year_in

_IN_PATH = re.compile(r"(?:^|/)((?:19|20)\d\d)(?:[-/_]?(0[1-9]|1[0-2])(?:[-/_]?([0-3]\d))?)?(?!\d)")


@lru_cache(maxsize=20_000)
def known_date(text: str, locale: str = "") -> str:
    """Such as "2021-03-15", "2021-03" or "2021". It is "" if the text has no year."""
    if not (year := year_in(text)):
        return ""
    found = find_date(text)
    name = found.groupdict().get("month", "") if found else ""
    # `read_day` would load every language's calendar for a name that it does not know.
    if found and not name.isalpha() and (day := read_day(found[0], locale.lower())):
        return day.isoformat()
    words = [name] if found else re.findall(rf"([^\W\d]+)\.? {year}", text)
    if not (month := next((MONTHS[word] for word in map(str.lower, words) if word in MONTHS), 0)):
        return year
    return f"{found['year']}-{month:02}-{found['day']:0>2}" if found else f"{year}-{month:02}"


def date_in_path(segments: tuple[str, ...]) -> str:
    found = _IN_PATH.search("/".join(segments))
    return "-".join(filter(None, found.groups())) if found else ""
