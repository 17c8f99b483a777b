"""A page that is open in a tab, for the modules that act on it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import turbohtml
from playwright.async_api import CDPSession, Error, Page

from crawlproject.handlers.browser.course import Course
from crawlproject.handlers.browser.interceptor import Navigation
from crawlproject.handlers.browser.rendering import Rendering
from crawlproject.handlers.browser.traffic import Traffic
from crawlproject.net.body import BodyLimits
from crawlproject.page.controls import NUMBER_MARK
from crawlproject.scope.actions import action_word
from crawlproject.urls import page_url, split

SETTLE_SECONDS = 12
# For one part of the work, such as a step of a listing. Beyond it, the page is taken to hang.
_PART_SECONDS = 30
_UNWATCHED_SECONDS = 0.3
_SMALLEST_CAST = {"format": "jpeg", "maxWidth": 16, "maxHeight": 16, "everyNthFrame": 10_000}
_LOST_CONTEXT = ("context was destroyed", "navigated or", "Cannot find context", "Cannot find default")


class MarkedCopy(NamedTuple):
    """The page as it is now, with the marks of `page.controls`."""

    url: str
    document: turbohtml.Document
    # The links that may be views, as they are written, each with its fragment.
    views: dict[str, str]


@dataclass(slots=True)
class OpenPage:
    """Calls the script that is injected into a loaded page, and waits for the page to settle."""

    page: Page
    cdp: CDPSession
    rendering: Rendering
    navigation: Navigation
    traffic: Traffic
    limits: BodyLimits
    # As of the last time that it was waited for.
    is_settled: bool = False
    may_ask_consent: bool = False
    may_hold_back: bool = True

    async def call(self, name: str, *arguments: object) -> Any:
        """Call into the page's script. None if the page was replaced meanwhile."""
        try:
            return await self.page.evaluate(
                "([name, values]) => window[Symbol.for('crawlproject')][name](...values)", [name, arguments]
            )
        except Error as error:
            if self.page.is_closed() or not has_navigated(error):
                raise
            return None

    async def settle(self, deadline: float | None = None, selector: str | None = None) -> bool:
        """Wait until the page has stopped growing and has nothing under way. False if time ran out."""
        deadline = deadline or time.monotonic() + SETTLE_SECONDS
        navigation, traffic = self.navigation, self.traffic
        self.is_settled = False
        while not self.is_settled and time.monotonic() < deadline:
            await traffic.wait(deadline)
            started = traffic.started
            is_checked = navigation.is_checked and navigation.head is not None and navigation.head.status >= 400
            state = await self.call("rest", selector, is_checked)
            self.may_ask_consent = bool(state and state["mayAskConsent"])
            self.may_hold_back = state is None or state["mayHoldBack"]
            if state is None or not state["isQuiet"] or started != traffic.started:
                continue
            self.is_settled = not state["isWaiting"] or not traffic.is_pending
            if not self.is_settled:
                await traffic.wait(min(deadline, time.monotonic() + 0.25), is_patient=True)
        return self.is_settled

    async def take(self, name: str, *arguments: object) -> dict[str, Any]:
        """One of the script's copies of the page. Raises PageError if it is too large."""
        while (copy := await self.call(name, self.limits.max_bytes, *arguments)) is None:
            await self.settle(time.monotonic() + 2)
        if copy["html"] is None:
            raise self.limits.too_large()
        return dict(copy)

    async def marked_copy(self) -> MarkedCopy:
        copy = await self.take("markedCopy")
        return MarkedCopy(copy["url"], await asyncio.to_thread(parse, copy["html"]), copy["views"])

    async def press(self, control: turbohtml.Element) -> bool:
        """`control` is of the last marked copy. False if it has left the page since."""
        number = control.attr(NUMBER_MARK)
        self.traffic.forget()
        return number is not None and await self.call("press", int(number)) is not False

    def allow_time(self, more: float = 0) -> None:
        """For another part of the work, on top of what a plain render may take."""
        limit = self.rendering.time_limit
        if limit is not None and (when := limit.when()) is not None and not limit.expired():
            limit.reschedule(max(when, asyncio.get_running_loop().time() + _PART_SECONDS + more))

    @asynccontextmanager
    async def drawing(self) -> AsyncIterator[None]:
        """For work that waits for frames. Chromium slows a tab behind others to one a second, unless it is watched.

        Watching has a cost, so short work goes without. A tab whose work fails is closed, which also ends it.
        """
        is_watched = False

        async def watch() -> None:
            nonlocal is_watched
            await asyncio.sleep(_UNWATCHED_SECONDS)
            is_watched = True
            with suppress(Error):  # The page is being replaced.
                await self.cdp.send("Page.startScreencast", _SMALLEST_CAST)

        watching = asyncio.create_task(watch())
        try:
            yield
        finally:
            watching.cancel()
        if is_watched:
            with suppress(Error):
                await self.cdp.send("Page.stopScreencast")

    @contextmanager
    def on_course(self, course: Course) -> Iterator[Course]:
        """Meanwhile a new document does not end the render, as it otherwise would."""
        self.navigation.course = course
        try:
            yield course
        finally:
            self.navigation.course = None

    def detour(self, opens: Callable[[str, str], bool], shows_frames: bool = False) -> AbstractContextManager[Course]:
        """For a press that the user did not ask for. It opens no action's link, and shows no error page."""

        def is_harmless(method: str, address: str) -> bool:
            url = page_url(address, address)
            return url is not None and not action_word(split(url)) and opens(method, url)

        return self.on_course(Course(opens=is_harmless, shows_errors=False, shows_frames=shows_frames))


def parse(html: str) -> turbohtml.Document:
    return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)


def has_navigated(error: Error) -> bool:
    return any(sign in error.message for sign in _LOST_CONTEXT)
