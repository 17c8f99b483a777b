"""The fetches that one worker has leased."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from functools import partial

from crawlproject.crawling.fetch.capacity import most_in_flight
from crawlproject.crawling.frontier.fetch import Fetcher
from crawlproject.crawling.workers.messages import unpack_fetch
from crawlproject.records.visits import FetchResult
from crawlproject.store.jobs.fetches import FetchTable, QueuedFetch

# A fast host gets through its share between two looks at the table, so its share grows with its speed.
_LOOKS_AHEAD = 3
_MOST_FOR_SPEED = 200


class LeasedBatch:
    """Leases fetches from the job's table for one worker, and submits them to its fetcher.

    The hosts are dealt out among the workers, so that each has its connections and its pace in one place.

    `on_result` gets the number of a fetch's row, and its result.
    """

    def __init__(
        self,
        table: FetchTable,
        worker: int,
        concurrency: int,
        fetcher: Fetcher,
        on_result: Callable[[int, FetchResult], None],
    ) -> None:
        self._table = table
        self._worker = worker
        self._concurrency = concurrency
        self._most_in_flight = most_in_flight(concurrency)
        self._fetcher = fetcher
        self._on_result = on_result
        self._held: Counter[int] = Counter()
        self._lately_finished: Counter[int] = Counter()

    @property
    def is_empty(self) -> bool:
        return not self._held

    def refill(self, workers: list[int]) -> bool:
        """Whether it got anything."""
        waiting = self._table.hosts_with_waiting()
        wanted = {}
        hosts = self._hosts_to_serve(waiting, workers)
        for host in hosts:
            # No more than it can soon fetch, or others would stand idle as the crawl begins and ends.
            slots = min(self._concurrency, math.ceil(self._most_in_flight / len(hosts)))
            for_speed = min(_LOOKS_AHEAD * self._lately_finished[host], _MOST_FOR_SPEED)
            if self._held[host] < 2 * slots + for_speed:
                wanted[host] = 3 * slots + for_speed - self._held[host]
        self._lately_finished.clear()
        requests = self._table.lease(self._worker, wanted) if wanted else []
        for request in requests:
            self._held[request.host] += 1
            self._fetcher.submit(unpack_fetch(request.fetch), partial(self._finish, request))
        return bool(requests)

    def _finish(self, request: QueuedFetch, result: FetchResult) -> None:
        self._held[request.host] -= 1
        if not self._held[request.host]:
            del self._held[request.host]
        self._lately_finished[request.host] += 1
        self._on_result(request.number, result)

    def _hosts_to_serve(self, waiting: set[int], workers: list[int]) -> list[int]:
        """A worker that has nothing to do for its own hosts helps with some of the others'."""
        place = workers.index(self._worker)
        own = [host for host in {*waiting, *self._held} if host % len(workers) == place]
        if own or not waiting:
            return [host for host in own if host in waiting]
        others = sorted(waiting)
        return others[place % len(others) :: len(workers)]
