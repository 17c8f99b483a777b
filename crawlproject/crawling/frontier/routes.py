"""Follow an entry through its redirects, as far as the visits made so far allow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from crawlproject.crawling.frontier.budget import PageBudget
from crawlproject.crawling.frontier.fetch import Fetch, Purpose
from crawlproject.crawling.frontier.sitemaps import ROBOTS_PATH
from crawlproject.crawling.frontier.url_states import Entry
from crawlproject.records.jobs import Skip
from crawlproject.records.spider_output import request_suffix
from crawlproject.records.visits import LISTING_PREFIX, Visit
from crawlproject.scope.rules import LinkRules
from crawlproject.store.spilling import SpillingDict

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

MAX_REDIRECTS = 20
# A page may set a cookie and redirect to itself.
_MAX_RETURNS = 2
_METHOD_KEEPING_STATUSES = (307, 308)


class Redirect(NamedTuple):
    key: str
    visit: Visit


class Arrival(NamedTuple):
    """Where an entry leads. With neither a visit nor a refusal, that is a page which is settled already."""

    url: str
    key: str
    visit_key: str
    visit: Visit | None = None
    refusal: Skip | None = None
    redirects: Sequence[Redirect] = ()


class InFlight(NamedTuple):
    """The entry's next hop is being fetched."""

    key: str


class Routes:
    """Finds where an entry's redirects end, or which fetch is needed to find out."""

    def __init__(self, spec: JobSpec, rules: LinkRules, budget: PageBudget, settled: SpillingDict[str, int]) -> None:
        self._is_fixed_list = spec.url is None
        self._rules = rules
        self._budget = budget
        self._settled = settled

    def follow(self, entry: Entry) -> Arrival | Fetch | InFlight:
        """The arrival, or else the fetch that is needed to get further."""
        url, key = entry.url, entry.key
        is_listing = entry.role == "listing"
        chain: list[str] = []
        redirects: list[Redirect] = []
        keeps_method = True
        while True:
            returns = chain.count(key)
            visit_key = (LISTING_PREFIX if is_listing else "") + (f"{key} {returns}" if returns else key)
            # A file may be both a page and a listing, but a listing that redirects to a page is none.
            if visit_key in self._settled or (chain and key in self._settled):
                return Arrival(url, key, visit_key, redirects=redirects)
            if returns > _MAX_RETURNS or len(chain) > MAX_REDIRECTS:
                loop = Visit(entry.url, "failed", reason="redirect_loop", detail="its redirects never end")
                return Arrival(entry.url, entry.key, visit_key, loop, redirects=redirects)
            visit = self._budget.visit(visit_key)
            if visit is None and self._budget.is_pending(visit_key):
                return InFlight(visit_key)
            if visit is None:
                is_named = entry.parent_url is None or entry.request is not None or self._rules.is_asked_for(url)
                return Fetch(visit_key, url, _purpose(entry, url), entry, None, keeps_method, not is_named)
            if visit.outcome != "redirect" or visit.detail is None:
                return Arrival(url, key, visit_key, visit, redirects=redirects)
            chain.append(key)
            redirects.append(Redirect(visit_key, visit))
            url = visit.detail
            keeps_method &= visit.http_status in _METHOD_KEEPING_STATUSES
            key = url if is_listing else self._rules.key(url) + (request_suffix(entry.key) if keeps_method else "")
            if refusal := self._hop_refusal(entry, url):
                return Arrival(url, key, visit_key, refusal=refusal, redirects=redirects)

    def _hop_refusal(self, entry: Entry, url: str) -> Skip | None:
        if entry.role == "start":
            return None
        if entry.role == "listing":
            return None if self._rules.may_read_listing(url) else Skip("outside_domain")
        skip = (
            self._rules.pattern_refusal(url)
            if self._is_fixed_list
            else self._rules.refusal(url, True, entry.is_invited)
        )
        if skip and skip.reason == "file_type" and entry.request is not None:
            return None
        return Skip("redirected_off_site") if skip and skip.reason == "outside_domain" else skip


def _purpose(entry: Entry, url: str) -> Purpose:
    is_robots = entry.role == "listing" and entry.parent_url is None and url == entry.url and url.endswith(ROBOTS_PATH)
    return "sitemap_names" if is_robots else entry.role
