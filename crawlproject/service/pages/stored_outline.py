"""Build a site's outline from what a job has stored: all of its URLs, and a sample of its pages."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import Any

from crawlproject.crawling.frontier.focused_admission import scope_position
from crawlproject.records import visits
from crawlproject.records.errors import PageError
from crawlproject.records.jobs import Job, UrlRecord
from crawlproject.scope.rules import LinkRules
from crawlproject.service.pages.parser_workers import BlockingParserPool
from crawlproject.site.outline.description import describe_outline
from crawlproject.site.outline.exploration import Exploration
from crawlproject.site.outline.facts import unpack_facts
from crawlproject.site.outline.nodes import Node
from crawlproject.site.outline.outline import ScopePosition, SiteOutline
from crawlproject.site.outline.signals.features import describe_page
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Results

MOST_PAGES, MOST_URLS = 200, 200_000

_PAGES_AHEAD = 8
# A URL that was skipped for one of these is no page that a crawl would return.
_NO_PAGE = (
    "action_link",
    "duplicate_page",
    "file_type",
    "private_address",
    "redirected_off_site",
    "robots_txt",
    "trap",
)


def stored_outline(database: Database, job: Job) -> dict[str, Any]:
    """Fetches nothing. Pages are parsed anew, as few jobs store the facts that an outline needs."""
    with closing(BlockingParserPool()) as workers, database.transaction(writes=False):
        outline = _Builder(job, Results(database, job), workers).build()
    notes = list(job.progress.notes) if job.explores else []
    if job.progress.seen > MOST_URLS:
        notes.append(f"Only the job's first {MOST_URLS:,} URLs were counted.")
    return {"job_id": job.id, "url": job.progress.start_url or job.url, **describe_outline(outline), "notes": notes}


class _Builder:
    def __init__(self, job: Job, results: Results, workers: BlockingParserPool) -> None:
        self._job = job
        self._results = results
        self._workers = workers
        self._is_list = "urls" in job.parameters
        self._rules = LinkRules(JobSpec.stored(job.parameters))
        self._urls: list[str] = []
        # By key: what the job found out about a URL, the page that it stands for, and where that page is stored.
        self._positions: dict[str, ScopePosition] = {}
        self._originals: dict[str, str] = {}
        self._visit_keys: dict[str, str] = {}
        self._outline = SiteOutline(self._key_of, self._locate)

    def build(self) -> SiteOutline:
        for record in islice(self._results.all_records(), MOST_URLS):
            self._take_record(record)
        start = self._start()
        known = [node for node in self._outline.add_sitemap(self._urls) if node.key in self._visit_keys]
        exploration = Exploration(self._outline, lambda node: node.key in self._visit_keys)
        exploration.consider(known + self._read(start))
        if len(self._visit_keys) <= MOST_PAGES:
            self._read([node for node in known if node not in start])
            return self._outline
        room = MOST_PAGES - len(start)
        while room and (nodes := exploration.next_pages()[:room]):
            room -= len(nodes)
            exploration.consider(self._read(nodes))
        return self._outline

    def _take_record(self, record: UrlRecord) -> None:
        if record.target and (record.state == "redirected" or record.reason == "duplicate_page"):
            self._originals[record.key] = self._rules.key(record.target)
        elif record.is_gone or (record.state == "skipped" and record.reason in _NO_PAGE):
            self._positions[record.key] = "barred"
        elif record.reason != "outside_domain":
            self._urls.append(record.url)
            if record.state in ("returned", "navigation", "waiting"):
                self._positions[record.key] = "inside"
            if record.state in ("returned", "navigation") and record.visit_key:
                self._visit_keys[record.key] = record.visit_key

    def _key_of(self, url: str) -> str:
        key = self._rules.key(url)
        return self._originals.get(key, key)

    def _locate(self, url: str) -> ScopePosition:
        return self._positions.get(self._key_of(url)) or (
            "barred" if self._is_list else scope_position(self._rules, url)
        )

    def _start(self) -> list[Node]:
        """Take the scope from the start page, as the job did. Gives its node, if there is such a page."""
        url = self._job.progress.start_url or self._job.url
        key = self._key_of(url)
        if (
            self._is_list
            or key not in self._visit_keys
            or not (reading := self._results.reading(self._visit_keys[key]))
        ):
            return []
        if reading.visit.outcome == "listing":
            self._rules.move_to(self._rules.start.origin + "/", (), None)
            self._positions[key] = "barred"
            return []
        body = visits.Outline.unpack(reading.visit.outline)
        self._rules.move_to(url, body.links, body.language)
        return [self._outline.arrive(key, url, is_start=True)]

    def _read(self, nodes: list[Node]) -> list[Node]:
        """Returns the nodes that are new or better known. A page that cannot be parsed stays unread."""
        changed = []
        for first in range(0, len(nodes), _PAGES_AHEAD):
            for node, body, features in list(self._begin(nodes[first : first + _PAGES_AHEAD])):
                with suppress(PageError):
                    changed += self._outline.add_page(node, *unpack_facts(features(), body.links), body.language)
        return changed

    def _begin(self, nodes: list[Node]) -> Iterator[tuple[Node, visits.Outline, Callable[[], Any]]]:
        for node in nodes:
            if (reading := self._results.reading(self._visit_keys[node.key])) and reading.capture:
                body = visits.Outline.unpack(reading.visit.outline)
                task = (node.url, reading.capture, describe_page, (body.links,))
                yield node, body, self._workers.submit("study_capture", *task)
