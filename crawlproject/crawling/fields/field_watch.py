"""Gather the health of a job's fields from its pages, and store it with the job at the end."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from crawlproject.crawling.fields.baseline_watch import BaselineWatch
from crawlproject.crawling.fields.prepared_sites import PreparedSites
from crawlproject.crawling.run_parts import RunParts
from crawlproject.health.labels import labels_to_offer
from crawlproject.health.statistics import FieldStatistics
from crawlproject.health.values import columns_of, declared_fields, holds, present, source_kinds, values_in
from crawlproject.records.compression import unpack
from crawlproject.records.errors import PageError
from crawlproject.records.extraction import AUTO, ERROR_KEY, Extraction
from crawlproject.records.jobs import Job, Progress, Skip
from crawlproject.store.pages.results import Item
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprints

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_MOSTLY_NULL = 0.5
_MOST_LABELLED_PAGES = 20


def has_field_health(job: Job, spec: JobSpec) -> bool:
    """One page says nothing of a site, unless a crawl of our own watches it."""
    is_watched = bool(spec.since) and job.submission.dialect is None
    return job.submission.kind != "prepare" and (job.submission.kind != "scrape" or is_watched)


class FieldWatch:
    """Gathers each field's fill rate, and decides which fields are broken.

    Pages must come in order, each once, with their finished data. `earlier` is from the job's previous run.
    """

    def __init__(self, parts: RunParts, earlier: Progress) -> None:
        database, job, spec = parts.database, parts.job, parts.spec
        self._parts = parts
        self._progress = job.progress
        self._declared = declared_fields(spec.json_schema, spec.selectors)
        self._statistics = FieldStatistics(self._declared)
        self._sites = PreparedSites(database.home, job, spec, parts.results.extractors(), self._declared)
        last = next(ConfigFingerprints(database).completed_before(job), None)
        self._accepted = self._progress.accepted_fields = _accepted(spec, earlier, last)
        # These may go on having no value.
        self._excused = last.progress.accepted_fields if last else []
        watch = BaselineWatch(database, job, self._declared, self._accepted) if parts.comparison else None
        self._baseline = None if watch is None or watch.is_empty else watch
        self._is_stopped = False

    @property
    def compares(self) -> bool:
        return self._baseline is not None

    @property
    def first_undecided(self) -> float:
        """The number of the first page whose row must wait for more pages."""
        return self._baseline.first_undecided if self._baseline else math.inf

    def add(self, page: Item, extraction: Extraction) -> None:
        if ERROR_KEY in extraction:
            return  # Unfinished data says nothing about the page.
        values = values_in(columns_of(extraction.get("data")))
        sources = source_kinds(extraction.get("sources", {}), [name for name in values if present(values, name)])
        self._statistics.add(page.url, page.visit_key, values, sources)
        self._sites.add(page.url, sources, self._baseline.add(page, extraction) if self._baseline else {})

    def judge(self, has_seen_all: bool, is_stopped: bool) -> None:
        """No more pages are coming, so the rows that wait are decided on the evidence that there is."""
        assert self._baseline is not None
        self._is_stopped = is_stopped
        selected = (name for name, field in self._declared.items() if field.has_selector and not is_stopped)
        self._baseline.judge(has_seen_all, (name for name in selected if not self._statistics.has_value(name)))
        for name, collapse in self._baseline.collapses.items():
            kind, section, pages, of_pages, _, examples = collapse
            self._progress.broken_fields[name] = _problem(kind, pages, of_pages, section, examples)

    def skip_reason(self, page: Item) -> Skip | None:
        """Why the page may give no row."""
        if self._baseline is None or not (self._baseline.collapses or self._is_stopped):
            return None
        extraction = unpack(page.extraction) if page.extraction else {}
        skip = None if ERROR_KEY in extraction else self._baseline.skip_reason(page, extraction, self._is_stopped)
        if skip:
            self._sites.add_broken(page.url)
        return skip

    async def conclude(self) -> None:
        progress, pages = self._progress, self._statistics.pages
        if not pages:
            return
        progress.fields = self._statistics.summary()
        if self._parts.job.stop_reason != "user":
            collapsed = list(progress.broken_fields)
            for name, kind in self._without_values():
                # A list that has vanished is reported, and so accepted, by the fields of its objects.
                is_excused = name in self._excused or any(holds(name, each) for each in self._accepted)
                if is_excused and name not in self._accepted:
                    self._accepted.append(name)
                elif name not in self._accepted and not any(holds(name, each) for each in progress.broken_fields):
                    examples = [{"url": url} for url, _ in self._statistics.pages_without(name)[:1]]
                    progress.broken_fields[name] = _problem(kind, pages, pages, "", examples)
            self._sites.conclude(collapsed, self._accepted)
            await self._offer_labels()

    def _without_values(self) -> Iterator[tuple[str, str]]:
        """The fields that must have a value on some page and have none, and why they must. Parts come first."""
        kinds = {name: "required" for name, field in self._declared.items() if field.is_required}
        kinds |= {name: "selector" for name, field in self._declared.items() if field.has_selector}
        kinds |= {name: "prepared" for names in self._sites.unmatched().values() for name in names}
        job = self._parts.job
        is_partial = job.stop_reason or job.has_gaps or job.progress.held_removals or self._parts.spec.url is None
        for name, kind in kinds.items():
            is_elsewhere = is_partial and self._baseline and self._baseline.is_elsewhere(name)
            if not (self._statistics.has_value(name) or is_elsewhere):
                yield name, kind

    async def _offer_labels(self) -> None:
        parts, broken = self._parts, self._progress.broken_fields
        # A merged object needs a field on one page only, and nobody chose the fields of `auto`.
        least = 0 if parts.spec.merge else _MOSTLY_NULL
        by_visit: dict[str, list[str]] = {}
        for name, field in sorted(self._progress.fields.items(), key=lambda entry: entry[0] not in broken):
            is_mostly_null = field["fill_rate"] < least or not field["filled"]
            if not is_mostly_null or (parts.spec.schema == AUTO and name not in broken):
                continue
            pages = self._statistics.pages_without(name)
            for url, key in pages:
                if key not in by_visit and len(by_visit) < _MOST_LABELLED_PAGES:
                    by_visit[key] = await self._labels_on(url, key)
            field["labels"] = labels_to_offer(name, [by_visit[key] for _, key in pages if key in by_visit])

    async def _labels_on(self, url: str, visit_key: str) -> list[str]:
        labels = await self._parts.pool.run("read_labels", url, self._parts.results.capture(visit_key))
        return [] if isinstance(labels, PageError) else list(labels)


def _accepted(spec: JobSpec, earlier: Progress, last: Job | None) -> list[str]:
    """Only what has been reported can be accepted, so that a job which always accepts removals notices a redesign."""
    reported: list[str] = []
    if spec.accept_removals:
        is_answer = last is not None and not last.parameters.get("accept_removals")
        reported = [*earlier.broken_fields, *(last.progress.broken_fields if last and is_answer else ())]
    return list(dict.fromkeys(earlier.accepted_fields + reported))


def _problem(kind: str, pages: int, of_pages: int, section: str, examples: list[dict[str, str]]) -> dict[str, Any]:
    return {"kind": kind, "pages": pages, "of_pages": of_pages, "section": section or None, "examples": examples}
