"""One try at signing in, in a tab of its own."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from playwright.async_api import Error, Page

from crawlproject.handlers.browser.actions import run_steps
from crawlproject.handlers.browser.course import Course
from crawlproject.handlers.browser.interceptor import Navigation
from crawlproject.handlers.browser.open_page import SETTLE_SECONDS, has_navigated
from crawlproject.handlers.browser.refused_calls import RefusedCalls
from crawlproject.handlers.browser.step_driver import StepError, cause_of
from crawlproject.handlers.browser.tab import Tab
from crawlproject.handlers.login.form import Form, LoginPageFacts
from crawlproject.handlers.login.secret_guard import SecretGuard, origin_of
from crawlproject.net.retries import status_error
from crawlproject.net.site_session import SiteSession
from crawlproject.records.fetching import Step
from crawlproject.spec.credentials import Cookie, trusted_origins
from crawlproject.spec.steps.actions import FOCUS, kind_of
from crawlproject.urls import routed_url, without_query

# How long a page with no request under way is given to bring its form, or to move on from it.
_GRACE_SECONDS = 3
_ANSWER_SECONDS = 20
_Found = TypeVar("_Found")


class NotTriedError(StepError):
    """The sign-in page could not be had for now. No password was sent, so another try is harmless."""


class Landing(NamedTuple):
    """Where a sign-in has led, whether or not it has worked."""

    session: SiteSession
    # None if it cannot be asked for again, being the answer to a form.
    url: str | None
    status: int
    facts: LoginPageFacts
    shows_form: bool


class _Kept(NamedTuple):
    cookies: frozenset[Cookie]
    storage: list[Any]
    tab_storage: dict[str, list[list[str]]]


class LoginTab:
    def __init__(self, tab: Tab, login: Mapping[str, Any], guard: SecretGuard, start_url: str) -> None:
        self._session = tab.session
        self._page = tab.page
        self._login = login
        self._guard = guard
        self._start_url = start_url
        self._site_origins = trusted_origins(start_url)
        self._course = Course(guard.allows, ignores_files=True)
        self._navigation = Navigation(login["url"], None, False, course=self._course)
        self._driver = tab.hand_over(self._navigation)
        self._driver.has_secret_scripts = True
        self._traffic = self._driver.opened.traffic
        self._is_two_step = False

    async def sign_in(self, user_agent: str) -> Landing:
        """Raises StepError."""
        await self._session.take_cookies_from_jar()
        given = await self._session.cookies()
        await self._open()
        before, first_notice = await self._kept(), (await self._read(LoginPageFacts.of)).notice
        with RefusedCalls(self._page, self._site_origins) as refused:
            if "actions" in self._login:
                await run_steps(self._driver, self._login["actions"], self._before_step)
            else:
                await self._fill_in()
            facts = await self._wait_for(LoginPageFacts.of, lambda facts: self._has_answered(facts, first_notice))
            is_let_in = not (self._shows_form(facts) or facts.asks_for_code or facts.is_complaint)
            if is_let_in and origin_of(self._page.url) not in self._site_origins:
                facts = await self._go_to_site()
        after = await self._kept()
        session = SiteSession(
            after.cookies - given,
            after.storage,
            after.tab_storage,
            user_agent,
            has_new_cookies=bool({cookie[:4] for cookie in after.cookies} - {cookie[:4] for cookie in before.cookies}),
            has_new_storage=after[1:] != before[1:],
            is_two_step=self._is_two_step,
            sign_out_urls=frozenset(url for link in facts.sign_out_urls if (url := routed_url(link, link))),
            refused_urls=frozenset(refused.urls),
        )
        is_repeatable = self._course.method == "GET" and not self._guard.is_in(self._page.url)
        return Landing(session, self._page.url if is_repeatable else None, self._status, facts, self._shows_form(facts))

    @property
    def _status(self) -> int:
        return self._navigation.head.status if self._navigation.head else 0

    def _has_answered(self, facts: LoginPageFacts, first_notice: str) -> bool:
        return not self._shows_form(facts) or (facts.is_complaint and facts.notice != first_notice)

    def _shows_form(self, facts: LoginPageFacts) -> bool:
        is_back_at_name = self._is_two_step and facts.has_name_field and self._is_at_login()
        return (facts.has_password_field or is_back_at_name) and not facts.has_sign_out

    def _is_at_login(self) -> bool:
        return self._page.url.partition("?")[0] == str(self._login["url"]).partition("?")[0]

    async def _open(self) -> None:
        cause = ""
        try:
            await self._page.goto(self._login["url"], wait_until="commit", timeout=0)
        except Error as error:  # The course knows what became of it.
            cause = f" ({cause_of(error).partition(' at ')[0]})"
        try:
            await self._driver.rest(SETTLE_SECONDS)
        except StepError as error:
            raise NotTriedError(f"{error}{cause}") from None
        if status_error(self._status) in ("rate_limited", "server_error"):
            raise NotTriedError(f"{without_query(self._login['url'])} answered HTTP {self._status}")
        # Some sites send their form with one of these.
        if self._status in (401, 403) and any((await self._read(Form.on))[1:]):
            self._navigation.head = self._navigation.head and self._navigation.head._replace(status=200)
        if self._status >= 400:
            fix = "; for HTTP authentication, give headers with Authorization" if self._status == 401 else ""
            raise StepError(f"{without_query(self._login['url'])} answered HTTP {self._status}{fix}")

    async def _go_to_site(self) -> LoginPageFacts:
        """With a single sign-on, the site gets a session of its own by sending the browser to the provider and back."""
        with suppress(Error):  # The course knows what became of it.
            await self._page.goto(self._start_url, wait_until="commit", timeout=0)
        return await self._wait_for(LoginPageFacts.of, lambda _: origin_of(self._page.url) in self._site_origins)

    async def _before_step(self, step: Step) -> None:
        if kind_of(step) in ("fill", "press", "script"):
            try:
                # The page that brings the field may yet be another origin's.
                if step.get("fill", FOCUS) != FOCUS and not step.get("optional"):
                    await self._driver.do({"wait": step["fill"]})
            finally:
                self._check_origin(self._page.url)
            self._guard.is_armed = True

    async def _fill_in(self) -> None:
        username, password = self._login.get("username"), self._login["password"]
        form = await self._wait_for(Form.on, lambda form: bool(form.name or form.password))
        self._check_origin(form.url)
        if not (form.name or form.password):
            raise StepError(
                f"{without_query(form.url)} shows no sign-in form; give the page that has it, or actions that open it"
            )
        if form.name and username is None:
            raise StepError("the form asks for a name; give username")
        if not form.password:
            self._is_two_step = True
            await self._send(form, username, None)
            form = await self._wait_for(Form.on, lambda form: form.password is not None)
            self._check_origin(form.url)
            if not form.password:
                notice = (await self._read(LoginPageFacts.of)).notice
                raise StepError(f"no password was asked for after the username{quoted(notice, self._guard)}")
        await self._send(form, username, password)

    async def _send(self, form: Form, username: str | None, password: str | None) -> None:
        await self._driver.keep_to_tab()
        self._guard.is_armed = True
        try:
            await form.send(username, password)
        except Error as error:
            if not has_navigated(error):
                raise StepError(f"the form could not be filled in and sent ({cause_of(error)}); give actions") from None

    def _check_origin(self, url: str) -> None:
        if not self._guard.trusts(url):
            raise StepError(
                f"the sign-in leads to {origin_of(url)}, and secrets are typed only at the origin of login's url; "
                "if you trust it, give its sign-in page as the url"
            )

    async def _wait_for(self, read: Callable[[Page], Awaitable[_Found]], is_done: Callable[[_Found], bool]) -> _Found:
        """What the page shows when that is as hoped, or when nothing more is to be expected."""
        deadline, quiet_since = time.monotonic() + _ANSWER_SECONDS, None
        while True:
            await self._driver.rest(min(SETTLE_SECONDS, deadline - time.monotonic()))
            found, now = await self._read(read), time.monotonic()
            quiet_since = None if self._traffic.is_pending else quiet_since or now
            if is_done(found) or now > min(deadline, (quiet_since or now) + _GRACE_SECONDS):
                return found
            await asyncio.sleep(0.1)

    async def _read(self, read: Callable[[Page], Awaitable[_Found]]) -> _Found:
        while True:
            try:
                return await read(self._page)
            except Error as error:
                if self._page.is_closed() or not has_navigated(error):
                    raise
            await self._driver.rest(SETTLE_SECONDS)

    async def _kept(self) -> _Kept:
        entries: list[list[str]] = []
        with suppress(Error):  # A sandboxed page has no storage.
            entries = await self._page.evaluate("() => Object.entries(sessionStorage).sort()")
        state = await self._session.context.storage_state(indexed_db=True)
        tab_storage = {origin_of(self._page.url): entries} if entries else {}
        return _Kept(frozenset(await self._session.cookies()), list(state["origins"]), tab_storage)


def quoted(notice: str, guard: SecretGuard) -> str:
    """The site's message, to follow ours."""
    return f"; the site says: {guard.hidden_in(notice)[:200].rstrip('.')}" if notice else ""
