"""Give an entry its final verdict. Entries come in breadth-first order, so no verdict depends on timing."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.admission import Admission
from crawlproject.crawling.frontier.held_pages import HeldPages, ReadPage
from crawlproject.crawling.frontier.published import Published
from crawlproject.crawling.frontier.routes import Arrival
from crawlproject.crawling.frontier.sitemaps import SitemapQueue
from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.crawling.walls.watch import WallWatch
from crawlproject.records.jobs import Progress, Skip
from crawlproject.records.visits import PARTIAL, Outline
from crawlproject.scope.rules import LinkRules
from crawlproject.scope.twins import SOURCE_ENDINGS
from crawlproject.store.spilling import SpillingDict

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_DUPLICATE = Skip("duplicate_page")


class EntryResolver:
    """Decides whether a fetched URL is returned, navigation, skipped or failed, and admits its links."""

    def __init__(
        self,
        spec: JobSpec,
        rules: LinkRules,
        url_states: UrlStates,
        admission: Admission,
        progress: Progress,
        sitemaps: SitemapQueue,
        on_page: Callable[[Entry, Outline], None],
        walls: WallWatch,
        published: Published,
        held: HeldPages,
    ) -> None:
        self._spec = spec
        self._rules = rules
        self._url_states = url_states
        self._progress = progress
        self._on_page = on_page
        self._walls = walls
        self._published = published
        self._held = held
        self.admission = admission
        self.sitemaps = sitemaps
        # The start page or, in a fixed list, the first page that could not be read.
        self.first_miss: Entry | None = None
        self._returned_by_fingerprint = published.urls_by_fingerprint
        self._navigation_by_fingerprint = SpillingDict[bytes, str]()
        self._put_back: set[str] = set()
        self._items = 0

    def settle(self, entry: Entry, arrival: Arrival) -> list[Entry]:
        """Returns the entries that join the queue."""
        visit = arrival.visit
        if entry.role == "listing":
            self._walls.observe_listing(arrival)
            if visit is not None and visit.outcome == "listing":
                if visit.reason == PARTIAL:
                    self.sitemaps.was_cut_off(arrival.url, visit.detail)
                return self._take_listing(arrival.url, Outline.unpack(visit.outline))
            self.sitemaps.was_unreadable(entry, arrival)
            return []
        if arrival.key != entry.key:
            entry.target = arrival.url
        if visit is None or visit.outcome in ("refused", "failed"):
            self._take_miss(entry, arrival)
            self._walls.observe(entry, arrival)
            return self._follow_evidence(entry.key)
        page, outline = self._moved(entry, arrival), Outline.unpack(visit.outline)
        return self._take_page(ReadPage(entry, arrival, page, visit, outline)) + self._follow_evidence(
            entry.key, page.key
        )

    def next_put_off(self) -> list[Entry]:
        """When the queue has run dry: links that were put off because their folder may be another version."""
        if self._held.versions is not None:
            self._held.versions.sample_or_decide()
        return self._follow_evidence()

    def decide_held(self) -> list[Entry]:
        """Give every held page its verdict on the evidence so far. Returns the entries that join the queue."""
        if self._held.versions is not None:
            self._held.versions.give_up()
        joining = self._follow_evidence()
        for read, skip in self._held.take_rest():
            self._decide(read, skip)
        for read, skip in self._held.take_downloads():
            self._decide(read, skip)
        return joining

    def _follow_evidence(self, *settled_keys: str) -> list[Entry]:
        if (versions := self._held.versions) is None:
            return []
        versions.review(settled_keys)
        for read, skip in self._held.take_decided():
            self._decide(read, skip)
        return versions.take_released()

    def restore_unreached(self) -> None:
        for record in self._published.take_unreached():
            page = Entry(-1, self._rules.key(record.url), record.url, record.depth, record.parent_url)
            page.http_status, page.visit_key = record.http_status, record.visit_key
            outline = self._published.outline_of(record)
            page.row_count = outline.spider_output.row_count
            self._return(page)
            self._on_page(page, outline._replace(is_html=False))

    def must_wait(self, entry: Entry, arrival: Arrival) -> bool:
        """A source file goes once to the back of the line if its page is yet to come, as that page may fail."""
        is_page = arrival.visit is not None and arrival.visit.outcome == "page"
        if (
            not is_page
            or entry.role != "page"
            or entry.key in self._put_back
            or not self._may_be_source_twin(arrival.key)
        ):
            return False
        self._put_back.add(entry.key)
        return self.admission.original_of(arrival.key, ("waiting",)) is not None

    def _may_be_source_twin(self, key: str) -> bool:
        return self._spec.url is not None and key.endswith(SOURCE_ENDINGS)

    def _moved(self, entry: Entry, arrival: Arrival) -> Entry:
        """The entry of the page itself, which takes the place of one that redirects to it."""
        page = entry
        if arrival.key != entry.key:
            page = replace(entry, key=arrival.key, target=None)
            if self._url_states.state(arrival.key) == "waiting":
                self._url_states.skip(entry, _DUPLICATE)
            else:
                self._url_states.write(entry, "redirected")
        page.url, page.visit_key = arrival.url, arrival.visit_key
        return page

    def _take_miss(self, entry: Entry, arrival: Arrival) -> None:
        if (visit := arrival.visit) is None:
            self._url_states.skip(entry, arrival.refusal or _DUPLICATE)
            return
        self.first_miss = self.first_miss or entry
        if visit.outcome == "refused":
            self._url_states.skip(entry, Skip(visit.reason or "", detail=visit.detail))
        else:
            entry.http_status, entry.reason, entry.detail = visit.http_status, visit.reason, visit.detail
            self._url_states.write(entry, "failed")

    def _take_page(self, read: ReadPage) -> list[Entry]:
        entry, arrival, page, visit, outline = read
        page.http_status, page.reason, page.detail = visit.http_status, visit.reason, visit.detail
        if page.role == "start" and not page.is_read_again:
            self._take_scope(page, outline, is_listing=visit.outcome == "listing")
        if visit.outcome == "listing":
            self._url_states.write(page, "navigation")
            joining = [] if self._spec.depth == 0 else self._take_listing(page.url, outline)
            self._walls.observe(entry, arrival, page, outline)
            return joining
        original = self._returned_by_fingerprint.get(visit.fingerprint or b"")
        copy_of = None if original == page.url else original
        if self._held.takes(read, is_copy=copy_of is not None):
            self._url_states.write(page, "waiting")
            return self.admission.from_page(page, outline, copy_of)
        was_published = page.visit_key in self._published.awaited
        joining = self.admission.from_page(page, outline, self._judge(read, self._held.copy_of_parent(read)))
        self._walls.observe(entry, arrival, page, outline, was_published)
        return joining

    def _decide(self, read: ReadPage, skip: Skip | None) -> None:
        """For a page that was held. Its links have been followed."""
        was_published = read.page.visit_key in self._published.awaited
        self._judge(read, skip)
        self._walls.observe(read.entry, read.arrival, read.page, read.outline, was_published)

    def _judge(self, read: ReadPage, skip: Skip | None) -> str | None:
        """Write the page's state. Returns the URL of the page that it duplicates."""
        _, _, page, visit, outline = read
        was_published = page.visit_key in self._published.awaited
        if skip is not None and not was_published:
            self._url_states.skip(page, skip)
            return None
        is_ruled_out = page.role == "start" and self._rules.pattern_refusal(page.url) is not None
        output = outline.spider_output
        has_rows = output.has_own_items or (output.row_count > 0 and not outline.is_links_only)
        is_allowed = self._rules.wants(page.url) and not is_ruled_out and has_rows
        page.row_count = output.row_count
        is_wanted = self.admission.wants(page, outline) and is_allowed
        is_unique = was_published or outline.is_links_only or output.has_own_items
        copy_of = None if is_unique else self._copy_of(page, visit.fingerprint or b"", is_wanted)
        if copy_of is not None:
            page.target = copy_of
            self._url_states.skip(page, _DUPLICATE)
        elif was_published or (is_wanted and self._has_room()):
            self._published.awaited.discard(page.visit_key or "")
            self._return(page)
            self._held.was_returned(read)
        else:
            self._url_states.write(page, "waiting" if is_wanted else "navigation")
        if copy_of is None and (page.item or not outline.is_links_only):
            self._on_page(page, outline)
        return copy_of

    def _has_room(self) -> bool:
        return self._progress.rows + len(self._published.awaited) < (self._spec.max_items or math.inf)

    def _return(self, page: Entry) -> None:
        self._items += 1
        page.item = self._items
        self._url_states.write(page, "returned")

    def _copy_of(self, page: Entry, fingerprint: bytes, is_wanted: bool) -> str | None:
        """A wanted page is a duplicate only of one that is returned."""
        original = self._returned_by_fingerprint.get(fingerprint)
        if original is None and not is_wanted and not page.is_read_again:
            original = self._navigation_by_fingerprint.get(fingerprint)
        if original is None and self._may_be_source_twin(page.key):
            original = self.admission.original_of(page.key, ("returned",))
        if original is None:
            (self._returned_by_fingerprint if is_wanted else self._navigation_by_fingerprint)[fingerprint] = page.url
        return original

    def _take_scope(self, start: Entry, outline: Outline, is_listing: bool) -> None:
        self._rules.move_to(start.url, outline.links, outline.language)
        if is_listing:
            # Where a sitemap is kept says nothing about where its pages are.
            self._rules.move_to(self._rules.start.origin + "/", (), None)
        elif self._spec.reads_sitemaps:
            self.sitemaps.look_in_usual_places()
        self._progress.start_url = start.url
        self._progress.scope = self._rules.describe()

    def _take_listing(self, url: str, outline: Outline) -> list[Entry]:
        self.sitemaps.was_read(url, len(outline.links), outline.listings or [])
        return self.admission.from_listing(url, outline.links)
