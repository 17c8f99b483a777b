"""Fetch each page the cheapest way that works, and remember which way that was."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from crawlproject.crawling.fetch.attempt import Attempt, Block
from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.net.proxy.pool import ProxyPool
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.records.fetching import Tier, Tool
from crawlproject.scope.url_groups import url_group
from crawlproject.urls import split

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

# Pages in a row after which a tier is remembered, or that show the browser to be no help.
_STREAK = 3
_LONGEST_PROBE_GAP = 64
# How many proxies a page is tried through on one tier: of a list, and of a list on a site where nothing has worked yet.
_PROXIES_PER_PAGE = 3
_PROXIES_FOR_A_FIRST_PAGE = 20
# The same for the exits of a gateway, and of a proxy that may be one.
_EXITS_PER_PAGE = 12
_EXITS_ON_TRIAL = 6


@dataclass(slots=True)
class _Memory:
    """Of a site, or of one of its templates."""

    tier: Tier | None = None
    escalations_in_a_row: int = 0
    has_served_cheaply: bool = False
    probe_gap: int = 1
    until_probe: int = 0
    browser_failures_in_a_row: int = 0
    # Pages that were refused through every exit.
    refusals_in_a_row: int = 0


class Escalation:
    """Chooses the fetch tier and the proxy of each request, from what has been blocked and what has worked."""

    def __init__(self, spec: JobSpec, proxies: list[Proxy]) -> None:
        tools: list[Tool] = ["http"]
        tools += ["impersonate"] if spec.stealth else []
        tools += ["browser"] if spec.render != "never" else []
        ways = [True] if spec.proxies_all else [False, True] if proxies else [False]
        self._tiers = [Tier(tool, proxied) for tool in tools for proxied in ways]
        self.proxies = ProxyPool(proxies)
        self._memories: defaultdict[str, _Memory] = defaultdict(_Memory)
        self._has_escalated = False

    def first_tier(self, fetch: Fetch) -> Tier:
        """What has been needed lately, and now and then the cheapest again."""
        if not self._has_escalated:
            return self._tiers[0]
        template, site = self._memories_of(fetch)
        memory = template if template.tier else site
        if memory.tier is None:
            return self._tiers[0]
        memory.until_probe -= fetch.is_for_page
        if memory.until_probe < 0:
            memory.until_probe = memory.probe_gap = min(2 * memory.probe_gap, _LONGEST_PROBE_GAP)
            return self._tiers[0]
        if memory.tier.tool == "browser" and not fetch.is_for_page:
            return Tier("http", memory.tier.proxied)
        return memory.tier

    def proxy_for(self, attempt: Attempt) -> Proxy:
        """A retry keeps its proxy, unless that is down. The browser stays on one, as each needs its own tabs."""
        if attempt.proxy is not None and not self.proxies.is_down(attempt.proxy):
            return attempt.proxy
        return self.proxies.pick(split(attempt.fetch.url).site, not attempt.needs_browser, attempt.blocked_proxies)

    def escalate(self, attempt: Attempt, block: Block) -> Attempt | None:
        """An attempt through another proxy or on the next tier, if any is left that could help."""
        assert attempt.tier is not None
        template, site = self._memories_of(attempt.fetch)
        has_worked = site.has_served_cheaply or site.tier is not None
        fresh = attempt.starting_over(block=block, document=None, unrendered=None)
        if attempt.proxy is not None:
            blocked = (*attempt.blocked_proxies, attempt.proxy)
            allowed = _PROXIES_PER_PAGE if has_worked or block != "forbidden" else _PROXIES_FOR_A_FIRST_PAGE
            if len(blocked) < max(min(allowed, len(self.proxies.proxies)), self._exits_for(attempt, block, site)):
                return fresh._replace(blocked_proxies=blocked)
            site.refusals_in_a_row += attempt.fetch.is_for_page
        # Where plain HTTP works, a bare 403 is about the page and not about the client.
        is_about_client = block == "check" or (block == "forbidden" and not site.has_served_cheaply)
        failures = template.browser_failures_in_a_row
        may_help = failures < _STREAK or failures % _LONGEST_PROBE_GAP == 0
        for tier in self._tiers[self._tiers.index(attempt.tier) + 1 :]:
            if tier.tool != "browser" or (attempt.fetch.is_for_page and is_about_client and may_help):
                return fresh._replace(tier=tier, blocked_proxies=())
        template.browser_failures_in_a_row += block == "check"
        return None

    def worked(self, attempt: Attempt) -> None:
        assert attempt.tier is not None
        if attempt.proxy is not None:
            site_name = split(attempt.fetch.url).site
            self.proxies.worked(attempt.proxy, site_name)
            # Only now is it clear that they were refused, and not the page.
            for proxy in attempt.blocked_proxies:
                self._memories[site_name].refusals_in_a_row = 0
                if proxy.listed != attempt.proxy.listed:
                    self.proxies.rest(proxy, site_name)
        if not attempt.fetch.is_for_page:
            return
        template, site = self._memories_of(attempt.fetch)
        for memory in (site, template):
            if attempt.tier == self._tiers[0]:
                memory.tier, memory.escalations_in_a_row, memory.has_served_cheaply = None, 0, True
            elif attempt.block is not None:
                self._has_escalated = True
                memory.escalations_in_a_row += 1
                is_usual = memory.escalations_in_a_row >= _STREAK or not site.has_served_cheaply
                if is_usual and (memory is site or site.tier != attempt.tier):
                    memory.tier = attempt.tier
        if attempt.tier.tool == "browser":
            template.browser_failures_in_a_row = 0

    def _exits_for(self, attempt: Attempt, block: Block, site: _Memory) -> int:
        """How often to try, however few the proxies are. A time-out has had its retries, each on a new connection."""
        if self.proxies.has_gateway:
            exits = _EXITS_PER_PAGE
        else:
            exits = 1 if block == "unreachable" else _EXITS_ON_TRIAL if site.refusals_in_a_row < _STREAK else 2
        is_slow = block == "unreachable" or (block == "check" and attempt.needs_browser)
        return min(exits, _PROXIES_PER_PAGE) if is_slow else exits

    def _memories_of(self, fetch: Fetch) -> tuple[_Memory, _Memory]:
        url = split(fetch.url)
        return self._memories[url_group(url)], self._memories[url.site]
