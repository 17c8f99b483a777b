"""Render one page at a time in a tab: load it, let it settle, draw out what it holds back, and take its HTML."""

from __future__ import annotations

import asyncio
import base64
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from playwright.async_api import Error, FloatRect, Page, Request

from crawlproject.handlers.browser.actions import act_on_page
from crawlproject.handlers.browser.consent import ConsentPass
from crawlproject.handlers.browser.interceptor import Interceptor, Navigation, redirect_to
from crawlproject.handlers.browser.open_page import OpenPage
from crawlproject.handlers.browser.paging import Paging
from crawlproject.handlers.browser.rendering import Rendering
from crawlproject.handlers.browser.scrolling import draw_out
from crawlproject.handlers.browser.session import Session
from crawlproject.handlers.browser.step_driver import StepDriver, cause_of
from crawlproject.handlers.browser.traffic import Traffic
from crawlproject.handlers.browser.views import is_view, views_among, with_views
from crawlproject.net.body import BodyLimits
from crawlproject.net.proxy.tunnels import check_proxy_let_us_in
from crawlproject.net.tls.failures import tls_error
from crawlproject.records.errors import PageError
from crawlproject.records.next_steps import next_step_header
from crawlproject.records.visits import Reply
from crawlproject.urls import routed_url, without_anchor

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_PICTURE_BOUNDS: FloatRect = {"x": 0, "y": 0, "width": 4000, "height": 16_000}
_TRIES_FOR_FAILED_PARTS = 4


