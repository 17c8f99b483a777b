"""Keep the rows of a job with `since` from reporting a field that has collapsed as changes."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from crawlproject.health.collapse import Collapse
from crawlproject.health.evidence import ComparedPage, FieldEvidence
from crawlproject.health.sections import WHOLE_JOB, Sections
from crawlproject.health.values import Declared, Values, columns_of, present, source_kinds, values_in
from crawlproject.records.compression import unpack
from crawlproject.records.extraction import Extraction
from crawlproject.records.jobs import Job, Skip
from crawlproject.records.row_splitting import BROKEN_FIELD
from crawlproject.records.visits import subject_of
from crawlproject.store.database import Database
from crawlproject.store.pages.changes import ChangeLog
from crawlproject.store.pages.results import Item
from crawlproject.store.recrawls.baselines import Baseline

_STAND_INS = 20


class BaselineWatch:
    """Finds the fields that have collapsed since the baseline, and the pages that must give no row for it.

    Pages must come in order. It reads their earlier data from the store, so any job can be the baseline.
    """

    def __init__(self, database: Database, job: Job, declared: dict[str, Declared], accepted: Collection[str]) -> None:
        self.collapses: dict[str, Collapse] = {}
        self._baseline = Baseline(database, job)
        self._log = ChangeLog(database, job)
        pages = self._baseline.returned_pages()
        self._keys = {subject_of(key): key for key in pages}
        # An earlier run of this job has dropped the versions that it compared with.
        self._sections = Sections({*pages.values(), *self._log.compared_urls()})
        self._evidence = FieldEvidence(self._sections, declared, accepted)
        self._urls = pages
        self._stand_ins: dict[str, list[str]] | None = None
        self._last_added = 0
        self._judged = 0, False

    @property
    def is_empty(self) -> bool:
        return not self._sections.size

    @property
    def first_undecided(self) -> float:
        return self._evidence.first_undecided

    def add(self, item: Item, extraction: Extraction) -> dict[str, str]:
        """Returns the kinds of source that the page's fields had."""
        page, sources = self._page(item, extraction)
        self._evidence.add(page)
        self._last_added = item.number
        return source_kinds(sources, [name for name in page.before or () if present(page.before or {}, name)])

    def judge(self, has_seen_all: bool, unmatched: Iterable[str]) -> None:
        """A field that was found broken stays so, as its pages have been left out."""
        if self._judged != (self._last_added, has_seen_all):
            self._judged = self._last_added, has_seen_all
            self.collapses |= self._evidence.collapses(has_seen_all, set(unmatched))

    def is_elsewhere(self, name: str) -> bool:
        """Whether the field is known only on pages of the baseline that this run has not seen."""
        if self._evidence.had(name):
            return False
        return any(present(self._values(key), name) for keys in self._samples().values() for key in keys)

    def skip_reason(self, item: Item, extraction: Extraction, is_stopped: bool) -> Skip | None:
        """Why the page may give no row. One that an earlier run handed on stays."""
        if self._log.recall(item.visit_key):
            return None
        page, _ = self._page(item, extraction)
        suspects = dict(self._evidence.suspects(page))
        for name, collapse in self.collapses.items():
            if name in suspects and suspects[name].digest in (0, collapse.digest):
                example = suspects[name].example
                was = "" if page.before is None else f", and was {example['before']}"
                return Skip(BROKEN_FIELD, detail=f"{name} is {example['after']}{was}")
            if page.before is None and not present(page.after, name):
                return Skip(BROKEN_FIELD, detail=f"{name} is null")
        if is_stopped and suspects and item.number >= self.first_undecided:
            return Skip(BROKEN_FIELD, detail=f"the run stopped before {next(iter(suspects))} could be judged")
        return None

    def _page(self, item: Item, extraction: Extraction) -> tuple[ComparedPage, dict[str, str]]:
        columns = columns_of(extraction.get("data"))
        page = ComparedPage(item.number, item.url, None, values_in(columns), {})
        if (key := self._keys.get(subject_of(item.visit_key))) is not None:
            earlier = self._extraction(key)
            before = page.after if earlier.get("data") == extraction.get("data") else _values_of(earlier)
            return page._replace(before=before), earlier.get("sources", {})
        change, additions = self._log.recall(item.visit_key) or ("new", None)
        if change == "new":
            return page._replace(stand_in=self._stand_in(item)), {}
        fields: dict[str, Any] = unpack(additions)["diff"]["fields"] if additions else {}
        columns |= {name: change["before"] for name, change in fields.items() if name != "title"}
        return page._replace(before=values_in(columns)), {}

    def _stand_in(self, item: Item) -> Values:
        keys = self._samples().get(self._sections.of(item.url)[-1])
        return self._values(keys[item.number % len(keys)]) if keys else {}

    def _samples(self) -> dict[str, list[str]]:
        """A few keys of each section, spread over it."""
        if self._stand_ins is None:
            by_section: dict[str, list[str]] = {WHOLE_JOB: []}
            for key, url in self._urls.items():
                for section in self._sections.of(url):
                    by_section.setdefault(section, []).append(key)
            self._stand_ins = {section: keys[:: len(keys) // _STAND_INS + 1] for section, keys in by_section.items()}
        return self._stand_ins

    def _values(self, key: str) -> Values:
        return _values_of(self._extraction(key))

    def _extraction(self, key: str) -> Extraction:
        packed = self._baseline.extraction(key)
        return unpack(packed) if packed else {}


def _values_of(extraction: Extraction) -> Values:
    return values_in(columns_of(extraction.get("data")))
