"""Hold back the rows of pages that may be walls, until the pages after them and the checks have decided."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from crawlproject.crawling.frontier.budget import PageBudget
from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.crawling.frontier.routes import Arrival
from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.crawling.walls.checks import Checks, History, Steps
from crawlproject.crawling.walls.evidence import WallEvidence
from crawlproject.crawling.walls.missing import may_be_missing
from crawlproject.crawling.walls.observations import Observation, Observations
from crawlproject.crawling.walls.probes import probe_for
from crawlproject.crawling.walls.review import Review
from crawlproject.crawling.walls.site_stats import SiteStats
from crawlproject.crawling.walls.suspects import Groups, Position, Suspect, WallVerdict
from crawlproject.records.jobs import GONE_STATUSES, Progress, Skip
from crawlproject.records.visits import Outline, Rejection
from crawlproject.scope.rules import LinkRules

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

# A suspect is reviewed after this many more URLs. A doubtful one then still waits for others like it.
_REVIEW_AFTER = 12
_RELEASE_AFTER = 200
_UNCHECKED = WallVerdict("unchecked", "the job was stopped before the page could be checked")


class WallContext(NamedTuple):
    """The job's store, as far as the watch needs it."""

    history: History | None = None
    # Keys of visits that an earlier job made, and so has reviewed. Each is taken out as it is settled.
    reused: set[str] = set()  # noqa: RUF012
    # Is told of each visit that turns out to be no page, and of each page whose row is taken back.
    reject: Callable[[Rejection], None] = lambda rejection: None
    retract: Callable[[Entry], None] = lambda page: None


