"""Page through the listings whose pagers have no URLs."""

from __future__ import annotations

import asyncio
import re
import time
from functools import partial
from typing import NamedTuple

from crawlproject.crawling.fetch.steps import ListingSteps
from crawlproject.handlers.browser.course import NOT_LOADED, Course
from crawlproject.handlers.browser.open_page import SETTLE_SECONDS, MarkedCopy, OpenPage, parse
from crawlproject.handlers.browser.scrolling import draw_out
from crawlproject.net.retries import retry_delay, status_error
from crawlproject.page.controls import NUMBER_MARK, UNSEEN_MARK
from crawlproject.page.inspection.app_shells import is_only_loading
from crawlproject.page.inspection.forms import form_kind
from crawlproject.page.links import find_links
from crawlproject.page.paging.joining import Addition, JoinedSteps
from crawlproject.page.paging.pagers import Pager, Part, find_pagers
from crawlproject.records.errors import PageError
from crawlproject.urls import WEB_SCHEMES, page_url, route_of, routed_url, split, without_query

MAX_PAGERS = 4
# How long a press that has sent no request is given to show something. A web socket's traffic is not seen.
_SILENT_SECONDS = 1.5
_LOOK_SECONDS = 0.25
_PAGE_IN_PATH = re.compile(r"[/-](?:page|p|pg|seite|pagina)[/_-]?\d+/?$|/$", re.IGNORECASE)


class Paged(NamedTuple):
    # None if no step was added to the first.
    html: str | None
    steps: int
    # The address of the step that comes next, if it has one of its own.
    next_step: str | None
    shortfall: str | None
    views: dict[str, str]


class _Step(NamedTuple):
    copy: MarkedCopy
    pagers: list[Pager]
    links: list[str]


