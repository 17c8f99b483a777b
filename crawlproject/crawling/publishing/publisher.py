"""Take each page through the item pipelines, store the rows that come out, and write them to the outputs."""

from __future__ import annotations

import math
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from crawlproject.crawling.publishing.page_items import PageRowChanges
from crawlproject.crawling.publishing.pipelines import Dropped, Kept, Pipelines
from crawlproject.crawling.publishing.repeats import FirstCopies
from crawlproject.crawling.publishing.row_changes import compared_rows
from crawlproject.records.content import NO_CONTENT_LEFT, text_hash
from crawlproject.records.errors import PageError
from crawlproject.records.extraction import ERROR_KEY
from crawlproject.records.jobs import Change, Progress, Skip
from crawlproject.records.page_rows import NO_ROOM, FinalRow, PageRows
from crawlproject.records.pages import Row
from crawlproject.records.row_splitting import RowSplitter
from crawlproject.records.spider_output import PLAIN_OUTPUT, SpiderOutput
from crawlproject.store.journal import Journal
from crawlproject.store.pages.results import Item

if TYPE_CHECKING:
    from crawlproject.crawling.publishing.data_stage import DataStage
    from crawlproject.crawling.recrawl.comparison import Comparison
    from crawlproject.spec.job_spec import JobSpec

# How many rows a page gave, or why it gave none.
PublishResult = int | Skip | PageError


class _Outgoing(NamedTuple):
    """An item on its way to the user's pipelines, and what a `FinalRow` says of it."""

    item: Any
    is_page_row: bool = False
    is_part: bool = False
    change: Change | None = None


