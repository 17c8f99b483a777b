"""The order of a crawl.

Fetches run concurrently, but entries settle strictly first in, first out. That makes depth the shortest path, and
the results a function of the visits alone. So resuming is running again, with the stored visits in place of requests.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from crawlproject.frontier.admission import Admission
from crawlproject.frontier.ledger import Entry, Ledger
from crawlproject.frontier.published import Published
from crawlproject.frontier.routes import Arrival, Routes
from crawlproject.frontier.settlement import Settlement
from crawlproject.frontier.sitemaps import SitemapQueue
from crawlproject.frontier.visit_book import Fetch, VisitBook
from crawlproject.frontier.walls.watch import Memory, WallWatch
from crawlproject.model.errors import PageError
from crawlproject.model.jobs import Progress, StopReason, is_gone
from crawlproject.model.visits import Outline, Rejection, Visit
from crawlproject.scope.rules import LinkRules

if TYPE_CHECKING:
    from crawlproject.frontier.steering import Steering
    from crawlproject.model.spec import JobSpec

# Entries that may be fetched while an earlier one holds up the line.
_WINDOW = 5000
# Pages fetched ahead of their discovery, and how far from any limit the job must be for that.
_RUN_AHEAD = 1000
_NO_MEMORY = Memory()


class Frontier:
    """Decides which URL to fetch next, and settles URLs in the order in which they were found."""

    def __init__(
        self,
        spec: JobSpec,
        rules: LinkRules,
        progress: Progress,
        book: VisitBook,
        request: Callable[[Fetch], None],
        on_page: Callable[[Entry, Outline], None],
        steering: Callable[[Ledger], Steering] | None = None,
        memory: Memory = _NO_MEMORY,
        published: Published | None = None,
    ) -> None:
        self._spec = spec
        self._rules = rules
        self._progress = progress
        self._book = book
        self._request = request
        self.ledger = Ledger(progress)
        self._settled: set[str] = set()
        self._routes = Routes(spec, rules, book, self._settled)
        self.steering = steering(self.ledger) if steering else None
        admission = self.steering or Admission(spec, rules, self.ledger)
        self._reject = memory.reject
        self.walls = WallWatch(spec, rules, progress, self.ledger, book, memory)
        sitemaps = SitemapQueue(rules, progress, memory.history)
        self._settlement = Settlement(
            spec, rules, self.ledger, admission, progress, sitemaps, on_page, self.walls, published or Published()
        )
        self._queue = deque(self._settlement.admission.given_urls())
        self._window: deque[tuple[Entry, bool]] = deque()
        self._short_of_budget: deque[Entry] = deque()
        self._unsettled_pages: deque[tuple[Entry, str]] = deque()
        self._fetched_ahead: set[str] = set()
        self._max_items = spec.max_items or math.inf
        self._possible_items = 0
        self._is_halted = False

    @property
    def is_idle(self) -> bool:
        return not self._book.pending_count

    @property
    def has_work_left(self) -> bool:
        return bool(
            self._progress.waiting or self._window or self._queue or (self.steering and self.steering.is_asking)
        )

    @property
    def limit_reached(self) -> StopReason | None:
        if not self._progress.waiting:
            return None
        return "max_items" if self._progress.returned >= self._max_items else "max_pages"

    @property
    def missed_start(self) -> Entry | None:
        """Why there is nothing to crawl, if no page at all could be read."""
        return self.walls.missed_start or (None if self._settled else self._settlement.first_miss)

    def advance(self) -> None:
        while self._short_of_budget and self._book.room > 0 and not self._is_halted:
            self._pursue(self._short_of_budget.popleft())
        while self._settle_first() or self._release_next() or self._refill() or self._review():
            pass
        self._run_ahead()

    def arrived(self, fetch: Fetch, visit: Visit | None) -> None:
        """No visit means that the fetch was given up by a stop."""
        self._book.close(fetch, visit)
        if visit is not None and fetch.entry is not None:
            if visit.outcome == "redirect":
                # The next hop takes over the budget that this one gave back.
                self._pursue(fetch.entry)
            elif visit.outcome == "page" and not fetch.entry.is_suspect:
                self._unsettled_pages.append((fetch.entry, fetch.key))
        self.advance()

    def halt(self) -> None:
        self._is_halted = True

    def drain(self) -> None:
        """At the end, settle the pages that were fetched but stand behind some that never will be."""
        self.halt()
        self._queue.extendleft(entry for entry, _ in reversed(self._window))
        self._window.clear()
        # Deeper than this, a page that was never read may have led to an entry by a shorter way.
        deepest_sure = math.inf
        while self._queue and self._progress.returned < self._max_items:
            entry = self._queue.popleft()
            if self._is_void(entry) or (entry.depth or 0) > deepest_sure:
                continue
            if isinstance(arrival := self._routes.follow(entry), Arrival):
                self._settle(entry, arrival)
            elif entry.depth is not None:
                deepest_sure = min(deepest_sure, entry.depth + 1)
        self._settlement.restore_unreached()
        self.walls.finish()

    def retract(self, page: Entry, error: PageError) -> None:
        """A page that was to be returned could not be converted."""
        page.item, page.reason, page.detail = None, error.code, error.detail
        self.ledger.write(page, "failed")
        self.advance()

    def _review(self) -> bool:
        """Whether that has made room for another item."""
        is_last = self._book.pending_count == self.walls.pending_checks
        return self.walls.advance(None if self._is_halted else self._open, is_last)

    def _open(self, fetch: Fetch) -> None:
        self._book.open(fetch)
        self._request(fetch)

    def _is_void(self, entry: Entry) -> bool:
        """Whether an earlier entry reached the same page through a redirect."""
        return entry.role != "listing" and self.ledger.state(entry.key) != "waiting"

    def _pursue(self, entry: Entry) -> Arrival | Fetch | None:
        """Start the fetch that the entry needs. It is returned if it cannot start."""
        step = self._routes.follow(entry)
        if isinstance(step, Fetch) and not self._is_halted and (self._book.room > 0 or not step.is_for_page):
            self._open(step)
            return None
        return step

    def _settle_first(self) -> bool:
        if not self._window:
            return False
        entry, may_be_item = self._window[0]
        if not self._is_void(entry):
            if self._progress.returned >= self._max_items and entry.role != "listing":
                return False
            arrival = self._pursue(entry)
            if not isinstance(arrival, Arrival):
                return False
            self._settle(entry, arrival)
        self._window.popleft()
        self._possible_items -= may_be_item
        return True

    def _settle(self, entry: Entry, arrival: Arrival) -> None:
        if self._settlement.must_wait(entry, arrival):
            self._queue.append(entry)
            return
        joining = self._settlement.settle(entry, arrival)
        self._fetched_ahead.discard(entry.key)
        if (visit := arrival.visit) and visit.outcome == "failed" and not is_gone(visit.http_status, visit.reason):
            # The way there may be the fault, as with a redirect to an error page, so `resume` starts from the link.
            for redirect in arrival.redirects:
                self._reject(Rejection(redirect.key, visit.reason or "", visit.detail))
        if arrival.visit is not None and arrival.visit.outcome in ("page", "listing"):
            self._settled.add(arrival.visit_key if entry.role == "listing" else arrival.key)
            if not (self.steering and self.steering.may_read_again(arrival.key)):
                self._book.forget(arrival.visit_key)
        self._enqueue(joining)

    def _enqueue(self, entries: list[Entry]) -> None:
        self._queue.extend(entries)
        if self.steering:
            self._settled.difference_update(entry.key for entry in entries if entry.is_read_again)

    def _release_next(self) -> bool:
        if not self._queue or len(self._window) >= _WINDOW:
            return False
        entry = self._queue[0]
        is_page = entry.role != "listing" and not self._is_void(entry)
        if is_page and self._progress.returned + self._possible_items >= self._max_items:
            return False
        may_be_item = is_page and self._rules.wants(entry.url)
        self._possible_items += may_be_item
        self._window.append((self._queue.popleft(), may_be_item))
        if isinstance(self._pursue(entry), Fetch):
            self._short_of_budget.append(entry)
        return True

    def _refill(self) -> bool:
        """Links first, then what only sitemaps know, then what may be a trap."""
        if self._window or self._queue:
            return False
        if self.steering is None:
            self._queue.extend(self._settlement.sitemaps.next_batch() or self._settlement.admission.next_suspects())
        else:
            self._enqueue(self.steering.next_batch(self._settlement.sitemaps, may_ask=not self._is_halted))
        return bool(self._queue)

    def _run_ahead(self) -> None:
        """While a slow page holds up the line, fetch what the pages behind it link to."""
        while self._unsettled_pages:
            entry, visit_key = self._unsettled_pages[0]
            visit = self._book.get(visit_key)
            if visit is not None:
                if self._book.pending_count >= self._spec.concurrency or self._ahead_allowance() <= 0:
                    return
                links = self._settlement.admission.sure_links(entry, Outline.unpack(visit.outline))
                for link in links[: self._ahead_allowance()]:
                    self._fetched_ahead.add(link.key)
                    self._pursue(link)
            self._unsettled_pages.popleft()

    def _ahead_allowance(self) -> int:
        if self._queue or self._is_halted:
            return 0
        item_room = self._max_items - self._progress.returned - self._possible_items
        spare = min(self._book.room - _RUN_AHEAD, item_room - 2 * _RUN_AHEAD, _RUN_AHEAD)
        return int(spare) - len(self._fetched_ahead)
