"""Send fetches at the pace that each host allows, and try them again when that may help."""

from __future__ import annotations

import asyncio
import logging
import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from crawlproject.frontier.visit_book import Fetch
from crawlproject.model.errors import PageError
from crawlproject.model.fetching import MAX_TABS
from crawlproject.model.urls import split
from crawlproject.model.visits import Reply, Visit
from crawlproject.net.pacing import Pace, retry_after
from crawlproject.net.retries import MAX_RETRY_AFTER, DrippingError, retry_delay
from crawlproject.net.window import Request
from crawlproject.runner.capacity import most_in_flight
from crawlproject.runner.hosts import Host, Sharing
from crawlproject.runner.ladder import Ladder
from crawlproject.runner.replies import interpret
from crawlproject.runner.robots_gate import RobotsGate
from crawlproject.store.host_shares import HostShares

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

logger = logging.getLogger(__name__)

_NOTABLE_DELAY = 5
_MAX_PROXY_TRIES = 20
_UNREACHABLE = ("connection_lost", "connection_failed", "timeout")


class Dispatcher:
    """`finish` gets a successful reply, a visit that needs no reading, or None for a fetch that a stop gave up."""

    def __init__(
        self,
        spec: JobSpec,
        ladder: Ladder,
        send: Callable[[Fetch], None],
        finish: Callable[[Fetch, Reply | Visit | None], None],
        is_overloaded: Callable[[], bool],
        shares: HostShares,
    ) -> None:
        self._spec = spec
        self._ladder = ladder
        self._send = send
        self._finish = finish
        self._is_overloaded = is_overloaded
        self._loop = asyncio.get_running_loop()
        self._robots = RobotsGate(spec.robots, self._enqueue, self._finish_soon, self._set_delay)
        self._sharing = Sharing(shares, spec.concurrency, self.pump)
        self._hosts: dict[str, Host] = {}
        self._hosts_with_work: dict[Host, None] = {}
        self._retrying: dict[Fetch, asyncio.TimerHandle] = {}
        # The latest try of each fetch that is in flight or is to be tried again.
        self._requests: dict[Fetch, Request] = {}
        self._free_slots = most_in_flight(spec.concurrency)
        self._in_browser: set[Fetch] = set()
        self._alarm: asyncio.TimerHandle | None = None
        self._is_halted = False

    def submit(self, fetch: Fetch) -> None:
        self._robots.submit(fetch)

    def again(self, fetch: Fetch) -> None:
        """Send a fetch that has been answered once more, on the rung that it now has."""
        if self._is_halted:
            self._deliver(fetch, None)
        else:
            self._enqueue(fetch)
            self.pump()

    def pump(self) -> None:
        """Send what may be sent now."""
        if self._is_halted or not self._hosts_with_work or self._is_overloaded():
            return
        now = time.monotonic()
        soonest = math.inf
        for host in list(self._hosts_with_work):
            if not self._free_slots:
                break
            while self._free_slots and host.waiting:
                if (ready_at := self._sharing.ready_at(host, now)) > now:
                    soonest = min(soonest, ready_at)
                    break
                if (fetch := self._next_of(host)) is None:
                    break
                self._start(host, fetch, now)
            if not host.waiting:
                del self._hosts_with_work[host]
        if soonest < math.inf:
            if self._alarm is not None:
                self._alarm.cancel()
            self._alarm = self._loop.call_later(soonest - now + 0.001, self.pump)

    def answered(self, fetch: Fetch, result: Reply | PageError | None) -> None:
        """None means that the fetch was blocked and has moved up the ladder."""
        host, request, now = self._host(fetch.url), self._requests[fetch], time.monotonic()
        pace = host.pace
        pace.ended(request, now)
        self._free_slots += 1
        was_in_browser = fetch in self._in_browser
        self._in_browser.discard(fetch)
        if fetch is host.canary:
            self._canary_answered(host, fetch, result)
            return
        if result is None:
            del self._requests[fetch]
            self.again(fetch)
            return
        outcome = interpret(fetch, result, self._spec.is_signed_in_at(fetch.url))
        delay = None
        if isinstance(outcome, Visit) and outcome.outcome == "failed":
            delay = self._react_to_failure(fetch, outcome, result, pace)
        elif fetch.purpose != "robots":
            is_plain_page = fetch.is_for_page and not was_in_browser
            pace.served(request, now, is_page=is_plain_page and isinstance(outcome, Reply))
            if is_plain_page and (isinstance(outcome, Reply) or outcome.outcome == "unmodified"):
                host.last_served, pace.has_served = fetch, True
        if delay is None:
            self._deliver(fetch, outcome)
        elif self._is_halted:
            self._deliver(fetch, None)
        else:
            self._retrying[fetch] = self._loop.call_later(delay, self._retry, fetch)
        self.pump()

    def halt(self) -> None:
        """Give up every fetch that is not in flight."""
        self._is_halted = True
        for timer in self._retrying.values():
            timer.cancel()
        unsent = [*self._retrying, *self._robots.take_held()]
        self._retrying.clear()
        for host in self._hosts_with_work:
            unsent += [*host.queue, *host.renders]
            host.queue.clear()
            host.renders.clear()
        for fetch in unsent:
            self._deliver(fetch, None)

    def close(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()
        self._sharing.close()

    def _next_of(self, host: Host) -> Fetch | None:
        while True:
            if host.renders and len(self._in_browser) < MAX_TABS:
                return host.renders.popleft()
            # Each waiting render holds a body, so plain fetches do not run far ahead of them.
            if not host.queue or len(host.renders) > 4 * MAX_TABS:
                return None
            fetch = host.next_fetch()
            self._ladder.place(fetch)
            if not fetch.needs_browser:
                return fetch
            host.renders.append(fetch)

    def _start(self, host: Host, fetch: Fetch, now: float) -> None:
        if host.pace.has_shut_us_out:
            detail = "the site keeps asking us to wait; resume the job later"
            self._loop.call_soon(self._deliver, fetch, Visit(fetch.url, "failed", reason="rate_limited", detail=detail))
            return
        if not fetch.tries:
            fetch.errors = ()  # It is new to this rung.
        fetch.tries += 1
        self._requests[fetch] = host.pace.started(now, self._requests.get(fetch) if fetch.tries > 1 else None)
        host.turn_at = None
        self._free_slots -= 1
        if fetch.needs_browser:
            self._in_browser.add(fetch)
        self._send(fetch)

    def _canary_answered(self, host: Host, canary: Fetch, result: Reply | PageError | None) -> None:
        """The job has this page already, so the answer is only news about the host."""
        request, host.canary = self._requests.pop(canary), None
        if isinstance(result, Reply) and result.status < 500 and result.status != 429:
            host.pace.served(request, time.monotonic(), is_page=False)
        else:
            asked = retry_after(result.header("retry-after")) if isinstance(result, Reply) else None
            host.pace.refused(request, time.monotonic(), asked_wait=asked)
        self.pump()

    def _react_to_failure(self, fetch: Fetch, visit: Visit, result: Reply | PageError, pace: Pace) -> float | None:
        """Returns the time until the next try, if there is to be one."""
        request, now = self._requests[fetch], time.monotonic()
        code = visit.reason or ""
        asked = retry_after(result.header("retry-after")) if isinstance(result, Reply) else None
        if code == "rate_limited" or (code == "server_error" and asked is not None):
            pace.refused(request, now, is_429=code == "rate_limited", asked_wait=asked)
            fetch.errors += ("rate_limited",)
            delay = retry_delay(fetch.errors, pace.excused_tries(request))
            return None if delay is None or (asked or 0) > MAX_RETRY_AFTER else max(delay, asked or 0)
        if code == "proxy_failed":
            may_go_on = fetch.tries < min(len(self._ladder.proxies.proxies) + 2, _MAX_PROXY_TRIES)
            return 0.05 * fetch.tries if may_go_on else None
        # A 500 says more about the page than about the host.
        if code in _UNREACHABLE or (code == "server_error" and visit.http_status != 500):
            pace.refused(request, now)
        elif visit.http_status is not None and fetch.purpose != "robots":
            pace.served(request, now, is_page=False)
        excused = pace.excused_tries(request)
        is_guess = fetch.purpose == "listing" and fetch.entry is not None and fetch.entry.parent_url is None
        if (is_guess and fetch.tries - excused > 1) or isinstance(result, DrippingError):
            return None
        fetch.errors += (code,)
        delay = retry_delay(fetch.errors, excused)
        may_climb = delay is None and code in _UNREACHABLE and not fetch.needs_browser
        return 0 if may_climb and self._ladder.climb(fetch, "unreachable") else delay

    def _deliver(self, fetch: Fetch, outcome: Reply | Visit | None) -> None:
        self._requests.pop(fetch, None)
        if fetch.purpose != "robots":
            self._finish(fetch, outcome)
        elif outcome is not None and not self._is_halted:
            self._robots.loaded(fetch, outcome)

    def _finish_soon(self, fetch: Fetch, visit: Visit) -> None:
        # Not at once: the frontier is in the middle of submitting.
        self._loop.call_soon(self._finish, fetch, visit)

    def _retry(self, fetch: Fetch) -> None:
        del self._retrying[fetch]
        self._enqueue(fetch)
        self.pump()

    def _enqueue(self, fetch: Fetch) -> None:
        host = self._host(fetch.url)
        if fetch.needs_browser:
            host.renders.append(fetch)
        elif fetch.rung or fetch.entry is None or fetch.url != fetch.entry.url:
            # Retries and redirects hold up the line, so they go first.
            host.queue.appendleft(fetch)
        else:
            host.queue.append(fetch)
        self._hosts_with_work[host] = None

    def _set_delay(self, url: str, crawl_delay: float) -> None:
        pace = self._host(url).pace
        if crawl_delay > max(pace.delay, _NOTABLE_DELAY):
            logger.warning("%srobots.txt asks for %g s between requests; robots=false ignores it", url, crawl_delay)
        pace.delay = max(pace.delay, crawl_delay)

    def _host(self, url: str) -> Host:
        site = split(url).site
        if site not in self._hosts:
            self._hosts[site] = Host(site, Pace(self._spec.concurrency, self._spec.delay))
        return self._hosts[site]
