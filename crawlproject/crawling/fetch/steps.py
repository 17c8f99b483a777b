"""Hold the steps through one listing to the job's limits and to its host's pace."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from crawlproject.crawling.fetch.robots import Robots
from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.net.pacing.pace import Pace
from crawlproject.records.errors import PageError
from crawlproject.urls import is_sign_in_url, without_query

if TYPE_CHECKING:
    from crawlproject.crawling.job_run import JobRun

MAX_STEPS = 500
_STOP_CHECK_SECONDS = 0.25


class JobStoppedError(PageError):
    """The rest of the listing is for `resume`, so what was read of it must not be stored as the page."""


class ListingSteps:
    """Tells the browser whether, and when, it may press a listing's pager once more."""

    def __init__(self, run: JobRun, fetch: Fetch, pace: Pace, robots: Robots) -> None:
        self._run = run
        self._fetch = fetch
        self._pace = pace
        self._robots = robots
        self._links: set[str] = set()
        self._owed = 0

    @property
    def delay(self) -> float:
        return self._pace.delay

    @property
    def follow_actions(self) -> bool:
        """Then the listing may be what they made of it, which a step's address alone would not show."""
        return bool(self._run.spec.actions)

    @property
    def are_signed_in(self) -> bool:
        return self._run.spec.is_signed_in_at(self._fetch.url)

    def is_sign_in(self, url: str) -> bool:
        """Whether it is the address of a sign-in page, and not that of the listing too."""
        logins = set(map(without_query, self._run.spec.login_urls)) - {without_query(self._fetch.url)}
        return without_query(url) in logins or (is_sign_in_url(url) and not is_sign_in_url(self._fetch.url))

    def found(self, links: Iterable[str]) -> None:
        """The pages that a step leads to come before the next step, as they would if it had a URL."""
        spec, entry = self._run.spec, self._fetch.entry
        depth = entry.link_depth if entry else None
        if spec.follows_links and (depth is None or spec.depth is None or depth <= spec.depth):
            new = set(links) - self._links
            self._links |= new
            self._owed += sum(self._run.rules.refusal(link) is None for link in self._run.new_links(new))

    async def take(self, number: int) -> str | None:
        """Wait until that step may be taken, counting from 1. Returns the limit that forbids it, if one does."""
        ready_at = time.monotonic() + self.delay
        while (left := ready_at - time.monotonic()) > 0 and not self._run.is_stopping:
            await asyncio.sleep(min(left, _STOP_CHECK_SECONDS))
        if self._run.is_out_of_time:
            return "max_seconds"
        if self._run.is_stopping:
            raise JobStoppedError("stopped", "the job was stopped")
        if number > MAX_STEPS:
            return f"the limit of {MAX_STEPS} steps"
        return None if self._run.reserve_steps(self._fetch, number, self._owed) else "max_pages"

    def may_request(self, url: str) -> bool:
        """For an address on the listing's own origin, whose robots.txt has been read."""
        if self._run.rules.pattern_refusal(url) is not None:
            return False
        return not self._run.spec.robots or self._robots.is_known_to_allow(url)
