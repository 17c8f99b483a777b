"""Admission for a job with an instruction: of the links that the rules allow, the guide chooses which to open."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from crawlproject.discover.facts import LinkFacts, unpack_facts
from crawlproject.discover.guide import Guide
from crawlproject.discover.leads import Lead
from crawlproject.discover.outcome import report_outcome
from crawlproject.discover.questions import Consultation
from crawlproject.discover.survey import Standing
from crawlproject.discover.wishes import Wishes, read_instruction
from crawlproject.frontier.admission import Admission
from crawlproject.frontier.consultations import Consultations
from crawlproject.frontier.ledger import Entry, Ledger
from crawlproject.frontier.sitemaps import SitemapQueue
from crawlproject.model.jobs import Progress, Skip
from crawlproject.model.visits import Outline
from crawlproject.scope.rules import LinkRules

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

_NOT_RELEVANT = Skip("not_relevant")


def steering_for(
    spec: JobSpec, rules: LinkRules, progress: Progress, consultations: Consultations
) -> Callable[[Ledger], Steering] | None:
    """None for an instruction that asks for all pages, which an ordinary crawl gives."""
    wishes = read_instruction(spec.instruction or "")
    progress.understood_as = wishes.describe()
    return None if wishes.is_everything else partial(Steering, spec, rules, wishes, consultations)


class Steering(Admission):
    def __init__(
        self, spec: JobSpec, rules: LinkRules, wishes: Wishes, consultations: Consultations, ledger: Ledger
    ) -> None:
        super().__init__(spec, rules, ledger)
        self._consultations = consultations
        self._question: Consultation | None = None
        may_focus = spec.scope == "path" and not spec.include
        self._guide = Guide(spec.instruction or "", wishes, self._locate, consultations.uses_language_model, may_focus)
        # By their leads' keys: links that may yet be opened, and pages that may yet turn out to be wanted.
        self._held: dict[str, Entry] = {}
        self._passed_over: dict[str, Entry] = {}
        # Chosen while the rules still kept them out, such as by a way that was too deep.
        self._chosen: set[str] = set()
        self._link_facts: dict[str, LinkFacts] = {}

    def wants(self, page: Entry, outline: Outline) -> bool:
        facts, links = unpack_facts(outline.features, outline.links)
        key = page.lead_key = page.lead_key or page.key
        is_wanted, self._link_facts = self._guide.read(
            key, page.url, facts, links, outline.language, page.role == "start"
        )
        if not is_wanted:
            self._passed_over[key] = page
        return is_wanted

    def from_page(self, page: Entry, outline: Outline, copy_of: str | None) -> list[Entry]:
        if not self._follows_links_of(page):
            return []
        links = [(self._rules.key(url), url, facts) for url, facts in self._link_facts.items()]
        changed = self._guide.sight(links)
        # A link that is known and no better than before has nothing to add, unless this way to it is shorter.
        fresh = {lead.key for lead in changed}
        urls = [url for key, url, _ in links if key in fresh or self._is_nearer(page.link_depth, key)]
        admitted = super().from_page(page, outline._replace(links=urls), copy_of)
        return admitted + self._open(self._guide.take_sure(changed))

    def from_listing(self, listing_url: str, urls: list[str]) -> list[Entry]:
        changed = self._guide.sight(
            [(self._rules.key(url), url, LinkFacts("sitemap")) for url in urls], is_sitemap=True
        )
        return super().from_listing(listing_url, urls) + self._open(self._guide.take_sure(changed))

    def sure_links(self, page: Entry, outline: Outline) -> list[Entry]:
        return []

    @property
    def is_asking(self) -> bool:
        return self._question is not None

    def may_read_again(self, key: str) -> bool:
        return self._ledger.state(key) in ("navigation", "waiting")

    def next_batch(self, sitemaps: SitemapQueue, may_ask: bool) -> list[Entry]:
        """When the queue has run dry: what promises something, then sitemaps, then what is worth a look."""
        while True:
            step: list[Lead] | Consultation
            if question := self._question:
                if (answer := self._consultations.answer(question, may_ask)) is None:
                    return []
                self._question, step = None, self._guide.hear(question, answer)
            elif not (step := self._guide.next_promising()):
                if entries := sitemaps.next_batch() or self.next_suspects():
                    return entries
                if not (step := self._guide.next_gambles()):
                    return []
            if isinstance(step, Consultation):
                self._question = step
            elif entries := self._open(step):
                return entries

    def report(self, progress: Progress, is_finished: bool) -> None:
        report_outcome(self._guide, progress, is_finished)

    def _locate(self, url: str) -> Standing:
        if self._rules.refusal(url) is None:
            return "inside"
        return "barred" if self._rules.refusal(url, may_leave_path=True, is_invited=True) else "beside"

    def _is_nearer(self, depth: int | None, key: str) -> bool:
        held = self._held.get(key)
        return held is None or (depth is not None and (held.depth is None or depth < held.depth))

    def _passes(self, entry: Entry, may_leave_path: bool) -> bool:
        lead = self._guide.survey.leads.get(entry.key)
        entry.is_invited = lead is not None and (lead.is_adopted or not lead.is_inside)
        return super()._passes(entry, may_leave_path)

    def _skip_as_out_of_reach(self, entry: Entry, reason: str) -> None:
        """Pages are not read level by level here, so a shorter way may yet be found."""
        if reason == "depth":
            self._skip_for_now(entry, Skip(reason))
        else:
            super()._skip_as_out_of_reach(entry, reason)

    def _admit(self, entry: Entry) -> bool:
        """Every link is held back at first. `_open` lets the chosen ones in."""
        if entry.key in self._chosen:
            self._chosen.remove(entry.key)
            entry.lead_key = entry.key
            return super()._admit(entry)
        if self._is_nearer(entry.depth, entry.key) and self._ledger.state(entry.key) in (None, "skipped"):
            self._held[entry.key] = entry
            skip = self._rules.refusal(entry.url) if entry.is_invited else None
            self._ledger.skip(entry, skip or _NOT_RELEVANT, is_provisional=True)
        return False

    def _open(self, leads: list[Lead]) -> list[Entry]:
        entries = []
        for lead in leads:
            if page := self._passed_over.pop(lead.key, None):
                if page.state == "navigation":
                    page.is_read_again = True
                    self._ledger.write(page, "waiting")
                    entries.append(page)
            elif (entry := self._held.pop(lead.key, None)) is None:
                self._chosen.add(lead.key)
            elif entry.key not in self._ledger.decided:
                entry.lead_key, entry.reason, entry.detail = lead.key, None, None
                if super()._admit(entry):
                    entries.append(entry)
        return entries