class Tab:
    """A browser tab that is reused from page to page."""

    def __init__(
        self, session: Session, page: Page, interceptor: Interceptor, spec: JobSpec, limits: BodyLimits
    ) -> None:
        self.session = session
        self.pages = 0
        self.is_reusable = False
        self.page = page
        self._interceptor = interceptor
        self._spec = spec
        self._limits = limits
        self._traffic = Traffic(page, bool(spec.picture_formats))
        page.on("popup", _close_quietly)
        page.on("requestfailed", self._on_failed_request)
        page.on("crash", lambda _: self._end(PageError("browser_crashed", "the page crashed its tab")))
        page.on("close", lambda _: self._end(PageError("browser_crashed", "the browser closed")))

    @classmethod
    async def open(cls, session: Session, spec: JobSpec, limits: BodyLimits) -> Self:
        page = await session.context.new_page()
        cdp = await session.context.new_cdp_session(page)
        interceptor = await Interceptor.attach(cdp, session, limits, bool(spec.picture_formats))
        await interceptor.sign_in_to_gateway()
        return cls(session, page, interceptor, spec, limits)

    def hand_over(self, navigation: Navigation) -> StepDriver:
        """To a caller that operates the tab, and renders nothing in it."""
        return StepDriver(self._begin(Rendering(navigation.url, self.session.proxy), navigation), self.session.gateway)

    async def close(self) -> None:
        await _close_quietly(self.page)

    async def render(self, rendering: Rendering) -> Reply:
        self.pages += 1
        self.is_reusable = False
        await self.session.take_cookies_from_jar()
        if "#" in rendering.url and self.page.url.partition("#")[0] == rendering.url.partition("#")[0]:
            # Otherwise only the fragment would change, and the last page's state would stay.
            await self.page.goto("about:blank")
        navigation = Navigation(rendering.url, rendering.document, rendering.awaits_check)
        loading = asyncio.create_task(self._load(self._begin(rendering, navigation)))
        try:
            await asyncio.wait((loading, navigation.outcome), return_when=asyncio.FIRST_COMPLETED)
            outcome = navigation.outcome.result() if navigation.outcome.done() else loading.result()
        finally:
            self._interceptor.navigation = None
            loading.cancel()
            await asyncio.gather(loading, return_exceptions=True)
        if isinstance(outcome, PageError):
            raise outcome
        check_proxy_let_us_in(self.session.proxy, outcome)
        await self.session.put_cookies_in_jar()
        if (trouble := self._traffic.trouble) and outcome.body:
            if rendering.tries < _TRIES_FOR_FAILED_PARTS:
                raise trouble
            outcome = outcome._replace(shortfall=trouble.detail)
        return outcome._replace(fetched_with="browser", proxied=self.session.proxy is not None)

    def _begin(self, rendering: Rendering, navigation: Navigation) -> OpenPage:
        self._interceptor.navigation = navigation
        self._traffic.reset(navigation.url)
        return OpenPage(self.page, self._interceptor.cdp, rendering, navigation, self._traffic, self._limits)

    def _on_failed_request(self, request: Request) -> None:
        if request.failure == "net::ERR_PROXY_CONNECTION_FAILED":
            self.session.has_lost_gateway = True
            self._end(PageError("browser_crashed", "the browser's network process ended"))

    def _end(self, error: PageError) -> None:
        self.is_reusable = False
        if self._interceptor.navigation is not None:
            self._interceptor.navigation.end(error)

    async def _load(self, page: OpenPage) -> Reply:
        navigation = page.navigation
        if (redirect := await self._arrive(page)) is not None:
            return redirect
        shortfall = None if page.is_settled else await self._unmet_wait(page)
        if self._spec.wait_ms:
            await asyncio.sleep(self._spec.wait_ms / 1000)
            page.may_hold_back = True
        if self._spec.actions:
            driver = StepDriver(page, self.session.gateway)
            await act_on_page(driver, self._spec.actions, self._spec.is_signed_in_at(navigation.url))
        shortfall = await draw_out(page) or shortfall
        pictures = await self._pictures(page)
        snapshot = await page.take("snapshot", page.rendering.steps is not None, page.rendering.may_be_anchor)
        if snapshot["url"].startswith("chrome-error:") and navigation.head is None:
            raise PageError("connection_lost", "the browser could not load the page")
        if navigation.moved_to:
            return redirect_to(navigation.moved_to)
        head = navigation.head or Reply(200, [], b"")
        headers = [header for header in head.headers if header[0].lower() != "content-type"]
        final_url = navigation.url if snapshot["url"] == navigation.url else routed_url(navigation.url, snapshot["url"])
        reply = Reply(
            head.status,
            [*headers, ("Content-Type", "text/html; charset=utf-8")],
            snapshot["html"].encode(errors="replace"),
            pictures=pictures,
            final_url=None if final_url == navigation.url else final_url,
            shortfall=shortfall,
        )
        if not snapshot["isLast"]:
            reply = await self._go_further(page, snapshot, reply)
            await page.call("freeze")
        self.is_reusable = page.is_settled
        return reply

    async def _arrive(self, page: OpenPage) -> Reply | None:
        """Load the page, past a consent wall if it has one, and let it settle. It may end in a redirect."""
        document = page.rendering.document
        if document is not None and 300 <= document.status < 400:
            return await ConsentPass(page, self.session).through_redirect(document)
        await self._navigate(page.navigation)
        await page.settle(selector=self._spec.wait_for)
        if not page.may_ask_consent:
            return None
        redirect = await ConsentPass(page, self.session).where_it_stands()
        if redirect is None and self._spec.wait_for:
            await page.settle(selector=self._spec.wait_for)
        return redirect

    async def _go_further(self, page: OpenPage, snapshot: dict[str, Any], reply: Reply) -> Reply:
        """Add the other steps of its listings, and mark the links that are views. Both change the page."""
        html, views = snapshot["html"], snapshot["views"]
        if snapshot["hasPager"] and page.rendering.steps is not None and reply.status < 300:
            paged = await Paging(page, page.rendering.steps).run()
            html, views = paged.html or html, paged.views
            headers = [*reply.headers, next_step_header(paged.next_step)] if paged.next_step else reply.headers
            reply = reply._replace(headers=headers, steps=paged.steps, shortfall=paged.shortfall or reply.shortfall)
        if page.rendering.may_be_anchor and not await is_view(page, "#"):
            return redirect_to(without_anchor(page.rendering.url))
        if hrefs := await views_among(page, self.session, views):
            html = await asyncio.to_thread(with_views, html, hrefs)
        return reply._replace(body=html.encode(errors="replace"))

    async def _unmet_wait(self, page: OpenPage) -> str | None:
        selector = self._spec.wait_for
        is_unmet = selector is not None and await page.call("lacks", selector)
        return f"nothing came to match wait_for, {selector}" if is_unmet else None

    async def _navigate(self, navigation: Navigation) -> None:
        try:
            await self.page.goto(navigation.url, wait_until="commit", timeout=0)
        except Error as error:
            cause = cause_of(error).partition(" at ")[0]
            if "interrupted by another navigation" in str(error) or "ERR_HTTP_RESPONSE_CODE_FAILURE" in cause:
                return
            if "net::" not in cause:
                raise
            code = "tls" if "ERR_CERT" in cause else "connection_lost"
            known = self.session.gateway.failure_at(navigation.url) or tls_error(cause)
            raise known or PageError(code, cause) from None

    async def _pictures(self, page: OpenPage) -> dict[str, str | None] | None:
        pictures: dict[str, str | None] = {}
        if self._spec.picture_formats:
            await page.call("prepareForPicture")
            await self._traffic.wait(time.monotonic() + 2)
        if "screenshot" in self._spec.picture_formats:
            png = await self.page.screenshot(full_page=True, clip=_PICTURE_BOUNDS)
            pictures["screenshot"] = base64.b64encode(png).decode()
        if "pdf" in self._spec.picture_formats:
            pictures["pdf"] = base64.b64encode(await self.page.pdf(print_background=True)).decode()
        return pictures or None


async def _close_quietly(page: Page) -> None:
    with suppress(Error):
        await page.close()
