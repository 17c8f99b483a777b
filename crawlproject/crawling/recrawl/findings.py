"""Which pages of an earlier crawl are proven to be gone."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

from crawlproject.records.jobs import is_gone
from crawlproject.records.visits import (
    GOOD_OUTCOMES,
    LISTING_PREFIX,
    PARTIAL,
    PERMANENT_REDIRECTS,
    Outline,
    Visit,
    subject_of,
)
from crawlproject.scope.rules import LinkRules


class Finding(NamedTuple):
    """Without an outcome, the URL was seen and not requested."""

    outcome: str | None = None
    http_status: int | None = None
    reason: str | None = None
    detail: str | None = None

    @property
    def is_gone(self) -> bool:
        return is_gone(self.http_status, self.reason)

    @property
    def has_moved(self) -> bool:
        return self.outcome == "redirect" and self.http_status in PERMANENT_REDIRECTS


class Findings:
    """What this crawl knows of each key. It is given each key with the fields of a Finding; the last one holds."""

    def __init__(self, findings: Iterable[tuple[Any, ...]]) -> None:
        self._seen = {subject_of(key): Finding(*facts) for key, *facts in findings}

    def get(self, key: str) -> Finding | None:
        return self._seen.get(key)

    def destination(self, key: str, rules: LinkRules) -> str:
        """The key that the permanent redirects from this one end at."""
        passed = set()
        while key not in passed and (finding := self._seen.get(key)) and finding.has_moved:
            passed.add(key)
            key = rules.key(finding.detail or "")
        return key

    def in_doubt(
        self, earlier: Collection[str], links_of: Callable[[str], Iterable[str]], pages: Collection[str] = ()
    ) -> set[str]:
        """The earlier keys that could not be read, and the unseen ones that those used to lead to.

        `pages` are the earlier keys that gave a page.
        """
        unfollowed = [key for key in earlier if self._is_unread(key, key in pages)]
        doubtful = set(unfollowed)
        while unfollowed:
            for key in links_of(unfollowed.pop()):
                if key in earlier and key not in self._seen and key not in doubtful:
                    doubtful.add(key)
                    unfollowed.append(key)
        return doubtful

    def _is_unread(self, key: str, was_page: bool) -> bool:
        """A page that is gone lists nothing. A missing sitemap is often a slip, and would take its pages with it."""
        if (finding := self._seen.get(key)) is None:
            return key.startswith(LISTING_PREFIX)
        if finding.outcome == "redirect":
            return was_page and not finding.has_moved
        if finding.outcome in GOOD_OUTCOMES:
            return finding.reason == PARTIAL
        return key.startswith(LISTING_PREFIX) or not finding.is_gone


def linked_keys(key: str, visit: Visit, rules: LinkRules) -> Iterator[str]:
    """The keys that a visit named."""
    if visit.outcome == "redirect" and visit.detail:
        yield LISTING_PREFIX + visit.detail if key.startswith(LISTING_PREFIX) else rules.key(visit.detail)
    outline = Outline.unpack(visit.outline)
    yield from map(rules.key, outline.links)
    yield from (LISTING_PREFIX + url for url in outline.listings or ())
