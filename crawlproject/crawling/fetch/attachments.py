"""Fetch the further files that a page is read with, such as an API spec or a style sheet, as any request is fetched."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence

from crawlproject.crawling.frontier.fetch import Fetch, Fetcher
from crawlproject.records.jobs import is_gone
from crawlproject.records.visits import Cancelled, FetchResult, Reading, Reply, Visit

MAX_ATTACHMENTS = 1000
MAX_ATTACHED_BYTES = 32 * 2**20
# A file may name further ones, and the page is parsed again for each round.
MAX_ROUNDS = 20
_MAX_REDIRECTS = 5
_AT_ONCE = 8
_MOST_SHARED_FILES = 40
_LARGEST_SHARED_FILE = 2**20

SharedFiles = dict[str, asyncio.Task[FetchResult]]


class AttachmentLoader:
    """Fetches the attachments of one page.

    They do not count towards `max_pages`, as a rendered page's scripts do not.

    `shared` has the last files that the job's pages asked for, since a site's pages link the same style sheets.
    """

    def __init__(self, fetcher: Fetcher, allows: Callable[[str], bool], shared: SharedFiles) -> None:
        self._shared = shared
        self._fetcher = fetcher
        self._allows = allows
        self._rounds = 0
        self._bytes = 0

    async def add(self, reply: Reply, urls: Sequence[str]) -> Reply | None:
        """The reply with an attachment for each URL. None if the job has been stopped."""
        self._rounds += 1
        attachments, shortfall = dict(reply.attachments), reply.shortfall
        for start in range(0, len(urls), _AT_ONCE):
            batch = urls[start : start + _AT_ONCE]
            if self._rounds > MAX_ROUNDS or len(attachments) >= MAX_ATTACHMENTS or self._bytes > MAX_ATTACHED_BYTES:
                attachments |= dict.fromkeys(urls[start:])
                shortfall = shortfall or "its API spec is in more files than are read"
                break
            for url, result in zip(batch, await asyncio.gather(*map(self._load_once, batch)), strict=True):
                if isinstance(result, Cancelled):
                    return None
                visit = result.visit
                self._bytes += len(result.body)
                if self._bytes > MAX_ATTACHED_BYTES and result.body:
                    visit = Visit(url, "failed", detail=f"it takes the spec over {MAX_ATTACHED_BYTES:,} bytes")
                is_loaded = visit.outcome == "listing"
                attachments[url] = result.body.decode("utf-8-sig", "replace") if is_loaded else None
                if _has_failed(visit):
                    shortfall = shortfall or f"{url}, which it is read with, could not be loaded: {visit.detail}"
        return reply._replace(attachments=attachments, shortfall=shortfall)

    async def _load_once(self, url: str) -> FetchResult:
        """Pages that are read at the same time wait for one fetch."""
        loading = self._shared.pop(url) if url in self._shared else asyncio.create_task(self._load(url))
        self._shared[url] = loading
        if len(self._shared) > _MOST_SHARED_FILES:
            del self._shared[next(iter(self._shared))]
        result = await asyncio.shield(loading)
        if not _is_worth_keeping(result) and self._shared.get(url) is loading:
            del self._shared[url]
        return result

    async def _load(self, url: str) -> FetchResult:
        for _ in range(_MAX_REDIRECTS + 1):
            if not self._allows(url):
                return Reading(Visit(url, "refused"))
            result = await self._fetch(url)
            if isinstance(result, Cancelled) or result.visit.outcome != "redirect" or not result.visit.detail:
                return result
            url = result.visit.detail
        return Reading(Visit(url, "failed", reason="redirect_loop", detail="its redirects never end"))

    def _fetch(self, url: str) -> asyncio.Future[FetchResult]:
        future: asyncio.Future[FetchResult] = asyncio.get_running_loop().create_future()
        self._fetcher.submit(
            Fetch(url, url, "attachment"), lambda result: None if future.done() else future.set_result(result)
        )
        return future


def _is_worth_keeping(result: FetchResult) -> bool:
    """Not a large file, nor a failure that may be transient, for which the next page tries again."""
    if isinstance(result, Cancelled) or len(result.body) > _LARGEST_SHARED_FILE:
        return False
    visit = result.visit
    return not _has_failed(visit) or visit.http_status in (401, 403) or visit.reason == "redirect_loop"


def _has_failed(visit: Visit) -> bool:
    return visit.outcome == "failed" and not is_gone(visit.http_status, visit.reason)
