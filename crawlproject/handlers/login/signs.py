"""The signs in an answer that the session may have ended."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.handlers.login.probing import offers_sign_out
from crawlproject.net.site_session import SiteSession
from crawlproject.records.jobs import is_gone
from crawlproject.records.visits import LONGEST_NOTICE, PERMANENT_REDIRECTS, Outline, Reply, Signature, Visit
from crawlproject.spec.credentials import trusted_origins
from crawlproject.urls import is_sign_in_url, split, without_query

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

# Pages without a way to sign out, beyond those with one, after which the site is taken not to show it everywhere.
_SPARE_CHECKS = 3


class ExpirySign(NamedTuple):
    """A `faint` one is only worth asking the site. A `sure` one is never a page, whatever the site says."""

    strength: Literal["faint", "likely", "sure"]
    cause: str = ""


_FAINT = ExpirySign("faint")


class ExpirySigns:
    """Reads a response for signs that the session has expired."""

    def __init__(self, spec: JobSpec) -> None:
        [login_url] = spec.login_urls
        self._login_place = _place_of(login_url)
        self._starts = {_place_of(url) for url in spec.start_urls}
        self._other_origins = trusted_origins(login_url) - spec.typed_origins
        self._checks_left = _SPARE_CHECKS

    def sign_in(self, fetch: Fetch, visit: Visit, reply: Reply | None, session: SiteSession) -> ExpirySign | None:
        sign = (
            self._of_page(fetch, visit, reply, session) if reply and visit.outcome == "page" else self._of_miss(visit)
        )
        # Made-up addresses are often sent to the sign-in page, whoever asks.
        is_made_up = fetch.is_guess or fetch.purpose == "check"
        return _FAINT if sign and is_made_up else sign

    def is_own_form(self, fetch: Fetch, visit: Visit) -> bool:
        """Whether it is the sign-in page at its own address, which many sites show to members too."""
        place = _place_of(fetch.url)
        if place in self._starts or not (place == self._login_place or is_sign_in_url(fetch.url)):
            return False
        signature = _signature_of(visit)
        is_form = signature is not None and signature.form in ("password", "name")
        return is_form or (visit.reason == "credentials_expired" and visit.http_status in (None, 200))

    def _of_miss(self, visit: Visit) -> ExpirySign | None:
        if visit.reason == "credentials_expired":
            return ExpirySign("sure", visit.detail or "")
        if visit.outcome == "redirect" and (target := visit.detail):
            if split(target).origin in self._other_origins:
                return ExpirySign("sure", f"the site redirects to its sign-in page, {without_query(target)}")
            if _place_of(target) == self._login_place or is_sign_in_url(target):
                return ExpirySign("likely", f"the site redirects to its sign-in page, {without_query(target)}")
            return None if visit.http_status in PERMANENT_REDIRECTS else _FAINT
        if visit.http_status in (401, 403) and visit.reason != "blocked":
            return ExpirySign("likely", f"HTTP {visit.http_status}")
        # Many sites tell a stranger that a private page does not exist.
        is_telling = is_gone(visit.http_status, visit.reason) or visit.reason in ("action_failed", "action_link")
        return _FAINT if is_telling else None

    def _of_page(self, fetch: Fetch, visit: Visit, reply: Reply, session: SiteSession) -> ExpirySign | None:
        if reply.final_url and is_sign_in_url(reply.final_url) and not is_sign_in_url(fetch.url):
            return ExpirySign("sure", f"the page turned into the sign-in page, {reply.final_url.partition('?')[0]}")
        if (signature := _signature_of(visit)) is not None:
            is_short = signature.length < LONGEST_NOTICE
            is_at_login = _place_of(reply.final_url or fetch.url) == self._login_place
            is_first_step = signature.form == "name" and session.is_two_step and is_short
            if signature.form == "password" or is_first_step:
                is_sure = is_at_login or (is_short and not is_first_step)
                return ExpirySign("sure" if is_sure else "likely", "the site showed its sign-in form instead")
        probe = session.probe
        if not (probe and probe.member.has_sign_out and not probe.stranger.has_sign_out):
            return None
        # A site that is partly open shows a stranger less, and no form.
        if "html" not in reply.header("content-type"):
            return None
        if offers_sign_out(reply.body):
            self._checks_left += 1
            return None
        return _FAINT if self._checks_left > 0 else None

    def was_false_alarm(self, visit: Visit) -> None:
        self._checks_left -= visit.outcome == "page"


def _place_of(url: str) -> str:
    """With its hash route, and whatever the scheme or the query."""
    return url.partition("?")[0].partition("://")[2].removeprefix("www.").rstrip("/")


def _signature_of(visit: Visit) -> Signature | None:
    fields = Outline.unpack(visit.outline).signature if visit.outcome == "page" else None
    return Signature(*fields) if fields else None
