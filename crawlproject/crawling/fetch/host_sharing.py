"""Share each site among all the jobs on a store, so that together they keep to the highest concurrency among them."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress

from crawlproject.crawling.fetch.host import Host
from crawlproject.records.errors import StorageError
from crawlproject.store.jobs.host_shares import CLAIM_SECONDS, Claim, HostShares

_TICK_SECONDS = 0.05
# Where there are more jobs than slots, each keeps its slot this long.
_TURN_SECONDS = 1.0


def fair_share(mine: Claim, others: list[Claim]) -> int:
    """Slots are dealt one at a time, the oldest claim first. One that another runner still holds is not to be had."""
    claims = sorted([*others, mine], key=lambda claim: claim.since)
    budget = max(claim.concurrency for claim in claims)
    dealt = [claim for round_number in range(budget) for claim in claims if claim.wanted > round_number][:budget]
    return max(0, min(sum(claim is mine for claim in dealt), budget - sum(claim.held for claim in others)))


class HostSharing:
    """Claims request slots on each host in the store.

    A store that fails holds up no fetch here: the job's next commit reports it.
    """

    def __init__(self, shares: HostShares, concurrency: int, on_change: Callable[[], None]) -> None:
        self._shares = shares
        self._concurrency = concurrency
        self._on_change = on_change
        self._claims: dict[Host, Claim] = {}
        self._renewed_at = time.time()
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(_TICK_SECONDS, self._tick)

    def ready_at(self, host: Host, now: float) -> float:
        """When the host's next request may start. Infinity until one ends, or `on_change` is called."""
        pace = host.pace
        if (ready_at := pace.ready_at()) > now or pace.has_shut_us_out:
            return ready_at
        if pace.in_flight >= host.slots and not host.wants_more_slots:
            self._claim(host)
        if pace.in_flight >= host.slots:
            return math.inf
        if host.turn_at is None and pace.gap:
            self._claim(host, booking_from=now)
        return max(host.paused_for_others_until, host.turn_at or ready_at)

    def close(self) -> None:
        self._timer.cancel()
        with suppress(StorageError):
            self._shares.give_up_all(time.time())

    def _claim(self, host: Host, booking_from: float | None = None) -> None:
        pace, now = host.pace, time.time()
        to_wall_clock = now - time.monotonic()
        claim = self._claims.setdefault(host, Claim(self._concurrency, since=now))
        claim.wanted = slots = min(pace.window.slots(time.monotonic()), pace.in_flight + host.waiting)
        # Jobs that have found the site's capacity share one half of it, rather than take a half each.
        claim.concurrency = max(pace.window.ceiling, slots)
        claim.paused_until = max(0, pace.paused_until + to_wall_clock)
        if not host.slots:
            host.served_since = now
        elif now - host.served_since > _TURN_SECONDS:
            claim.since = host.served_since = now
        with suppress(StorageError), self._shares.changing(host.site, claim, now) as others:
            slots = fair_share(claim, others)
            claim.held = max(slots, pace.in_flight)
            host.paused_for_others_until = max((other.paused_until for other in others), default=0) - to_wall_clock
            if booking_from is not None:
                host.turn_at = max([booking_from, *(other.next_turn - to_wall_clock for other in others)])
                claim.next_turn = host.turn_at + pace.gap + to_wall_clock
        host.slots, host.wants_more_slots = slots, slots < claim.wanted

    def _tick(self) -> None:
        self._timer = self._loop.call_later(_TICK_SECONDS, self._tick)
        with suppress(StorageError):
            self._keep_claims(time.time())
        self._on_change()

    def _keep_claims(self, now: float) -> None:
        has_lapsed = now - self._renewed_at > CLAIM_SECONDS
        if now - self._renewed_at > CLAIM_SECONDS / 4:
            self._renewed_at = now
            self._shares.renew(now)
        if idle := [host for host, claim in self._claims.items() if _is_idle(host, claim, now)]:
            for host in idle:
                del self._claims[host]
                host.slots, host.wants_more_slots = 0, False
            self._shares.give_up([host.site for host in idle])
        contested = self._shares.sites_of_others(now) if self._claims else set()
        for host, claim in self._claims.items():
            is_paused = max(host.pace.paused_until, host.paused_for_others_until) > time.monotonic()
            if has_lapsed or host.wants_more_slots or is_paused or host.site in contested or claim.held > host.slots:
                self._claim(host)


def _is_idle(host: Host, claim: Claim, now: float) -> bool:
    is_unused = not host.waiting and not host.pace.in_flight
    return is_unused and host.pace.paused_until < time.monotonic() and claim.next_turn < now
