"""Have each response parsed by a parser worker, as the job wants it."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.crawling.parsers.pool import ParserPool, Repeated
from crawlproject.crawling.publishing.conversions import Conversions
from crawlproject.records.content import ContentOptions, SiteProfile
from crawlproject.records.errors import PageError
from crawlproject.records.visits import Reading, ReadOrder, Reply, Visit, subject_of
from crawlproject.scope.traps import family_of
from crawlproject.spec.patterns import KeepPatterns

if TYPE_CHECKING:
    from crawlproject.crawling.templates.known import KnownTemplates
    from crawlproject.spec.job_spec import JobSpec

_READS_BEFORE_PROFILE = 4
_MAX_HELD_BYTES = 2**20


class _Task(NamedTuple):
    fetch: Fetch
    reply: Reply
    may_render: bool
    result: asyncio.Future[Reading]


class PageReader:
    """Sends each response to a parser worker, with the job's orders for it.

    A page that is read before the site's profile is known has to be parsed twice, so most are held until then.
    """

    def __init__(
        self,
        spec: JobSpec,
        pool: ParserPool,
        conversions: Conversions,
        known: KnownTemplates | None,
        explores: bool = False,
    ) -> None:
        self._spec = spec
        self._pool = pool
        self._conversions = conversions
        self._known = known
        self._keep = KeepPatterns(spec.keep if known else [])
        self._is_paused = False
        self._is_focused = explores
        if spec.instruction:
            from crawlproject.focus.instructions.parser import asks_for_everything, read_instruction

            self._is_focused = not asks_for_everything(read_instruction(spec.instruction))
        self._render = "always" if spec.renders_all else spec.render
        self._options = Repeated(spec.content_options)
        self._profile = Repeated(None)
        self._held: deque[_Task] = deque()

    @property
    def is_overloaded(self) -> bool:
        return sum(len(task.reply.body) for task in self._held) > _MAX_HELD_BYTES or self._pool.is_busy

    def read(self, fetch: Fetch, reply: Reply, may_render: bool) -> asyncio.Future[Reading]:
        task = _Task(fetch, reply, may_render, asyncio.get_running_loop().create_future())
        if fetch.is_for_page:
            self._held.append(task)
            self.read_held()
        else:
            self._pool.submit("read_sitemap", (fetch.url, reply), partial(self._was_read, task))
        return task.result

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While a template is learned, as each of its pages that is read meanwhile has to be parsed twice."""
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False
        self.read_held()

    def read_held(self) -> None:
        conversions = self._conversions
        while (
            self._held
            and not self._is_paused
            and (
                conversions.is_ready or (not conversions.has_full_sample and self._pool.backlog < _READS_BEFORE_PROFILE)
            )
        ):
            task = self._held.popleft()
            if not task.result.cancelled():
                arguments = (task.fetch.url, task.reply, self._order_for(task))
                is_start = task.fetch.purpose == "start"
                self._pool.submit("read_start" if is_start else "read_page", arguments, partial(self._was_read, task))

    def _order_for(self, task: _Task) -> ReadOrder:
        fetch, spec = task.fetch, self._spec
        render, is_signed_in = self._render if task.may_render else "never", spec.is_signed_in_at(fetch.url)
        if fetch.purpose == "check":
            return ReadOrder(None, None, render=render, is_signed_in=is_signed_in)
        is_example = fetch.purpose == "example"
        options, profile = (None, None) if is_example else self._conversions.settings_for(fetch.url)
        # Should such a page be returned after all, `TemplateStage` extracts from its capture.
        gives_no_row = is_example or not self._keep.admits(fetch.url)
        if profile is not None and profile is not self._profile.value:
            self._profile = Repeated(profile)
        return ReadOrder(
            options and cast(ContentOptions, self._options),
            profile and cast(SiteProfile, self._profile),
            with_words=family_of(subject_of(fetch.key)) is not None,
            render=render,
            is_signed_in=is_signed_in,
            with_features=self._is_focused,
            extraction=None if gives_no_row else self._conversions.extraction_for(fetch.url),
            follows_forwarding=spec.url is None,
            keeps_any_type=fetch.takes_any_type,
            templates=self._known.order_for(fetch.url) if self._known else None,
            with_passages=spec.url is not None and not self._is_focused,
            skips_data=fetch.is_discovered,
            may_be_anchor=fetch.may_be_anchor,
        )

    def _was_read(self, task: _Task, result: Reading | PageError) -> None:
        fetch = task.fetch
        if isinstance(result, PageError):
            result = Reading(
                Visit(fetch.url, "failed", fetch.is_counted, task.reply.status, result.code, result.detail)
            )
        elif fetch.purpose == "check":
            result = result._replace(visit=result.visit._replace(counted=False), capture=None)
        elif fetch.purpose == "example":
            result = result._replace(visit=result.visit._replace(counted=False))
        if not task.result.cancelled():
            task.result.set_result(result)
        self.read_held()
