"""How the templates write numbers, times, addresses and values."""

from __future__ import annotations

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any
from urllib.parse import unquote

import humanize
import orjson

from crawlproject.records.shortfall import problem_of
from crawlproject.text.formatting import counted, iso_time
from crawlproject.urls import WEB_SCHEMES


def _relative_time(moment: float) -> str:
    seconds = time.time() - moment
    return "just now" if 0 <= seconds < 60 else humanize.naturaltime(timedelta(seconds=seconds))


def _duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} seconds"
    return humanize.precisedelta(seconds, minimum_unit="seconds" if seconds < 3600 else "minutes", format="%d")


def _short_url(url: str) -> str:
    return unquote(url.partition("://")[2] or url)


def _path_of(url: str) -> str:
    return "/" + _short_url(url).partition("/")[2]


def _sentence(text: str) -> str:
    return text if text.startswith(WEB_SCHEMES) else text[:1].upper() + text[1:]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def readable(value: object) -> str:
    if isinstance(value, list) and value and not any(isinstance(part, dict | list) for part in value):
        return ", ".join(map(as_text, value))
    return as_text(value)


FILTERS: dict[str, Callable[..., Any]] = {
    "number": humanize.intcomma,
    "counted": counted,
    "relative_time": _relative_time,
    "iso_time": iso_time,
    "duration": _duration,
    "short_url": _short_url,
    "path_of": _path_of,
    "problem": problem_of,
    "as_text": as_text,
    "readable": readable,
    "words": lambda code: code.replace("_", " "),
    "sentence": _sentence,
}
