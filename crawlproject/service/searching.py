"""The Python function that searches a job."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crawlproject.project import export_settings
from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.search import SearchHit
from crawlproject.service.pages.search import USUAL_HITS, search_job, searched_job
from crawlproject.store.database import Database

if TYPE_CHECKING:
    from crawlproject.service.api import Crawl


def search(job: str | Crawl, words: str, limit: int = USUAL_HITS) -> list[SearchHit]:
    """The sections that match best, the best first, as `crawlproject search --json` gives them.

    `job` is a crawl, a job's id, "last" or a schedule's name. The first search of a job builds its index.
    """
    name = getattr(job, "job_id", job)
    if not isinstance(name, str):
        raise InvalidParameterError("job: give a crawl, a job's id or a schedule's name")
    export_settings()
    with Database() as database:
        return search_job(database, searched_job(database, name), words, limit).hits
