"""Learn the site's profile from the first pages, and convert those that were read before it was known."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.records.content import SAMPLE_SIZE, ContentOptions, SiteProfile
from crawlproject.records.errors import PageError
from crawlproject.records.extraction import ExtractionOrder
from crawlproject.records.profiles import JobProfile
from crawlproject.store.journal import Journal
from crawlproject.store.pages.results import Item, Results
from crawlproject.urls import split

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec


class Conversions:
    """Keeps the site profile with which pages are converted, and converts the pages that lack content."""

    def __init__(self, spec: JobSpec, pool: ParserPool, journal: Journal, results: Results) -> None:
        self._options = spec.content_options
        self._spec = spec
        self._extractors = results.extractors()
        self._pool = pool
        self._journal = journal
        self._results = results
        # A fixed list is no site: each of its pages stands alone, as a scraped one does.
        is_site = spec.url is not None and spec.depth != 0
        needs_profile = is_site and spec.main_content and not spec.keep_elements and bool(spec.formats)
        self._profile = results.profile() if needs_profile else JobProfile()
        self._sample: list[tuple[str, str]] = []
        self._is_sample_sound = True
        self._is_inherited = self._profile is not None
        self._under_way: dict[str, asyncio.Task[bytes | PageError]] = {}

    @property
    def is_ready(self) -> bool:
        return self._profile is not None

    @property
    def has_full_sample(self) -> bool:
        return len(self._sample) == SAMPLE_SIZE

    def settings_for(self, url: str) -> tuple[ContentOptions | None, SiteProfile | None]:
        """No options means that it is too early to convert."""
        return (None, None) if self._profile is None else (self._options, self._profile.for_url(url))

    def extraction_for(self, url: str) -> ExtractionOrder | None:
        """None for a prompt alone too: its fields are the model's to name."""
        spec = self._spec
        return spec.extraction_order(self._extractors, url) if spec.schema or spec.selectors else None

    def observe(self, url: str, visit_key: str) -> None:
        """Pages must come in the order in which they settle, which timing cannot change."""
        if len(self._sample) < SAMPLE_SIZE:
            self._sample.append((url, visit_key))

    def distrust(self, visit_key: str) -> None:
        """The visit was no page. If the profile was learned from it, `resume` learns another."""
        if any(key == visit_key for _, key in self._sample) and not self._is_inherited:
            self._is_sample_sound = False
            if self._profile is not None and self._profile.learned:
                self._journal.save_profile(self._profile, is_final=False)

    async def learn(self) -> None:
        """The sample must be committed. One that is cut short gives a profile that `resume` learns again."""
        is_full = self.has_full_sample
        sites = [split(url).site for url, _ in self._sample]
        pages = [page for page, site in zip(self._sample, sites, strict=True) if site == sites[0]]
        profile = JobProfile()
        if len(pages) > 1:
            sample = [(url, self._results.capture(key)) for url, key in pages]
            learned = await self._pool.run("learn_site", sample, self._options.remove_elements)
            if not isinstance(learned, PageError):
                profile = JobProfile(sites[0], learned)
        self._journal.save_profile(profile, is_full and self._is_sample_sound)
        self._profile = profile

    def inherit(self, profile: JobProfile) -> None:
        """Convert as an earlier job did, so that a page which has not changed has the same Markdown."""
        self._journal.save_profile(profile, is_final=True)
        self._is_inherited = True
        self._profile = profile

    def use_stored_profile(self) -> None:
        """For a job that fetches nothing, and so can learn nothing."""
        self._profile = self._results.profile() or JobProfile()

    def start(self, item: Item) -> None:
        capture = self._results.capture(item.visit_key)
        conversion = self._pool.run("convert_capture", item.url, capture, *self.settings_for(item.url))
        self._under_way[item.visit_key] = asyncio.create_task(conversion)

    async def finish(self, item: Item) -> bytes:
        """The page's packed content. Raises PageError."""
        if item.visit_key not in self._under_way:
            self.start(item)
        content = await self._under_way.pop(item.visit_key)
        if isinstance(content, PageError):
            raise content
        self._journal.add_content(item.visit_key, content)
        return content

    def cancel(self) -> None:
        for conversion in self._under_way.values():
            conversion.cancel()
