"""Which failures are worth another try, and when."""

from __future__ import annotations

from crawlproject.net.open_files import OUT_OF_FILES
from crawlproject.records.errors import PageError

MAX_RETRY_AFTER = 600.0

# How often each error may end a try.
_TRIES = {
    "rate_limited": 8,
    "server_error": 5,
    "connection_lost": 5,
    "connection_failed": 3,
    "timeout": 4,
    "dns": 2,
    "browser_crashed": 4,
    OUT_OF_FILES: 8,
}
_MOST_EXCUSED = 30


class DrippingError(PageError):
    """The time ran out while the body was still coming. Another try would take as long, and end alike."""


def status_error(status: int) -> str:
    if status == 429:
        return "rate_limited"
    if status == 408 or (status >= 500 and status not in (501, 505)):
        return "server_error"
    return "not_found" if status in (404, 410) else "http_error"


def retry_delay(errors: tuple[str, ...], excused: int = 0) -> float | None:
    """Seconds until the next try after these errors, or None to give up.

    Each kind has its own allowance. `excused` tries were not the page's fault, and do not count.
    """
    excused = min(excused, _MOST_EXCUSED) if errors[-1] in _TRIES else 0
    has_tries_left = errors.count(errors[-1]) - excused < _TRIES.get(errors[-1], 1)
    return min(0.1 * 2.0 ** max(1, len(errors) - excused), 10.0) if has_tries_left else None
