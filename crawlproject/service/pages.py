"""A job's pages by position. Positions count from 1, have no gaps and never change, so they serve as cursors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson

from crawlproject.model.content import Format
from crawlproject.model.errors import PageNotFoundError
from crawlproject.model.jobs import Job
from crawlproject.model.pages import Row, StoredPage
from crawlproject.service.jobs import stored_pages
from crawlproject.store.database import Database
from crawlproject.store.events import Events
from crawlproject.store.results import Results
from crawlproject.store.sql import LAST_POSITION

_MOST_SLICE_BYTES = 8 * 2**20


class Slice(NamedTuple):
    # By position.
    rows: dict[int, Row]
    # The position to go on after. None once the job has ended and its last page was given.
    cursor: int | None


def page_count(database: Database, job: Job) -> int:
    return Events(database, job).page_count()


def pages_after(
    database: Database,
    job: Job,
    after: int = 0,
    limit: int = LAST_POSITION,
    formats: Iterable[Format] = (),
    with_response: bool = True,
) -> Iterator[tuple[int, StoredPage]]:
    """`formats` are added where the job did not ask for them."""
    items = Results(database, job).published(min(after, LAST_POSITION), min(after + limit, LAST_POSITION))
    return enumerate(stored_pages(database, job, formats, with_response, items), after + 1)


def rows_after(
    database: Database, job: Job, after: int = 0, limit: int = LAST_POSITION, formats: Iterable[Format] = ()
) -> Iterator[tuple[int, Row]]:
    pages = pages_after(database, job, after, limit, formats, with_response=False)
    return ((position, page.row) for position, page in pages)


def slice_after(database: Database, job: Job, after: int, limit: int, formats: Iterable[Format] = ()) -> Slice:
    """Fewer than `limit` rows if they are large. Read the job first: one that had ended then has all its pages."""
    rows, size = {}, 0
    for position, row in rows_after(database, job, after, limit, formats):
        rows[position] = row
        if (size := size + len(orjson.dumps(row))) > _MOST_SLICE_BYTES:
            break
    last = after + len(rows)
    return Slice(rows, None if job.has_ended and last >= page_count(database, job) else last)


def page_at(
    database: Database, job: Job, position: int, formats: Iterable[Format] = (), with_response: bool = False
) -> StoredPage:
    if 1 <= position <= LAST_POSITION:
        for _, page in pages_after(database, job, position - 1, 1, formats, with_response):
            return page
    raise PageNotFoundError(f"job {job.id} has no page {position}")
