"""A job's stored items as whole pages. A format that the job did not ask for is made from the stored response."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial

import orjson

from crawlproject.model.compression import decompress, unpack
from crawlproject.model.content import ContentOptions, Format, SiteProfile
from crawlproject.model.errors import PageError
from crawlproject.model.jobs import Job
from crawlproject.model.pages import StoredPage, StoredResponse
from crawlproject.model.profiles import JobProfile
from crawlproject.model.visits import Capture
from crawlproject.store.database import Database
from crawlproject.store.results import Item, Results

# Fewer are converted in about the time that reader processes take to start.
_PAGES_FOR_READERS = 300
_PAGES_AHEAD = 32

# Begins a conversion, and gives the function that finishes it.
_Converter = Callable[[str, Capture, ContentOptions, SiteProfile | None], Callable[[], bytes]]


class PageReading:
    def __init__(self, database: Database, job: Job, formats: Iterable[Format], with_response: bool) -> None:
        self._job = job
        self._results = Results(database, job)
        self._lacking = [name for name in formats if name not in job.parameters.get("formats", ["markdown"])]
        self._with_response = with_response

    def page_of(self, item: Item) -> StoredPage:
        return self._begin(item, _convert_here)()

    def all_of(self, items: Iterable[Item]) -> Generator[StoredPage]:
        """For a whole job. Close it, as it may have reader processes convert the pages that are to come."""
        if not self._lacking or self._job.progress.returned < _PAGES_FOR_READERS:
            yield from map(self.page_of, items)
            return
        from crawlproject.service.reader_processes import ReaderProcesses

        with closing(ReaderProcesses()) as readers:
            begun: deque[Callable[[], StoredPage]] = deque()
            for item in items:
                begun.append(self._begin(item, readers.convert))
                if len(begun) > _PAGES_AHEAD:
                    yield begun.popleft()()
            yield from (finish() for finish in begun)

    @cached_property
    def _options(self) -> ContentOptions:
        from crawlproject.model.spec import JobSpec

        return JobSpec.parse(self._job.parameters).content_options

    @cached_property
    def _profile(self) -> JobProfile:
        return self._results.profile() or JobProfile()

    def _begin(self, item: Item, convert: _Converter) -> Callable[[], StoredPage]:
        if item.change == "removed":
            return lambda: StoredPage(item.row() | dict.fromkeys(self._lacking), None)
        capture = self._results.capture(item.visit_key) if self._with_response else None
        conversion = None
        if self._lacking or item.content is None:
            options = replace(self._options, formats=(*(() if item.content else self._options.formats), *self._lacking))
            source = capture or self._results.capture(item.visit_key)
            conversion = convert(item.url, source, options, self._profile.for_url(item.url))
        return partial(_finished, item, conversion, capture)


def _finished(item: Item, conversion: Callable[[], bytes] | None, capture: Capture | None) -> StoredPage:
    try:
        row = item.row() | (unpack(conversion()) if conversion else {})
    except PageError as error:
        raise PageError(error.code, f"{item.url}: {error.detail}") from None
    if capture is None:
        return StoredPage(row, None)
    headers = [(name, value) for name, value in orjson.loads(capture.headers)]
    return StoredPage(row, StoredResponse(capture.fetched_at, headers, decompress(capture.body)))


def _convert_here(
    url: str, capture: Capture, options: ContentOptions, profile: SiteProfile | None
) -> Callable[[], bytes]:
    from crawlproject.readers.reading import convert_capture

    return partial(convert_capture, url, capture, options, profile)
