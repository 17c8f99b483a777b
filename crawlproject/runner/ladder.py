"""Fetch each page the cheapest way that works, and remember which way that was."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from crawlproject.frontier.visit_book import Fetch
from crawlproject.model.fetching import Rung, Tool
from crawlproject.model.urls import split
from crawlproject.net.proxies import Proxy, ProxyPool
from crawlproject.scope.templates import template_of

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

# A bot check, a bare 403, or a connection that keeps failing.
Block = Literal["check", "forbidden", "unreachable"]

# Pages in a row that make a habit, or that show the browser to be no help.
_STREAK = 3
_LONGEST_PROBE_GAP = 64
_PROXIES_PER_PAGE = 3
_PROXIES_FOR_A_FIRST_PAGE = 20


@dataclass(slots=True)
class _Memory:
    """Of a site, or of one of its templates."""

    rung: Rung | None = None
    climbs_in_a_row: int = 0
    has_served_cheaply: bool = False
    probe_gap: int = 1
    until_probe: int = 0
    browser_failures_in_a_row: int = 0


class Ladder:
    def __init__(self, spec: JobSpec, proxies: list[Proxy]) -> None:
        tools: list[Tool] = ["http"]
        tools += ["impersonate"] if spec.stealth else []
        tools += ["browser"] if spec.render != "never" else []
        ways = [True] if spec.proxies_all else [False, True] if proxies else [False]
        self._rungs = [Rung(tool, proxied) for tool in tools for proxied in ways]
        self.proxies = ProxyPool(proxies)
        self._memories: defaultdict[str, _Memory] = defaultdict(_Memory)
        self._has_climbed = False

    def place(self, fetch: Fetch) -> None:
        """Choose the rung to start on: what has been needed lately, and now and then the cheapest again."""
        if fetch.rung is not None:
            return
        fetch.rung = self._rungs[0]
        if not self._has_climbed:
            return
        template, site = self._memories_of(fetch)
        habit = template if template.rung else site
        if habit.rung is None:
            return
        if fetch.is_for_page:
            habit.until_probe -= 1
        if habit.until_probe < 0:
            habit.until_probe = habit.probe_gap = min(2 * habit.probe_gap, _LONGEST_PROBE_GAP)
        elif habit.rung.tool == "browser" and not fetch.is_for_page:
            fetch.rung = Rung("http", habit.rung.proxied)
        else:
            fetch.rung = habit.rung

    def choose_proxy(self, fetch: Fetch) -> None:
        """A retry keeps its proxy, unless that is down. The browser stays on one, as each needs its own tabs."""
        if not (fetch.rung and fetch.rung.proxied):
            fetch.proxy = None
        elif fetch.proxy is None or self.proxies.is_down(fetch.proxy):
            fetch.proxy = self.proxies.pick(split(fetch.url).site, not fetch.needs_browser, fetch.blocked_proxies)

    def climb(self, fetch: Fetch, block: Block) -> bool:
        """Move the fetch to another proxy or the next rung. False if none is left that could help."""
        assert fetch.rung is not None
        template, site = self._memories_of(fetch)
        has_worked = site.has_served_cheaply or site.rung is not None
        fetch.document = fetch.unrendered = None
        if fetch.proxy is not None:
            fetch.blocked_proxies += (fetch.proxy,)
            fetch.proxy = None
            allowed = _PROXIES_PER_PAGE if has_worked or block != "forbidden" else _PROXIES_FOR_A_FIRST_PAGE
            if len(fetch.blocked_proxies) < min(allowed, len(self.proxies.proxies)):
                return self._start_over(fetch, block)
        # Where plain HTTP works, a bare 403 is about the page and not about the client.
        may_render = fetch.is_for_page and (block == "check" or (block == "forbidden" and not site.has_served_cheaply))
        failures = template.browser_failures_in_a_row
        may_render = may_render and (failures < _STREAK or failures % _LONGEST_PROBE_GAP == 0)
        for rung in self._rungs[self._rungs.index(fetch.rung) + 1 :]:
            if rung.tool != "browser" or may_render:
                fetch.rung, fetch.blocked_proxies = rung, ()
                return self._start_over(fetch, block)
        template.browser_failures_in_a_row += block == "check"
        return False

    def worked(self, fetch: Fetch) -> None:
        assert fetch.rung is not None
        if fetch.proxy is not None:
            site_name = split(fetch.url).site
            self.proxies.worked(fetch.proxy, site_name)
            # Only now is it clear that they were refused, and not the page.
            for proxy in fetch.blocked_proxies:
                self.proxies.rest(proxy, site_name)
        if not fetch.is_for_page:
            return
        template, site = self._memories_of(fetch)
        for memory in (site, template):
            if fetch.rung == self._rungs[0]:
                memory.rung, memory.climbs_in_a_row, memory.has_served_cheaply = None, 0, True
            elif fetch.block is not None:
                self._has_climbed = True
                memory.climbs_in_a_row += 1
                is_habit = memory.climbs_in_a_row >= _STREAK or not site.has_served_cheaply
                if is_habit and (memory is site or site.rung != fetch.rung):
                    memory.rung = fetch.rung
        if fetch.rung.tool == "browser":
            template.browser_failures_in_a_row = 0

    def _start_over(self, fetch: Fetch, block: Block) -> bool:
        fetch.block, fetch.tries = block, 0
        return True

    def _memories_of(self, fetch: Fetch) -> tuple[_Memory, _Memory]:
        url = split(fetch.url)
        return self._memories[template_of(url)], self._memories[url.site]
