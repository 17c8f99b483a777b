"""Answer fetches with stored responses. They are read as fresh ones are, so any job's pages serve any formats."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable

import orjson

from crawlproject.frontier.visit_book import Fetch
from crawlproject.model.compression import decompress, unpack
from crawlproject.model.visits import Reading, Reply
from crawlproject.runner.likeness import Access
from crawlproject.runner.reader import Reader
from crawlproject.store.cached_pages import CachedPage, cached_page
from crawlproject.store.database import Database

Finish = Callable[[Fetch, Reading | None], None]


class PageCache:
    """Each fetch that is submitted goes to `record`, or else to `request`."""

    def __init__(
        self,
        database: Database,
        max_age: float,
        access: Access,
        reader: Callable[[Finish], Reader],
        request: Callable[[Fetch], None],
        record: Finish,
    ) -> None:
        self._database = database
        self._max_age = max_age
        self._access = access
        self._request = request
        self._record = record
        self._reader = reader(self._was_read)
        self._waiting: deque[Fetch] = deque()
        self._being_read: dict[Fetch, CachedPage] = {}
        self._is_halted = False
        self.submit = self._waiting.append
        self.read_held = self._reader.read_held

    def pump(self) -> None:
        while self._waiting and not self._is_halted and not self._reader.is_overloaded:
            fetch = self._waiting.popleft()
            oldest = time.time() - self._max_age
            page = cached_page(self._database, fetch.key, fetch.url, self._access.at(fetch.url), oldest)
            if page is None:
                self._request(fetch)
            else:
                self._being_read[fetch] = page
                self._reader.take(fetch, _reply(page))

    def halt(self) -> None:
        self._is_halted = True
        while self._waiting:
            self._record(self._waiting.popleft(), None)

    def _was_read(self, fetch: Fetch, reading: Reading | None) -> None:
        _, stored, body_from = self._being_read.pop(fetch)
        if reading is not None and reading.capture is not None:
            # Using a page does not make it younger.
            capture = reading.capture._replace(
                fetched_at=stored.fetched_at, was_rendered=bool(stored.was_rendered), is_cached=True
            )
            self._record(fetch, reading._replace(capture=capture, body_from=body_from))
        elif self._is_halted:
            self._record(fetch, None)
        else:
            self._request(fetch)


def _reply(page: CachedPage) -> Reply:
    capture = page.capture
    return Reply(
        page.http_status,
        [(name, value) for name, value in orjson.loads(capture.headers)],
        decompress(capture.body),
        capture.fetched_with,
        bool(capture.proxied),
        unpack(capture.pictures) if capture.pictures else None,
        capture.final_url,
    )
