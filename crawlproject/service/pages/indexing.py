"""Bring a job's search index up to date with its pages. Only pages that the index lacks are converted."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from hashlib import blake2b
from itertools import islice
from typing import Any

import orjson

from crawlproject.records.content import SAMPLE_SIZE, ContentOptions
from crawlproject.records.errors import JobRunningError, PageError
from crawlproject.records.jobs import Job
from crawlproject.records.pages import Row
from crawlproject.records.profiles import JobProfile
from crawlproject.records.search import Indexed
from crawlproject.retrieval.entries import RowFacts, entries_of_page, entries_of_row, index_terms
from crawlproject.service.pages.reading import PAGES_FOR_WORKERS, finished_in_order
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Item, Results
from crawlproject.store.search.catalog import IndexCatalog, IndexMovedError, stamp_of
from crawlproject.store.search.index import SearchIndex

# A transaction holds back every other writer to a SQLite store.
_TERM_BYTES_A_TRANSACTION = 2**22
# Enough to keep the parser workers busy during a transaction.
_PAGES_AHEAD = 256
_PAGES_A_REMOVAL = 200
_LOCK_POLL_SECONDS = 0.1


def update_index(database: Database, job: Job, deadline: float) -> None:
    """Stops at the deadline, by `time.monotonic`. The next call goes on from there."""
    while True:
        try:
            lock = database.lock(f"{job.id}-search")
            break
        except JobRunningError:
            if time.monotonic() > deadline:
                return
            time.sleep(_LOCK_POLL_SECONDS)
    try:
        with suppress(IndexMovedError), ExitStack() as resources:
            _Update(database, job, deadline, resources).run()
    finally:
        lock.release()


class _Update:
    def __init__(self, database: Database, job: Job, deadline: float, resources: ExitStack) -> None:
        self._job = job
        self._deadline = deadline
        self._resources = resources
        self._results = Results(database, job)
        self._catalog = IndexCatalog(database, job)
        self._converted = 0

    def run(self) -> None:
        index = self._catalog.find() or self._catalog.create(self._language())
        stamp = stamp_of(self._job)
        if index.stamp == stamp:
            return
        # A running job only gains pages. Once it has ended, or has been resumed, any page may have changed.
        is_growing = self._job.status == "running" and (index.stamp or "").startswith("running")
        after = index.through if is_growing else 0
        known = index.versions()
        stale = set() if is_growing else known.copy()
        last = after

        def lacking() -> Iterator[Callable[[], tuple[int, list[Indexed]]]]:
            nonlocal last
            for item in self._results.pages(after):
                version, last = _version_of(item), item.number
                stale.discard(version)
                if version not in known:
                    known.add(version)
                    yield self._begin(item, version, index.language)

        if not self._add(index, finished_in_order(lacking(), _PAGES_AHEAD)):
            return
        versions = iter(stale)
        while some := list(islice(versions, _PAGES_A_REMOVAL)):
            with self._catalog.writing(index):
                index.remove(some, index_terms)
        with self._catalog.writing(index):
            index.save_progress(last, stamp)

    def _add(self, index: SearchIndex, pages: Iterator[tuple[int, list[Indexed]]]) -> bool:
        """Whether all were added in time."""
        while True:
            batch, size, is_through = {}, 0, True
            for version, sections in pages:
                batch[version] = sections
                size += sum([len(section.terms) for section in sections])
                if size > _TERM_BYTES_A_TRANSACTION or time.monotonic() > self._deadline:
                    is_through = False
                    break
            if batch:
                with self._catalog.writing(index):
                    index.add(batch)
            if is_through or time.monotonic() > self._deadline:
                return is_through

    def _begin(self, item: Item, version: int, language: str) -> Callable[[], tuple[int, list[Indexed]]]:
        standard = item._replace(pictures=None).standard_row()
        row = item.page_row() if item.final and not item.final.is_part else standard
        is_unedited = row is standard or _text_of(row) == _text_of(standard)
        markdown = standard.get("markdown") if is_unedited else _text_of(row)
        facts = RowFacts(item.url, row["title"], row.get("data"), markdown, is_unedited, language)
        arguments = (facts, self._options, self._profile.for_url(item.url))
        result = self._study(item.url, self._results.capture(item.visit_key), entries_of_page, arguments)

        def finish() -> tuple[int, list[Indexed]]:
            try:
                return version, result()
            except PageError:
                return version, entries_of_row(facts._replace(markdown=_text_of(row)), self._options.chunk_size)

        return finish

    def _study(self, *task: Any) -> Callable[[], list[Indexed]]:
        """Parser workers take over from the start for a large job, unless few of its pages can be new."""
        self._converted += 1
        is_fresh = self._job.has_ended and not self._job.parameters.get("since")
        if (self._job.progress.returned if is_fresh else self._converted) >= PAGES_FOR_WORKERS:
            return self._submit("study_capture", *task)
        from crawlproject.crawling.parsers.reading import study_capture

        return partial(study_capture, *task)

    @cached_property
    def _submit(self) -> Callable[..., Callable[[], Any]]:
        from crawlproject.service.pages.parser_workers import BlockingParserPool

        return self._resources.enter_context(closing(BlockingParserPool())).submit

    @cached_property
    def _options(self) -> ContentOptions:
        from crawlproject.spec.job_spec import JobSpec

        return replace(JobSpec.stored(self._job.parameters).content_options, formats=("sections",))

    @cached_property
    def _profile(self) -> JobProfile:
        return self._results.profile() or JobProfile()

    def _language(self) -> str:
        """The commonest among the first pages."""
        rows = (item.standard_row() for item in islice(self._results.pages(), SAMPLE_SIZE))
        tags = Counter(tag[:2].lower() for row in rows if (tag := (row["metadata"] or {}).get("language")))
        return max(tags, key=tags.__getitem__, default="en")


def _version_of(item: Item) -> int:
    """A recrawl shares the body of a page that has not changed."""
    final = (
        item.final
        and not item.final.is_part
        and {name: value for name, value in item.final.row.items() if name not in ("change", "diff")}
    )
    digest = blake2b(orjson.dumps([item.visit_key, item.url, item.body_from, final]), digest_size=8)
    digest.update(item.content or b"")
    digest.update(item.extraction or b"")
    return int.from_bytes(digest.digest(), signed=True)


def _text_of(row: Row) -> str:
    """From whichever format the row has."""
    chunks = (chunk.get("text") or "" for chunk in row.get("chunks") or () if isinstance(chunk, dict))
    text = row.get("markdown") or row.get("text") or "\n\n".join(chunks)
    if not text and row.get("html"):
        import turbohtml

        return turbohtml.parse(row["html"]).to_markdown()
    return str(text)
