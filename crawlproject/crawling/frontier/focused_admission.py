"""Admission for a job with an instruction: of the links that the rules allow, the crawl policy chooses."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.admission import Admission
from crawlproject.crawling.frontier.model_answers import ModelAnswers
from crawlproject.crawling.frontier.sitemaps import SitemapQueue
from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.focus.instructions.parser import asks_for_everything, read_instruction
from crawlproject.focus.instructions.queries import Query, describe
from crawlproject.focus.models.questions import ModelQuestion
from crawlproject.focus.policy.allowance import Allowance
from crawlproject.focus.policy.crawl_policy import CrawlPolicy
from crawlproject.focus.policy.report import report_outcome
from crawlproject.records.jobs import Progress, Skip
from crawlproject.records.visits import Outline
from crawlproject.scope.rules import LinkRules
from crawlproject.site.outline import outline as outlines
from crawlproject.site.outline.facts import unpack_facts
from crawlproject.site.outline.nodes import Node

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_NOT_RELEVANT = Skip("not_relevant")
_DUPLICATE = "duplicate_page"
_SITEMAP_BATCHES = 3


def focused_admission_for(
    spec: JobSpec, rules: LinkRules, progress: Progress, consultations: ModelAnswers
) -> Callable[[UrlStates], FocusedAdmission] | None:
    """None for an instruction that asks for all pages, which an ordinary crawl gives."""
    queries = read_instruction(spec.instruction or "")
    progress.understood_as = describe(queries)
    return None if asks_for_everything(queries) else partial(FocusedAdmission, spec, rules, queries, consultations)


def scope_position(rules: LinkRules, url: str) -> outlines.ScopePosition:
    """Another version or language is not ruled out here, as the instruction may ask for it."""
    if (skip := rules.refusal(url)) is None:
        return "inside"
    if rules.refusal(url, may_leave_path=True, is_invited=True):
        return "barred"
    return "inside" if skip.reason == "other_version_or_language" else "beside"


class FocusedAdmission(Admission):
    """Holds every link back until the crawl policy opens it, and returns only the pages that the policy wants."""

    def __init__(
        self,
        spec: JobSpec,
        rules: LinkRules,
        queries: list[Query],
        consultations: ModelAnswers,
        url_states: UrlStates,
    ) -> None:
        super().__init__(spec, rules, url_states)
        self._consultations = consultations
        self._question: ModelQuestion | None = None
        self._outline = outlines.SiteOutline(rules.key, partial(scope_position, rules))
        allowance = Allowance(spec.max_pages, lambda: self._room)
        self._policy = CrawlPolicy(
            spec.instruction or "", queries, self._outline, allowance, consultations.uses_language_model
        )
        self._sitemap_batches = 0
        # By their nodes' keys: links that may yet be opened, and pages that may yet turn out to be wanted.
        self._held: dict[str, Entry] = {}
        self._passed_over: dict[str, Entry] = {}
        # Chosen while the rules still kept them out, such as by a way that was too deep.
        self._chosen: set[str] = set()
        self._changed: list[Node] = []
        # Opened links that have not been checked for redirects yet.
        self._opened: list[Entry] = []
        # What is left of `max_pages` once the start page and all opened links are read.
        self._room = spec.max_pages - 1

    def wants(self, page: Entry, outline: Outline) -> bool:
        node = self._outline.arrive(page.candidate_key or page.key, page.url, page.role == "start")
        page.candidate_key = node.key
        facts, links = unpack_facts(outline.features if node.page is None else None, outline.links)
        is_wanted, self._changed = self._policy.read(node, facts, links, outline.language)
        if not is_wanted:
            self._passed_over[node.key] = page
        return is_wanted

    def from_page(self, page: Entry, outline: Outline, copy_of: str | None) -> list[Entry]:
        if not self._follows_links_of(page):
            return self._open(self._policy.choose_now()) if self._is_list_cut_short() else []
        # A link that is known and no better than before has nothing to add, unless this way to it is shorter.
        fresh, decided = {node.key for node in self._changed}, self._url_states.decided
        keys = ((self._rules.key(url), url) for url in decided.missing(outline.links))
        urls = [url for key, url in keys if key in fresh or self._is_nearer(page.link_depth, key)]
        admitted = super().from_page(page, outline._replace(links=urls), copy_of)
        return admitted + self._open(self._policy.consider(self._changed))

    def from_listing(self, listing_url: str, urls: list[str]) -> list[Entry]:
        changed = self._outline.add_sitemap(urls)
        return super().from_listing(listing_url, urls) + self._open(self._policy.consider(changed, is_from_page=False))

    def sure_links(self, page: Entry, outline: Outline) -> list[Entry]:
        return []

    @property
    def is_asking(self) -> bool:
        return self._question is not None

    def may_read_again(self, key: str) -> bool:
        node = self._outline.nodes.get(key)
        is_passed_over = node is not None and node.key in self._passed_over
        return is_passed_over or self._url_states.state(key) in ("navigation", "waiting")

    def next_batch(self, sitemaps: SitemapQueue, may_ask: bool) -> list[Entry]:
        """When the queue has run dry. Sitemaps cost no page, so a few come first, and the rest after the choice."""
        while True:
            if question := self._question:
                if (answer := self._consultations.answer(question, may_ask)) is None:
                    return []
                self._question = None
                self._policy.apply_answer(question, answer)
            self._sitemap_batches += 1
            reads_sitemaps = self._policy.harvests or self._sitemap_batches <= _SITEMAP_BATCHES
            if entries := (sitemaps.next_batch() if reads_sitemaps else []) or self.next_suspects():
                return entries
            redirected = self._take_redirects()
            if redirected and (entries := self._open(self._policy.consider(redirected, is_from_page=False))):
                return entries
            step = self._policy.next_step()
            if isinstance(step, ModelQuestion):
                self._question = step
            elif not step:
                return sitemaps.next_batch()
            elif entries := self._open(step):
                return entries

    def report(self, progress: Progress, is_finished: bool) -> None:
        report_outcome(self._policy, progress, is_finished)

    def _is_list_cut_short(self) -> bool:
        """Whether `max_pages` is used up while some of `urls` still wait."""
        waiting = self._url_states.waiting
        return self._spec.url is None and waiting > 0 and self._url_states.size - waiting >= self._spec.max_pages

    def _take_redirects(self) -> list[Node]:
        """A link that redirects to a page which has been read never arrives, yet it says where that page belongs."""
        links, self._opened = self._opened, []
        redirects = ((link.key, link.target) for link in links if link.target and link.reason == _DUPLICATE)
        return [node for key, url in redirects for node in self._outline.add_redirect(key, url)]

    def _is_nearer(self, depth: int | None, key: str) -> bool:
        held = self._held.get(key)
        return held is None or (depth is not None and (held.depth is None or depth < held.depth))

    def _passes(self, entry: Entry, may_leave_path: bool) -> bool:
        node = self._outline.nodes.get(entry.key)
        entry.is_invited = node is not None and self._rules.refusal(entry.url) is not None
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
            entry.candidate_key = entry.key
            return super()._admit(entry)
        if self._is_nearer(entry.depth, entry.key) and self._url_states.state(entry.key) in (None, "skipped"):
            self._held[entry.key] = entry
            skip = self._rules.refusal(entry.url) if entry.is_invited else None
            self._url_states.skip(entry, skip or _NOT_RELEVANT, is_provisional=True)
        return False

    def _open(self, nodes: list[Node]) -> list[Entry]:
        entries, copies = [], []
        for node in nodes:
            if page := self._passed_over.pop(node.key, None):
                if page.state == "navigation":
                    entries.append(self._read_again(page))
                elif page.reason == _DUPLICATE:
                    copies.append(page)
            elif (entry := self._held.pop(node.key, None)) is None:
                self._chosen.add(node.key)
            elif entry.key not in self._url_states.decided:
                entry.candidate_key, entry.reason, entry.detail = node.key, None, None
                if super()._admit(entry):
                    entries.append(entry)
                    self._opened.append(entry)
                    self._room -= 1
        # A copy stands in for its original only if that is not wanted itself.
        for page in copies:
            if page.target and self._url_states.state(self._rules.key(page.target)) == "navigation":
                page.reason = page.target = None
                entries.append(self._read_again(page))
        return entries

    def _read_again(self, page: Entry) -> Entry:
        page.is_read_again = True
        self._url_states.write(page, "waiting")
        return page
