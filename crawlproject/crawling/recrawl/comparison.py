"""Give each row its `change` and `diff`, and make the rows of the pages that were removed."""

from __future__ import annotations

import asyncio
from collections.abc import Set
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.crawling.publishing.conversions import Conversions
from crawlproject.crawling.recrawl.baseline_choice import settled_baseline
from crawlproject.crawling.recrawl.differences import changed_chunks, difference
from crawlproject.crawling.recrawl.removal import RemovalProof
from crawlproject.records.compression import pack, unpack
from crawlproject.records.content import text_hash
from crawlproject.records.errors import PageError
from crawlproject.records.extraction import ERROR_KEY
from crawlproject.records.jobs import Change, Job
from crawlproject.records.pages import Row
from crawlproject.records.removals import is_mass_removal
from crawlproject.records.visits import Capture, subject_of
from crawlproject.scope.rules import LinkRules
from crawlproject.store.database import Database
from crawlproject.store.journal import Journal
from crawlproject.store.pages.changes import REMOVED_PREFIX, ChangeLog
from crawlproject.store.pages.items import EARLIER_KEY
from crawlproject.store.pages.results import Item, Results
from crawlproject.store.recrawls.baselines import Version
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprints

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec


class Comparison:
    """Compares the pages of a job that has `since` with its baseline, in the order of their rows."""

    def __init__(
        self, database: Database, job: Job, spec: JobSpec, pool: ParserPool, conversions: Conversions, journal: Journal
    ) -> None:
        self._database = database
        self._job = job
        self._spec = spec
        self._progress = job.progress
        self._baseline = settled_baseline(database, job, spec, conversions)
        self._log = journal.changes
        self._save_content = journal.add_content
        self._results = Results(database, job)
        self._conversions = conversions
        self._pool = pool
        self._has_text = "markdown" in spec.formats or "text" in spec.formats
        self._versions = self._baseline.versions()
        self._awaited = {subject_of(version.key): version for version in self._versions if version.is_returned}
        self._compared: set[str] = set()
        self._last_version: Version | None = None
        # Their data is unfinished or their row was dropped, so they are compared again.
        self._unfinished: set[Version] = set()
        job.progress.changes = dict.fromkeys(get_args(Change), 0)

    def is_surely_unchanged(self, item: Item) -> bool:
        """Whether that is known without a look at its row."""
        version = self._awaited.get(subject_of(item.visit_key))
        is_same_body = version is not None and version.body_from == item.body_from
        return is_same_body and not self._spec.extracts and "chunks" not in self._spec.formats

    async def compare(self, item: Item, row: Row) -> Item:
        """The page with its change. The row must have its content and data. `record` or `withdraw` must follow."""
        key = subject_of(item.visit_key)
        self._compared.add(key)
        needs_look = not self.is_surely_unchanged(item)
        change: Change
        version = self._last_version = self._awaited.pop(key, None)
        if version is None:
            change, additions = self._log.recall(item.visit_key) or ("new", None)
        else:
            diff = await self._difference(version, item, row) if needs_look else None
            change, additions = (
                ("changed", pack({"diff": diff} | self._earlier(version))) if diff else ("unchanged", None)
            )
            if ERROR_KEY in row:
                self._unfinished.add(version)
        return item._replace(change=change, additions=additions)

    def record(self, item: Item) -> None:
        assert item.change is not None
        self._progress.changes[item.change] += 1
        self._log.add(item)

    def withdraw(self) -> None:
        """The page that was compared last has given no row, so the next job compares with what was last delivered."""
        if self._last_version is not None:
            self._unfinished.add(self._last_version)

    def conclude(self, rules: LinkRules, was_cut_short: bool, has_failures: bool) -> None:
        """Log the removed pages, and keep of the baseline what a later run needs. All visits must be committed."""
        proof = RemovalProof(self._baseline, self._versions, self._awaited, self._compared, rules)
        # A list says nothing of the pages outside it.
        has_seen_all_links = not (was_cut_short or self._progress.walled or self._spec.url is None)
        in_doubt = proof.in_doubt(has_seen_all_links, has_failures)
        # A redesign may have broken the links too, so the next good run decides what is removed.
        is_broken = self._job.has_collapsed_fields
        statuses = {} if is_broken else proof.gone() | dict.fromkeys(proof.unlinked(in_doubt))
        held = self._held_back(statuses.keys())
        self._log.hold(held)
        removed = [
            item for item in self._log.removals() if item.visit_key.removeprefix(REMOVED_PREFIX) not in self._compared
        ]
        removed += [self._removed_item(key, self._awaited.pop(key), statuses[key]) for key in statuses.keys() - held]
        for number, item in enumerate(sorted(removed, key=lambda item: item.url), self._progress.published + 1):
            self.record(item._replace(number=number))
        self._progress.held_removals, self._progress.unconfirmed = len(held), len(self._awaited) - len(held)
        kept = {*self._awaited.values(), *self._unfinished, *proof.versions_of(in_doubt)}
        if not is_broken:
            self._baseline.drop(version for version in self._versions if version not in kept)

    def _held_back(self, keys: Set[str]) -> Set[str]:
        """Too many at once are more likely an outage than real removals, unless the last run found them too."""
        changes = self._progress.changes
        earlier_count = changes["changed"] + changes["unchanged"] + len(self._awaited)
        if self._spec.accept_removals or not is_mass_removal(len(keys), earlier_count):
            return set()
        last = next(ConfigFingerprints(self._database).completed_before(self._job), None)
        unconfirmed = keys - ChangeLog(self._database, last).held() if last else keys
        return unconfirmed if is_mass_removal(len(unconfirmed), earlier_count) else set()

    async def _difference(self, version: Version, item: Item, row: Row) -> dict[str, Any] | None:
        page = self._baseline.page(version.key)
        data = unpack(page.capture.extraction) if page.capture.extraction else {}
        stored: Row = unpack(page.capture.content) if page.capture.content else {}
        if item.body_from == version.body_from:
            return self._with_delivered_chunks(difference(row | data, row), stored, item, row)
        before = stored if stored and page.is_current and self._has_text else None
        before = before or await self._converted(page.url, page.capture)
        after = row if self._has_text else row | await self._converted(item.url, self._results.capture(item.visit_key))
        diff = await asyncio.to_thread(difference, before | data, after)
        return self._with_delivered_chunks(diff, stored, item, row)

    def _with_delivered_chunks(self, diff: Row | None, stored: Row, item: Item, row: Row) -> Row | None:
        """An index has the chunks that were delivered, so a row keeps those until a diff names them."""
        if stored.get("chunks") is None or row.get("chunks") is None:
            return diff
        # Those of an earlier release have no hash.
        chunks = [each | {"text_hash": text_hash(each["text"])} for each in (row if diff else stored)["chunks"]]
        if chunks != row["chunks"]:
            row["chunks"] = chunks
            self._save_content(item.visit_key, pack({name: row[name] for name in stored if name in row}))
        return diff and diff | {"chunks": changed_chunks(stored, row)}

    async def _converted(self, url: str, capture: Capture) -> Row:
        """As this job converts, and with a text to compare."""
        options, profile = self._conversions.settings_for(url)
        assert options is not None
        if not self._has_text:
            options = replace(options, formats=(*options.formats, "markdown"))
        content = await self._pool.run("convert_capture", url, capture, options, profile)
        return {} if isinstance(content, PageError) else unpack(content)

    def _earlier(self, version: Version) -> Row:
        """What the page's records or chunks are compared with. A resumed job may no longer have the baseline."""
        if self._spec.rows == "pages":
            return {}
        capture = self._baseline.page(version.key).capture
        content: Row = unpack(capture.content) if capture.content else {}
        extraction: Row = unpack(capture.extraction) if capture.extraction else {}
        earlier = {name: extraction.get(name) for name in ("data", "sources") if self._spec.extracts}
        return {EARLIER_KEY: earlier | {name: content[name] for name in ("title", "chunks") if name in content}}

    def _removed_item(self, key: str, version: Version, http_status: int | None) -> Item:
        """Its row has the keys of the others, as a table's columns may be taken from any row."""
        page = self._baseline.page(version.key)
        content = unpack(page.capture.content) if page.capture.content else {}
        remains: Row = {"status": "removed", "title": content.get("title")} | dict.fromkeys(self._spec.formats)
        if "chunks" in self._spec.formats:
            remains["diff"] = {"text": None, "fields": {}, "chunks": changed_chunks(content, {})}
        if self._spec.extracts:
            remains |= {"data": None, "sources": {}, "missing": [], "empty": True}
        place = (page.url, http_status, page.depth, page.parent_url)
        return Item(0, REMOVED_PREFIX + key, *place, change="removed", additions=pack(remains | self._earlier(version)))
