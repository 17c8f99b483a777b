"""Join the frontier to Scrapy's scheduler on one side, and to the store and the item pipelines on the other."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from crawlproject.crawling.commit_timer import CommitTimer
from crawlproject.crawling.frontier.budget import PageBudget
from crawlproject.crawling.frontier.fetch import Fetch, Fetcher
from crawlproject.crawling.frontier.frontier import Frontier
from crawlproject.crawling.frontier.published import Published
from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.crawling.guard import Guard
from crawlproject.crawling.publishing.publisher import Publisher
from crawlproject.crawling.recrawl.baseline_choice import history_of
from crawlproject.crawling.run_parts import RunParts
from crawlproject.crawling.stall_timer import StallTimer
from crawlproject.crawling.visit_recorder import VisitRecorder
from crawlproject.crawling.walls.watch import WallContext
from crawlproject.records.spider_output import SpiderOutput
from crawlproject.records.visits import Cancelled, FetchResult, Outline, Rejection
from crawlproject.scope.rules import LinkRules
from crawlproject.store.backends.locks import LeaseLostError
from crawlproject.store.pages.results import Item

if TYPE_CHECKING:
    from crawlproject.crawling.frontier.exploring_admission import ExploringAdmission
    from crawlproject.crawling.frontier.focused_admission import FocusedAdmission
    from crawlproject.crawling.frontier.model_answers import ModelAsker
    from crawlproject.crawling.publishing.data_stage import DataStage
    from crawlproject.crawling.recrawl.comparison import Comparison
    from crawlproject.crawling.workers.leader import Leader
    from crawlproject.llm.client import LanguageModel

_PUBLISH_BATCH = 32


class CrawlLoop:
    """Submits the frontier's fetches, commits their results, and publishes the settled pages in order.

    `stored` has the keys of the visits that earlier runs made, and what each costs of `max_pages`.
    """

    def __init__(
        self,
        parts: RunParts,
        rules: LinkRules,
        fetcher: Fetcher,
        recorder: VisitRecorder,
        publisher: Publisher,
        stored: dict[str, int],
        model: LanguageModel | None,
        data_stage: DataStage | None,
    ) -> None:
        spec, journal, progress = parts.spec, parts.journal, parts.job.progress
        self._parts = parts
        self._progress = progress
        self._conversions = parts.conversions
        self._rules = rules
        self._recorder = recorder
        self._publisher = publisher
        self._data_stage = data_stage
        self._examples = data_stage.examples if data_stage else None
        self._guard = Guard(self.abandon)
        self._leader: Leader | None = None
        if spec.workers > 1:
            from crawlproject.crawling.workers import leader

            self._leader = leader.Leader(parts, fetcher, self._guard.run)
        self._fetcher: Fetcher = self._leader or fetcher
        self._asker: ModelAsker | None = None
        focused: Callable[[UrlStates], FocusedAdmission | ExploringAdmission] | None = None
        if parts.job.explores:
            from crawlproject.crawling.frontier import exploring_admission

            focused = partial(exploring_admission.ExploringAdmission, spec, rules)
        elif spec.instruction:
            from crawlproject.crawling.focus_setup import set_up_focus

            is_at_start = sum(stored.values()) <= 1
            self._asker, focused = set_up_focus(parts, rules, model, is_at_start, self._guard, self._advance)
        budget = self.budget = PageBudget(spec.max_pages, progress, stored, journal.recall)
        context = WallContext(
            history_of(parts.database, parts.job), recorder.reused_keys, self._reject, self._retracted
        )
        published = Published(journal.pages.earlier_pages(), journal.pages.earlier_records, journal.recall)
        self.frontier = Frontier(
            spec, rules, progress, budget, self._submit, self._settled, focused, context, published
        )
        self.was_cut_short = False
        # By the keys of their visits.
        self._unpublished: dict[str | None, tuple[Entry, SpiderOutput]] = {}
        # As of the last commit: the items up to this number are known to be no walls.
        self._cleared_items = 0
        self._stall_timer = StallTimer(partial(self._guard.run, self._stalled))
        self._commit_timer = CommitTimer(parts.pool, partial(self._guard.run, self._commit))
        self._wake = asyncio.Event()

    async def run(self) -> None:
        try:
            if self._examples is not None:
                await self._examples.load(self._fetcher)
            self.frontier.advance()
            self._commit()
            while not self._guard.is_closed and (not self._is_idle or self._may_publish):
                await self._wake.wait()
                self._wake.clear()
                await self._publish()
            if self._guard.fault is None:
                await self._conclude()
        finally:
            self.abandon()
            self._conversions.cancel()
            if self._leader is not None:
                self._leader.close()
            self._commit_timer.cancel()
            self._stall_timer.cancel()
        self._guard.raise_fault()

    def halt(self) -> None:
        """Start no new fetch."""
        self.frontier.halt()
        self._fetcher.halt()
        if self._asker:
            self._asker.halt()

    def abandon(self) -> None:
        """Ignore whatever is still in flight."""
        self._guard.is_closed = True
        self.halt()
        self._wake.set()
        if self._examples is not None:
            self._examples.abandon()

    @property
    def _is_idle(self) -> bool:
        return self.frontier.is_idle and not (self._asker and self._asker.is_asking)

    @property
    def _may_learn_profile(self) -> bool:
        """A job that has its `max_items` cannot wait for a full sample: a pipeline may drop rows, and so want more."""
        return self._conversions.has_full_sample or (self._is_idle and self.frontier.limit_reached == "max_items")

    @property
    def _may_publish(self) -> bool:
        has_rows = bool(self._unpublished) and not self.frontier.walls.missed_start
        return has_rows and (self._conversions.is_ready or self._may_learn_profile)

    @property
    def _last_with_room(self) -> int:
        """Pages that settled before earlier ones filled `max_items` are there by timing, so no sample may have them."""
        surplus = self._progress.rows - (self._parts.spec.max_items or self._progress.rows)
        if self._parts.spec.rows == "pages" or not 0 < surplus < len(self._unpublished):
            return self._cleared_items
        page, _ = next(islice(reversed(self._unpublished.values()), surplus, None))
        return page.item or 0

    def _submit(self, fetch: Fetch) -> None:
        request, on_result = self._recorder.conditional(fetch), partial(self._guard.run, self._fetched, fetch)
        if self._leader is not None:
            request = request._replace(room=self.budget.room)
        # Callbacks and spider middlewares need a response.
        if self._examples and not self._rules.has_spider_code and (reading := self._examples.answer(fetch)):
            asyncio.get_running_loop().call_soon(on_result, reading)
        else:
            self._fetcher.submit(request, on_result)

    def _fetched(self, fetch: Fetch, result: FetchResult) -> None:
        if isinstance(result, Cancelled):
            self.frontier.cancelled(fetch)
        else:
            self.frontier.arrived(fetch, self._recorder.record(fetch, result))
        self._changed()

    def _advance(self) -> None:
        self.frontier.advance()
        self._changed()

    def _settled(self, page: Entry, outline: Outline) -> None:
        if outline.is_html and page.visit_key and not page.is_read_again:
            self._conversions.observe(page.url, page.visit_key)
            if self._conversions.has_full_sample and not self._conversions.is_ready:
                # Each page that is read before the profile is known has to be parsed twice.
                self._wake.set()
        if page.item is not None:
            self._unpublished[page.visit_key] = page, outline.spider_output._replace(left_out=(), requests={})

    def _reject(self, rejection: Rejection) -> None:
        self._parts.journal.reject(rejection)
        self._conversions.distrust(rejection.key)

    def _retracted(self, page: Entry) -> None:
        if page.item is not None:
            del self._unpublished[page.visit_key]
        if page.role == "start":
            # Not at once: the frontier is in the middle of a step.
            asyncio.get_running_loop().call_soon(self._guard.run, self.halt)

    def _stalled(self) -> None:
        self.frontier.walls.release_held()
        self._commit()

    def _changed(self) -> None:
        if self._is_idle:
            self._commit()
        else:
            self._commit_timer.start()

    def _commit(self) -> None:
        self._commit_timer.cancel()
        self._parts.journal.commit(self.frontier.url_states.take_changes())
        self._cleared_items = self.frontier.walls.cleared_items
        self._stall_timer.cancel()
        if self.frontier.walls.has_held:
            self._stall_timer.start()
        self._wake.set()

    async def _conclude(self) -> None:
        self.was_cut_short = self.frontier.has_work_left
        self.abandon()
        self.frontier.drain()
        while self.frontier.walls.missed_start and self._unpublished:
            # What a wall links to is not the site.
            page, _ = self._unpublished.popitem()[1]
            page.item = None
            self.frontier.url_states.write(page, "navigation")
        if self.frontier.focused:
            self.frontier.focused.report(self._progress, is_finished=not self.was_cut_short)
        self._commit()
        await self._publish(is_last=True)
        if self._parts.comparison and not self.frontier.missed_start:
            await self._publish_removals(self._parts.comparison)
        self._progress.unmatched_patterns = self._rules.unmatched_patterns()
        self._commit()

    async def _publish(self, is_last: bool = False) -> None:
        """Hand on the committed pages, in order."""
        if not self._conversions.is_ready:
            if self._guard.fault or not (is_last or self._may_learn_profile):
                return
            self._commit()
            await self._conversions.learn()
            self._parts.reader.read_held()
        while not self._guard.fault and (batch := self._next_batch(await self._last_ready(is_last))):
            for item in batch:
                if item.content is None:
                    self._conversions.start(item)
            for item in batch:
                await self._publish_page(item)
            self._guard.run(self._changed)
            await asyncio.sleep(0)

    async def _last_ready(self, is_last: bool) -> int:
        """The number of the last item that may be published. A changed value waits until it is known to be no fault."""
        through = self._cleared_items
        if self._data_stage is None:
            return through
        if self._data_stage.templates is not None:
            through = min(through, self._last_with_room)
        is_over, has_seen_all = is_last or self._is_idle, not (self.was_cut_short or self.frontier.has_work_left)
        ready = await self._data_stage.look_ahead(through, is_over)
        if ready > self._progress.published or not is_over:
            return ready
        self._data_stage.judge(has_seen_all)
        return through

    def _next_batch(self, through: int) -> list[Item]:
        """Only a commit checks the lease, so a process that was frozen may first meet its successor's pages here."""
        batch = list(islice(self._parts.results.pages(self._progress.published, through), _PUBLISH_BATCH))
        if any(item.visit_key not in self._unpublished for item in batch):
            raise LeaseLostError("another process has taken the job over")
        return batch

    async def _publish_page(self, item: Item) -> None:
        page, output = self._unpublished[item.visit_key]
        skip_reason = self._data_stage.skip_reason(item) if self._data_stage else None
        published = skip_reason or await self._publisher.publish(item, output)
        del self._unpublished[item.visit_key]
        self._progress.published = item.number
        if published == page.row_count:
            return
        if isinstance(published, int):
            self.frontier.recount(page, published)
        else:
            self.frontier.retract(page, published)
        if not self._guard.is_closed:
            self.frontier.advance()

    async def _publish_removals(self, comparison: Comparison) -> None:
        with self._parts.journal.bodies.held():
            comparison.conclude(self._rules, self.was_cut_short, self._parts.job.has_gaps)
            self._commit()
        for item in self._parts.results.removals(self._progress.published):
            await self._publisher.publish_removal(item)
            self._progress.published = item.number
