"""The ranked search over a job's sections, behind every interface."""

from __future__ import annotations

import math
import time
from typing import NamedTuple

from crawlproject.records.errors import InvalidParameterError, JobNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.records.search import SearchHit
from crawlproject.retrieval.candidates import find_candidates
from crawlproject.retrieval.excerpts import Fragment, excerpt
from crawlproject.retrieval.queries import check_query, parse_query
from crawlproject.retrieval.reranking import reranker_for
from crawlproject.retrieval.scoring import best_entries
from crawlproject.retrieval.terms import analyzer_for
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.schedule_runs import ScheduleRuns
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.search.catalog import IndexCatalog, stamp_of
from crawlproject.store.search.index import SearchIndex

USUAL_HITS, MOST_HITS = 10, 100
_RUNS_LOOKED_AT = 30


class Found(NamedTuple):
    hits: list[SearchHit]
    # Of each hit.
    page_urls: list[str]
    # The terms that were looked for, and how much each counts.
    importance: dict[str, float]
    language: str

    def excerpt_of(self, hit: SearchHit) -> list[Fragment]:
        """Without the headings that the section starts with."""
        body = hit["text"]
        while body.startswith("#") and "\n\n" in body:
            body = body.partition("\n\n")[2]
        return excerpt(body, self.importance, analyzer_for(self.language))


class Indexing(NamedTuple):
    """The index was not ready in time."""

    pages_done: int
    pages: int


def searched_job(database: Database, name: str) -> Job:
    """A schedule stands for its latest run that lacks few pages, or if none does, its latest completed one."""
    jobs, schedules = JobStore(database), ScheduleStore(database)
    # A schedule named "cafe" is not the start of a job's id.
    if name == "last" or not any(name in (schedule.name, schedule.id) for schedule in schedules.all()):
        return jobs.find(name)
    runs = ScheduleRuns(database, schedules.find(name)).completed(_RUNS_LOOKED_AT)
    if not runs:
        raise JobNotFoundError(f"the schedule {name[:80]!r} has no completed run yet; wait for one, or name a job")
    return next((run for run in runs if not run.lacks_many_pages), runs[0])


def search_job(database: Database, job: Job, words: str, limit: int = USUAL_HITS) -> Found:
    """Waits for the index to be built."""
    found = search_within(math.inf, database, job, words, limit)
    assert isinstance(found, Found)
    return found


def search_within(seconds: float, database: Database, job: Job, words: str, limit: int) -> Found | Indexing:
    """An index that lacks pages would give wrong answers, so none is given until it is whole."""
    words = check_query(words)
    if not isinstance(limit, int) or isinstance(limit, bool) or not 1 <= limit <= MOST_HITS:
        raise InvalidParameterError(f"limit: must be a whole number from 1 to {MOST_HITS}")
    catalog, deadline = IndexCatalog(database, job), time.monotonic() + seconds
    has_updated = False
    while True:
        with database.transaction(writes=False):
            index = catalog.find()
            if index and index.stamp == stamp_of(job):
                return _search(index, words, limit)
            if has_updated and time.monotonic() > deadline:
                return Indexing(min(index.page_count(), job.progress.returned) if index else 0, job.progress.returned)
        from crawlproject.service.pages.indexing import update_index

        update_index(database, job, deadline)
        has_updated = True


def _search(index: SearchIndex, words: str, limit: int) -> Found:
    candidates = find_candidates(index, parse_query(words, analyzer_for(index.language)))
    reranker = reranker_for(words, candidates.query, index.language) if candidates.sections else None
    best = best_entries(candidates, index.entries(candidates.sections), limit, reranker)
    return Found(
        [entry.hit for entry in best], [entry.page_url for entry in best], candidates.importance, index.language
    )
