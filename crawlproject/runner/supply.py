"""Where a fetch's visit comes from: the cache, the network, or the baseline once the network says that it holds."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from crawlproject.frontier.visit_book import Fetch
from crawlproject.model.errors import PageError
from crawlproject.model.visits import Reading, Reply, Visit
from crawlproject.runner.fetcher import Equipment, Fetcher
from crawlproject.runner.likeness import Access
from crawlproject.store.journal import Journal


class Supply:
    """`arrived` gets each fetch once: with its visit, which is in the journal, or with None if a stop gave it up."""

    def __init__(self, equipment: Equipment, journal: Journal, arrived: Callable[[Fetch, Visit | None], None]) -> None:
        database, job, spec = equipment.database, equipment.job, equipment.spec
        self._journal = journal
        self._arrived = arrived
        self._access = Access(database.home, job, spec)
        self._fetcher = Fetcher(equipment, self.record)
        self._revalidation = None
        if spec.since:
            from crawlproject.runner.revalidation import Revalidation

            self._revalidation = Revalidation(database, job, journal, self._access)
        self._cache = None
        # Of the visits that an earlier job made and reviewed: from the cache, or after a 304.
        self.reused_keys: set[str] = set()
        if spec.cache:
            from crawlproject.runner.page_cache import PageCache

            reader = partial(equipment.reader, self._miss, may_render=False)
            record = partial(equipment.guard, self.record)
            self._cache = PageCache(database, spec.cache, self._access, reader, self._miss, record)

    def submit(self, fetch: Fetch) -> None:
        if self._cache and fetch.is_counted:
            self._cache.submit(fetch)
        else:
            self._request(fetch)

    def pump(self) -> None:
        if self._cache:
            self._cache.pump()
        self._fetcher.pump()

    def answered(self, fetch: Fetch, result: Reply | PageError | None) -> None:
        self._fetcher.answered(fetch, result)

    def read_held(self) -> None:
        if self._cache:
            self._cache.read_held()
        self._fetcher.read_held()

    def record(self, fetch: Fetch, reading: Reading | None) -> None:
        self._arrived(fetch, reading and self._store(fetch, reading))

    def halt(self) -> None:
        if self._cache:
            self._cache.halt()
        self._fetcher.halt()

    def close(self) -> None:
        self._fetcher.close()

    def _request(self, fetch: Fetch) -> None:
        if self._revalidation:
            self._revalidation.prepare(fetch)
        self._fetcher.submit(fetch)

    def _miss(self, fetch: Fetch) -> None:
        self._request(fetch)
        self._fetcher.pump()

    def _store(self, fetch: Fetch, reading: Reading) -> Visit:
        if fetch.purpose == "check":
            reading = Reading(reading.visit._replace(counted=False))
        if reading.visit.outcome == "unmodified" or (reading.capture and reading.capture.is_cached):
            self.reused_keys.add(fetch.key)
        if reading.capture:
            reading = reading._replace(capture=reading.capture._replace(access=self._access.at(fetch.url)))
        if self._revalidation:
            return self._revalidation.record(fetch, reading)
        self._journal.add_visit(fetch.key, reading)
        return reading.visit
