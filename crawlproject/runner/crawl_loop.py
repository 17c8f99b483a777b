"""Moves a job's fetches from the frontier through the network and the readers to the store and the output."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from crawlproject.frontier.frontier import Frontier
from crawlproject.frontier.ledger import Entry
from crawlproject.frontier.published import Published
from crawlproject.frontier.visit_book import Fetch, VisitBook
from crawlproject.frontier.walls.watch import Memory
from crawlproject.model.errors import PageError
from crawlproject.model.jobs import Job
from crawlproject.model.pages import Row
from crawlproject.model.visits import Outline, Rejection, Reply, Visit
from crawlproject.readers.pool import ReaderPool
from crawlproject.runner.baseline_choice import history_of
from crawlproject.runner.conversions import Conversions
from crawlproject.runner.fetcher import Equipment
from crawlproject.runner.guard import Guard
from crawlproject.runner.ladder import Ladder
from crawlproject.runner.likeness import save_likeness
from crawlproject.runner.supply import Supply
from crawlproject.scope.rules import LinkRules
from crawlproject.store.database import Database
from crawlproject.store.journal import Journal, Retry
from crawlproject.store.locks import LeaseLostError
from crawlproject.store.results import Item, Results

if TYPE_CHECKING:
    from crawlproject.frontier.consultations import Adviser
    from crawlproject.model.spec import JobSpec
    from crawlproject.net.language_model import LanguageModel
    from crawlproject.runner.comparison import Comparison

# The most work that a kill can lose.
_COMMIT_SECONDS = 0.05
# With readers to spare the network is the limit, and a long commit would hold up the next requests.
_EARLY_COMMIT_SECONDS = 0.01
_FEW_TASKS = 6
_PUBLISH_BATCH = 32
# A row that waits for more evidence is let go when no page has come for this long.
_STALL_SECONDS = 5


class CrawlLoop:
    def __init__(
        self,
        database: Database,
        job: Job,
        spec: JobSpec,
        rules: LinkRules,
        pool: ReaderPool,
        ladder: Ladder,
        retry: Retry,
        send: Callable[[Fetch], None],
        model: LanguageModel | None = None,
    ) -> None:
        self._guard = Guard(self.abandon)
        self._spec = spec
        self._pool = pool
        self._job = job
        self._progress = job.progress
        self._rules = rules
        self._journal = Journal(database, job)
        self._results = Results(database, job)
        stored = self._journal.reopen(retry)
        book = VisitBook(spec.max_pages, job.progress, stored, self._journal.recall)
        save_likeness(database, job, spec)
        self.conversions = Conversions(spec, pool, self._journal, self._results)
        self._comparison: Comparison | None = None
        if spec.since:
            from crawlproject.runner import comparison

            self._comparison = comparison.Comparison(database, job, spec, pool, self.conversions, self._journal)
        equipment = Equipment(database, job, spec, pool, self.conversions, ladder, send, self._guard.run)
        self._supply = Supply(equipment, self._journal, self._arrived)
        self._adviser: Adviser | None = None
        steering = None
        if spec.instruction:
            from crawlproject.frontier import consultations
            from crawlproject.frontier.steering import steering_for

            self._adviser = consultations.Adviser(model, partial(self._guard.run, self._supply.record))
            asking = consultations.Consultations(book, stored, model is not None, self._adviser.ask)
            steering = steering_for(spec, rules, job.progress, asking)
        memory = Memory(history_of(database, job), self._supply.reused_keys, self._reject, self._retracted)
        published = Published(self._journal.pages.earlier_pages(), self._journal.pages.earlier_records)
        self.frontier = Frontier(
            spec, rules, job.progress, book, self._supply.submit, self._page_settled, steering, memory, published
        )
        self.was_cut_short = False
        self._unpublished: dict[str, Entry] = {}
        # As of the last commit: the items up to this number are known to be no walls.
        self._cleared_items = 0
        self._stall_timer: asyncio.TimerHandle | None = None
        self._leaving: Item | None = None
        self._commit_timer: asyncio.TimerHandle | None = None
        self._wake = asyncio.Event()

    async def run(self, emit: Callable[[Row], Awaitable[None]]) -> None:
        try:
            self.frontier.advance()
            self._supply.pump()
            self._commit()
            while not self._guard.is_closed and (not self.frontier.is_idle or self._may_publish()):
                await self._wake.wait()
                self._wake.clear()
                await self._publish(emit)
            if self._guard.fault is None:
                self.was_cut_short = self.frontier.has_work_left
                self.abandon()
                self.frontier.drain()
                if self.frontier.walls.missed_start:
                    self._withdraw_all()
                if self.frontier.steering:
                    self.frontier.steering.report(self._progress, is_finished=not self.was_cut_short)
                self._commit()
                await self._publish(emit, is_last=True)
                if self._comparison and not self.frontier.missed_start:
                    await self._publish_removals(self._comparison, emit)
                self._progress.unmatched_patterns = self._rules.unmatched_patterns()
                self._commit()
        finally:
            self.abandon()
            self.conversions.cancel()
            self._supply.close()
            self._cancel_commit()
            self._watch_for_stall(is_over=True)
        self._guard.raise_fault()

    def answered(self, fetch: Fetch, result: Reply | PageError | None) -> None:
        self._guard.run(self._supply.answered, fetch, result)

    def drop(self, url: str, error: PageError) -> None:
        """A page that was on its way out could not be converted."""
        self.frontier.retract(self._unpublished[url], error)
        self._changed()

    async def compare(self, row: Row) -> None:
        """Give the row that is on its way out its `change` and `diff`, unless it has them."""
        if self._comparison and self._leaving and "change" not in row:
            await self._comparison.mark(self._leaving, row)

    def halt(self) -> None:
        self.frontier.halt()
        self._supply.halt()
        if self._adviser:
            self._adviser.halt()

    def abandon(self) -> None:
        """Ignore whatever is still in flight."""
        self._guard.is_closed = True
        self.halt()
        self._wake.set()

    def _arrived(self, fetch: Fetch, visit: Visit | None) -> None:
        self.frontier.arrived(fetch, visit)
        self._changed()

    def _page_settled(self, page: Entry, outline: Outline) -> None:
        if outline.is_html and page.visit_key and not page.is_read_again:
            self.conversions.observe(page.url, page.visit_key)
            if self.conversions.has_full_sample and not self.conversions.is_ready:
                # Each page that is read before the profile is known has to be parsed twice.
                self._wake.set()
        if page.item is not None:
            self._unpublished[page.url] = page

    def _reject(self, rejection: Rejection) -> None:
        self._journal.reject(rejection)
        self.conversions.distrust(rejection.key)

    def _retracted(self, page: Entry) -> None:
        if page.item is not None:
            del self._unpublished[page.url]
        if page.role == "start":
            # Not at once: the frontier is in the middle of a step.
            asyncio.get_running_loop().call_soon(self._guard.run, self.halt)

    def _withdraw_all(self) -> None:
        """What a wall links to is not the site."""
        while self._unpublished:
            _, page = self._unpublished.popitem()
            page.item = None
            self.frontier.ledger.write(page, "navigation")

    def _watch_for_stall(self, is_over: bool = False) -> None:
        if self._stall_timer is not None:
            self._stall_timer.cancel()
            self._stall_timer = None
        if self.frontier.walls.has_lingering and not is_over:
            self._stall_timer = asyncio.get_running_loop().call_later(_STALL_SECONDS, self._guard.run, self._stalled)

    def _stalled(self) -> None:
        self.frontier.walls.release_lingering()
        self._commit()

    def _changed(self) -> None:
        self._supply.pump()
        if self.frontier.is_idle:
            self._commit()
        elif self._commit_timer is None:
            self._commit_after(_EARLY_COMMIT_SECONDS, self._commit_unless_busy)

    def _commit_after(self, seconds: float, commit: Callable[[], None]) -> None:
        self._commit_timer = asyncio.get_running_loop().call_later(seconds, self._guard.run, commit)

    def _commit_unless_busy(self) -> None:
        if self._pool.backlog > _FEW_TASKS:
            self._commit_after(_COMMIT_SECONDS - _EARLY_COMMIT_SECONDS, self._commit)
        else:
            self._commit()

    def _commit(self) -> None:
        self._cancel_commit()
        self._journal.commit(self.frontier.ledger.take_changes())
        self._cleared_items = self.frontier.walls.cleared_items
        self._watch_for_stall()
        self._wake.set()

    def _cancel_commit(self) -> None:
        if self._commit_timer is not None:
            self._commit_timer.cancel()
            self._commit_timer = None

    def _may_publish(self) -> bool:
        has_rows = bool(self._unpublished) and not self.frontier.walls.missed_start
        return has_rows and (self.conversions.is_ready or self.conversions.has_full_sample)

    async def _publish(self, emit: Callable[[Row], Awaitable[None]], is_last: bool = False) -> None:
        """Hand on the committed rows, in order."""
        if not self.conversions.is_ready:
            if self._guard.fault or not (is_last or self.conversions.has_full_sample):
                return
            self._commit()
            await self.conversions.learn()
            self._guard.run(self._supply.read_held)
        while not self._guard.fault and (batch := self._next_batch()):
            for item in batch:
                if item.content is None:
                    self.conversions.start(item)
            for item in batch:
                await self._hand_on(item, emit)
            self._guard.run(self._changed)
            await asyncio.sleep(0)

    def _next_batch(self) -> list[Item]:
        """Only a commit checks the lease, so a process that was frozen may first meet its successor's pages here."""
        items = self._results.pages(self._progress.published, self._cleared_items)
        batch = list(islice(items, _PUBLISH_BATCH))
        if any(item.url not in self._unpublished for item in batch):
            raise LeaseLostError("another process has taken the job over")
        return batch

    async def _hand_on(self, item: Item, emit: Callable[[Row], Awaitable[None]]) -> None:
        self._leaving = item
        row: Row = {}
        is_known = self._comparison and item.content and self._comparison.is_surely_unchanged(item)
        if not (is_known and self._spec.changes_only):
            row = item.row()
            await emit(row)
        if self._unpublished.pop(item.url).item is not None:
            # It may not have come as far as the pipeline that compares.
            await self.compare(row)
            if not self._spec.hides(row):
                self._journal.pages.add(item, row.get("change"))
        self._progress.published = item.number

    async def _publish_removals(self, comparison: Comparison, emit: Callable[[Row], Awaitable[None]]) -> None:
        with self._journal.bodies.held():
            comparison.conclude(self._rules, self.was_cut_short, self._job.has_gaps)
            self._commit()
        for item in self._results.items(self._progress.published):
            if item.change == "removed":
                await emit(item.row())
                self._journal.pages.add(item, item.change)
                self._progress.published = item.number
