"""Apply the address policy to a name, for connections that libcurl does not make for us."""

from __future__ import annotations

import asyncio
import socket
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from crawlproject.net.addresses import AddressPolicy, private_address_error
from crawlproject.records.errors import PageError

_CACHE_SECONDS = 60
_MAX_CACHED = 10_000
# A failed look-up is kept for this many times as long as it took, if it was only to check a name for a proxy.
# Behind a proxy, every look-up may wait for a name server that never answers.
_SLOW_FAILURE_FACTOR = 50
_LOCAL_ENDINGS = (
    ".local",
    ".internal",
    ".intranet",
    ".private",
    ".corp",
    ".home",
    ".lan",
    ".home.arpa",
    ".localdomain",
)
# Not the loop's own executor: a look-up cannot be cancelled, and closing the loop would wait for it.
LOOKUP_THREADS = ThreadPoolExecutor(64, "lookup")


class _Answer(NamedTuple):
    addresses: list[str]
    at: float
    seconds: float

    def is_stale(self, is_for_proxy: bool) -> bool:
        patience = _CACHE_SECONDS if self.addresses else 1 + is_for_proxy * _SLOW_FAILURE_FACTOR * self.seconds
        return time.monotonic() > self.at + patience


class Resolver:
    """Keeps answers for a while. Those who ask for one name at the same time share a look-up."""

    def __init__(self) -> None:
        self._lookups: dict[str, Future[_Answer]] = {}

    async def resolve(self, host: str, is_for_proxy: bool) -> list[str]:
        if f".{host.rstrip('.')}".endswith(".localhost"):
            return ["127.0.0.1", "::1"]
        lookup = self._lookups.get(host)
        if lookup is None or (lookup.done() and lookup.result().is_stale(is_for_proxy)):
            if len(self._lookups) > _MAX_CACHED:
                self._lookups.clear()
            lookup = self._lookups[host] = LOOKUP_THREADS.submit(_look_up, host)
        return (lookup.result() if lookup.done() else await asyncio.shield(asyncio.wrap_future(lookup))).addresses


def _look_up(host: str) -> _Answer:
    started_at = time.monotonic()
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        found = []
    now = time.monotonic()
    return _Answer(list(dict.fromkeys(str(address[0]) for *_, address in found)), now, now - started_at)


class Targets:
    """With no policy, all is allowed."""

    def __init__(self, policy: AddressPolicy | None, resolver: Resolver | None = None) -> None:
        self._policy = policy
        self._resolver = resolver or Resolver()

    async def addresses(self, host: str, port: int) -> list[str]:
        """The addresses to connect to, which the caller must not look up again. Raises PageError if there is none."""
        answers = await self._resolver.resolve(host, is_for_proxy=False)
        if not answers:
            raise PageError("dns", f"could not resolve {host}")
        allowed = [address for address in answers if self._policy is None or self._policy.allows(host, address, port)]
        if not allowed:
            raise private_address_error(answers[0], port)
        return allowed

    async def check_for_proxy(self, host: str, port: int) -> None:
        """The proxy chooses among the answers, so all must pass. It may know public names that we cannot resolve."""
        if self._policy is None:
            return
        answers = await self._resolver.resolve(host, is_for_proxy=True)
        for address in answers:
            if not self._policy.allows(host, address, port):
                raise private_address_error(address, port)
        is_local = "." not in host.rstrip(".") or host.rstrip(".").endswith(_LOCAL_ENDINGS)
        if not answers and is_local and not self._policy.names(host, port):
            raise private_address_error(host, port)
