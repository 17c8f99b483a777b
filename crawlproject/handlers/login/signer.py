"""Sign in once, and make sure that it has worked."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from playwright.async_api import Error
from scrapy.settings import Settings

from crawlproject.handlers.browser.launcher import Launcher
from crawlproject.handlers.browser.session import Session, user_agent
from crawlproject.handlers.browser.step_driver import StepError, cause_of
from crawlproject.handlers.browser.tab import Tab
from crawlproject.handlers.login.login_tab import Landing, LoginTab, NotTriedError, quoted
from crawlproject.handlers.login.probing import Prober
from crawlproject.handlers.login.secret_guard import SecretGuard
from crawlproject.net.cookies import CookieJar
from crawlproject.net.identities import Identity
from crawlproject.net.network import Network
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.site_session import Probe, SiteSession
from crawlproject.net.tls.authorities import has_named_authorities
from crawlproject.records.errors import PageError
from crawlproject.urls import page_url, split

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

SIGN_IN_SECONDS = 120
# Before each further try at a page that could not be had.
_PAUSES = (1, 3)


def login_failed(cause: str) -> PageError:
    return PageError("login_failed", f"signing in failed: {cause}")


class Signer:
    """Signs in, and probes whether a session still holds.

    `may_fetch` says whether robots.txt allows a URL, and `delay_at` gives the gap between its host's requests.
    """

    def __init__(
        self,
        settings: Settings,
        spec: JobSpec,
        network: Network,
        proxy: Callable[[], Proxy | None],
        may_fetch: Callable[[str], bool],
        delay_at: Callable[[str], float],
    ) -> None:
        assert spec.login is not None
        self._settings = settings
        self._spec = spec
        self._login = spec.login
        self._network = network
        self._proxy = proxy
        self._may_fetch = may_fetch
        self._delay_at = delay_at

    async def sign_in(self, wanted_url: str) -> SiteSession:
        """The job's network has the session afterwards. `wanted_url` waits for it. Raises PageError."""
        guard = SecretGuard(self._login, self._spec.typed_origins)
        try:
            landing = await self._reach(guard)
        except StepError as error:
            raise login_failed(_leak(guard.leaks) or guard.hidden_in(str(error)) + _posts(guard)) from None
        self._network.identities.take_session(landing.session)
        # A page of refusal, too, may look different to a stranger.
        is_refusal = landing.shows_form or (landing.facts.is_complaint and not landing.facts.has_sign_out)
        landed = [] if landing.url is None or is_refusal else [landing.url]
        probe = await self._find_probe([self._spec.start_urls[0], *landed, wanted_url], landing.session.user_agent)
        session = replace(landing.session, probe=probe)
        if cause := _refusal(landing, probe):
            raise login_failed(_leak(guard.leaks) or cause + quoted(landing.facts.notice, guard) + _posts(guard))
        if session.needs_browser and not session.has_new_cookies and self._spec.render == "never":
            raise login_failed("the site keeps its session in the browser's storage; leave out render=never")
        self._network.identities.session = session
        return session

    async def is_signed_in(self, session: SiteSession) -> bool | None:
        """None if there is no telling."""
        if session.probe is None:
            return None
        for pause in (0, *_PAUSES):
            await asyncio.sleep(pause)
            if look := await self._prober(self._network).look(session.probe.url, session.user_agent):
                return look == session.probe.member
        # In doubt, a 404 must not be believed.
        return False

    async def _reach(self, guard: SecretGuard) -> Landing:
        for pause in _PAUSES:
            try:
                return await self._in_browser(guard)
            except NotTriedError:
                await asyncio.sleep(pause)
        return await self._in_browser(guard)

    async def _in_browser(self, guard: SecretGuard) -> Landing:
        """In a browser of its own, which is gone again while the crawl goes on over plain HTTP."""
        with closing(self._network.afresh(self._spec)) as network:
            await self._check_reach(network)
            launcher = Launcher(self._settings, network, False, self._spec.stealth)
            try:
                async with asyncio.timeout(SIGN_IN_SECONDS):
                    browser = await launcher.launch()
                    agent = None if self._spec.stealth else self._settings["USER_AGENT"]
                    session = await Session.open(browser, network, self._proxy(), self._identity(network, guard), agent)
                    tab = await Tab.open(session, self._spec.model_copy(update={"formats": []}), network.limits)
                    login_tab = LoginTab(tab, self._login, guard, self._spec.start_urls[0])
                    return await login_tab.sign_in(user_agent(browser, agent))
            except TimeoutError:
                raise StepError(f"it took over {SIGN_IN_SECONDS} s") from None
            except Error as error:
                kind = StepError if guard.is_armed else NotTriedError
                raise kind(f"the browser failed: {cause_of(error)}") from None
            finally:
                await launcher.close()

    async def _check_reach(self, network: Network) -> None:
        url = split(self._login["url"])
        try:
            await network.targets.check_for_proxy(url.host, url.port)
        except PageError as error:
            raise StepError(error.detail) from None
        if has_named_authorities():
            # A browser that cannot be given a private authority accepts a site only once plain HTTP has verified it.
            origins = {split(each).origin for each in (self._login["url"], self._spec.start_urls[0])}
            for origin in sorted(origins - network.trust.verified_certificates.keys()):
                if origin.startswith("https:"):
                    await self._prober(network).look(f"{origin}/robots.txt", self._settings["USER_AGENT"])

    def _identity(self, network: Network, guard: SecretGuard) -> Identity:
        """The job's own cookies and headers stay with the crawled site."""
        is_same_site = split(self._login["url"]).origin in self._spec.typed_origins
        identity = network.identities.at(self._login["url"] if is_same_site else self._spec.start_urls[0])
        return replace(identity, jar=identity.jar if is_same_site else CookieJar(), login_origins=guard.origins)

    async def _find_probe(self, urls: Sequence[str], agent: str) -> Probe | None:
        for url in dict.fromkeys(filter(None, (page_url(url, url) for url in urls))):
            if split(url).origin not in self._spec.typed_origins or not self._may_fetch(url):
                continue
            member = await self._prober(self._network).look(url, agent)
            is_sent_to_form = member and member.has_password_field and member.place != url.partition("?")[0]
            if member is None or member.status != 200 or is_sent_to_form:
                continue
            with closing(self._network.afresh(self._spec)) as network:
                stranger = await self._prober(network).look(url, agent)
            if stranger not in (None, member):
                return Probe(url, member, stranger)
        return None

    def _prober(self, network: Network) -> Prober:
        return Prober(network, self._proxy(), self._delay_at)


def _refusal(landing: Landing, probe: Probe | None) -> str | None:
    """Why the sign-in is taken to have failed."""
    facts, session = landing.facts, landing.session
    if facts.asks_for_code and (probe is None or not facts.has_sign_out):
        return "the site asks for a one-time code; sign in by hand and give cookies"
    if landing.shows_form:
        # A script may sign in and leave its form standing.
        has_worked = probe is not None and not probe.member.has_password_field and not facts.is_complaint
        return None if has_worked else "the site still shows its form, so the username or password is likely wrong"
    if probe is not None or facts.has_sign_out:
        return None
    if landing.status >= 400:
        return f"the site answered HTTP {landing.status}"
    if facts.is_complaint:
        return "the site refused it"
    return None if session.has_new_cookies or session.has_new_storage else "the site gave no session"


def _leak(origins: Sequence[str]) -> str | None:
    if not origins:
        return None
    return f"the page would send the secrets to {origins[0]}, which was stopped: they go only to login's own origin"


def _posts(guard: SecretGuard) -> str:
    return f"; a post to {guard.refused_posts[0]}, another origin, was stopped" if guard.refused_posts else ""
