"""Which of the URLs that a page or a sitemap names join the crawl, now or later."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.crawling.frontier.versions import VersionFolders
from crawlproject.records.jobs import Skip
from crawlproject.records.spider_output import SpiderOutput
from crawlproject.records.visits import Outline
from crawlproject.scope.rules import LinkRules
from crawlproject.scope.traps import TrapWatch, family_of, judge_sibling
from crawlproject.scope.twins import original_keys

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_SUSPECT_BATCH = 16
_NOTHING_NEW = Skip("trap", detail="pages like it stopped showing anything new")
_ONLY_FROM_DUPLICATES = Skip("trap", detail="only duplicate pages link to it")
_NOT_FOLLOWED = Skip("not_followed")
_LONGEST_DUPLICATE_CHAIN = 3


class Admission:
    """Checks each new URL against the job's rules and limits, and records why one is left out."""

    def __init__(
        self, spec: JobSpec, rules: LinkRules, url_states: UrlStates, versions: VersionFolders | None = None
    ) -> None:
        self._spec = spec
        self._rules = rules
        self._url_states = url_states
        self._versions = versions
        self._traps = TrapWatch()
        self._suspects: dict[str, Entry] = {}
        self._opened_at_depth: Counter[int] = Counter()
        # Keys that `depth` or `breadth` left out, and that a sitemap may still bring in like any other page.
        self._out_of_reach: set[str] = set()

    def given_urls(self) -> list[Entry]:
        if self._spec.url:
            start = Entry(-1, self._rules.key(self._spec.url), self._spec.url, 0, None, role="start")
            self._url_states.write(start, "waiting")
            return [start]
        admitted = []
        for key, url in self.undecided(self._spec.urls).items():
            entry = Entry(-1, key, url, 0, None)
            if skip := self._rules.pattern_refusal(url):
                self._url_states.skip(entry, skip)
            else:
                self._url_states.write(entry, "waiting")
                admitted.append(entry)
        return admitted

    def wants(self, page: Entry, outline: Outline) -> bool:
        """Whether the page is returned, as far as its content decides that."""
        return True

    def from_listing(self, listing_url: str, urls: list[str]) -> list[Entry]:
        for key in self._out_of_reach.intersection(map(self._rules.key, urls)) if self._out_of_reach else ():
            self._out_of_reach.remove(key)
            self._url_states.reopen(key)
        entries = (Entry(-1, key, url, None, listing_url) for key, url in self.undecided(urls).items())
        in_scope = [entry for entry in entries if self._passes(entry, may_leave_path=False)]
        for entry in in_scope:
            if not self._rules.spider_allows(entry.url):
                self._skip_for_now(entry, _NOT_FOLLOWED)
        return [entry for entry in in_scope if entry.reason is None and self._admit(entry)]

    def from_page(self, page: Entry, outline: Outline, copy_of: str | None) -> list[Entry]:
        """`copy_of` is the URL of the page that this one duplicates."""
        may_leave_path = page.role == "start" or not self._rules.is_in_scope_by_keep(page.url)
        output = outline.spider_output
        entries = self._entries_on(page, outline.links, output)
        entries_in_scope = [entry for entry in entries if self._passes(entry, may_leave_path)]
        if left_out := set(output.left_out):
            for entry in entries_in_scope:
                if entry.request is None and entry.url in left_out:
                    self._skip_for_now(entry, _NOT_FOLLOWED)
        if copy_of is not None:
            # The same text in another folder may link to other pages. Under another query, such as a
            # session id, its links with a query only repeat the original's.
            is_same_path = copy_of.partition("?")[0] == page.url.partition("?")[0]
            for entry in entries_in_scope:
                entry.duplicate_chain = page.duplicate_chain + 1
                if (is_same_path and "?" in entry.url) or entry.duplicate_chain >= _LONGEST_DUPLICATE_CHAIN:
                    self._skip_for_now(entry, _ONLY_FROM_DUPLICATES)
        if outline.words is not None and (family := family_of(page.key)):
            self._watch_for_trap(page, family, outline, entries_in_scope)
        if most := self._spec.links_per_page:
            # A later page may still lead to them.
            for entry in [entry for entry in entries_in_scope if entry.reason is None][most:]:
                self._skip_for_now(entry, Skip("links_per_page"))
        return [entry for entry in entries_in_scope if entry.reason is None and self._admit(entry)]

    def sure_links(self, page: Entry, outline: Outline) -> list[Entry]:
        """Links of a page that is not settled yet which the crawl will open whatever happens before."""
        depth = page.link_depth
        is_plain = self._follows_links_of(page) and not self._rules.has_spider_code
        has_link_limit = self._spec.breadth or self._spec.links_per_page
        if not is_plain or has_link_limit or self._is_too_deep(depth) or self._may_be_other_version(page.key):
            return []
        family = family_of(page.key)
        return [
            Entry(-1, key, url, depth, page.url)
            for key, url in self.undecided(outline.links).items()
            if self._rules.refusal(url) is None
            and not self._may_be_other_version(key)
            and not original_keys(key, self._rules.start.origin)
            and not (family and family_of(key) == family and judge_sibling(page.key, key, 0) == "suspect")
        ]

    def next_suspects(self) -> list[Entry]:
        """Links that may lead into a trap wait until all else is done, and go a few at a time."""
        batch: list[Entry] = []
        while self._suspects and not batch:
            for key in list(islice(self._suspects, _SUSPECT_BATCH)):
                entry = self._suspects.pop(key)
                if self._url_states.state(key) != "waiting":
                    continue
                if self._traps.is_exhausted(family_of(key)):
                    self._url_states.skip(entry, _NOTHING_NEW, is_provisional=True)
                else:
                    self._url_states.write(entry, "waiting")
                    batch.append(entry)
        return batch

    def original_of(self, key: str, states: tuple[str, ...]) -> str | None:
        """The page, in one of these states, of which `key` is the source file or another spelling."""
        originals = original_keys(key, self._rules.start.origin)
        return next((original for original in originals if self._url_states.state(original) in states), None)

    def _entries_on(self, page: Entry, links: list[str], output: SpiderOutput) -> list[Entry]:
        """The spider's requests, and then the page's other links, as far as they are new."""
        depth, decided = page.link_depth, self._url_states.decided
        entries = {
            key: Entry(-1, key, request.url, depth, page.url, request=request)
            for key, request in output.requests.items()
            if key not in decided and not (page.depth is None and self._spec.bounds_links)
        }
        for key, url in self.undecided(links).items() if self._follows_links_of(page) else ():
            if key not in entries:
                entries[key] = Entry(-1, key, url, depth, page.url)
        return list(entries.values())

    def _follows_links_of(self, page: Entry) -> bool:
        """A page that only a sitemap names has no depth, so its links could not be held to a bound."""
        return self._spec.follows_links and not (page.depth is None and self._spec.bounds_links)

    def _may_be_other_version(self, key: str) -> bool:
        return self._versions is not None and self._versions.may_refuse(key)

    def _is_too_deep(self, depth: int | None) -> bool:
        return depth is not None and self._spec.depth is not None and depth > self._spec.depth

    def undecided(self, urls: Iterable[str]) -> dict[str, str]:
        decided = self._url_states.decided
        undecided: dict[str, str] = {}
        # Most URLs are their own key, and most are known.
        for url in decided.missing(urls):
            if (key := self._rules.key(url)) == url or key not in decided:
                undecided.setdefault(key, url)
        return undecided

    def _passes(self, entry: Entry, may_leave_path: bool) -> bool:
        """Records the reason if it does not."""
        skip = self._rules.refusal(entry.url, may_leave_path, entry.is_invited)
        # A callback may want a file that is no page, such as JSON.
        if skip and not (skip.reason == "file_type" and entry.request is not None):
            if not may_leave_path and self._rules.refusal(entry.url, may_leave_path=True) is None:
                self._skip_for_now(entry, skip)
            else:
                self._url_states.skip(entry, skip)
        elif self._versions and (other_version := self._versions.refusal(entry)):
            self._url_states.skip(entry, other_version)
        elif self._is_too_deep(entry.depth):
            self._skip_as_out_of_reach(entry, "depth")
        elif original := self.original_of(entry.key, ("returned",)):
            entry.target = original
            self._url_states.skip(entry, Skip("duplicate_page"))
        return entry.reason is None

    def _skip_as_out_of_reach(self, entry: Entry, reason: str) -> None:
        self._url_states.skip(entry, Skip(reason))
        if self._spec.reads_sitemaps:
            self._out_of_reach.add(entry.key)

    def _skip_for_now(self, entry: Entry, skip: Skip) -> None:
        if self._url_states.state(entry.key) is None:
            self._url_states.skip(entry, skip, is_provisional=True)
        entry.reason = skip.reason

    def _watch_for_trap(self, page: Entry, family: str, outline: Outline, links: list[Entry]) -> None:
        # A month's links to its days lead nowhere either, once the days have shown to be empty.
        siblings = [
            entry for entry in links if (theirs := family_of(entry.key)) == family or self._traps.is_exhausted(theirs)
        ]
        leads_elsewhere = len(siblings) < len(links)
        if not self._traps.is_barren(family, outline.words or [], outline.figures or [], leads_elsewhere):
            return
        for entry in siblings:
            entry.barren_chain = page.barren_chain + 1
            kind = "suspect" if page.is_suspect else judge_sibling(page.key, entry.key, entry.barren_chain)
            entry.is_suspect = kind == "suspect"
            if kind == "trap":
                self._skip_for_now(entry, _NOTHING_NEW)

    def _admit(self, entry: Entry) -> bool:
        """Whether the entry joins the queue now."""
        if earlier := self._suspects.get(entry.key):
            if entry.is_suspect:
                return False
            del self._suspects[entry.key]
            entry.depth, entry.parent_url = earlier.depth, earlier.parent_url
        elif self._spec.breadth is not None and entry.depth is not None:
            if self._opened_at_depth[entry.depth] >= self._spec.breadth:
                self._skip_as_out_of_reach(entry, "breadth")
                return False
            self._opened_at_depth[entry.depth] += 1
        self._url_states.write(entry, "waiting", is_provisional=entry.is_suspect)
        if entry.is_suspect:
            self._suspects[entry.key] = entry
        return not entry.is_suspect and not (self._versions and self._versions.puts_off(entry))
