"""Pages that have been read, and whose verdict depends on pages that are yet to come."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from crawlproject.crawling.frontier.compilations import Compilations
from crawlproject.crawling.frontier.downloads import Downloads, may_copy_later_pages
from crawlproject.crawling.frontier.page_text import PageText
from crawlproject.crawling.frontier.routes import Arrival
from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.crawling.frontier.versions import VersionFolders
from crawlproject.records.jobs import Skip
from crawlproject.records.visits import Outline, Visit
from crawlproject.scope.rules import LinkRules

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

MAX_SUSPECTED_COMPILATIONS = 100
MAX_HELD_DOWNLOADS = 100


class ReadPage(NamedTuple):
    # The record of the link, and that of the page at the end of its redirects.
    entry: Entry
    arrival: Arrival
    page: Entry
    visit: Visit
    outline: Outline


class HeldPages:
    """Holds the pages that may be another version, a compilation or a download of other pages.

    A held page's links are followed at once, and it counts as waiting until it has its verdict.
    """

    def __init__(self, spec: JobSpec, rules: LinkRules, url_states: UrlStates, is_focused: bool) -> None:
        self._rules = rules
        is_plain = spec.url is not None and not is_focused
        self.versions = VersionFolders(rules, url_states) if is_plain and not spec.include else None
        # A page that lists others in full may be the very one that has the records.
        self._compilations = Compilations() if is_plain and not spec.extracts else None
        self._downloads = Downloads()
        self._held_downloads: dict[str, tuple[ReadPage, PageText]] = {}
        self._in_versions: dict[str, ReadPage] = {}
        self._suspects: dict[str, tuple[ReadPage, PageText]] = {}
        # The page that `takes` saw last, which is nearly always the one that is returned next.
        self._last: tuple[Entry | None, PageText | None] = (None, None)

    def __len__(self) -> int:
        return len(self._in_versions) + len(self._suspects) + len(self._held_downloads)

    def __contains__(self, key: str) -> bool:
        return key in self._in_versions or key in self._suspects or key in self._held_downloads

    def takes(self, read: ReadPage, is_copy: bool) -> bool:
        """`is_copy` if a returned page has the same fingerprint."""
        page = read.page
        text = self._text_of(read) if self.versions or self._compilations else None
        if self.versions is not None and self.versions.holds(page, text):
            self._in_versions[page.key] = read
            return True
        if self._compilations is None or text is None or is_copy or not self._may_give_way(read):
            return False
        if not read.outline.is_html:
            has_room = len(self._held_downloads) < MAX_HELD_DOWNLOADS
            if has_room and may_copy_later_pages(page.url) and self.copy_of_parent(read) is None:
                self._held_downloads[page.key] = read, text
        elif len(self._suspects) < MAX_SUSPECTED_COMPILATIONS and self._compilations.suspects(page.url, text):
            self._suspects[page.key] = read, text
        return page.key in self

    def copy_of_parent(self, read: ReadPage) -> Skip | None:
        """The reason to skip a document that only copies the page that links to it."""
        if read.outline.is_html or self._compilations is None or not self._may_give_way(read):
            return None
        text = self._text_of(read)
        return text and self._downloads.verdict_by_parent(read.page.url, text, read.page.parent_url)

    def was_returned(self, read: ReadPage) -> None:
        if self._compilations is not None and read.outline.is_html and (text := self._text_of(read)):
            self._compilations.add(read.page.url, text)
            self._downloads.add_page(read.page.url, text)

    def take_decided(self) -> list[tuple[ReadPage, Skip | None]]:
        """The pages whose folders have been judged, each with the reason to skip it, if there is one."""
        verdicts = self.versions.take_verdicts() if self.versions else []
        return [(self._in_versions.pop(key), skip) for key, skip in verdicts]

    def take_rest(self) -> list[tuple[ReadPage, Skip | None]]:
        """The suspected compilations, judged by the pages returned so far."""
        suspects, self._suspects = list(self._suspects.values()), {}
        if self._compilations is None:
            return []
        verdicts = self._compilations.verdicts([(read.page.url, text) for read, text in suspects])
        return [(read, skip) for (read, _), skip in zip(suspects, verdicts, strict=True)]

    def take_downloads(self) -> list[tuple[ReadPage, Skip | None]]:
        """The notebooks and books, judged by the pages returned so far."""
        held, self._held_downloads = list(self._held_downloads.values()), {}
        verdicts = self._downloads.verdicts([(read.page.url, text) for read, text in held])
        return [(read, skip) for (read, _), skip in zip(held, verdicts, strict=True)]

    def _may_give_way(self, read: ReadPage) -> bool:
        page = read.page
        is_asked_for = page.role == "start" or page.request is not None or read.outline.spider_output.has_own_items
        return not is_asked_for and self._rules.wants(page.url)

    def _text_of(self, read: ReadPage) -> PageText | None:
        if self._last[0] is not read.page:
            self._last = read.page, PageText.of(read.outline)
        return self._last[1]