class Paging:
    """For one render. The page is left at its last step."""

    def __init__(self, page: OpenPage, steps: ListingSteps) -> None:
        self._page = page
        self._steps = steps
        self._count = 0
        self._next_step: str | None = None
        self._shortfall: str | None = None
        self._views: dict[str, str] = {}
        self._pager_links: set[str | None] = set()
        self._may_test_address = not steps.follow_actions
        self._had_password_field = False

    async def run(self) -> Paged:
        first = await self._look()
        html, self._had_password_field = None, form_kind(first.copy.document) == "password"
        if any(pager.step_after() for pager in first.pagers):
            joined = JoinedSteps(first.copy.document, first.pagers)
            for index in range(min(len(first.pagers), MAX_PAGERS)):
                if not (self._next_step or self._shortfall):
                    await self._follow(index, joined)
            html = await asyncio.to_thread(_html_of, joined) if self._count else None
        views = {href: fragment for href, fragment in self._views.items() if href not in self._pager_links}
        return Paged(html, self._count, self._next_step, self._shortfall, views)

    async def _look(self) -> _Step:
        copy = await self._page.marked_copy()
        pagers = await asyncio.to_thread(find_pagers, copy.document, copy.url)
        self._views |= copy.views
        self._pager_links |= {part.element.attr("href") for pager in pagers for part in pager.parts}
        return _Step(copy, pagers, find_links(copy.document, copy.url) if pagers else [])

    async def _follow(self, index: int, joined: JoinedSteps) -> None:
        """Press one pager until it brings nothing new. The one at the top of a list moves the one at its foot too."""
        page, reached, count_before = self._page, 1, self._count
        step = await self._look()
        control = _control(step, index, reached)
        if control is not None and step.pagers[index].is_risky:
            self._shortfall = 'its "Next" was not pressed, as it posts a form that may do more than turn a page'
            return
        while control is not None:
            self._steps.found(step.links)
            page.allow_time(self._steps.delay)
            is_full = joined.added_length > page.limits.max_bytes / 2 > 0
            if limit := "the limit on a page's size" if is_full else await self._steps.take(self._count + 1):
                self._shortfall = f"its pager led further when {limit} was reached, after step {self._count + 1}"
                return
            url = step.copy.url
            with page.detour(partial(self._allows, url)) as detour:
                if not await page.press(control.element):
                    # The page has drawn its pager anew.
                    if (control := _control(await self._look(), index, reached)) is None:
                        return
                    await page.press(control.element)
                reached = control.number or reached
                step, after, additions = await self._await_step(joined, detour, index, reached)
            if self._has_met_sign_in(step, detour):
                if self._steps.are_signed_in:
                    raise PageError("credentials_expired", "its pager led to the site's sign-in page")
                self._shortfall = f"its pager leads to a sign-in page, after step {self._count + 1}"
                return
            if detour.refused and not additions:
                self._take_refusal(*detour.refused)
                return
            if await self._has_own_address(url, step.copy.url, additions):
                self._next_step = routed_url(url, step.copy.url)
                return
            failure = _failure_of(detour) or page.traffic.failure
            if not additions or (failure and not any(each.is_list for each in additions)):
                self._take_end(failure, is_promised=control.number is not None and self._count > count_before)
                return
            joined.add(additions)
            self._count += 1
            control = after

    def _allows(self, current: str, method: str, url: str) -> bool:
        """The page may post back to its own site. Any other address is a link, for the crawl to follow."""
        if url == current.partition("#")[0]:
            return True
        is_step = method == "POST" or (self._steps.follow_actions and _listing_path(url) == _listing_path(current))
        return is_step and split(url).origin == split(current).origin and self._steps.may_request(url)

    def _has_met_sign_in(self, step: _Step, detour: Course) -> bool:
        urls = [url for url in (*self._page.traffic.redirects, detour.url) if url.startswith(WEB_SCHEMES)]
        shows_form = not self._had_password_field and form_kind(step.copy.document) == "password"
        return detour.status == 401 or shows_form or any(map(self._steps.is_sign_in, urls))

    async def _await_step(
        self, joined: JoinedSteps, detour: Course, index: int, reached: int
    ) -> tuple[_Step, Part | None, list[Addition]]:
        """The page once a press has had its effect, the control that leads on from there, and what is new in it."""
        page = self._page
        began = time.monotonic()
        while True:
            await page.call("startOver")
            await page.settle(began + SETTLE_SECONDS)
            page.allow_time()
            shortfall = await draw_out(page)
            step = await self._look()
            control = _control(step, index, reached)
            additions = await asyncio.to_thread(joined.news_in, step.copy.document, step.pagers)
            waited, is_pending = time.monotonic() - began, page.traffic.awaits_answer
            if _has_arrived(additions, is_pending):
                self._shortfall = self._shortfall or shortfall
                return step, control, additions
            if is_pending and waited > SETTLE_SECONDS:
                self._shortfall = f"step {self._count + 2} of its listing did not come in {SETTLE_SECONDS} s"
            if (
                self._shortfall
                or detour.refused
                or _failure_of(detour)
                or (not is_pending and waited > _SILENT_SECONDS)
            ):
                return step, None, []
            await asyncio.sleep(_LOOK_SECONDS)

    def _take_refusal(self, method: str, url: str) -> None:
        if method == "GET":
            self._next_step = routed_url(url, url)
        else:
            self._shortfall = f"its pager posts to {without_query(url)}, which the job may not request"

    def _take_end(self, failure: PageError | None, is_promised: bool) -> None:
        """A press has brought nothing. `is_promised`: a pager that has worked offered that step by its number."""
        if failure is not None and retry_delay((failure.code,)) is not None:
            self._page.traffic.trouble = failure
        elif failure is not None and (failure.code != "not_found" or is_promised):
            self._shortfall = failure.detail
        elif is_promised:
            self._shortfall = self._shortfall or f"its pager offers a step {self._count + 2}, which brought nothing"

    async def _has_own_address(self, before: str, after: str, additions: list[Addition]) -> bool:
        """After a script has changed the address. Where the server knows nothing of it, pressing on is cheaper."""
        old, new = page_url(before, before), page_url(after, after)
        if old is None or new is None:
            return False
        if old == new:
            # An app has gone to another view, unless only a number or a query differs.
            return _route_path(before) != _route_path(after)
        if _listing_path(old) != _listing_path(new):
            return True
        if not self._may_test_address or not additions:
            return False
        self._may_test_address = False
        if not self._steps.may_request(new):
            return True
        await asyncio.sleep(self._steps.delay)
        self._page.allow_time()
        trouble = self._page.traffic.trouble
        html = await self._page.call("served", new, SETTLE_SECONDS)
        self._page.traffic.trouble, self._page.traffic.failure = trouble, None
        return html is not None and await asyncio.to_thread(_shows, html, additions)


def _control(step: _Step, index: int, reached: int) -> Part | None:
    return step.pagers[index].step_after(reached) if index < len(step.pagers) else None


def _has_arrived(additions: list[Addition], is_pending: bool) -> bool:
    shown = [each for each in additions if any(not is_only_loading(row.text) for row in each.rows)]
    return any(each.is_list or not is_pending for each in shown)


def _failure_of(detour: Course) -> PageError | None:
    if detour.failure and not detour.refused:
        code = "connection_lost" if detour.failure == NOT_LOADED else "bad_response"
        return PageError(code, f"{without_query(detour.url)}, which its pager asks for, {detour.failure}")
    if detour.status < 400:
        return None
    return PageError(status_error(detour.status), f"its pager's request failed: HTTP {detour.status}")


def _listing_path(url: str) -> str:
    return _PAGE_IN_PATH.sub("", split(url).path)


def _route_path(url: str) -> str:
    return re.sub(r"(?:/page)?[/-]?\d+", "", route_of(url).partition("?")[0]).strip("#!/")


def _shows(html: str, additions: list[Addition]) -> bool:
    """Whether that HTML has the new rows outside its scripts."""
    document = parse(html)
    for script in document.select("script, template"):
        script.extract()
    text = "".join(document.text.split())
    rows = [row for each in additions if each.is_list for row in each.rows] or additions[0].rows
    return all("".join(row.text.split()) in text for row in rows)


def _html_of(joined: JoinedSteps) -> str:
    document = joined.document()
    for mark in (NUMBER_MARK, UNSEEN_MARK):
        for element in document.select(f"[{mark}]"):
            del element.attrs[mark]
    return document.html
