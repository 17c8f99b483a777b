"""Rotate through the user's proxies, rest those that fail, and change the exit of a gateway that has many."""

from __future__ import annotations

import random
import time
from collections import Counter
from dataclasses import replace
from itertools import count

from crawlproject.net.proxy.proxies import Proxy

_FIRST_REST_SECONDS = 15
_LONGEST_REST_SECONDS = 600


class ProxyPool:
    """A proxy rests from all sites when it is down, and from one site when that site blocks it.

    Any proxy may be a gateway. It shows itself to be one when it gets in on a new session where it was blocked before.
    """

    def __init__(self, proxies: list[Proxy]) -> None:
        self.proxies = proxies
        self._turn = 0
        self._rests: dict[tuple[Proxy, str | None], float] = {}
        self._failures: Counter[tuple[Proxy, str | None]] = Counter()
        # Eight digits suit every provider's form. The start is random, so that two jobs share no exit.
        self._new_sessions = count(random.randrange(10**7, 9 * 10**7))
        # What a proxy starts with, and the session that has got into a site since.
        self._first = {proxy: self._renewed(proxy) for proxy in proxies if proxy.has_placeholder}
        self._proven: dict[tuple[Proxy, str], Proxy] = {}

    @property
    def has_gateway(self) -> bool:
        return bool(self._first or self._proven)

    def pick(self, site: str, rotates: bool = True, avoiding: tuple[Proxy, ...] = ()) -> Proxy:
        """The next that is not resting; when all are, the one that is nearest the end of its rest.

        One of `avoiding` is taken only if all others are down, and then on a new session.
        """
        now, avoided = time.monotonic(), {proxy.listed for proxy in avoiding}
        start = self._turn if rotates else 0
        in_turn = self.proxies[start:] + self.proxies[:start]
        fresh = [proxy for proxy in in_turn if proxy not in avoided and not self.is_down(proxy)] or in_turn
        chosen = next((proxy for proxy in fresh if self._free_at(proxy, site) <= now), None)
        # One that is up and blocked may still serve other pages; one that is down serves none.
        chosen = chosen or min(fresh, key=lambda proxy: (self.is_down(proxy), self._free_at(proxy, site)))
        if rotates:
            self._turn = (self.proxies.index(chosen) + 1) % len(self.proxies)
        # What looks like a gateway that is down may be one exit that is.
        if chosen in avoided or (chosen.has_placeholder and self.is_down(chosen)):
            return self._renewed(chosen)
        return self._proven.get((chosen, site)) or self._first.get(chosen, chosen)

    def is_down(self, proxy: Proxy) -> bool:
        return self._rests.get((proxy.listed, None), 0) > time.monotonic()

    def rest(self, proxy: Proxy, site: str | None = None) -> None:
        key, now = (proxy.listed, site), time.monotonic()
        if self._rests.get(key, 0) <= now:
            self._rests[key] = now + min(_FIRST_REST_SECONDS * 2 ** self._failures[key], _LONGEST_REST_SECONDS)
            self._failures[key] += 1

    def worked(self, proxy: Proxy, site: str) -> None:
        for key in ((proxy.listed, None), (proxy.listed, site)):
            self._rests.pop(key, None)
            self._failures.pop(key, None)
        if proxy.session > self._proven.get((proxy.listed, site), proxy.listed).session:
            self._proven[proxy.listed, site] = proxy

    def _renewed(self, proxy: Proxy) -> Proxy:
        return replace(proxy, session=next(self._new_sessions))

    def _free_at(self, proxy: Proxy, site: str) -> float:
        return max(self._rests.get((proxy, None), 0), self._rests.get((proxy, site), 0))
