"""Do one step in a tab, and wait for what it sets off."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from crawlproject.handlers.browser.open_page import OpenPage, has_navigated
from crawlproject.net.proxy.gateway import Gateway
from crawlproject.records.fetching import Step
from crawlproject.spec.steps.actions import FOCUS, PERCENTAGE, SCROLL_WORDS, is_xpath, kind_of
from crawlproject.urls import WEB_SCHEMES, without_query

ELEMENT_SECONDS = 10
# For an optional step's element, which is there already, to become usable.
_OPTIONAL_SECONDS = 2
_SCRIPTS = (files(__package__) / "step_driver.js").read_text(encoding="utf-8")


class StepError(Exception):
    """Why a step failed, in words that follow its name."""


class _UnusableError(StepError):
    """The step's element is not there, or cannot be used."""


class StepDriver:
    """Runs the steps of `actions` or of a sign-in, such as a click or a fill."""

    def __init__(self, opened: OpenPage, gateway: Gateway) -> None:
        self.opened = opened
        self.page = opened.page
        # What a script throws may quote the script.
        self.has_secret_scripts = False
        self._gateway = gateway

    async def do(self, step: Step) -> None:
        """Raises StepError."""
        try:
            await self.keep_to_tab()
            await self._do(kind_of(step), step)
        except _UnusableError:
            if not step.get("optional"):
                raise
        except Error as error:
            if self.page.is_closed() or "crashed" in error.message:
                raise
            # A step that leaves the page takes its own context with it.
            if not has_navigated(error):
                is_secret = self.has_secret_scripts and "script" in step
                raise StepError("it threw an error" if is_secret else cause_of(error)) from None

    async def keep_to_tab(self) -> None:
        with suppress(Error):
            await self._call("keepToTab")

    async def rest(self, seconds: float) -> None:
        """Wait for any new page to come, and then this long for it to settle. Raises StepError if it is no page."""
        course = self.opened.navigation.course
        assert course is not None
        while True:
            while course.is_loading:
                await asyncio.sleep(0.02)
            loads = course.loads
            await self.opened.settle(time.monotonic() + seconds)
            if course.loads == loads:
                break
        if course.failure:
            cause = self._gateway.failure_at(course.url) if course.url.startswith(WEB_SCHEMES) else None
            raise StepError(f"{without_query(course.url)} {course.failure}{f': {cause.detail}' if cause else ''}")

    async def _do(self, kind: str, step: Step) -> None:
        target = step[kind]
        if kind == "script":
            await self._call("run", target)
        elif kind == "wait" and isinstance(target, int):
            await asyncio.sleep(target / 1000)
        elif kind == "fill" and target == FOCUS and isinstance(step["value"], str):
            if not await self._call("isTyping"):
                raise _UnusableError("the cursor is in no field; click one first")
            await self.page.keyboard.type(step["value"])
        elif kind == "press" and "in" not in step:
            await self.page.keyboard.press(target)
        elif kind == "scroll" and "in" not in step and _is_distance(target):
            await self._call("scroll", target)
        else:
            await self._do_on_element(kind, step, step.get("in") or target)

    async def _do_on_element(self, kind: str, step: Step, selector: str) -> None:
        matches = self.page.locator(f"{'xpath' if is_xpath(selector) else 'css'}={selector}")
        # Pages often have a hidden twin of a control, for another size of screen.
        usable = matches if kind == "wait" else matches.filter(visible=True)
        # The page has settled, so an element that may be absent is not waited for, unless waiting is the step.
        if step.get("optional") and kind != "wait" and not await usable.count():
            return
        if kind in ("fill", "select") and await self._set_hidden_control(matches, usable, step["value"]):
            return
        seconds = _OPTIONAL_SECONDS if step.get("optional") else ELEMENT_SECONDS
        try:
            await _operate(usable.first, kind, step, seconds * 1000)
        except PlaywrightTimeoutError:
            raise _UnusableError(await _why_unusable(kind, matches, usable, seconds)) from None

    async def _set_hidden_control(self, matches: Locator, usable: Locator, value: str | bool) -> bool:
        """Styled boxes and lists are drawn over a real control that is hidden."""
        if await usable.count() or not await matches.count():
            return False
        return bool(await matches.first.evaluate(_calling("setHidden", "element, value"), value))

    async def _call(self, name: str, value: object = None) -> Any:
        return await self.page.evaluate(_calling(name, "value"), value)


async def _operate(element: Locator, kind: str, step: Step, timeout: float) -> None:
    if kind == "click":
        # `rest` waits for the next page, so that a slow one is not blamed on the element.
        await element.click(timeout=timeout, no_wait_after=True)
    elif kind == "fill" and isinstance(step["value"], bool):
        await element.set_checked(step["value"], timeout=timeout)
    elif kind == "fill":
        await element.fill(step["value"], timeout=timeout)
    elif kind == "select":
        await element.select_option(step["value"], timeout=timeout)
    elif kind == "press":
        await element.press(step["press"], timeout=timeout, no_wait_after=True)
    elif kind == "wait":
        await element.wait_for(state="attached", timeout=timeout)
    elif "in" in step:
        await element.evaluate(_calling("scrollBox", "element, value"), step["scroll"], timeout=timeout)
    else:
        await element.scroll_into_view_if_needed(timeout=timeout)


async def _why_unusable(kind: str, matches: Locator, usable: Locator, seconds: float) -> str:
    if not await matches.count():
        return f"nothing came to match it in {seconds} s"
    if not await usable.count():
        return "what it matches is hidden"
    if kind == "select":
        return "the list has no such option, or is disabled"
    return "what it matches is disabled, read-only, moving or covered by something else"


def _is_distance(target: int | str) -> bool:
    return isinstance(target, int) or target in SCROLL_WORDS or PERCENTAGE.fullmatch(target) is not None


def _calling(name: str, parameters: str) -> str:
    """A function that calls into step_driver.js. The user's text is only ever its argument."""
    return f"({parameters}) => {{ {_SCRIPTS}\nreturn {name}({parameters}); }}"


def cause_of(error: Error) -> str:
    """The first line, without the name of Playwright's method. The further lines may quote what was typed."""
    line = error.message.partition("\n")[0]
    return (line.partition(": ")[2] or line).removeprefix("Error: ")