class WallWatch:
    """Sees each URL as it is settled, and overturns the verdict on those that did not give their own page."""

    def __init__(
        self,
        spec: JobSpec,
        rules: LinkRules,
        progress: Progress,
        url_states: UrlStates,
        budget: PageBudget,
        context: WallContext,
    ) -> None:
        # The start page, once it has turned out to be a wall or missing.
        self.missed_start: Entry | None = None
        self._spec = spec
        self._rules = rules
        self._progress = progress
        self._url_states = url_states
        self._budget = budget
        self._context = context
        self._stats = SiteStats()
        self._checks = Checks(rules, budget, context.history)
        self._evidence = WallEvidence(spec, rules, url_states, self._stats, self._checks)
        self._review = Review(self._evidence)
        self._observations = Observations(self._checks)
        self._groups = Groups()
        self._unreviewed: deque[Suspect] = deque()
        self._held: deque[Suspect] = deque()
        # A page that is new to the site and that a wall led to, such as a status page, belongs to the wall.
        self._new_pages: deque[Entry] = deque(maxlen=_RELEASE_AFTER)
        self._wall_urls: set[str] = set()
        self._steps: Steps[None] | None = None
        self._awaited: Fetch | None = None
        self._items = self._known = 0

    @property
    def cleared_items(self) -> int:
        """The items up to this number may be published."""
        if self.missed_start:
            return 0
        return min((line[0].position.items for line in (self._unreviewed, self._held) if line), default=self._items)

    @property
    def has_held(self) -> bool:
        return bool(self._held)

    def release_held(self) -> None:
        self._held.clear()

    def observe_listing(self, arrival: Arrival) -> None:
        self._stats.has_real_404s |= arrival.visit is not None and arrival.visit.http_status in GONE_STATUSES

    def observe(
        self,
        entry: Entry,
        arrival: Arrival,
        page: Entry | None = None,
        outline: Outline | None = None,
        was_published: bool = False,
    ) -> None:
        """`page` is the record that has the content, if the entry led to any."""
        before = Position(self._stats.url_count, self._items, self._known)
        self._items, self._known = (page and page.item) or self._items, self._url_states.size
        if entry.is_read_again:
            return
        is_reused = page is not None and arrival.visit_key in self._context.reused
        self._context.reused.discard(arrival.visit_key)
        for observation in self._observations.of(entry, arrival, page, outline):
            self._take(observation, before, was_published or (is_reused and not observation.answer.place))

    def _take(self, observation: Observation, before: Position, is_trusted: bool) -> None:
        url, entry, page, answer, visit_keys, is_borrowed = observation
        probe = probe_for(url, self._rules.area.folder)
        self._stats.add(url, probe.pattern, answer, entry.role == "start")
        if self._spec.since and self._stats.urls_by_pattern[probe.pattern] == 2:
            # The next run needs to know what a missing page looks like while the site is well.
            self._checks.send_ahead(probe)
        if is_trusted or (answer.is_named and not (answer.is_notice or answer.place or answer.reason)):
            self._groups.of(answer, None, is_by_place=False).has_original = True
            return
        earlier = self._checks.earlier_answer(url, entry.key, answer.fingerprint)
        if page is not None and earlier is None and self._context.history:
            self._new_pages.append(page)
            if page.parent_url in self._wall_urls:
                self._leave_out(page)
        replaced = earlier if earlier and answer.replaces(earlier) else None
        leads_to_real_page = page is None and not is_borrowed
        is_by_place = answer.place is not None and (leads_to_real_page or not answer.is_temporary)
        group = self._groups.of(answer, replaced, is_by_place)
        group.has_original |= leads_to_real_page and not answer.reason
        is_unchanged = earlier is not None and replaced is None
        self._queue(Suspect(url, entry, page, answer, replaced, visit_keys, probe, group, before, is_unchanged))

    def _queue(self, suspect: Suspect) -> None:
        answer, group, is_own = suspect.answer, suspect.group, suspect.is_own
        group.has_original |= is_own or suspect.is_unchanged or (suspect.is_start and not suspect.earlier)
        # A short page is looked at even if it is unchanged, as an earlier job may have let a soft 404 through.
        if is_own or (suspect.is_unchanged and (answer.place or not answer.is_short)):
            return
        if not suspect.is_unchanged:
            group.add(suspect)
        self._unreviewed.append(suspect)
        if may_be_missing(self._evidence, suspect):
            self._checks.send_ahead(suspect.probe)

    def advance(self, request: Callable[[Fetch], None] | None, is_last: bool) -> bool:
        """Review the suspects that are due. Without `request` no check is made. Returns whether an item was freed."""
        returned = self._progress.returned
        if request is not None:
            self._checks.send(request)
        while self._awaited is None or not self._budget.is_pending(self._awaited.key):
            self._steps = self._steps or self._next_steps(is_last)
            if self._steps is None:
                break
            self._awaited = next(self._steps, None)
            if self._awaited is None:
                self._steps = None
            elif request is not None:
                self._checks.send(request, self._awaited)
            else:
                self._steps.close()
                self._steps = self._awaited = None
        is_over = is_last and not self._unreviewed and returned == self._progress.returned
        while self._held and (is_over or self._is_past(self._held[0], _RELEASE_AFTER)):
            self._held.popleft()
        return self._progress.returned < returned

    def finish(self) -> None:
        """Decide on what is left, without the checks that are still under way."""
        if self._steps is not None:
            self._steps.close()
        self._steps = self._awaited = None
        self.advance(None, is_last=True)
        self._held.clear()
        self._items = sys.maxsize

    @property
    def pending_checks(self) -> int:
        return self._checks.pending_count

    def _next_steps(self, is_last: bool) -> Steps[None] | None:
        if self._unreviewed and (is_last or self._is_past(self._unreviewed[0], _REVIEW_AFTER)):
            return self._decide(self._unreviewed[0])
        return None

    def _decide(self, suspect: Suspect) -> Steps[None]:
        group = suspect.group
        verdict = suspect.verdict or (None if suspect.is_unchanged else group.wall)
        try:
            verdict = verdict or (yield from self._review.verdict_on(suspect))
        except GeneratorExit:
            # A stop came first. The page waits for `resume`, unless nothing speaks against it.
            is_plain = suspect.is_start and not suspect.earlier and len(group.named) <= 1
            verdict = None if is_plain else _UNCHECKED
        if suspect.is_unchanged and verdict and verdict.reason != "soft_404":
            verdict = None
        if verdict and verdict.reason == "wall" and not group.wall:
            group.wall = verdict
            for member in group.members:
                if not member.is_start or member.earlier or member is suspect:
                    self._overturn(member, verdict)
        elif verdict:
            self._overturn(suspect, verdict)
        elif suspect.page and suspect.page.item and self._is_doubtful(suspect):
            self._held.append(suspect)
        self._unreviewed.popleft().forget_links()

    def _is_doubtful(self, suspect: Suspect) -> bool:
        """Whether a few more URLs with its answer would be enough to take it for a wall."""
        if suspect.has_lost_identity or suspect.has_lost_text:
            return True
        if suspect.group.has_original:
            return False
        answer = suspect.answer
        has_twin = sum(member.answer.headline == answer.headline for member in suspect.group.named.values()) > 1
        return has_twin or answer.is_temporary or self._stats.lacks_theme(answer)

    def _overturn(self, suspect: Suspect, verdict: WallVerdict) -> None:
        entry, page = suspect.entry, suspect.page
        is_published = page is not None and page.item is not None and page.item <= self.cleared_items
        if is_published or suspect.verdict == verdict or (suspect.verdict and suspect.earlier):
            return
        suspect.verdict = verdict
        reason, detail = verdict
        if reason == "wall" and suspect.answer.asks_to_sign_in and self._spec.is_signed_in_at(entry.url):
            reason = "credentials_expired"
        for key in suspect.visit_keys:
            self._context.reject(Rejection(key, reason, detail))
        # The end of a redirect may have been judged for itself already.
        if page is not None and (page is entry or page.state != "failed"):
            self._leave_out(page)
            if verdict.reason == "wall":
                self._wall_urls.add(page.url)
                for linked in self._new_pages:
                    if linked.parent_url == page.url and linked.item and linked.item > self.cleared_items:
                        self._leave_out(linked)
        # Its target is the page that it seemed to duplicate, or a place that the detail names.
        entry.target = None
        if verdict is _UNCHECKED:
            entry.reason = entry.detail = None
            self._url_states.write(entry, "waiting")
        elif reason == "sign_in_required":
            self._url_states.skip(entry, Skip(reason))
        else:
            entry.reason, entry.detail = reason, detail
            entry.http_status = None if suspect.answer.place else entry.http_status
            self._url_states.write(entry, "failed")
            self._progress.walled += verdict.reason == "wall"
            self.missed_start = entry if suspect.is_start else self.missed_start

    def _leave_out(self, page: Entry) -> None:
        self._context.retract(page)
        page.item = page.reason = page.target = None
        self._url_states.write(page, "navigation")

    def _is_past(self, suspect: Suspect, distance: int) -> bool:
        return self._stats.url_count - suspect.position.urls >= distance
