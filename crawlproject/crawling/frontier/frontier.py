"""The order of a crawl.

Fetches run concurrently, but entries settle strictly first in, first out. That makes depth the shortest path, and
the results a function of the visits alone. So resuming is running again, with the stored visits in place of requests.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.admission import Admission
from crawlproject.crawling.frontier.budget import PageBudget
from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.crawling.frontier.held_pages import HeldPages
from crawlproject.crawling.frontier.published import Published
from crawlproject.crawling.frontier.resolution import EntryResolver
from crawlproject.crawling.frontier.routes import Arrival, InFlight, Routes
from crawlproject.crawling.frontier.sitemaps import SitemapQueue
from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.crawling.walls.watch import WallContext, WallWatch
from crawlproject.records.errors import PageError
from crawlproject.records.jobs import Progress, Skip, StopReason, is_gone
from crawlproject.records.page_rows import NO_ROOM
from crawlproject.records.visits import Outline, Rejection, Visit
from crawlproject.scope.rules import LinkRules
from crawlproject.store.spilling import SpillingDict, SpillingQueue

if TYPE_CHECKING:
    from crawlproject.crawling.frontier.exploring_admission import ExploringAdmission
    from crawlproject.crawling.frontier.focused_admission import FocusedAdmission
    from crawlproject.spec.job_spec import JobSpec

# Entries that may be fetched while an earlier one holds up the line.
_WINDOW = 5000
# Pages fetched ahead of their discovery, and how far from any limit the job must be for that.
_RUN_AHEAD = 1000
_NO_CONTEXT = WallContext()


class Frontier:
    """Decides which URL to fetch next, and settles URLs in the order in which they were found."""

    def __init__(
        self,
        spec: JobSpec,
        rules: LinkRules,
        progress: Progress,
        budget: PageBudget,
        request: Callable[[Fetch], None],
        on_page: Callable[[Entry, Outline], None],
        focused: Callable[[UrlStates], FocusedAdmission | ExploringAdmission] | None = None,
        context: WallContext = _NO_CONTEXT,
        published: Published | None = None,
    ) -> None:
        self._spec = spec
        self._rules = rules
        self._progress = progress
        self._budget = budget
        self._request = request
        self.url_states = UrlStates(progress)
        # The keys of the pages and listings that were read and settled. The values mean nothing.
        self._settled = SpillingDict[str, int]()
        self._has_settled_any = False
        self._routes = Routes(spec, rules, budget, self._settled)
        self.focused = focused(self.url_states) if focused else None
        self._held = HeldPages(spec, rules, self.url_states, is_focused=self.focused is not None)
        admission = self.focused or Admission(spec, rules, self.url_states, self._held.versions)
        self._reject = context.reject
        self.walls = WallWatch(spec, rules, progress, self.url_states, budget, context)
        sitemaps = SitemapQueue(rules, progress, context.history)
        self._resolver = EntryResolver(
            spec,
            rules,
            self.url_states,
            admission,
            progress,
            sitemaps,
            on_page,
            self.walls,
            published or Published(),
            self._held,
        )
        # A focused admission keeps its entries and watches what becomes of them, so copies would not do.
        self._queue: deque[Entry] | SpillingQueue[Entry] = deque() if self.focused else SpillingQueue()
        self._queue.extend(self._resolver.admission.given_urls())
        self._window: deque[tuple[Entry, bool]] = deque()
        self._short_of_budget: deque[Entry] = deque()
        self._unsettled_pages: deque[tuple[Entry, str]] = deque()
        self._fetched_ahead: set[str] = set()
        self._max_items = spec.max_items or math.inf
        self._possible_items = 0
        self._is_halted = False

    @property
    def is_idle(self) -> bool:
        return not self._budget.pending_count

    @property
    def has_work_left(self) -> bool:
        return bool(self._progress.waiting or self._window or self._queue or (self.focused and self.focused.is_asking))

    @property
    def limit_reached(self) -> StopReason | None:
        if not self._progress.waiting:
            return None
        return "max_items" if self._progress.rows >= self._max_items else "max_pages"

    @property
    def missed_start(self) -> Entry | None:
        """Why there is nothing to crawl, if no page at all could be read."""
        return self.walls.missed_start or (None if self._has_settled_any else self._resolver.first_miss)

    def advance(self) -> None:
        while self._short_of_budget and self._budget.room > 0 and not self._is_halted:
            self._pursue(self._short_of_budget.popleft())
        while self._settle_first() or self._release_next() or self._refill() or self._decide_held() or self._review():
            pass
        self._run_ahead()

    def cancelled(self, fetch: Fetch) -> None:
        self._budget.cancel(fetch)
        self.advance()

    def arrived(self, fetch: Fetch, visit: Visit) -> None:
        self._budget.close(fetch, visit)
        if fetch.entry is not None:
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
        is_at_limit = self._budget.room <= 0 and self._budget.pending_count == self.walls.pending_checks
        self.halt()
        self._queue.extendleft(entry for entry, _ in reversed(self._window))
        self._window.clear()
        # Deeper than this, a page that was never read may have led to an entry by a shorter way.
        deepest_sure = math.inf
        while self._queue and self._progress.rows < self._max_items:
            entry = self._queue.popleft()
            if self._is_void(entry) or (entry.depth or 0) > deepest_sure:
                continue
            if isinstance(arrival := self._routes.follow(entry), Arrival):
                self._settle(entry, arrival)
            elif entry.depth is not None:
                deepest_sure = min(deepest_sure, entry.depth + 1)
        # After a stop they wait for `resume`, which may yet find the evidence against them.
        if is_at_limit:
            self._resolver.decide_held()
        self._resolver.restore_unreached()
        self.walls.finish()

    def retract(self, page: Entry, cause: Skip | PageError) -> None:
        """A page that was to be returned has given no row, which makes room for another."""
        page.item = None
        if cause is NO_ROOM:
            self.url_states.write(page, "waiting")
        elif isinstance(cause, Skip):
            self.url_states.skip(page, cause)
        else:
            page.reason, page.detail = cause.code, cause.detail
            self.url_states.write(page, "failed")

    def recount(self, page: Entry, row_count: int) -> None:
        """A returned page has given fewer rows than its spider yielded, or one for each of its records or chunks."""
        page.row_count = row_count
        self.url_states.write(page, "returned")

    def new_links(self, links: Iterable[str]) -> list[str]:
        """Those that may yet join the crawl."""
        return list(self._resolver.admission.undecided(links).values())

    def _decide_held(self) -> bool:
        """When no other page can be read, no more evidence will come."""
        if self._window or not self._held:
            return False
        self._enqueue(self._resolver.decide_held())
        return True

    def _review(self) -> bool:
        """Whether that has made room for another item."""
        is_asking = self.focused is not None and self.focused.is_asking and not self._is_halted
        is_last = self._budget.pending_count == self.walls.pending_checks and not is_asking
        return self.walls.advance(None if self._is_halted else self._open, is_last)

    def _open(self, fetch: Fetch) -> None:
        self._budget.open(fetch)
        self._request(fetch)

    def _is_void(self, entry: Entry) -> bool:
        """Whether an earlier entry reached the same page through a redirect."""
        return entry.role != "listing" and (self.url_states.state(entry.key) != "waiting" or entry.key in self._held)

    def _pursue(self, entry: Entry) -> Arrival | Fetch | InFlight:
        """Start the fetch that the entry needs. It is returned if it cannot start."""
        step = self._routes.follow(entry)
        if isinstance(step, Fetch) and not self._is_halted and (self._budget.room > 0 or not step.is_for_page):
            self._open(step)
            return InFlight(step.key)
        return step

    def _settle_first(self) -> bool:
        if not self._window:
            return False
        entry, may_be_item = self._window[0]
        if not self._is_void(entry):
            if self._progress.rows >= self._max_items and entry.role != "listing":
                return False
            arrival = self._pursue(entry)
            if not isinstance(arrival, Arrival):
                return False
            self._settle(entry, arrival)
        self._window.popleft()
        self._possible_items -= may_be_item
        return True

    def _settle(self, entry: Entry, arrival: Arrival) -> None:
        if self._resolver.must_wait(entry, arrival):
            self._queue.append(entry)
            return
        joining = self._resolver.settle(entry, arrival)
        self._fetched_ahead.discard(entry.key)
        if (visit := arrival.visit) and visit.outcome == "failed" and not is_gone(visit.http_status, visit.reason):
            # The way there may be the fault, as with a redirect to an error page, so `resume` starts from the link.
            for redirect in arrival.redirects:
                self._reject(Rejection(redirect.key, visit.reason or "", visit.detail))
        if arrival.visit is not None and arrival.visit.outcome in ("page", "listing"):
            self._settled[arrival.visit_key if entry.role == "listing" else arrival.key] = 1
            self._has_settled_any = True
            if not (self.focused and self.focused.may_read_again(arrival.key)):
                self._budget.forget(arrival.visit_key)
        self._enqueue(joining)

    def _enqueue(self, entries: list[Entry]) -> None:
        self._queue.extend(entries)
        for entry in entries:
            if entry.is_read_again:
                self._settled.pop(entry.key)

    def _release_next(self) -> bool:
        if not self._queue or len(self._window) >= _WINDOW:
            return False
        entry = self._queue[0]
        is_page = entry.role != "listing" and not self._is_void(entry)
        if is_page and self._progress.rows + self._possible_items + len(self._held) >= self._max_items:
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
        if self.focused is None:
            resolver = self._resolver
            self._queue.extend(
                resolver.next_put_off() or resolver.sitemaps.next_batch() or resolver.admission.next_suspects()
            )
        else:
            self._enqueue(self.focused.next_batch(self._resolver.sitemaps, may_ask=not self._is_halted))
        return bool(self._queue)

    def _run_ahead(self) -> None:
        """While a slow page holds up the line, fetch what the pages behind it link to."""
        while self._unsettled_pages:
            entry, visit_key = self._unsettled_pages[0]
            visit = self._budget.visit(visit_key)
            if visit is not None:
                if self._budget.pending_count >= self._spec.concurrency or self._ahead_allowance() <= 0:
                    return
                links = self._resolver.admission.sure_links(entry, Outline.unpack(visit.outline))
                for link in links[: self._ahead_allowance()]:
                    self._fetched_ahead.add(link.key)
                    self._pursue(link)
            self._unsettled_pages.popleft()

    def _ahead_allowance(self) -> int:
        if self._queue or self._is_halted:
            return 0
        item_room = self._max_items - self._progress.rows - self._possible_items
        spare = min(self._budget.room - _RUN_AHEAD, item_room - 2 * _RUN_AHEAD, _RUN_AHEAD)
        return int(spare) - len(self._fetched_ahead)
