"""Read a job's pages and URL records."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields
from itertools import islice
from typing import Any, NamedTuple, get_args

import orjson

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.extraction import Extractors
from crawlproject.records.fetching import PictureFormat, Tool
from crawlproject.records.jobs import Change, Job, UrlRecord, UrlState
from crawlproject.records.language_models import ModelUsage
from crawlproject.records.page_rows import FinalRow, PageRows
from crawlproject.records.pages import Row
from crawlproject.records.profiles import JobProfile
from crawlproject.records.visits import PARTIAL, Capture, Reading, Visit
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database
from crawlproject.store.pages.bodies import joined_with_bodies, whole_columns
from crawlproject.store.pages.items import Item as Item
from crawlproject.store.sql import LAST_POSITION, Dialect
from crawlproject.store.undelivered import Undelivered, undelivered_of

_RECORD_COLUMNS = ", ".join(field.name for field in fields(UrlRecord))
_BATCH = 32
_RECORD_BATCH = 5000


class _Listing(NamedTuple):
    """A table of pages, and the index that gives them in order."""

    table: str
    index_name: str
    order: str
    condition: str = "TRUE"


_RETURNED = _Listing("urls", "urls_by_item", "item")
_COMPARED = _Listing("changes", "changes_by_item", "item")
_CHANGED = _Listing("changes", "real_changes_by_item", "item", "page.change <> 'unchanged'")
_PUBLISHED = _Listing("events", "events_by_position", "position")
_PUBLISHED_CHANGES = _Listing("events", "changes_by_position", "position", "page.change <> 'unchanged'")


class Results:
    """Reads what a job has stored: its rows, in several orders, and what became of each URL."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._tables = JobTables(database, job)
        self._picture_formats = [name for name in get_args(PictureFormat) if name in job.parameters.get("formats", ())]
        self._compares = bool(job.parameters.get("since"))
        self._rows = _CHANGED if job.parameters.get("changes_only") else _COMPARED if self._compares else _RETURNED

    @property
    def database(self) -> Database:
        return self._database

    def items(self, after: int = 0, through: int = LAST_POSITION) -> Iterator[Item]:
        """The job's rows as the latest run has them: with the removed pages, and less what `changes_only` hides.

        The rows of one page share its number.
        """
        for item, finals, _ in self._items(self._rows, after, through):
            yield from [item] if finals is None else (item._replace(final=final) for final in finals)

    def pages(self, after: int = 0, through: int = LAST_POSITION, batch_size: int = _BATCH) -> Iterator[Item]:
        """Every page that was returned, once, whether it has changed or not."""
        for item, finals, _ in self._items(_RETURNED, after, through, batch_size):
            yield item._replace(final=next((final for final in finals if final.is_page_row), None)) if finals else item

    def removals(self, after: int) -> Iterator[Item]:
        """The removed pages, whatever the pipelines made of them."""
        return (item for item, *_ in self._items(self._rows, after, LAST_POSITION) if item.change == "removed")

    def published(self, after: int = 0, through: int = LAST_POSITION) -> Iterator[Item]:
        """The rows in the order in which they were first handed on. Their numbers have no gaps and never change."""
        return self._events(_PUBLISHED, after, through)

    def changes(self, after: int = 0, limit: int = LAST_POSITION) -> list[Item]:
        """The published rows that are new, changed or removed. `after` is the number of the last one that was read."""
        return list(islice(self._events(_PUBLISHED_CHANGES, after, LAST_POSITION), limit))

    def changed_urls(self) -> dict[Change, list[str]]:
        urls: dict[Change, list[str]] = {"new": [], "changed": [], "removed": []}
        for change, url in self._tables.query(
            """SELECT change, url FROM changes
               WHERE job = ? AND item IS NOT NULL AND change <> 'unchanged' ORDER BY item""",
            (self._job,),
        ):
            urls[change].append(url)
        return urls

    def item_after(self, number: int) -> Item | None:
        return next(self.pages(number, batch_size=1), None)

    def item_count(self) -> int:
        [(count,)] = self._tables.query("SELECT count(*) FROM urls WHERE job = ? AND item IS NOT NULL", (self._job,))
        return int(count)

    def capture(self, visit_key: str) -> Capture:
        [row] = self._visit(visit_key, Capture._fields)
        return Capture(*row)

    def reading(self, visit_key: str) -> Reading | None:
        """The visit, if the job has it, and its capture if it found a page."""
        for row in self._visit(visit_key, Visit._fields):
            visit = Visit(*row)
            return Reading(visit, self.capture(visit_key) if visit.outcome == "page" else None)
        return None

    def profile(self) -> JobProfile | None:
        profile = self._input("profile")
        return None if profile is None else JobProfile(**profile)

    def extractors(self) -> Extractors:
        return self._input("extractors") or {}

    def merged(self) -> Row | None:
        """The one row of a job with merge, once it has ended."""
        merged: Row | None = self._input("merged")
        return merged

    def model_usage(self) -> ModelUsage:
        [totals] = self._database.query(
            "SELECT sum(calls), sum(prompt_tokens), sum(completion_tokens) FROM model_answers WHERE job = ?",
            (self._job,),
        )
        return ModelUsage(*(total or 0 for total in totals))

    def records(
        self, state: UrlState, reason: str | None = None, limit: int = LAST_POSITION, after: int = -1
    ) -> list[UrlRecord]:
        """`after` is the number of the last record that was read."""
        condition = "state = ? AND coalesce(reason, '') = coalesce(?, reason, '') AND number > ?"
        return self._records(f"{condition} ORDER BY number LIMIT ?", state, reason, after, limit)

    def all_records(self) -> Iterator[UrlRecord]:
        """In the order in which the URLs were seen."""
        after = -1
        while batch := self._records("number > ? ORDER BY number LIMIT ?", after, _RECORD_BATCH):
            yield from batch
            after = batch[-1].number

    def partial_records(self, limit: int = LAST_POSITION) -> list[UrlRecord]:
        return self._records("reason = ? ORDER BY number LIMIT ?", PARTIAL, limit)

    def records_of(self, key: str, url: str) -> list[UrlRecord]:
        """The URL's own record first, then those that redirect to it or duplicate it."""
        return self._records("(key = ? OR target = ?) ORDER BY key != ?, number LIMIT 20", key, url, key)

    def tier_counts(self) -> dict[str, int]:
        """How many pages each tool read, and how many of them all went through a proxy."""
        rows = self._tables.query(
            """SELECT fetched_with, count(*), count(*) FILTER (WHERE proxied)
               FROM visits WHERE job = ? AND outcome = 'page' AND counted GROUP BY 1""",
            (self._job,),
        )
        counts = dict.fromkeys(get_args(Tool), 0) | {tool: count for tool, count, _ in rows}
        return counts | {"proxied": sum(proxied for *_, proxied in rows)}

    def cached_count(self) -> int:
        [(count,)] = self._tables.query("SELECT count(*) FROM visits WHERE job = ? AND is_cached", (self._job,))
        return int(count)

    def undelivered_events(self) -> Undelivered | None:
        """None for a job without a webhook."""
        return undelivered_of(self._database, self._job)

    def reason_counts(self, state: UrlState) -> dict[str, int]:
        return dict(
            self._tables.query(
                "SELECT reason, count(*) FROM urls WHERE job = ? AND state = ? GROUP BY reason ORDER BY 2 DESC, 1",
                (self._job, state),
            )
        )

    def _events(self, listing: _Listing, after: int, through: int) -> Iterator[Item]:
        """A page may have thousands of events in a row. It is read with the first, and the others reuse it."""
        page: Item | None = None
        finals: list[FinalRow] | None = None
        for item, its_finals, row_number in self._items(listing, after, through, skips_later_rows=True):
            if row_number == 0:
                page, finals = item, its_finals
            elif page is None or page.visit_key != item.visit_key or row_number >= len(finals or ()):
                page, finals, _ = next(self._items(listing, item.number - 1, item.number), (item, None, 0))
            yield page._replace(number=item.number, final=finals[row_number] if finals else None)

    def _items(
        self, listing: _Listing, after: int, through: int, batch_size: int = _BATCH, skips_later_rows: bool = False
    ) -> Iterator[tuple[Item, list[FinalRow] | None, int]]:
        """Each page with its rows, unless it has just the standard one, and for an event which of them it is about.

        With `skips_later_rows`, only the event of a page's first row comes with what is stored of the page.
        """
        table, index, order, condition = listing
        # Pages are read by their own numbers before they are compared.
        is_compared = self._compares and listing is not _RETURNED

        def sql(dialect: Dialect) -> str:
            def joined(other: str) -> str:
                on = f"{other}.job = page.job AND {other}.key = page.visit_key"
                return dialect.join(other, f"{on} AND page.row_number = 0" if skips_later_rows else on)

            changes = dialect.join("changes", "changes.job = page.job AND changes.visit_key = page.visit_key")
            return f"""
                SELECT page.{order}, page.visit_key, page.url, page.http_status, page.depth, page.parent_url,
                       {whole_columns("visits", ("fetched_with", "proxied", "content", "pictures"))},
                       coalesce(extractions.extraction, visits.extraction), body_from,
                       {"changes.change, changes.additions" if is_compared else "NULL, NULL"},
                       page_rows.rows, {"page.row_number" if table == "events" else "0"}
                FROM {table} AS page {dialect.indexed_by(index)}
                LEFT {joined("visits")}
                {joined_with_bodies(dialect, "visits")}
                LEFT {joined("extractions")}
                LEFT {joined("page_rows")}
                {changes if is_compared else ""}
                WHERE page.job = ? AND page.{order} > ? AND page.{order} <= ? AND {condition}
                ORDER BY page.{order} LIMIT ?"""

        while batch := self._tables.query(sql, (self._job, after, through, batch_size)):
            for *columns, rows, row_number in batch:
                finals = None if rows is None else PageRows.unpack(rows).rows
                yield Item._make((*columns, self._picture_formats, None)), finals, row_number
            after = batch[-1][0]

    def _visit(self, key: str, columns: tuple[str, ...]) -> list[Any]:
        def sql(dialect: Dialect) -> str:
            return f"""SELECT {whole_columns("visits", columns)} FROM visits {joined_with_bodies(dialect, "visits")}
                       WHERE job = ? AND visits.key = ?"""

        return self._tables.query(sql, (self._job, key))

    def _input(self, column: str) -> Any:
        for (text,) in self._tables.query(f"SELECT {column} FROM job_inputs WHERE job = ?", (self._job,)):
            return None if text is None else orjson.loads(text)
        raise JobNotFoundError("the job was deleted")

    def _records(self, condition: str, *values: object) -> list[UrlRecord]:
        rows = self._tables.query(
            f"SELECT {_RECORD_COLUMNS} FROM urls WHERE job = ? AND {condition}", (self._job, *values)
        )
        return [UrlRecord(*row) for row in rows]
