"""The visits that a job has made or is making, and what they cost of `max_pages`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from crawlproject.frontier.ledger import Entry
from crawlproject.model.fetching import Rung
from crawlproject.model.jobs import Progress
from crawlproject.model.visits import Reading, Reply, Visit
from crawlproject.net.proxies import Proxy

# "robots" loads an origin's rules; "sitemap_names" asks which sitemaps those name; "check" tests for a wall.
Purpose = Literal["start", "page", "check", "listing", "robots", "sitemap_names"]


@dataclass(slots=True, eq=False)
class Fetch:
    """One URL to request. Its retries are the same fetch; a redirect leads to another."""

    key: str
    url: str
    purpose: Purpose
    entry: Entry | None = None
    tries: int = 0
    errors: tuple[str, ...] = ()
    rung: Rung | None = None
    proxy: Proxy | None = None
    # Why it left the rung below, the proxies that were refused on this one, and whether no rung got past a bot check.
    block: str | None = None
    blocked_proxies: tuple[Proxy, ...] = ()
    is_blocked: bool = False
    # A reply that is to be rendered, and what it gave as it came, if that is good enough to fall back on.
    document: Reply | None = None
    unrendered: Reading | None = None
    # The headers that make the request conditional.
    validators: dict[str, str] | None = None

    @property
    def needs_browser(self) -> bool:
        return self.document is not None or (self.rung is not None and self.rung.tool == "browser")

    @property
    def is_for_page(self) -> bool:
        return self.is_counted or self.purpose == "check"

    @property
    def is_counted(self) -> bool:
        """Whether it may use up one of `max_pages`."""
        return self.purpose == "page" or self.purpose == "start"


class VisitBook:
    """Budget is reserved before a request is sent, and given back if it turns out to be no page."""

    def __init__(
        self, max_pages: int, progress: Progress, stored: dict[str, bool], recall: Callable[[str], Visit]
    ) -> None:
        self._max_pages = max_pages
        self._progress = progress
        self._stored = stored
        self._recall = recall
        self._visits: dict[str, Visit] = {}
        self._pending: set[str] = set()
        self._reserved = 0
        progress.fetched = sum(stored.values())

    @property
    def room(self) -> int:
        return self._max_pages - self._progress.fetched - self._reserved

    @property
    def pending_count(self) -> int:
        return len(self._pending)

    def get(self, key: str) -> Visit | None:
        if key in self._stored:
            del self._stored[key]
            self._visits[key] = self._recall(key)
        return self._visits.get(key)

    def is_pending(self, key: str) -> bool:
        return key in self._pending

    def open(self, fetch: Fetch) -> None:
        self._pending.add(fetch.key)
        self._reserved += fetch.is_counted

    def close(self, fetch: Fetch, visit: Visit | None) -> None:
        self._pending.remove(fetch.key)
        self._reserved -= fetch.is_counted
        if visit is not None:
            self._visits[fetch.key] = visit
            self._progress.fetched += visit.counted and fetch.is_counted

    def forget(self, key: str) -> None:
        del self._visits[key]
