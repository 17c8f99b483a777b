"""Decide each page's template in crawl order, and see that its stored data was extracted with that."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from crawlproject.crawling.parsers.pool import TaskName
from crawlproject.crawling.templates.example_pages import ExamplePage, ExamplePages
from crawlproject.crawling.templates.inheritance import InheritedTemplates
from crawlproject.crawling.templates.known import KnownTemplates
from crawlproject.crawling.templates.packing import unpack_structure
from crawlproject.records.compression import pack, unpack
from crawlproject.records.errors import PageError
from crawlproject.records.extraction import ERROR_KEY, failed_extraction
from crawlproject.records.templates import ALONE, OUTDATED, LearnedTemplate, PlainData
from crawlproject.records.visits import Capture
from crawlproject.scope.keys import url_key
from crawlproject.site.sampling import LOOK_AHEAD, SAMPLE_SIZE, TemplatePages, TemplateSampler
from crawlproject.store.jobs.templates import ReturnedPage, TemplateStore
from crawlproject.urls import split

if TYPE_CHECKING:
    from crawlproject.crawling.run_parts import RunParts

_FIRST_BATCH = LOOK_AHEAD + 1
_LARGEST_BATCH = 256
# Each task in the parser workers' queue holds the bodies of its pages.
_EXTRACTIONS_AT_ONCE = 32
_LEARNINGS_AT_ONCE = 4

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class _Member(NamedTuple):
    """A page of a sample."""

    visit_key: str
    url: str
    parent_url: str | None
    structure: bytes


class _Waiting(NamedTuple):
    page: ReturnedPage
    # Differs from the page's if its structure had to be read from the capture.
    data: PlainData
    # None for a page that can have no template.
    siblings: TemplatePages[_Member] | None


class _Version:
    """A template as one sample shows it. `learned` stays None where its pages are extracted alone."""

    def __init__(self, sample: tuple[_Member, ...], examples: list[ExamplePage]) -> None:
        self.sample = sample
        self.examples = examples
        self.is_due = len(sample) > 1 or bool(examples)
        self.learned: LearnedTemplate | None = None
        self.failure: PageError | None = None


class TemplateStage:
    """Groups the returned pages by template, learns each template's rules, and extracts with them.

    A page's sample is among the returned pages up to LOOK_AHEAD after it. It waits for no more than a full one.
    """

    def __init__(self, parts: RunParts, known: KnownTemplates) -> None:
        # The pages up to this number have their data in the store.
        self.ready = 0
        self.examples = ExamplePages(parts)
        self._parts = parts
        self._known = known
        self._store = TemplateStore(parts.database, parts.job)
        self._inherited = InheritedTemplates(self._store)
        self._order_for = partial(parts.spec.extraction_order, parts.results.extractors())
        self._sampler = TemplateSampler[_Member]()
        self._versions: WeakKeyDictionary[TemplatePages[_Member], _Version] = WeakKeyDictionary()
        self._alone = _Version((), [])
        self._waiting: deque[_Waiting] = deque()
        self._last_added = 0
        # Where a page's rows tell which later pages `max_items` has room for, they go out before those are taken in.
        is_stepwise = parts.spec.max_items is not None and parts.spec.rows != "pages"
        self._batch_size, self._largest_batch = (1, 1) if is_stepwise else (_FIRST_BATCH, _LARGEST_BATCH)
        self._without_example: tuple[int, str] = (0, "")
        self._unlearned: tuple[int, str] = (0, "")

    async def advance(self, through: int, is_over: bool) -> bool:
        """Take in some of the pages up to this number. Returns False if there is nothing to do until more come.

        With `is_over` no more will come unless some are published, so the last ones wait no longer.
        Raises PageError if an example's value is not on its page.
        """
        pages = self._store.pages(self._last_added, through, self._batch_size) if through > self._last_added else []
        if not pages and not (is_over and self._waiting):
            return False
        # Small at first, so that the later pages that must be parsed again find their template known.
        self._batch_size = min(self._batch_size + len(pages), self._largest_batch)
        unread = [page for page in pages if page.data.structure is None]
        read = dict(zip(unread, await _map(self._read, unread, _EXTRACTIONS_AT_ONCE), strict=True))
        decided = []
        for page in pages:
            self._add(page, read.get(page, page.data) if read else page.data)
            while self._waiting and (len(self._waiting) > LOOK_AHEAD or _has_final_sample(self._waiting[0])):
                decided.append(self._decide_first())
        while self._waiting and not pages:
            decided.append(self._decide_first())
        if decided:
            await self._finish(decided)
        return True

    def notes(self) -> list[str]:
        notes = []
        if self._without_example[0]:
            count, url = self._without_example
            notes.append(f"Pages that followed no example, as none has their layout: {count:,}, such as {url}")
        if self._unlearned[0]:
            count, cause = self._unlearned
            notes.append(f"Pages extracted one by one, as their template could not be learned: {count:,} ({cause}).")
        return notes

    def _add(self, page: ReturnedPage, data: PlainData) -> None:
        siblings = None
        if data.structure:
            member = _Member(page.visit_key, page.url, page.parent_url, data.structure)
            siblings = self._sampler.add(split(page.url).site, unpack_structure(data.structure), member)
        self._waiting.append(_Waiting(page, data, siblings))
        self._last_added = page.number

    def _decide_first(self) -> tuple[_Waiting, _Version]:
        first = self._waiting.popleft()
        if (siblings := first.siblings) is None:
            return first, self._alone
        sample, version = siblings.sample(), self._versions.get(siblings)
        if version is None or len(version.sample) != len(sample):
            examples = zip(self.examples.pages, map(unpack_structure, self.examples.structures), strict=True)
            near = [example for example, structure in examples if siblings.structure.is_near(structure)]
            version = self._versions[siblings] = _Version(sample, near)
        return first, version

    async def _finish(self, decided: list[tuple[_Waiting, _Version]]) -> None:
        if due := list(dict.fromkeys(version for _, version in decided if version.is_due)):
            with self._parts.reader.paused():
                await _map(self._learn, due, _LEARNINGS_AT_ONCE)
            self._store.add(version.learned for version in due if version.learned)
        changed: dict[str, PlainData] = {}
        outdated = []
        for (page, data, _), version in decided:
            self._count(page, version)
            if page.earlier_extraction and ERROR_KEY not in unpack(page.earlier_extraction):
                # As after a 304: a page that has not changed keeps its data.
                data = PlainData(page.earlier_extraction, data.structure)
            key = version.learned.key if version.learned else ALONE
            if data.extraction is None or data.template not in (None, key):
                outdated.append((page._replace(data=data), version.learned))
            elif data != page.data:
                changed[page.visit_key] = data
        for (page, _), data in zip(outdated, await _map(self._extract, outdated, _EXTRACTIONS_AT_ONCE), strict=True):
            changed[page.visit_key] = data
        if changed:
            self._store.save_data(changed)
        self.ready = decided[-1][0].page.number

    def _count(self, page: ReturnedPage, version: _Version) -> None:
        if version.failure is not None:
            self._unlearned = (self._unlearned[0] + 1, self._unlearned[1] or version.failure.detail)
        if self.examples.pages and not (version.examples and version.learned):
            self._without_example = (self._without_example[0] + 1, self._without_example[1] or page.url)

    async def _learn(self, version: _Version) -> None:
        version.is_due = False
        parts, first, size = self._parts, version.sample[0], len(version.sample)
        site, taught = split(first.url).site, {self._key(example.url) for example in version.examples}
        members = [member for member in version.sample if self._key(member.url) not in taught]
        listings = {url: self._listing(url) for url in {member.parent_url for member in members} if url}
        learned = await parts.pool.run(
            "learn_from_sample",
            LearnedTemplate("", site, first.structure, size, b""),
            version.examples,
            [(member.url, parts.results.capture(member.visit_key), member.parent_url) for member in members],
            {url: capture for url, capture in listings.items() if capture},
            self._order_for(first.url),
            self._inherited.previous(site, first.structure, size),
        )
        if not isinstance(learned, PageError):
            version.learned = learned
            self._known.add(learned)
        elif learned.code == "example_not_found":
            raise learned
        else:
            version.failure = learned

    def _listing(self, url: str) -> Capture | None:
        results = self._parts.results
        # A job that extracts from another's pages does not know whether that one ignored queries.
        reading = results.reading(self._key(url)) or results.reading(url_key(url, ignore_query=True))
        return reading.capture if reading and reading.visit.url == url else None

    def _key(self, url: str) -> str:
        return url_key(url, self._parts.spec.ignore_query)

    async def _read(self, page: ReturnedPage) -> PlainData:
        """An extraction that the page has already stays."""
        data = await self._run("read_capture_data", page, self._known.order_for(page.url))
        return page.data._replace(structure=data.structure) if page.data.extraction else data

    async def _extract(self, task: tuple[ReturnedPage, LearnedTemplate | None]) -> PlainData:
        page, template = task
        return (await self._run("extract_capture", page, template))._replace(structure=page.data.structure)

    async def _run(self, name: TaskName, page: ReturnedPage, argument: Any) -> PlainData:
        order, capture = self._order_for(page.url), self._parts.results.capture(page.visit_key)
        data: PlainData | PageError = await self._parts.pool.run(name, page.url, capture, order, argument)
        return PlainData(pack(failed_extraction(order, data)), None, OUTDATED) if isinstance(data, PageError) else data


def _has_final_sample(waiting: _Waiting) -> bool:
    return waiting.siblings is None or len(waiting.siblings.pages) == SAMPLE_SIZE


async def _map(function: Callable[[_Task], Awaitable[_Result]], tasks: Iterable[_Task], at_once: int) -> list[_Result]:
    turn = asyncio.Semaphore(at_once)

    async def run(task: _Task) -> _Result:
        async with turn:
            return await function(task)

    running = [asyncio.ensure_future(run(task)) for task in tasks]
    try:
        return await asyncio.gather(*running) if running else []
    finally:
        for each in running:
            each.cancel()
