"""The `login` parameter: no request goes out before the sign-in, and no answer to a lapsed session is taken."""

from __future__ import annotations

import asyncio
import math
import time
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlproject.crawling.fetch.attempt import Attempt
from crawlproject.crawling.fetch.outcomes import has_body_to_read, visit_for_error
from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.handlers.errors import NotSentError, page_error
from crawlproject.handlers.login.keeper import SessionKeeper
from crawlproject.handlers.login.sharing import SharedSignIns
from crawlproject.handlers.login.signer import Signer, login_failed
from crawlproject.handlers.login.signs import ExpirySign, ExpirySigns
from crawlproject.middlewares.base import JobMiddleware
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.site_session import SiteSession
from crawlproject.records.visits import Reading, Reply, Visit
from crawlproject.request_meta import PARSED, Parsed, again, attempt_of, parsed_of
from crawlproject.scope.actions import sign_out_word
from crawlproject.spec.patterns import without_exceptions
from crawlproject.urls import split, without_query

# Sign-ins in a row that got their page no further. Where the site cannot be asked, the next then waits this long.
_MOST_FUTILE = 2
_FUTILE_PAUSE_SECONDS = 60
# Sessions in a row that ended before they had served a page.
_MOST_UNUSED_SESSIONS = 4


class LoginMiddleware(JobMiddleware):
    """Holds requests until the job is signed in, and repeats those that met an expired session.

    It sees a response after the parser and the fallback. robots.txt is read as a stranger.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        run, spec, network = self.run, self.run.spec, self.spider.network
        signer = Signer(crawler.settings, spec, network, self._proxy, self._may_fetch, self._delay_at)
        shared = SharedSignIns(run.database, run.job, run.owns_job) if spec.workers > 1 else None
        self._keeper = SessionKeeper(signer, network.identities, shared, run.fail)
        self._signs = ExpirySigns(spec)
        self._asked_for = " ".join(spec.include + without_exceptions(spec.keep)).lower()
        self._sent_with: WeakKeyDictionary[Request, SiteSession] = WeakKeyDictionary()
        self._futile, self._futile_at = 0, -math.inf
        self._unused_sessions = 0
        self._had_second_chance: set[str] = set()
        crawler.signals.connect(self._download_began, signals.request_reached_downloader)
        crawler.signals.connect(self._download_ended, signals.request_left_downloader)
        crawler.signals.connect(self._keeper.close, signals.spider_closed)

    async def process_request(self, request: Request) -> Request | None:
        attempt = attempt_of(request)
        if not self.run.spec.is_signed_in_at(request.url) or (attempt and attempt.fetch.purpose == "robots"):
            return None
        if attempt and (word := self._sign_out_word(request.url)):
            raise NotSentError(Visit(request.url, "refused", reason="action_link", detail=word))
        while hold := self._keeper.hold_for(request.url, attempt and attempt.fetch):
            if attempt is not None:
                return again(request, attempt._replace(hold=hold))
            await asyncio.shield(hold)
        session = self._keeper.session
        assert session is not None
        self._sent_with[request] = session
        request.headers["User-Agent"] = session.user_agent
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt, session = attempt_of(request), self._sent_with.pop(request, None)
        if attempt is None or session is None or attempt.fetch.purpose in ("attachment", "canary"):
            return response
        reply, reading = parsed_of(request)
        if session.needs_browser and self._may_render(request, attempt, reply):
            return again(request, attempt.starting_over(document=reply))
        visit = await self._review(attempt, session, reading.visit, reply)
        if visit is None:
            return _anew(request, attempt)
        if visit is not reading.visit:
            request.meta[PARSED] = Parsed(reply, Reading(visit))
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        attempt, session = attempt_of(request), self._sent_with.pop(request, None)
        if attempt is None or session is None or attempt.fetch.purpose in ("attachment", "canary"):
            return None
        failure = visit_for_error(attempt.fetch, page_error(exception))
        visit = await self._review(attempt, session, failure, None)
        if visit is None:
            return _anew(request, attempt)
        if visit is not failure:
            raise NotSentError(visit)
        return None

    async def _review(self, attempt: Attempt, session: SiteSession, visit: Visit, reply: Reply | None) -> Visit | None:
        """What the answer comes to. None if it is to be fetched again, with a later session."""
        fetch, keeper = attempt.fetch, self._keeper
        sign = self._signs.sign_in(fetch, visit, reply, session)
        if self._signs.is_own_form(fetch, visit):
            sign, visit = (
                ExpirySign("faint"),
                Visit(fetch.url, "refused", fetch.is_counted, None, "action_link", "sign in"),
            )
        if sign is None:
            self._note_success(fetch, visit)
            return self._settle(fetch, visit)
        is_signed_in = await keeper.is_signed_in(session)
        if session is not keeper.session:
            return None
        if is_signed_in and sign.strength == "sure" and attempt.needs_browser and session.has_new_storage:
            is_signed_in = None  # The probe speaks for the cookies, and not for a token in storage.
        if is_signed_in is False:
            return self._after_lapse(fetch, visit)
        if is_signed_in or sign.strength == "faint":
            self._unused_sessions = 0
            self._signs.was_false_alarm(visit)
        elif keeper.is_pilot(fetch):
            self._futile, self._futile_at = self._futile + 1, time.monotonic()
        elif keeper.has_worked and self._may_try_blindly():
            keeper.renew_for(fetch)
            return None
        elif keeper.has_worked:
            # It may be the sign-in page, and there is no finding out.
            sign = sign._replace(strength="sure")
        return self._settle(fetch, _denied(fetch, visit, sign.cause) if sign.strength == "sure" else visit)

    def _after_lapse(self, fetch: Fetch, visit: Visit) -> Visit | None:
        """The site says that the session has ended."""
        keeper = self._keeper
        if keeper.is_pilot(fetch):
            self._unused_sessions += 1
            if self._unused_sessions >= _MOST_UNUSED_SESSIONS:
                cause = f"each session ends at once, the last at {without_query(fetch.url)}"
                keeper.give_up(login_failed(f"{cause}; exclude any page that signs out, and keep to one proxy"))
            if keeper.failure or fetch.key in self._had_second_chance:
                return self._settle(fetch, _denied(fetch, visit, "the session ends whenever this page is opened"))
            self._had_second_chance.add(fetch.key)
        if keeper.failure is None:
            keeper.renew_for(fetch)
        return None

    def _note_success(self, fetch: Fetch, visit: Visit) -> None:
        if visit.outcome in ("page", "unmodified"):
            self._keeper.has_worked, self._unused_sessions = True, 0
            self._futile = 0 if self._keeper.is_pilot(fetch) else self._futile

    def _may_try_blindly(self) -> bool:
        return self._futile < _MOST_FUTILE or time.monotonic() > self._futile_at + _FUTILE_PAUSE_SECONDS

    def _settle(self, fetch: Fetch, visit: Visit) -> Visit:
        self._keeper.settled(fetch)
        return visit

    def _may_render(self, request: Request, attempt: Attempt, reply: Reply) -> bool:
        is_html = has_body_to_read(reply) and "html" in reply.header("content-type")
        is_plain_page = attempt.fetch.is_for_page and not attempt.needs_browser and request.method == "GET"
        return is_html and is_plain_page and self.run.spec.render != "never"

    def _sign_out_word(self, url: str) -> str | None:
        """As with other actions, a page that the job's parameters name is opened."""
        word = sign_out_word(url) or ("sign out" if url in self._keeper.sign_out_urls else None)
        return None if word is None or word in self._asked_for or url in self.run.spec.start_urls else word

    def _proxy(self) -> Proxy | None:
        spec = self.run.spec
        return self.run.escalation.proxies.pick(split(spec.start_urls[0]).site, False) if spec.proxies_all else None

    def _may_fetch(self, url: str) -> bool:
        if self._sign_out_word(url):
            return False
        return not self.run.spec.robots or self.scheduler.robots.is_known_to_allow(url)

    def _delay_at(self, url: str) -> float:
        return self.scheduler.pace_at(url).delay

    def _download_began(self) -> None:
        self._keeper.count_download(1)

    def _download_ended(self) -> None:
        self._keeper.count_download(-1)


def _anew(request: Request, attempt: Attempt) -> Request:
    """On the tier that it was on, unless only the lapsed session's refusals had driven it there."""
    tier = None if attempt.block == "forbidden" else attempt.tier
    return again(request, attempt.starting_over(document=None, unrendered=None, block=None, tier=tier))


def _denied(fetch: Fetch, visit: Visit, cause: str) -> Visit:
    # A 404 from a session that has ended must not pass for a page that is gone.
    return Visit(visit.url, "failed", fetch.is_counted, None, "access_denied", cause)
