"""Keep a browser and its tabs: start on first need, reuse, recycle, and replace what crashes."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from playwright.async_api import Browser
from scrapy.settings import Settings

from crawlproject.handlers.browser.actions import seconds_for
from crawlproject.handlers.browser.launcher import Launcher
from crawlproject.handlers.browser.refused_calls import RefusedCalls
from crawlproject.handlers.browser.rendering import Rendering
from crawlproject.handlers.browser.session import Session
from crawlproject.handlers.browser.tab import Tab
from crawlproject.net.identities import Identity
from crawlproject.net.network import Network
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.records.errors import PageError
from crawlproject.records.fetching import MAX_TABS
from crawlproject.records.visits import Reply

if TYPE_CHECKING:
    from crawlproject.net.site_session import SiteSession
    from crawlproject.spec.job_spec import JobSpec

# Chromium does not give all of a page's memory back, so tabs and browsers are replaced after this many.
PAGES_PER_TAB = 40
PAGES_PER_BROWSER = 600
# Beyond the time that a page is given to settle: for one whose script never yields.
_HANG_SECONDS = 30
_CLOSE_SECONDS = 5


@dataclass(slots=True, eq=False)
class _Instance:
    browser: Browser
    sessions: dict[tuple[Proxy | None, Identity], Session] = field(default_factory=dict)
    idle_tabs: list[Tab] = field(default_factory=list)
    # The sign-in whose storage its contexts have.
    signed_in: SiteSession | None = None
    pages: int = 0
    busy: int = 0
    opening: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def is_spent(self) -> bool:
        is_cut_off = any(session.has_lost_gateway for session in self.sessions.values())
        return is_cut_off or self.pages >= PAGES_PER_BROWSER or not self.browser.is_connected()

    def take_idle_tab(self, key: tuple[Proxy | None, Identity]) -> Tab | None:
        for tab in reversed(self.idle_tabs):
            if tab.session is self.sessions.get(key):
                self.idle_tabs.remove(tab)
                return tab
        return None


class Browsers:
    """Renders pages in a pool of tabs, and replaces a browser that has crashed or served long enough."""

    def __init__(self, settings: Settings, spec: JobSpec, network: Network) -> None:
        self._spec = spec
        self._network = network
        self._user_agent = settings["USER_AGENT"]
        self._launcher = Launcher(settings, network, bool(spec.picture_formats), spec.stealth)
        self._page_seconds = _HANG_SECONDS + spec.wait_ms / 1000 + seconds_for(spec.actions)
        self._current: _Instance | None = None
        self._lock = asyncio.Lock()

    async def render(self, rendering: Rendering) -> Reply:
        """Raises PageError."""
        instance = await self._instance()
        instance.busy += 1
        instance.pages += 1
        tab = None
        try:
            async with asyncio.timeout(_HANG_SECONDS + self._page_seconds) as limit:
                with _expiring_with(instance.browser, limit):
                    tab = await self._tab(instance, rendering)
                limit.reschedule(asyncio.get_running_loop().time() + self._page_seconds)
                reply = await self._render_in(tab, rendering._replace(time_limit=limit))
            if tab.is_reusable and tab.pages < PAGES_PER_TAB:
                instance.idle_tabs.append(tab)
                tab = instance.idle_tabs.pop(0) if len(instance.idle_tabs) > MAX_TABS else None
            return reply
        except TimeoutError:
            code = "render_timeout" if tab else "browser_crashed"
            raise PageError(code, f"the browser did not finish the page in {self._page_seconds:g} s") from None
        except PageError:
            raise
        except Exception as error:
            # The loss of Playwright's driver shows only in that no tab can be opened.
            if tab is None and instance is self._current:
                self._current = None
            raise PageError("browser_crashed", str(error).partition("\n")[0][:200]) from error
        finally:
            instance.busy -= 1
            with suppress(Exception):
                async with asyncio.timeout(_CLOSE_SECONDS):
                    if instance is not self._current and not instance.busy:
                        await instance.browser.close()
                    elif tab is not None:
                        await tab.close()

    async def close(self) -> None:
        await self._launcher.close()

    async def _render_in(self, tab: Tab, rendering: Rendering) -> Reply:
        if (signed_in := self._network.identities.session_at(rendering.url)) is None:
            return await tab.render(rendering)
        # An app whose token has expired may show its frame and an error, and no sign-in form.
        with RefusedCalls(tab.page, self._spec.typed_origins) as refused:
            reply = await tab.render(rendering)
        if reply.body and (urls := sorted(refused.urls.difference(signed_in.refused_urls))):
            raise PageError("credentials_expired", f"{urls[0]}, which the page needs, answered HTTP 401")
        return reply

    async def _instance(self) -> _Instance:
        async with self._lock:
            old, signed_in = self._current, self._network.identities.session
            if old is None or old.is_spent or old.signed_in is not signed_in:
                self._current = None
                if old is not None and not old.busy:
                    with suppress(Exception):
                        await asyncio.wait_for(old.browser.close(), _CLOSE_SECONDS)
                self._current = _Instance(await self._launcher.launch(), signed_in=signed_in)
            assert self._current is not None
            return self._current

    async def _tab(self, instance: _Instance, rendering: Rendering) -> Tab:
        identity = self._network.identities.at(rendering.url)
        key = (rendering.proxy, identity)
        if tab := instance.take_idle_tab(key):
            return tab
        # One at a time: a new tab costs as much as several pages, and another may come free meanwhile.
        async with instance.opening:
            if key not in instance.sessions:
                agent = None if self._spec.stealth else self._user_agent
                signed_in = instance.signed_in if identity.origins else None
                instance.sessions[key] = await Session.open(
                    instance.browser, self._network, rendering.proxy, identity, agent, signed_in
                )
            return instance.take_idle_tab(key) or await Tab.open(
                instance.sessions[key], self._spec, self._network.limits
            )


@contextmanager
def _expiring_with(browser: Browser, limit: asyncio.Timeout) -> Iterator[None]:
    """Playwright never answers some of the calls that were under way when the browser died."""

    def expire(_: Browser) -> None:
        if not limit.expired():
            limit.reschedule(0)

    browser.on("disconnected", expire)
    try:
        yield
    finally:
        browser.remove_listener("disconnected", expire)
