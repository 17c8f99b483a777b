"""Give each row its `change` and `diff`, and make the rows of the pages that were removed."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from crawlproject.frontier.removals import Findings, leads
from crawlproject.model.compression import pack, unpack
from crawlproject.model.errors import PageError
from crawlproject.model.extraction import ERROR_KEY
from crawlproject.model.jobs import Change, Job
from crawlproject.model.pages import Row
from crawlproject.model.visits import Capture, subject_of
from crawlproject.readers.pool import ReaderPool
from crawlproject.runner.baseline_choice import settled_baseline
from crawlproject.runner.conversions import Conversions
from crawlproject.runner.differences import difference
from crawlproject.scope.rules import LinkRules
from crawlproject.store.baselines import Version
from crawlproject.store.changes import ChangeLog
from crawlproject.store.database import Database
from crawlproject.store.results import Item, Results

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

_REMOVED_PREFIX = "removed "


class Comparison:
    def __init__(
        self, database: Database, job: Job, spec: JobSpec, pool: ReaderPool, conversions: Conversions, log: ChangeLog
    ) -> None:
        self._spec = spec
        self._progress = job.progress
        self._baseline = settled_baseline(database, job, spec, conversions)
        self._log = log
        self._results = Results(database, job)
        self._conversions = conversions
        self._pool = pool
        self._has_text = "markdown" in spec.formats or "text" in spec.formats
        self._versions = self._baseline.versions()
        self._awaited = {subject_of(version.key): version for version in self._versions if version.is_returned}
        self._compared: set[str] = set()
        # Their data is unfinished, so a resumed job compares them again.
        self._unfinished: set[Version] = set()
        job.progress.changes = dict.fromkeys(get_args(Change), 0)

    def is_surely_unchanged(self, item: Item) -> bool:
        """Whether that is known without a look at its row."""
        version = self._awaited.get(subject_of(item.visit_key))
        return version is not None and version.body_from == item.body_from and not self._spec.extracts

    async def mark(self, item: Item, row: Row) -> None:
        """The row must have its content and data."""
        key = subject_of(item.visit_key)
        self._compared.add(key)
        needs_look = not self.is_surely_unchanged(item)
        change: Change
        if (version := self._awaited.pop(key, None)) is None:
            change, additions = self._log.recall(item.visit_key) or ("new", None)
        else:
            diff = await self._difference(version, item, row) if needs_look else None
            change, additions = ("changed", pack({"diff": diff})) if diff else ("unchanged", None)
            if ERROR_KEY in row:
                self._unfinished.add(version)
        item = item._replace(change=change, additions=additions)
        row.update(item.comparison())
        self._add(item)

    def conclude(self, rules: LinkRules, was_cut_short: bool) -> None:
        """Log the removed pages, and keep of the baseline what a later run needs. All visits must be committed."""
        findings = Findings(self._baseline.findings())
        earlier: defaultdict[str, list[Version]] = defaultdict(list)
        for version in self._versions:
            earlier[subject_of(version.key)].append(version)

        def leads_of(key: str) -> list[str]:
            return [lead for version in earlier[key] for lead in leads(key, self._baseline.visit(version), rules)]

        if was_cut_short or self._spec.url is None:
            # A page that is still waiting may link to any other, and a list says nothing of the pages outside it.
            in_doubt = earlier.keys() - self._compared - {key for key in self._awaited if findings.gone_status(key)}
        else:
            in_doubt = findings.in_doubt(earlier, leads_of)
        removed = [
            item for item in self._log.removals() if item.visit_key.removeprefix(_REMOVED_PREFIX) not in self._compared
        ]
        for key, version in list(self._awaited.items()):
            if key not in in_doubt and (findings.gone_status(key) or not findings.has_seen(key)):
                removed.append(self._removed_item(key, version, findings.gone_status(key)))
                del self._awaited[key]
        for number, item in enumerate(sorted(removed, key=lambda item: item.url), self._progress.published + 1):
            self._add(item._replace(number=number))
        self._progress.unconfirmed = len(self._awaited)
        kept = {*self._awaited.values(), *self._unfinished, *(version for key in in_doubt for version in earlier[key])}
        self._baseline.drop(version for version in self._versions if version not in kept)

    def _add(self, item: Item) -> None:
        assert item.change is not None
        self._progress.changes[item.change] += 1
        self._log.add(item)

    async def _difference(self, version: Version, item: Item, row: Row) -> dict[str, Any] | None:
        page = self._baseline.page(version.key)
        data = unpack(page.capture.extraction) if page.capture.extraction else {}
        if item.body_from == version.body_from:
            return difference(row | data, row)
        if page.capture.content and page.is_current and self._has_text:
            before = unpack(page.capture.content)
        else:
            before = await self._converted(page.url, page.capture)
        if not self._has_text:
            row = row | await self._converted(item.url, self._results.capture(item.visit_key))
        return await asyncio.to_thread(difference, before | data, row)

    async def _converted(self, url: str, capture: Capture) -> Row:
        """As this job converts, and with a text to compare."""
        options, profile = self._conversions.settings_for(url)
        assert options is not None
        if not self._has_text:
            options = replace(options, formats=(*options.formats, "markdown"))
        content = await self._pool.run("convert_capture", url, capture, options, profile)
        return {} if isinstance(content, PageError) else unpack(content)

    def _removed_item(self, key: str, version: Version, http_status: int | None) -> Item:
        """Its row has the keys of the others, as a table's columns may be taken from any row."""
        page = self._baseline.page(version.key)
        title = unpack(page.capture.content)["title"] if page.capture.content else None
        remains: Row = {"status": "removed", "title": title} | dict.fromkeys(self._spec.formats)
        if self._spec.extracts:
            remains |= {"data": None, "sources": {}, "missing": [], "empty": True}
        place = (page.url, http_status, page.depth, page.parent_url)
        return Item(0, _REMOVED_PREFIX + key, *place, change="removed", additions=pack(remains))
