"""Hold back the rows of pages that may be walls, until the pages after them and the checks have decided."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Callable, Container
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from crawlproject.frontier.ledger import Entry, Ledger
from crawlproject.frontier.routes import Arrival
from crawlproject.frontier.visit_book import Fetch, VisitBook
from crawlproject.frontier.walls.answers import Answer, answer_of
from crawlproject.frontier.walls.checks import Checks, History, Steps
from crawlproject.frontier.walls.probes import Probe, probe_for
from crawlproject.frontier.walls.review import Review
from crawlproject.frontier.walls.survey import SiteSurvey
from crawlproject.frontier.walls.suspects import Group, Suspect, Verdict
from crawlproject.model.jobs import GONE_STATUSES, Progress, Skip
from crawlproject.model.urls import is_sign_in_url, name_of
from crawlproject.model.visits import Outline, Rejection
from crawlproject.scope.rules import LinkRules

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

# A suspect is reviewed after this many more URLs. One that lost its identity then still waits for others like it.
_REVIEW_AFTER = 12
_RELEASE_AFTER = 500
_MOST_GROUPS = 2000
_UNCHECKED = Verdict("unchecked", "the job was stopped before the page could be checked")

_Value = TypeVar("_Value")


class Memory(NamedTuple):
    """The job's store, as far as the watch needs it."""

    history: History | None = None
    # Keys of visits that came from the cache, and so were reviewed by the job that fetched them.
    cached: Container[str] = ()
    # Is told of each visit that turns out to be no page, and of each page whose row is taken back.
    reject: Callable[[Rejection], None] = lambda rejection: None
    retract: Callable[[Entry], None] = lambda page: None


