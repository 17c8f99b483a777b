"""Which sitemaps and llms.txt files to read next."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.url_states import Entry
from crawlproject.records.jobs import Progress
from crawlproject.records.visits import LISTING_PREFIX, SITEMAP_OVER_LIMIT
from crawlproject.scope.rules import LinkRules

if TYPE_CHECKING:
    from crawlproject.crawling.frontier.routes import Arrival
    from crawlproject.crawling.walls.checks import History

MAX_SITEMAP_FILES = 10_000
MAX_SITEMAP_URLS = 5_000_000
ROBOTS_PATH = "/robots.txt"
_RARER_NAMES = ("sitemap_index.xml", "sitemap-index.xml", "sitemap.xml.gz", "sitemap.txt", "wp-sitemap.xml")
# A few at a time, because one file may hold more pages than the job wants.
_BATCH = 5
_MAX_NOTES = 200
_MISSING = {"file_type": "it is no sitemap", "robots_txt": "robots.txt forbids it"}
_OUTAGES = (
    "server_error",
    "rate_limited",
    "timeout",
    "connection_lost",
    "connection_failed",
    "proxy_failed",
    "too_many_open_files",
)


class SitemapQueue:
    """Hands out the sitemaps in batches, and notes in the job's progress how each was read."""

    def __init__(self, rules: LinkRules, progress: Progress, history: History | None = None) -> None:
        self._rules = rules
        self._history = history
        self._notes = progress.sitemaps
        self._waiting: deque[Entry] = deque()
        self._known: set[str] = set()
        self._rarer_places: list[str] = []
        # Last, because they often list Markdown twins of the pages that sitemaps list.
        self._llms_places: list[str] = []
        self._urls_read = 0
        # The usual place, if it gave a server's error, and whether the site answered properly for any other.
        self._failed_guesses: list[tuple[str, str]] = []
        self._tells_what_is_missing = False

    def look_in_usual_places(self) -> None:
        origin = self._rules.start.origin
        folders = dict.fromkeys([origin + "/", origin + self._rules.area.folder])
        self.add([origin + ROBOTS_PATH, *(folder + "sitemap.xml" for folder in folders)], None)
        self._llms_places = [folder + "llms.txt" for folder in folders]
        self._rarer_places = [f"{origin}/{name}" for name in _RARER_NAMES]

    def add(self, urls: Iterable[str], named_by: str | None) -> None:
        for url in urls:
            if url not in self._known and self._rules.may_read_listing(url):
                if len(self._known) >= MAX_SITEMAP_FILES or self._urls_read >= MAX_SITEMAP_URLS:
                    self._note_over_limit(url, f"over {MAX_SITEMAP_FILES:,} files or {MAX_SITEMAP_URLS:,} URLs")
                    return
                self._known.add(url)
                self._waiting.append(Entry(-1, url, url, None, named_by, role="listing"))

    def next_batch(self) -> list[Entry]:
        if not self._waiting:
            self.add(self._rarer_places, None)
            self._rarer_places = []
        if not self._waiting:
            self.add(self._llms_places, None)
            self._llms_places = []
        if self._waiting and self._urls_read >= MAX_SITEMAP_URLS:
            self._note_over_limit(self._waiting[0].url, f"sitemaps listed over {MAX_SITEMAP_URLS:,} URLs")
            self._waiting.clear()
        return [self._waiting.popleft() for _ in range(min(_BATCH, len(self._waiting)))]

    def was_read(self, url: str, page_count: int, listings: list[str]) -> None:
        self._urls_read += page_count + len(listings)
        self.add(listings, url)
        if not url.endswith(ROBOTS_PATH):
            self._note(url, pages=page_count)
            self._rarer_places = []

    def was_cut_off(self, url: str, cause: str | None) -> None:
        self._note(url, error=cause)

    def was_unreadable(self, entry: Entry, arrival: Arrival) -> None:
        """It is an error where the file exists: the site names it, an earlier job read it, or it is past a limit."""
        if (visit := arrival.visit) is None:
            return
        cause = visit.detail or visit.reason or ""
        was_read = self._history is not None and self._history.visit(LISTING_PREFIX + entry.url) is not None
        self._tells_what_is_missing |= visit.reason in ("not_found", "file_type", "http_error")
        if was_read and visit.reason == "file_type":
            self._note(entry.url, error="it is no sitemap any more")
        elif visit.outcome == "refused" or visit.reason == "not_found":
            if entry.parent_url is not None:
                self._note(entry.url, missing=_MISSING.get(visit.reason or "", cause))
        elif entry.parent_url is not None or was_read or visit.reason in ("too_large", "listing_too_large"):
            self._note(entry.url, error=cause)
        elif entry.url.endswith("/sitemap.xml") and visit.reason in _OUTAGES:
            self._failed_guesses.append((entry.url, cause))
        # Some sites answer every unknown address with an error.
        while self._tells_what_is_missing and self._failed_guesses:
            url, cause = self._failed_guesses.pop(0)
            self._note(url, error=cause)

    def _note_over_limit(self, url: str, cause: str) -> None:
        self._note(url, error=f"{SITEMAP_OVER_LIMIT} {cause}")

    def _note(self, url: str, **facts: object) -> None:
        if len(self._notes) < (2 * _MAX_NOTES if "error" in facts else _MAX_NOTES):
            self._notes.append({"url": url, **facts})
