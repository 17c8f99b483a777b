"""The requests that a page is waiting for."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Page, Request, Response

from crawlproject.net.retries import status_error
from crawlproject.records.errors import PageError
from crawlproject.urls import WEB_SCHEMES, split, without_query

_CONTENT_KINDS = frozenset({"document", "script", "xhr", "fetch", "stylesheet"})
_DATA_KINDS = frozenset({"document", "xhr", "fetch"})
_PICTURE_KINDS = frozenset({"image", "font"})
# How long one request may keep a page waiting that has content already. Long polls never end.
_OWN_SECONDS = 5.0
_FOREIGN_SECONDS = 2.0
_BODY_SECONDS = 1.5


class Traffic:
    """Tracks a tab's requests in flight, and those that have failed."""

    def __init__(self, page: Page, shows_all: bool) -> None:
        self._kinds = _CONTENT_KINDS | _PICTURE_KINDS if shows_all else _CONTENT_KINDS
        self._site = ""
        self._deadlines: dict[Request, float] = {}
        self._changed = asyncio.Event()
        self.started = 0
        # A transient failure of one of the site's own requests, which may have cost the page its content.
        self.trouble: PageError | None = None
        # Since the last press: the requests for data that have no answer yet, and the last one that failed.
        self._unanswered: set[Request] = set()
        self.failure: PageError | None = None
        # Where the site has redirected its own requests for data to, also since the last press.
        self.redirects: set[str] = set()
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_end)
        page.on("requestfailed", self._on_failure)

    def reset(self, url: str) -> None:
        self._site = split(url).site
        self.trouble = None
        self.forget()

    def forget(self) -> None:
        """Before a press, so that only what it causes is waited for."""
        self._deadlines.clear()
        self._unanswered.clear()
        self.redirects.clear()
        self.failure = None

    @property
    def awaits_answer(self) -> bool:
        return bool(self._unanswered)

    @property
    def is_pending(self) -> bool:
        return bool(self._deadlines)

    async def wait(self, until: float, is_patient: bool = False) -> None:
        """Until no request is worth waiting for."""
        while (
            self._deadlines
            and (left := (until if is_patient else min(until, max(self._deadlines.values()))) - time.monotonic()) > 0
        ):
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), left)

    def _is_own(self, request: Request) -> bool:
        return request.url.startswith(WEB_SCHEMES) and split(request.url).site == self._site

    def _on_request(self, request: Request) -> None:
        if request.resource_type in self._kinds:
            self.started += 1
            self._deadlines[request] = time.monotonic() + (_OWN_SECONDS if self._is_own(request) else _FOREIGN_SECONDS)
            if request.resource_type in _DATA_KINDS:
                self._unanswered.add(request)
                if request.redirected_from and self._is_own(request.redirected_from):
                    self.redirects.add(request.url)

    def _on_response(self, response: Response) -> None:
        request = response.request
        if request not in self._deadlines:
            return
        if response.status >= 400:
            self._note_failure(request, status_error(response.status), f"HTTP {response.status}")
        self._unanswered.discard(request)
        if request.resource_type in ("fetch", "xhr"):
            # One whose body the page never reads never finishes.
            self._deadlines[request] = time.monotonic() + _BODY_SECONDS
            self._changed.set()
        if response.status in (429, 500, 502, 503, 504):
            self._note_trouble(request, status_error(response.status), f"HTTP {response.status}")

    def _on_failure(self, request: Request) -> None:
        if request in self._deadlines and "ERR_ABORTED" not in (request.failure or ""):
            self._note_trouble(request, "connection_lost", request.failure or "")
            self._note_failure(request, "connection_lost", request.failure or "")
        self._on_end(request)

    def _on_end(self, request: Request) -> None:
        self._unanswered.discard(request)
        if self._deadlines.pop(request, None) is not None:
            self._changed.set()

    def _note_trouble(self, request: Request, code: str, cause: str) -> None:
        if self._is_own(request) and request.resource_type in ("script", "xhr", "fetch") and request.method == "GET":
            self.trouble = _error(request, code, cause)

    def _note_failure(self, request: Request, code: str, cause: str) -> None:
        """A site's API may be on another host, but what fails there is mostly a tracker."""
        if request in self._unanswered and (self._is_own(request) or request.method == "GET"):
            self.failure = _error(request, code, cause)


def _error(request: Request, code: str, cause: str) -> PageError:
    return PageError(code, f"{without_query(request.url)}, which the page needs, failed: {cause}")
