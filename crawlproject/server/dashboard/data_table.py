"""The rows that the Data tab shows at once, from one of a job's tables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, tee
from typing import Any, NamedTuple

from crawlproject.records.compression import unpack
from crawlproject.records.corrections import CellPath, value_at
from crawlproject.records.jobs import Job
from crawlproject.records.row_splitting import has_value
from crawlproject.server.dashboard.data_columns import (
    MOST_COLUMNS,
    PAGES_TABLE,
    Column,
    is_list_of_records,
    record_columns,
    tables_of,
)
from crawlproject.server.dashboard.views import PAGE_SIZE
from crawlproject.store.pages.results import Results

# How many pages one slice looks through for its rows.
_MOST_PAGES = 5000


class Cursor(NamedTuple):
    """Where a slice starts: past the page at position `after`, and past `skip` records of the next one."""

    after: int = 0
    skip: int = 0


class TableCell(NamedTuple):
    value: Any
    # None if the cell cannot be corrected.
    path: CellPath | None
    # With `auto`, each kind of page has only some of the columns.
    applies: bool = True


class SourcePage(NamedTuple):
    position: int
    url: str
    # The output row's data, and the whole page's. They differ where the row is one of the page's records.
    data: Any
    whole: Any


@dataclass
class TableSlice:
    """The rows of one table that follow a cursor, and the pages among them that give no row."""

    table_names: list[str] = field(default_factory=list)
    table: str = PAGES_TABLE
    columns: list[Column] = field(default_factory=list)
    columns_left_out: int = 0
    rows: list[tuple[SourcePage, list[TableCell]]] = field(default_factory=list)
    without_data: list[SourcePage] = field(default_factory=list)
    next_cursor: Cursor | None = None


def slice_of(job: Job, results: Results, total: int, table: str | None, cursor: Cursor) -> TableSlice:
    """If `table` names none, it is the one with the most filled columns. `total` is the job's last position."""
    probe, pages = tee(_pages(results, job, cursor.after))
    sample = list(islice((page for page in probe if has_value(page.whole)), PAGE_SIZE))
    tables = tables_of(job, (page.whole for page in sample))
    has_record_rows = job.parameters.get("rows") == "records"
    if has_record_rows:
        tables = {PAGES_TABLE: record_columns(tables, (page.data for page in sample))}
    if table is None or table not in tables:
        table = max(tables, key=lambda name: _filled_columns(job, tables[name]), default=PAGES_TABLE)
    columns = tables.get(table, [])
    part = TableSlice(list(tables), table, columns[:MOST_COLUMNS], len(columns[MOST_COLUMNS:]))
    skip = cursor.skip
    for page in pages:
        if len(part.rows) == PAGE_SIZE:
            part.next_cursor = Cursor(page.position - 1)
            return part
        rows = [_record_cells(page, part.columns)] if has_record_rows else list(_rows_of(job, page, part.columns))
        if not rows:
            part.without_data.append(page)
        shown = rows[skip : skip + PAGE_SIZE - len(part.rows)]
        part.rows += [(page, cells) for cells in shown]
        if skip + len(shown) < len(rows):
            part.next_cursor = Cursor(page.position - 1, skip + len(shown))
            return part
        skip = 0
    if cursor.after + _MOST_PAGES < total:
        part.next_cursor = Cursor(cursor.after + _MOST_PAGES)
    return part


def _pages(results: Results, job: Job, after: int) -> Iterator[SourcePage]:
    unit, last_key = job.parameters.get("rows"), None
    for item in results.published(after, after + _MOST_PAGES):
        is_later_chunk, last_key = unit == "chunks" and item.visit_key == last_key, item.visit_key
        row = item._replace(content=None, pictures=None).page_row()
        if is_later_chunk or row["status"] == "removed":
            continue
        whole = data = None if row.get("empty") else row.get("data")
        if unit == "records":
            whole = unpack(item.extraction).get("data") if item.extraction else None
        yield SourcePage(item.number, item.url, data, whole)


def _filled_columns(job: Job, columns: list[Column]) -> int:
    return sum(bool(job.progress.fields.get(each.name, {}).get("filled", True)) for each in columns)


def _cell(job: Job, page: SourcePage, path: CellPath) -> TableCell:
    value = value_at(page.data, path)
    if job.parameters.get("schema") == "auto" and (path == ("type",) or path[0] not in page.data):
        return TableCell(value, None, path == ("type",))
    return TableCell(value, None if is_list_of_records(value) else path)


def _rows_of(job: Job, page: SourcePage, columns: list[Column]) -> Iterator[list[TableCell]]:
    if not columns or page.data is None:
        return
    list_keys = columns[0].list_keys
    records = [page.data] if list_keys is None else value_at(page.data, list_keys)
    for index in range(len(records) if isinstance(records, list) else 0):
        cells = [_cell(job, page, column.path(index)) for column in columns]
        if any(has_value(cell.value) for cell in cells):
            yield cells


def _record_cells(page: SourcePage, columns: list[Column]) -> list[TableCell]:
    """With `rows=records`. A value that a pipeline has changed is not the page's, and cannot be corrected."""
    indexes = {keys: _record_index(page, keys) for keys in {each.list_keys for each in columns} if keys is not None}
    cells = []
    for column in columns:
        if column.list_keys is None:
            # The row may have it under another key than the page, such as `page_title`.
            first = column.label if len(column.keys) == 1 else column.label.partition(".")[0]
            value = value_at(page.data, (first, *column.keys[1:]))
            cells.append(TableCell(value, column.keys if value_at(page.whole, column.keys) == value else None))
        else:
            value, index = value_at(page.data, column.keys), indexes[column.list_keys]
            cells.append(TableCell(value, None if index is None or is_list_of_records(value) else column.path(index)))
    return cells


def _record_index(page: SourcePage, list_keys: tuple[str, ...]) -> int | None:
    """Of the page's first record whose values the row has."""
    records = enumerate(value_at(page.whole, list_keys) or ()) if isinstance(page.data, dict) else ()
    return next((index for index, each in records if isinstance(each, dict) and page.data | each == page.data), None)
