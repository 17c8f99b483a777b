"""Read a job's pages and URL records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import islice
from typing import Any, NamedTuple, get_args

import orjson

from crawlproject.model.compression import unpack
from crawlproject.model.errors import JobNotFoundError
from crawlproject.model.extraction import Extractors
from crawlproject.model.fetching import PictureFormat, Tool
from crawlproject.model.jobs import Change, Job, UrlRecord, UrlState
from crawlproject.model.language_models import ModelUsage
from crawlproject.model.pages import Row
from crawlproject.model.profiles import JobProfile
from crawlproject.model.visits import PARTIAL, Capture
from crawlproject.store.bodies import joined_with_bodies, whole_columns
from crawlproject.store.database import Database
from crawlproject.store.sql import LAST_POSITION
from crawlproject.store.undelivered import Undelivered, undelivered_of

_RECORD_COLUMNS = ", ".join(field.name for field in fields(UrlRecord))
_BATCH = 32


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


class Item(NamedTuple):
    """A returned page, whose `content` is None until it is converted, or a removed one, which has no visit."""

    number: int
    visit_key: str
    url: str
    http_status: int | None
    depth: int | None
    parent_url: str | None
    fetched_with: str | None = None
    proxied: int = False
    content: bytes | None = None
    pictures: bytes | None = None
    extraction: bytes | None = None
    body_from: int | None = None
    change: Change | None = None
    additions: bytes | None = None
    # A PDF or a text file has none, but every row has the same keys.
    picture_formats: Sequence[str] = ()

    @property
    def place(self) -> tuple[str, int | None, int | None, str | None]:
        return self.url, self.http_status, self.depth, self.parent_url

    def comparison(self) -> Row:
        """What `since` adds to the row."""
        if self.change is None:
            return {}
        removal = None if self.change != "removed" else "unlinked" if self.http_status is None else "gone"
        return {"change": self.change, "removal": removal, "diff": None} | (
            unpack(self.additions) if self.additions else {}
        )

    def row(self) -> Row:
        row = {
            "url": self.url,
            "status": "success",
            "http_status": self.http_status,
            "title": None,
            "depth": self.depth,
            "parent_url": self.parent_url,
            "metadata": None,
            "fetched_with": self.fetched_with,
            "proxied": bool(self.proxied),
        }
        for packed in (self.content, self.pictures, self.extraction):
            row |= unpack(packed) if packed else {}
        return row | {name: None for name in self.picture_formats if name not in row} | self.comparison()


class Results:
    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._picture_formats = [name for name in get_args(PictureFormat) if name in job.parameters.get("formats", ())]
        self._compares = bool(job.parameters.get("since"))
        self._rows = _CHANGED if job.parameters.get("changes_only") else _COMPARED if self._compares else _RETURNED

    def items(self, after: int = 0, through: int = LAST_POSITION, batch_size: int = _BATCH) -> Iterator[Item]:
        """The job's rows as the latest run has them: with the removed pages, and less what `changes_only` hides."""
        return self._items(self._rows, after, through, batch_size)

    def pages(self, after: int = 0, through: int = LAST_POSITION, batch_size: int = _BATCH) -> Iterator[Item]:
        """Every page that was returned, whether it has changed or not."""
        return self._items(_RETURNED, after, through, batch_size)

    def published(self, after: int = 0, through: int = LAST_POSITION) -> Iterator[Item]:
        """The rows in the order in which they were first handed on. Their numbers have no gaps and never change."""
        return self._items(_PUBLISHED, after, through, _BATCH)

    def changes(self, after: int = 0, limit: int = LAST_POSITION) -> list[Item]:
        """The published rows that are new, changed or removed. `after` is the number of the last one that was read."""
        return list(islice(self._items(_PUBLISHED_CHANGES, after, LAST_POSITION, min(limit, _BATCH)), limit))

    def changed_urls(self) -> dict[Change, list[str]]:
        urls: dict[Change, list[str]] = {"new": [], "changed": [], "removed": []}
        for change, url in self._database.query(
            """SELECT change, url FROM changes
               WHERE job = ? AND item IS NOT NULL AND change <> 'unchanged' ORDER BY item""",
            (self._job,),
        ):
            urls[change].append(url)
        return urls

    def item_after(self, number: int) -> Item | None:
        return next(self.pages(number, batch_size=1), None)

    def item_count(self) -> int:
        [(count,)] = self._database.query("SELECT count(*) FROM urls WHERE job = ? AND item IS NOT NULL", (self._job,))
        return int(count)

    def capture(self, visit_key: str) -> Capture:
        [row] = self._database.query(
            f"""SELECT {whole_columns("visits", Capture._fields)} FROM visits {joined_with_bodies("visits")}
                WHERE job = ? AND visits.key = ?""",
            (self._job, visit_key),
        )
        return Capture(*row)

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

    def partial_records(self, limit: int = LAST_POSITION) -> list[UrlRecord]:
        return self._records("reason = ? ORDER BY number LIMIT ?", PARTIAL, limit)

    def records_of(self, key: str, url: str) -> list[UrlRecord]:
        """The URL's own record first, then those that redirect to it or duplicate it."""
        return self._records("(key = ? OR target = ?) ORDER BY key != ?, number LIMIT 20", key, url, key)

    def rung_counts(self) -> dict[str, int]:
        """How many pages each tool read, and how many of them all went through a proxy."""
        rows = self._database.query(
            """SELECT fetched_with, count(*), count(*) FILTER (WHERE proxied)
               FROM visits WHERE job = ? AND outcome = 'page' AND counted GROUP BY 1""",
            (self._job,),
        )
        counts = dict.fromkeys(get_args(Tool), 0) | {tool: count for tool, count, _ in rows}
        return counts | {"proxied": sum(proxied for *_, proxied in rows)}

    def cached_count(self) -> int:
        [(count,)] = self._database.query("SELECT count(*) FROM visits WHERE job = ? AND is_cached", (self._job,))
        return int(count)

    def undelivered_events(self) -> Undelivered | None:
        """None for a job without a webhook."""
        return undelivered_of(self._database, self._job)

    def reason_counts(self, state: UrlState) -> dict[str, int]:
        return dict(
            self._database.query(
                "SELECT reason, count(*) FROM urls WHERE job = ? AND state = ? GROUP BY reason ORDER BY 2 DESC, 1",
                (self._job, state),
            )
        )

    def _items(self, listing: _Listing, after: int, through: int, batch_size: int) -> Iterator[Item]:
        table, index, order, condition = listing
        # Pages are read by their own numbers before they are compared.
        is_compared = self._compares and listing is not _RETURNED
        sql = f"""
            SELECT page.{order}, page.visit_key, page.url, page.http_status, page.depth, page.parent_url,
                   {whole_columns("visits", ("fetched_with", "proxied", "content", "pictures"))},
                   coalesce(extractions.extraction, visits.extraction), body_from,
                   {"changes.change, changes.additions" if is_compared else "NULL, NULL"}
            FROM {table} AS page INDEXED BY {index}
            LEFT JOIN visits ON visits.job = page.job AND visits.key = page.visit_key {joined_with_bodies("visits")}
            LEFT JOIN extractions ON extractions.job = page.job AND extractions.key = page.visit_key
            {"JOIN changes ON changes.job = page.job AND changes.visit_key = page.visit_key" if is_compared else ""}
            WHERE page.job = ? AND page.{order} > ? AND page.{order} <= ? AND {condition}
            ORDER BY page.{order} LIMIT ?"""
        while batch := self._database.query(sql, (self._job, after, through, batch_size)):
            yield from (Item._make((*row, self._picture_formats)) for row in batch)
            after = batch[-1][0]

    def _input(self, column: str) -> Any:
        for (text,) in self._database.query(f"SELECT {column} FROM job_inputs WHERE job = ?", (self._job,)):
            return None if text is None else orjson.loads(text)
        raise JobNotFoundError("the job was deleted")

    def _records(self, condition: str, *values: object) -> list[UrlRecord]:
        rows = self._database.query(
            f"SELECT {_RECORD_COLUMNS} FROM urls WHERE job = ? AND {condition}", (self._job, *values)
        )
        return [UrlRecord(*row) for row in rows]