class WallWatch:
    """Sees each URL as it is settled, and overturns the verdict on those that did not give their own page."""

    def __init__(
        self, spec: JobSpec, rules: LinkRules, progress: Progress, ledger: Ledger, book: VisitBook, memory: Memory
    ) -> None:
        # The start page, once it has turned out to be a wall or missing.
        self.missed_start: Entry | None = None
        self._spec = spec
        self._rules = rules
        self._progress = progress
        self._ledger = ledger
        self._book = book
        self._memory = memory
        self._survey = SiteSurvey()
        self._checks = Checks(rules, book, memory.history)
        self._review = Review(spec, rules, ledger, self._survey, self._checks)
        self._groups: OrderedDict[str, Group] = OrderedDict()
        # The answers at the ends of redirects, for the later URLs that lead there and so are not fetched.
        self._targets: OrderedDict[str, Answer] = OrderedDict()
        self._unreviewed: deque[Suspect] = deque()
        self._lingering: deque[Suspect] = deque()
        self._unprobed: deque[Probe] = deque()
        self._steps: Steps[None] | None = None
        self._awaited: Fetch | None = None
        self._items = self._known = 0

    @property
    def cleared_items(self) -> int:
        """The items up to this number may be published."""
        if self.missed_start:
            return 0
        return min((line[0].items_before for line in (self._unreviewed, self._lingering) if line), default=self._items)

    @property
    def has_lingering(self) -> bool:
        return bool(self._lingering)

    def release_lingering(self) -> None:
        self._lingering.clear()

    def observe_listing(self, arrival: Arrival) -> None:
        self._survey.has_real_404s |= arrival.visit is not None and arrival.visit.http_status in GONE_STATUSES

    def observe(
        self,
        entry: Entry,
        arrival: Arrival,
        page: Entry | None = None,
        outline: Outline | None = None,
        was_published: bool = False,
    ) -> None:
        """`page` is the record that has the content, if the entry led to any."""
        items_before, known_before = self._items, self._known
        self._items, self._known = (page and page.item) or self._items, self._ledger.size
        url = arrival.redirects[0].visit.url if arrival.redirects else entry.url
        answer = answer_of(url, [hop.visit for hop in arrival.redirects], arrival.visit, outline)
        if answer.place and arrival.visit is None and (target := self._targets.get(arrival.key)):
            answer = target._replace(place=answer.place, is_temporary=answer.is_temporary)
        if entry.is_read_again or not (answer.place or answer.signature):
            return
        probe = probe_for(url, self._rules.area.folder)
        self._survey.add(url, probe.pattern, answer, entry.role == "start")
        if self._spec.since and self._survey.urls_by_pattern[probe.pattern] == 2:
            # The next run needs to know what a missing page looks like while the site is well.
            self._unprobed.append(probe)
        visit_keys = [hop.key for hop in arrival.redirects] + [arrival.visit_key] * (page is not None)
        earlier = self._checks.earlier_answer(url, entry.key, answer.fingerprint)
        is_replaced = earlier is not None and answer.replaces(earlier)
        group = self._group_of(answer)
        suspect = Suspect(
            entry,
            page,
            answer,
            earlier if is_replaced else None,
            visit_keys,
            probe,
            group,
            self._survey.url_count,
            items_before,
            known_before,
        )
        is_trusted = was_published or (page is not None and arrival.visit_key in self._memory.cached)
        if is_trusted or (earlier and not is_replaced) or _is_own(suspect):
            group.has_original = True
            return
        if answer.place and page:
            if self._is_real_page(page, answer, entry):
                suspect.page, group.has_original = None, True
                visit_keys.pop()
            _remember(self._targets, arrival.key, answer)
        group.has_original |= (suspect.is_start and not is_replaced) or (answer.signature is None and not answer.reason)
        group.add(suspect)
        self._unreviewed.append(suspect)

    def advance(self, request: Callable[[Fetch], None] | None, is_last: bool) -> bool:
        """Review the suspects that are due. Without `request` no check is made. Returns whether an item was freed."""
        returned = self._progress.returned
        while self._awaited is None or not self._book.is_pending(self._awaited.key):
            self._steps = self._steps or self._next_steps(is_last)
            if self._steps is None:
                break
            self._awaited = next(self._steps, None)
            if self._awaited is None:
                self._steps = None
            elif request is not None:
                request(self._awaited)
            else:
                self._steps.close()
                self._steps = self._awaited = None
        is_over = is_last and not self._unreviewed and returned == self._progress.returned
        while self._lingering and (is_over or self._is_past(self._lingering[0], _RELEASE_AFTER)):
            self._lingering.popleft()
        return self._progress.returned < returned

    def finish(self, items: int) -> None:
        """Decide on what is left, without the checks that are still under way. `items` is the last item's number."""
        if self._steps is not None:
            self._steps.close()
        self._steps = self._awaited = None
        self._unprobed.clear()
        self.advance(None, is_last=True)
        self._lingering.clear()
        self._items = items

    @property
    def pending_checks(self) -> int:
        return int(self._awaited is not None and self._book.is_pending(self._awaited.key))

    def _next_steps(self, is_last: bool) -> Steps[None] | None:
        if self._unreviewed and (is_last or self._is_past(self._unreviewed[0], _REVIEW_AFTER)):
            return self._decide(self._unreviewed[0])
        return self._learn(self._unprobed.popleft()) if self._unprobed else None

    def _learn(self, probe: Probe) -> Steps[None]:
        yield from self._checks.probe(probe)

    def _decide(self, suspect: Suspect) -> Steps[None]:
        group = suspect.group
        verdict = suspect.verdict or group.wall
        try:
            verdict = verdict or (yield from self._review.verdict_on(suspect))
        except GeneratorExit:
            # A stop came first. What looks like no other page is let through.
            verdict = _UNCHECKED if suspect.earlier or len(group.named) > 1 else None
        if verdict and verdict.reason == "wall" and not group.wall:
            group.wall = verdict
            for member in group.members:
                if not member.is_start or member.earlier or member is suspect:
                    self._overturn(member, verdict)
        elif verdict:
            self._overturn(suspect, verdict)
        elif suspect.page and suspect.page.item and suspect.has_lost_identity:
            self._lingering.append(suspect)
        self._unreviewed.popleft()

    def _overturn(self, suspect: Suspect, verdict: Verdict) -> None:
        entry, page = suspect.entry, suspect.page
        is_published = page is not None and page.item is not None and page.item <= self.cleared_items
        if is_published or suspect.verdict == verdict or (suspect.verdict and suspect.earlier):
            return
        suspect.verdict = verdict
        reason, detail = verdict
        if reason == "wall" and suspect.answer.asks_to_sign_in and self._spec.is_signed_in_at(entry.url):
            reason = "credentials_expired"
        for key in suspect.visit_keys:
            self._memory.reject(Rejection(key, reason, detail))
        if page is not None:
            self._memory.retract(page)
            page.item = None
            if page is not entry:
                page.reason = page.target = None
                self._ledger.write(page, "navigation")
        # Its target is the page that it seemed to duplicate, or a place that the detail names.
        entry.target = None
        if verdict is _UNCHECKED:
            entry.reason = entry.detail = None
            self._ledger.write(entry, "waiting")
        elif reason == "sign_in_required":
            self._ledger.skip(entry, Skip(reason))
        else:
            entry.reason, entry.detail = reason, detail
            entry.http_status = None if suspect.answer.place else entry.http_status
            self._ledger.write(entry, "failed")
            self._progress.walled += verdict.reason == "wall"
            self.missed_start = entry if suspect.is_start else self.missed_start

    def _group_of(self, answer: Answer) -> Group:
        identity = answer.wording or answer.place or ""
        group = self._groups.get(identity) or Group()
        _remember(self._groups, identity, group)
        return group

    def _is_real_page(self, page: Entry, answer: Answer, entry: Entry) -> bool:
        """Whether the end of a redirect is a page in its own right, whatever the redirect means."""
        if answer.asks_to_sign_in or entry.role == "start":
            return False
        earlier = self._checks.earlier_answer(page.url, page.key, answer.fingerprint)
        is_linked = entry.state == "skipped"
        return not Answer(None, False, *answer[2:]).replaces(earlier) if earlier else is_linked

    def _is_past(self, suspect: Suspect, distance: int) -> bool:
        return self._survey.url_count - suspect.position >= distance


def _is_own(suspect: Suspect) -> bool:
    """A wall does not carry the name of the page that it stands for."""
    answer, signature = suspect.answer, suspect.answer.signature
    if signature is None or not signature.is_named or answer.asks_to_sign_in or answer.reason or suspect.is_start:
        return False
    if answer.place:
        has_kept_name = name_of(suspect.entry.key).rpartition("-")[2] == name_of(answer.place).rpartition("-")[2]
        return has_kept_name or not (answer.is_temporary or suspect.earlier)
    if signature.form == "name" and is_sign_in_url(suspect.entry.url):
        return False
    earlier = suspect.earlier and suspect.earlier.signature
    return not earlier or earlier.headline == signature.headline


def _remember(known: OrderedDict[str, _Value], key: str, value: _Value) -> None:
    known[key] = value
    known.move_to_end(key)
    if len(known) > _MOST_GROUPS:
        known.popitem(last=False)
