"""How many requests one process keeps in flight, over all hosts."""

from __future__ import annotations

import os

from crawlproject.net import open_files
from crawlproject.records.errors import InvalidParameterError

_SETTING = "CRAWLPROJECT_WORKER_CONCURRENCY"
_DEFAULT = 64


def most_in_flight(per_host: int, default: int | None = None) -> int:
    """`default` is the user's CONCURRENT_REQUESTS. Never more than the process may open files for."""
    return min(_wanted(per_host, default), open_files.budget().requests)


def _wanted(per_host: int, default: int | None) -> int:
    chosen = os.environ.get(_SETTING)
    if not chosen:
        return default or max(_DEFAULT, per_host)
    if not chosen.isdecimal() or not int(chosen):
        raise InvalidParameterError(f"{_SETTING}: must be a whole number of at least 1")
    return int(chosen)
