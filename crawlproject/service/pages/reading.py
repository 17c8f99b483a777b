"""Read a job's stored pages. Positions count from 1, have no gaps and never change, so they serve as cursors."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TypeVar

import orjson

from crawlproject.records.attachments import unpack_body
from crawlproject.records.compression import unpack
from crawlproject.records.content import ContentOptions, Format, SiteProfile
from crawlproject.records.errors import PageError, PageNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.records.pages import Row, StoredPage, StoredResponse
from crawlproject.records.profiles import JobProfile
from crawlproject.records.visits import Capture
from crawlproject.store.database import Database
from crawlproject.store.pages.events import Events
from crawlproject.store.pages.results import Item, Results
from crawlproject.store.sql import LAST_POSITION

# Fewer are converted in about the time that parser workers take to start.
PAGES_FOR_WORKERS = 300
_PAGES_AHEAD = 32

_Result = TypeVar("_Result")
_Conversion = Callable[[], bytes]
# Begins a conversion, and gives the function that finishes it.
_Converter = Callable[[str, Capture, ContentOptions, SiteProfile | None], _Conversion]


class PageLoader:
    """Turns stored items into pages. A format that the job did not ask for is made from the stored response."""

    def __init__(self, database: Database, job: Job, formats: Iterable[Format], with_response: bool) -> None:
        self._job = job
        self._results = Results(database, job)
        self._lacking = [name for name in formats if name not in job.parameters.get("formats", ["markdown"])]
        self._with_response = with_response
        # The rows of one page follow one another, and share its conversion and its response.
        self._last: tuple[tuple[str, bytes | None], _Conversion | None, StoredResponse | None] | None = None

    def page_of(self, item: Item) -> StoredPage:
        return self._begin(item, _convert_here)()

    def all_of(self, items: Iterable[Item]) -> Generator[StoredPage]:
        """For a whole job. Close it, as it may have parser workers convert the pages that are to come."""
        if not self._lacking or self._job.progress.returned < PAGES_FOR_WORKERS:
            yield from map(self.page_of, items)
            return
        from crawlproject.service.pages.parser_workers import BlockingParserPool

        with closing(BlockingParserPool()) as workers:
            yield from finished_in_order(self._begin(item, workers.convert) for item in items)

    @cached_property
    def _options(self) -> ContentOptions:
        from crawlproject.spec.job_spec import JobSpec

        return JobSpec.stored(self._job.parameters).content_options

    @cached_property
    def _profile(self) -> JobProfile:
        return self._results.profile() or JobProfile()

    def _begin(self, item: Item, convert: _Converter) -> Callable[[], StoredPage]:
        if item.change == "removed":
            return lambda: StoredPage(item.page_row() | dict.fromkeys(self._lacking), None, item.final and item.row())
        if self._last is None or self._last[0] != (item.visit_key, item.content):
            self._last = (item.visit_key, item.content), *self._sources(item, convert)
        return partial(_finished, item, *self._last[1:])

    def _sources(self, item: Item, convert: _Converter) -> tuple[_Conversion | None, StoredResponse | None]:
        capture = self._results.capture(item.visit_key) if self._with_response else None
        conversion = None
        if self._lacking or item.content is None:
            options = replace(self._options, formats=(*(() if item.content else self._options.formats), *self._lacking))
            source = capture or self._results.capture(item.visit_key)
            conversion = cache(convert(item.url, source, options, self._profile.for_url(item.url)))
        if capture is None:
            return conversion, None
        headers = [(name, value) for name, value in orjson.loads(capture.headers)]
        return conversion, StoredResponse(capture.fetched_at, headers, *unpack_body(capture.body))


def finished_in_order(tasks: Iterable[Callable[[], _Result]], ahead: int = _PAGES_AHEAD) -> Iterator[_Result]:
    """Taking a task from `tasks` begins it, and calling it waits for its result. Some are begun ahead."""
    begun: deque[Callable[[], _Result]] = deque()
    for task in tasks:
        begun.append(task)
        if len(begun) > ahead:
            yield begun.popleft()()
    yield from (finish() for finish in begun)


def _finished(item: Item, conversion: _Conversion | None, response: StoredResponse | None) -> StoredPage:
    try:
        content = conversion() if conversion else None
    except PageError as error:
        raise PageError(error.code, f"{item.url}: {error.detail}") from None
    item = item._replace(content=item.content or content)
    row, converted = item.page_row(), unpack(content) if content else {}
    # What a pipeline made of a value stays.
    row = converted | row if item.final else row | converted
    return StoredPage(row, response, item.final and item.row())


def _convert_here(
    url: str, capture: Capture, options: ContentOptions, profile: SiteProfile | None
) -> Callable[[], bytes]:
    from crawlproject.crawling.parsers.reading import convert_capture

    return partial(convert_capture, url, capture, options, profile)


def stored_pages(
    database: Database,
    job: Job,
    formats: Iterable[Format] = (),
    with_response: bool = False,
    items: Iterable[Item] | None = None,
) -> Iterator[StoredPage]:
    """The rows of these items, or of all. A format that the job did not ask for is made from the stored response."""
    loader = PageLoader(database, job, formats, with_response)
    return map(loader.page_of, Results(database, job).items(through=job.progress.published) if items is None else items)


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
    database: Database, job: Job, after: int = 0, limit: int = LAST_POSITION, is_exact: bool = False
) -> Iterator[tuple[int, Row]]:
    """A row that `is_exact` is as it left the item pipelines, and may lack standard keys."""
    pages = pages_after(database, job, after, limit, with_response=False)
    return ((position, page.exact_row if is_exact else page.row) for position, page in pages)


def page_at(
    database: Database, job: Job, position: int, formats: Iterable[Format] = (), with_response: bool = False
) -> StoredPage:
    if 1 <= position <= LAST_POSITION:
        for _, page in pages_after(database, job, position - 1, 1, formats, with_response):
            return page
    raise PageNotFoundError(f"job {job.id} has no page {position}")
