"""What a job proves about the pages that it did not return."""

from __future__ import annotations

from dataclasses import dataclass

from crawlproject.model.jobs import Job
from crawlproject.store.database import Database
from crawlproject.store.likenesses import Likenesses
from crawlproject.store.results import Results


@dataclass(frozen=True, slots=True)
class Census:
    # The same for jobs that are alike, and empty for one that fetched nothing.
    crawl: str = ""
    is_complete: bool = False
    gone: frozenset[str] = frozenset()

    def rules_out(self, url: str, found_by: str) -> bool:
        """Whether a page that the job lacks, and that the crawl `found_by` once had, is no more."""
        return url in self.gone or (self.is_complete and found_by != "" and found_by == self.crawl)


def census_of(database: Database, job: Job) -> Census:
    results = Results(database, job)
    missing = (record.url for record in results.records("failed") if record.is_gone)
    gone = frozenset((*missing, *results.changed_urls()["removed"]))
    return Census("".join(Likenesses(database).of(job) or ()), job.complete, gone)
