"""What a job proves about the pages that it did not return."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import orjson

from crawlproject.model.jobs import Job
from crawlproject.service.exports.manifest import Entry, checksum_of
from crawlproject.store.database import Database
from crawlproject.store.likenesses import Likenesses
from crawlproject.store.results import Results

# Skips that the site brings about, and may undo by tomorrow.
_BARRIERS = ("robots_txt", "redirected_off_site", "private_address")


@dataclass(frozen=True, slots=True)
class Census:
    # The same for jobs that are alike and read the same sitemaps, and empty for one that fetched nothing.
    crawl: str = ""
    is_complete: bool = False
    gone: frozenset[str] = frozenset()
    barred: frozenset[str] = frozenset()

    def against(self, earlier: Iterable[Entry]) -> Census:
        """A page that could be read before and is barred now may lead to any of the others."""
        is_hindered = any(entry.url in self.barred and entry.crawl == self.crawl for entry in earlier)
        return replace(self, is_complete=False) if is_hindered else self

    def rules_out(self, entry: Entry) -> bool:
        """Whether the page of an earlier file is no more, given that the job lacks it."""
        return entry.url in self.gone or (self.is_complete and entry.crawl != "" and entry.crawl == self.crawl)


def census_of(database: Database, job: Job) -> Census:
    results, likeness = Results(database, job), Likenesses(database).of(job)
    # A job is complete even if a sitemap is missing, which is often a slip.
    sitemaps = sorted(sitemap["url"] for sitemap in job.progress.sitemaps if "pages" in sitemap)
    crawl = checksum_of(orjson.dumps([*likeness, *sitemaps])) if likeness else ""
    missing = (record.url for record in results.records("failed") if record.is_gone)
    gone = frozenset((*missing, *results.changed_urls()["removed"]))
    barred = frozenset(record.url for reason in _BARRIERS for record in results.records("skipped", reason))
    return Census(crawl, job.complete, gone, barred)
