"""Which URLs a job may fetch and which it returns, judged by the URL alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from crawlproject.records.jobs import Skip
from crawlproject.scope.actions import action_word
from crawlproject.scope.area import Area, is_local_name
from crawlproject.scope.editions import Edition
from crawlproject.scope.file_types import file_type
from crawlproject.scope.keys import url_key
from crawlproject.scope.traps import runaway
from crawlproject.spec.patterns import KeepPatterns, PatternSet, without_exceptions
from crawlproject.urls import split

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_OUTSIDE_DOMAIN = Skip("outside_domain")
_OUTSIDE_START_PATH = Skip("outside_start_path")


class LinkRules:
    """Applies `scope`, `include`, `exclude` and `keep`, and the checks for files, actions and traps."""

    def __init__(self, spec: JobSpec, spider_allows: Callable[[str], bool] | None = None) -> None:
        """`spider_allows` is given if the user's code sees the links. It judges URLs that are on no page."""
        self._spec = spec
        self.has_spider_code = spider_allows is not None
        self.spider_allows = spider_allows or (lambda url: True)
        self._listed_sites = {split(url).site for url in spec.urls} if self.has_spider_code else set()
        self._include = PatternSet(spec.include)
        self._exclude = PatternSet(spec.exclude)
        self._keep = KeepPatterns(spec.keep)
        self._asked_for = " ".join(spec.include + without_exceptions(spec.keep)).lower()
        self.move_to(spec.start_urls[0], (), None)

    def move_to(self, start_url: str, links: Iterable[str], language: str | None) -> None:
        """Take the scope from the start page as it turned out to be."""
        self.start = split(start_url.partition("#")[0])
        self.area = Area(self.start, links, self._spec.scope, self._spec.subdomains)
        self._edition = Edition(max(self.start.path, self.area.folder, key=len), language)

    def key(self, url: str) -> str:
        return url_key(url, self._spec.ignore_query)

    def describe(self) -> str:
        return self.area.describe(with_path=not self._include)

    def refusal(self, url: str, may_leave_path: bool = False, is_invited: bool = False) -> Skip | None:
        """Why a discovered URL is not fetched.

        `may_leave_path` admits a page that `keep` asks for. One that `is_invited` is asked for by the instruction.
        """
        parts = split(url.partition("#")[0])
        # A list has no start folder, so the requests that a spider makes from its pages may go anywhere on its sites.
        if parts.site in self._listed_sites:
            return self.pattern_refusal(url)
        if not self.area.has_host(parts):
            return _OUTSIDE_DOMAIN
        if skip := self.pattern_refusal(url):
            return skip
        is_asked_for = self.is_asked_for(url)
        if not self._include and not (is_asked_for and may_leave_path):
            if (
                self.area.is_start_site(parts)
                and not is_invited
                and (difference := self._edition.difference(parts.path))
            ):
                return Skip("other_version_or_language", detail=difference)
            if not is_invited and not self.area.has_path(parts):
                return _OUTSIDE_START_PATH
        if ending := file_type(parts):
            return Skip("file_type", detail=ending)
        if (word := action_word(split(url.replace("#", "", 1)))) and word not in self._asked_for:
            return Skip("action_link", detail=word)
        if sign := runaway(parts):
            return Skip("trap", detail=sign)
        return None

    def pattern_refusal(self, url: str) -> Skip | None:
        """Why `include` or `exclude` rules the URL out."""
        is_included = not self._include or self._include.first_match(url)
        if self._exclude and (pattern := self._exclude.first_match(url)):
            return Skip("exclude_pattern", pattern)
        return None if is_included else Skip("include_pattern", ", ".join(self._spec.include))

    def is_asked_for(self, url: str) -> bool:
        return self._keep.asks_for(url)

    def is_in_scope_by_keep(self, url: str) -> bool:
        """Whether only `keep` brought the page into scope. Such a page brings in no further ones."""
        return bool(self._keep) and self.refusal(url) is not None

    def wants(self, url: str) -> bool:
        return self._keep.admits(url)

    def excepts(self, url: str) -> bool:
        return self._keep.excepts(url)

    def may_read_listing(self, url: str) -> bool:
        """A site may keep its sitemaps on another host, but a local copy of a site must not call the live one."""
        if self._exclude and self._exclude.first_match(url):
            return False
        return self.area.has_host(split(url)) or not is_local_name(self.start.host)

    def may_attach(self, url: str) -> bool:
        """A page's API spec may be anywhere, as its scripts may. The page must not make the crawl act on the site."""
        return not (self._exclude and self._exclude.first_match(url)) and not action_word(split(url))

    def unmatched_patterns(self) -> dict[str, list[str]]:
        unused = {"include": self._include.unused(), "exclude": self._exclude.unused(), "keep": self._keep.unused()}
        return {name: patterns for name, patterns in unused.items() if patterns}
