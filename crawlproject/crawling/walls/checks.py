"""The extra requests that test a suspicion. They are stored like visits, and use up no `max_pages`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator
from typing import Protocol, TypeVar

from crawlproject.crawling.frontier.budget import PageBudget
from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.crawling.walls.answers import Answer, answer_of, leads_away
from crawlproject.crawling.walls.probes import NotFoundProbe
from crawlproject.records.visits import CHECK_PREFIX, Visit
from crawlproject.scope.rules import LinkRules
from crawlproject.urls import split

_MOST_HOPS = 5
_MOST_PROBES_A_SITE = 50

_Result = TypeVar("_Result")
# Work that pauses for requests. It yields each fetch that it needs, and goes on once that is in the page budget.
Steps = Generator[Fetch, None, _Result]


class History(Protocol):
    """What earlier jobs like this one found."""

    def visit(self, key: str) -> Visit | None: ...
    def check(self, key: str) -> Visit | None: ...
    def pages_under(self, prefix: str) -> list[str]: ...


class Checks:
    """Makes the extra requests, and looks up what the same URLs gave in earlier jobs."""

    def __init__(self, rules: LinkRules, budget: PageBudget, history: History | None) -> None:
        self._rules = rules
        self._budget = budget
        self._history = history
        self._probe_urls: dict[str, str] = {}
        self._probe_answers: dict[str, Answer] = {}
        self._probe_counts: Counter[str] = Counter()
        self._ahead: list[Fetch] = []
        self._sent: set[str] = set()

    def ask(self, url: str, label: str) -> Steps[Answer]:
        """What the URL gives now. A label that was used before gives the answer of that time."""
        redirects: list[Visit] = []
        target = url
        while True:
            key = _key(label, len(redirects))
            while (visit := self._budget.visit(key)) is None:
                yield Fetch(key, target, "check")
            if visit.outcome != "redirect":
                return answer_of(url, redirects, visit)
            redirects.append(visit)
            target = visit.detail or ""
            is_on_site = split(target).site == split(url).site and not self._rules.pattern_refusal(target)
            if leads_away(url, target) or not is_on_site or len(redirects) == _MOST_HOPS:
                return answer_of(url, redirects, None)

    def probe(self, probe: NotFoundProbe) -> Steps[Answer | None]:
        """What the site gives for a URL that cannot exist. It is asked once for each pattern."""
        if probe.url is None:
            return None
        if probe.pattern not in self._probe_answers and (url := self._probe_url(probe)):
            self._probe_answers[probe.pattern] = yield from self.ask(url, probe.pattern)
        return self._probe_answers.get(probe.pattern)

    def send_ahead(self, probe: NotFoundProbe) -> None:
        """Have the probe's request made beside the others, before anything waits for it."""
        if probe.pattern not in self._probe_urls and (url := self._probe_url(probe)):
            self._ahead.append(Fetch(_key(probe.pattern, 0), url, "check"))

    def send(self, request: Callable[[Fetch], None], awaited: Fetch | None = None) -> None:
        ahead, self._ahead = self._ahead, []
        for fetch in filter(None, [*ahead, awaited]):
            if self._budget.visit(fetch.key) is None and not self._budget.is_pending(fetch.key):
                self._sent.add(fetch.key)
                request(fetch)

    @property
    def pending_count(self) -> int:
        self._sent = set(filter(self._budget.is_pending, self._sent))
        return len(self._sent)

    def _probe_url(self, probe: NotFoundProbe) -> str | None:
        """That of the pattern's first probe."""
        if probe.url is not None and probe.pattern not in self._probe_urls:
            site = split(probe.url).site
            if self._probe_counts[site] < _MOST_PROBES_A_SITE and not self._rules.pattern_refusal(probe.url):
                self._probe_counts[site] += 1
                self._probe_urls[probe.pattern] = probe.url
        return probe.url and self._probe_urls.get(probe.pattern)

    def earlier_probe(self, probe: NotFoundProbe) -> Answer | None:
        """What it gave in the last job that met no wall."""
        redirects: list[Visit] = []
        while self._history and (visit := self._history.check(_key(probe.pattern, len(redirects)))):
            if visit.outcome != "redirect":
                return answer_of((redirects or [visit])[0].url, redirects, visit)
            redirects.append(visit)
        # A redirect that only mends the address, and was not followed, says nothing.
        answer = answer_of(redirects[0].url, redirects, None) if redirects else None
        return answer if answer and answer.place else None

    def earlier_answer(self, url: str, key: str, fingerprint: bytes | None) -> Answer | None:
        """What the URL last gave in an earlier job. A page with that fingerprint is not unpacked."""
        if self._history is None:
            return None
        redirects: list[Visit] = []
        visit = self._history.visit(key)
        while visit and visit.outcome == "redirect" and len(redirects) < _MOST_HOPS:
            redirects.append(visit)
            visit = self._history.visit(self._rules.key(visit.detail or ""))
        if visit and visit.fingerprint == fingerprint:
            visit = visit._replace(outline=None)
        return answer_of(url, redirects, visit) if visit or redirects else None

    def earlier_pages(self, prefix: str) -> list[str]:
        return self._history.pages_under(prefix) if self._history else []


def _key(label: str, hop: int) -> str:
    return f"{CHECK_PREFIX}{hop} {label}"
