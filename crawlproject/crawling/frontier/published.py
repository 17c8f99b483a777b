"""The rows that earlier runs of a job have handed on. Cursors and webhooks have them, so a resumed job keeps them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from crawlproject.records.jobs import UrlRecord
from crawlproject.records.visits import Outline, Visit
from crawlproject.store.spilling import SpillingDict


class Published:
    """The pages that earlier runs of this job have published.

    They come before any page that recovers: in `max_items`, and as the original of a duplicate.
    """

    def __init__(
        self,
        pages: Iterable[tuple[str, str, bytes]] = (),
        records_of: Callable[[Collection[str]], list[UrlRecord]] = lambda visit_keys: [],
        recall: Callable[[str], Visit] = lambda visit_key: Visit("", "page"),
    ) -> None:
        """Each page is given by the key of its visit, its URL and its fingerprint."""
        # The keys of those that this run has not come to yet.
        self.awaited: set[str] = set()
        self.urls_by_fingerprint = SpillingDict[bytes, str]()
        self._records_of = records_of
        self._recall = recall
        for visit_key, url, fingerprint in pages:
            self.awaited.add(visit_key)
            if fingerprint not in self.urls_by_fingerprint:
                self.urls_by_fingerprint[fingerprint] = url

    def outline_of(self, record: UrlRecord) -> Outline:
        return Outline.unpack(self._recall(record.visit_key or "").outline)

    def take_unreached(self) -> list[UrlRecord]:
        """Those that no link led to this time, as when a page that recovered used up `breadth`."""
        unreached, self.awaited = self.awaited, set()
        return self._records_of(unreached) if unreached else []
