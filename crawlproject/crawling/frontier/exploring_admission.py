"""Admission for a job that makes an outline: of the links that the rules allow, the most telling go first."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.admission import Admission
from crawlproject.crawling.frontier.focused_admission import scope_position
from crawlproject.crawling.frontier.sitemaps import SitemapQueue
from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.records.jobs import Progress
from crawlproject.records.visits import Outline
from crawlproject.scope.rules import LinkRules
from crawlproject.site.outline import outline as outlines
from crawlproject.site.outline.exploration import Exploration
from crawlproject.site.outline.facts import unpack_facts

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_MOST_SITEMAP_BATCHES, _MOST_SITEMAP_URLS = 10, 100_000
_MOST_OF_A_FAMILY = 2000


class ExploringAdmission(Admission):
    """Every link waits until the exploration opens it, so the job ends at `max_pages` like any other."""

    is_asking = False

    def __init__(self, spec: JobSpec, rules: LinkRules, url_states: UrlStates) -> None:
        super().__init__(spec, rules, url_states)
        self._outline = outlines.SiteOutline(rules.key, partial(scope_position, rules))
        self._held: dict[str, Entry] = {}
        self._exploration = Exploration(self._outline, lambda node: node.key in self._held)
        self._sitemap_batches = self._sitemap_urls = 0
        self._listed: Counter[tuple[object, ...]] = Counter()
        self._has_unread_sitemaps = False

    def wants(self, page: Entry, outline: Outline) -> bool:
        node = self._outline.arrive(page.candidate_key or page.key, page.url, page.role == "start")
        if node.page is None:
            facts, links = unpack_facts(outline.features, outline.links)
            self._exploration.consider(self._outline.add_page(node, facts, links, outline.language))
        return True

    def from_listing(self, listing_url: str, urls: list[str]) -> list[Entry]:
        taken = urls[: _MOST_SITEMAP_URLS - self._sitemap_urls]
        self._sitemap_urls += len(taken)
        self._has_unread_sitemaps |= len(taken) < len(urls)
        self._exploration.consider(self._outline.add_sitemap(filter(self._is_in_sample, taken)))
        return super().from_listing(listing_url, taken)

    def sure_links(self, page: Entry, outline: Outline) -> list[Entry]:
        return []

    def may_read_again(self, key: str) -> bool:
        return False

    def next_batch(self, sitemaps: SitemapQueue, may_ask: bool) -> list[Entry]:
        """When the queue has run dry. Sitemaps cost no page, so they come first."""
        if entries := sitemaps.next_batch():
            if self._sitemap_batches < _MOST_SITEMAP_BATCHES and self._sitemap_urls < _MOST_SITEMAP_URLS:
                self._sitemap_batches += 1
                return entries
            self._has_unread_sitemaps |= any(entry.parent_url for entry in entries)
        if nodes := self._exploration.next_pages():
            return [self._held.pop(node.key) for node in nodes]
        # Those that the outline left out or took for another spelling of a page, and then those that may be a trap.
        rest, self._held = list(self._held.values()), {}
        return rest or self.next_suspects()

    def report(self, progress: Progress, is_finished: bool) -> None:
        if self._has_unread_sitemaps:
            progress.notes.append(f"Only the first {self._sitemap_urls:,} URLs of the site's sitemaps were read.")

    def _is_in_sample(self, url: str) -> bool:
        """A few pages are chosen here, so the first URLs at one depth of a folder stand for the rest."""
        folders = url.partition("?")[0].rstrip("/").split("/")[:-1]
        self._listed[family := (len(folders), *folders[:4])] += 1
        return self._listed[family] <= _MOST_OF_A_FAMILY

    def _admit(self, entry: Entry) -> bool:
        if super()._admit(entry):
            entry.candidate_key = entry.key
            self._held[entry.key] = entry
        return False
