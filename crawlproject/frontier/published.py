"""The rows that earlier runs of a job have handed on. Cursors and webhooks have them, so a resumed job keeps them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from crawlproject.model.jobs import UrlRecord


class Published:
    """They come before any page that recovers: in `max_items`, and as the original of a duplicate."""

    def __init__(
        self,
        pages: Iterable[tuple[str, str, bytes]] = (),
        records_of: Callable[[Collection[str]], list[UrlRecord]] = lambda visit_keys: [],
    ) -> None:
        """Each page is given by the key of its visit, its URL and its fingerprint."""
        # The keys of those that this run has not come to yet.
        self.awaited: set[str] = set()
        self.urls_by_fingerprint: dict[bytes, str] = {}
        self._records_of = records_of
        for visit_key, url, fingerprint in pages:
            self.awaited.add(visit_key)
            self.urls_by_fingerprint.setdefault(fingerprint, url)

    def take_unreached(self) -> list[UrlRecord]:
        """Those that no link led to this time, as when a page that recovered used up `breadth`."""
        unreached, self.awaited = self.awaited, set()
        return self._records_of(unreached) if unreached else []