class Publisher:
    """Turns a settled page into its rows, stores them and writes them out.

    Pages must come one at a time, in order. A resumed job does not give the user's pipelines an item again.
    """

    def __init__(
        self,
        home: Path,
        spec: JobSpec,
        progress: Progress,
        journal: Journal,
        pipelines: Pipelines,
        comparison: Comparison | None,
        data_stage: DataStage | None,
    ) -> None:
        self._home = home
        self._spec = spec
        self._progress = progress
        self._journal = journal
        self._pipelines = pipelines
        self._comparison = comparison
        self._data_stage = data_stage
        self._splitter = None if spec.rows == "pages" else RowSplitter(spec.rows, spec.record_list())
        self._first_copies = FirstCopies() if spec.rows == "chunks" else None
        self._room = spec.max_items or math.inf
        # A page had more items than `max_items` left room for.
        self.has_left_items = False
        # The first page of which the job's selectors left nothing, and the cause.
        self.first_without_content: str | None = None

    async def publish(self, page: Item, output: SpiderOutput = PLAIN_OUTPUT) -> PublishResult:
        comparison = self._comparison
        if self._splitter and self._room_for(page) <= 0 and self._journal.rows.recall(page.visit_key) is None:
            return NO_ROOM
        if comparison and self._spec.changes_only and page.content and comparison.is_surely_unchanged(page):
            return self._hide(await comparison.compare(page, {}), output)
        prepared = await self._pipelines.prepare(page._replace(final=None))
        if isinstance(prepared, PageError):
            return prepared
        page, row = prepared
        if self._spec.hides(row) and not self._splitter:
            return self._hide(page, output)
        is_left_out = NO_CONTENT_LEFT in row and not output.has_own_items
        result = self._without_content(page, row) if is_left_out else await self._hand_on(page, row, output)
        if isinstance(result, int):
            self._room -= result
        if comparison and isinstance(result, int):
            comparison.record(page)
        elif comparison:
            comparison.withdraw()
        return result

    async def publish_removal(self, page: Item) -> None:
        """Raises PageError if a pipeline breaks, as the row has no URL record in which that could be reported."""
        if isinstance(result := await self._hand_on(page, page.standard_row(), PLAIN_OUTPUT), PageError):
            raise result

    def _hide(self, page: Item, output: SpiderOutput) -> int:
        assert self._comparison is not None
        self._comparison.record(page)
        self._room -= output.row_count
        return output.row_count

    def _without_content(self, page: Item, row: Row) -> Skip | PageError:
        """A crawl meets many such pages. It is a failure where the user named the page, or has had it before."""
        cause = row[NO_CONTENT_LEFT]
        self.first_without_content = self.first_without_content or f"{page.url}: {cause}"
        self._progress.empty -= row.get("empty", False)
        if self._spec.kind in ("scrape", "batch") or page.change not in (None, "new"):
            return PageError("empty_page", cause)
        return Skip(NO_CONTENT_LEFT, detail=cause)

    def _room_for(self, page: Item) -> float:
        """The frontier cannot know how many records a page has, nor keep room for those that cursors have given."""
        return self._room - (self._journal.pages.rows_awaited(besides=page.visit_key) if self._splitter else 0)

    async def _hand_on(self, page: Item, row: Row, output: SpiderOutput) -> PublishResult:
        stored = self._journal.rows.recall(page.visit_key)
        if stored is None and output.items is None and not self._pipelines.has_own and not self._splitter:
            rows, kept = PageRows([FinalRow(row, True)]), [Kept(row, row)]
        else:
            processed = await self._processed(page, row, output, stored)
            if isinstance(processed, PageError):
                return processed
            rows, kept = processed
            self._note_first_copies(page, row, rows)
            if self._splitter and not (kept or rows.hidden_count or rows.dropped_count):
                return self._leave_out(page, row, self._splitter)
            self._journal.rows.add(page.visit_key, rows)
            if not kept and not rows.hidden_count:
                return Skip("pipeline_dropped", detail=rows.dropped_by)
            self._progress.dropped_items += rows.dropped_count
        for each in kept:
            if self._spec.merge and self._data_stage and page.change != "removed":
                self._data_stage.merge(row | {"data": None} | each.row)
            elif not self._spec.merge:
                await self._pipelines.output(each)
        self._journal.pages.add(page, [each.change for each in rows.rows])
        return rows.row_count

    def _note_first_copies(self, page: Item, row: Row, rows: PageRows) -> None:
        """Only a chunk that the user has been given can be repeated: not one that a pipeline dropped."""
        if self._first_copies is None:
            return
        given = {str(each.row.get("id")) for each in rows.rows if each.is_part and each.change != "removed"}
        if rows.hidden_count:
            given |= {each.item["id"] for each in self._rows_of(page, row) if each.change == "unchanged"}
        chunks = row.get("chunks") or ()
        self._first_copies.add((text_hash(chunk["text"]), chunk["id"]) for chunk in chunks if chunk["id"] in given)

    def _leave_out(self, page: Item, row: Row, splitter: RowSplitter) -> Skip:
        """The page has no record or chunk."""
        if page.change == "removed":
            # Or its own row would be read in the place of the rows that it lacks.
            self._journal.rows.add(page.visit_key, PageRows([]))
        else:
            self._progress.empty -= row.get("empty", False)
        return splitter.why_none(row)

    async def _processed(
        self, page: Item, row: Row, output: SpiderOutput, stored: PageRows | None
    ) -> tuple[PageRows, list[Kept]] | PageError:
        """The page's rows after the user's pipelines, as the store keeps them and as they go out."""
        if stored is None or not stored.is_complete:
            room = math.inf if page.change == "removed" else self._room_for(page)
            fresh = await self._process(row, self._items_of(page, row, output), room)
            # Rows that cursors have given must stay.
            if stored is None or (not isinstance(fresh, PageError) and len(fresh[1]) >= len(stored.rows)):
                return fresh
        return stored, [Kept(each.row, each.row) for each in stored.rows]

    async def _process(self, row: Row, items: list[_Outgoing], room: float) -> tuple[PageRows, list[Kept]] | PageError:
        rows: list[FinalRow] = []
        kept: list[Kept] = []
        causes: list[str] = []
        counted = hidden = 0
        for item, is_page_row, is_part, change in items:
            if counted and counted >= room and change != "removed":
                self.has_left_items = True
                continue
            if change == "unchanged" and self._spec.changes_only:
                counted, hidden = counted + 1, hidden + 1
                continue
            # Pipelines change items in place, and the rows of a page share its values.
            result = await self._pipelines.process(deepcopy(item) if is_part and self._pipelines.has_own else item)
            if isinstance(result, PageError):
                return result
            if isinstance(result, Dropped):
                causes.append(result.cause)
            else:
                counted += change != "removed"
                kept.append(result)
                rows.append(FinalRow(result.row, is_page_row, is_part, change))
        is_complete = ERROR_KEY not in row and len(kept) + len(causes) + hidden == len(items)
        return PageRows(rows, next(iter(causes), None), len(causes), is_complete, hidden), kept

    def _items_of(self, page: Item, row: Row, output: SpiderOutput) -> list[_Outgoing]:
        """The page's own row is a copy, as pipelines change items in place."""
        if output.items is None:
            return self._rows_of(page, deepcopy(row))
        from crawlproject.store.secrets import unseal_object

        items: list[_Outgoing] = []
        for item in unseal_object(self._home, output.items):
            is_own = not isinstance(item, PageRowChanges)
            items += [_Outgoing(item)] if is_own else self._rows_of(page, item.apply(deepcopy(row)))
        return items

    def _rows_of(self, page: Item, row: Row) -> list[_Outgoing]:
        if NO_CONTENT_LEFT in row:
            return []
        if self._splitter is None:
            return [_Outgoing(row, is_page_row=True)]
        parts = compared_rows(self._splitter, row, page.earlier()) if page.change else self._splitter.split(row)
        if self._first_copies:
            parts = [self._first_copies.marked(part) for part in parts]
        return [_Outgoing(part, is_part=True, change=part["change"] if page.change else None) for part in parts]
