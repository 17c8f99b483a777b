"""Have each reply read, and send its fetch round again if it turns out to need a browser or another rung."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from crawlproject.frontier.visit_book import Fetch
from crawlproject.model.errors import PageError
from crawlproject.model.jobs import Progress
from crawlproject.model.visits import GOOD_OUTCOMES, Reading, ReadOrder, Reply, Visit, subject_of
from crawlproject.readers.pool import ReaderPool
from crawlproject.runner.conversions import Conversions
from crawlproject.runner.ladder import Ladder
from crawlproject.runner.renders import RenderHistory
from crawlproject.scope.traps import family_of

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

_READS_BEFORE_PROFILE = 4
_MAX_HELD_BYTES = 2**20


class Reader:
    def __init__(
        self,
        spec: JobSpec,
        pool: ReaderPool,
        conversions: Conversions,
        ladder: Ladder,
        progress: Progress,
        guard: Callable[..., None],
        again: Callable[[Fetch], None],
        finish: Callable[[Fetch, Reading | None], None],
        may_render: bool = True,
    ) -> None:
        self._spec = spec
        self._is_steered = False
        if spec.instruction:
            from crawlproject.discover.wishes import read_instruction

            self._is_steered = not read_instruction(spec.instruction).is_everything
        self._pool = pool
        self._conversions = conversions
        self._ladder = ladder
        self._progress = progress
        self._guard = guard
        self._again = again
        self._finish = finish
        self._render = "never" if not may_render else "always" if spec.renders_all else spec.render
        self._history = RenderHistory()
        self._held: deque[tuple[Fetch, Reply]] = deque()

    def take(self, fetch: Fetch, result: Reply | Visit | None) -> None:
        if result is None:
            self._finish(fetch, None)
        elif isinstance(result, Visit):
            self._conclude(fetch, Reading(result))
        elif fetch.is_for_page:
            self._held.append((fetch, result))
            self.read_held()
        else:
            self._pool.submit("read_sitemap", (fetch.url, result), partial(self._guard, self._was_read, fetch, result))

    @property
    def is_overloaded(self) -> bool:
        return sum(len(reply.body) for _, reply in self._held) > _MAX_HELD_BYTES or self._pool.is_busy

    def read_held(self) -> None:
        """A page that is read before the site's profile is known has to be parsed twice, so few are."""
        conversions = self._conversions
        while self._held and (
            conversions.is_ready or (not conversions.has_full_sample and self._pool.backlog < _READS_BEFORE_PROFILE)
        ):
            fetch, reply = self._held.popleft()
            order = ReadOrder(
                *conversions.settings_for(fetch.url),
                with_words=family_of(subject_of(fetch.key)) is not None,
                render=self._render,
                is_signed_in=self._spec.is_signed_in_at(fetch.url),
                with_features=self._is_steered,
                extraction=conversions.extraction_for(fetch.url),
                follows_forwarding=self._spec.url is None,
            )
            if fetch.purpose == "check":
                order = ReadOrder(None, None, render=self._render, is_signed_in=order.is_signed_in)
            done = partial(self._guard, self._was_read, fetch, reply)
            self._pool.submit(
                "read_start" if fetch.purpose == "start" else "read_page", (fetch.url, reply, order), done
            )

    def _was_read(self, fetch: Fetch, reply: Reply, reading: Reading | PageError) -> None:
        self._judge(fetch, reply, reading)
        self.read_held()

    def _judge(self, fetch: Fetch, reply: Reply, reading: Reading | PageError) -> None:
        if isinstance(reading, PageError):
            if reading.code == "blocked" and fetch.rung and self._ladder.climb(fetch, "check"):
                self._again(fetch)
                return
            reading = Reading(Visit(fetch.url, "failed", fetch.is_for_page, reply.status, reading.code, reading.detail))
        doubt = reading.doubt
        if doubt is not None and (doubt.is_certain or self._history.is_worth_rendering(fetch.url, doubt)):
            fetch.document, fetch.tries, fetch.proxy = reply, 0, None
            fetch.unrendered = None if doubt.is_certain or reading.visit.outcome != "page" else reading
            self._again(fetch)
        else:
            self._conclude(fetch, reading)

    def _conclude(self, fetch: Fetch, reading: Reading) -> None:
        visit = reading.visit
        if fetch.rung is not None and visit.outcome in GOOD_OUTCOMES:
            self._ladder.worked(fetch)
        if fetch.unrendered is not None:
            if visit.outcome == "failed" and visit.reason not in ("soft_404", "credentials_expired"):
                self._progress.unrendered += 1
                reading = fetch.unrendered
                # A weak sign proves false so often that it is no reason to need a browser.
                if not (reading.doubt and reading.doubt.is_weak and visit.reason == "browser_missing"):
                    reading = reading._replace(visit=reading.visit.in_part(f"it could not be rendered: {visit.detail}"))
            else:
                reading = self._history.better(fetch.unrendered, reading)
            reading = reading._replace(capture=reading.capture and reading.capture._replace(was_rendered=True))
        elif visit.reason == "browser_missing" and fetch.block is not None and fetch.document is None:
            cause = "a bot check" if fetch.block == "check" else "HTTP 403"
            detail = f"the site answered with {cause}; a browser might get in, but {visit.detail}"
            reading = Reading(visit._replace(reason="blocked", detail=detail))
        fetch.document = fetch.unrendered = None
        self._finish(fetch, reading)
