"""A job's data as tables: one with a row for each page, and one for each list, with a row for each record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, tee
from typing import Any, NamedTuple

from crawlproject.records.compression import unpack
from crawlproject.records.corrections import CellPath, column_name, value_at
from crawlproject.records.jobs import Job
from crawlproject.server.dashboard.views import PAGE_SIZE
from crawlproject.store.pages.results import Results

MOST_COLUMNS = 30
# How many pages one screen looks through for its rows.
_MOST_PAGES = 5000
_PAGES = ""


class Column(NamedTuple):
    label: str
    # The keys up to its list, or None in the table of pages, and the keys from there.
    outer: tuple[str, ...] | None
    inner: tuple[str, ...]

    def path(self, index: int) -> CellPath:
        return self.inner if self.outer is None else (*self.outer, index, *self.inner)

    @property
    def name(self) -> str:
        """As field health has it."""
        return column_name(self.path(0))


class Cell(NamedTuple):
    value: Any
    # None if the cell cannot be corrected.
    path: CellPath | None
    # With `auto`, each kind of page has only some of the columns.
    applies: bool = True


class Page(NamedTuple):
    position: int
    url: str
    # The row's data, and the whole page's. They differ where the row is one of the page's records.
    data: Any
    page_data: Any


@dataclass
class Screen:
    """The part of one table that is shown."""

    # Their names. That of the table of pages is empty.
    tables: list[str]
    table: str
    columns: list[Column]
    rows: list[tuple[Page, list[Cell]]] = field(default_factory=list)
    without_data: list[Page] = field(default_factory=list)
    # The position before the next screen's first page, and how many of that page's records were shown.
    next_place: tuple[int, int] | None = None


def screen_of(job: Job, results: Results, total: int, table: str | None, after: int, skip: int) -> Screen:
    probe, pages = tee(_pages(results, job, after))
    sample = list(islice((page for page in probe if _has_value(page.page_data)), PAGE_SIZE))
    tables = _tables(job, sample)
    is_split = job.parameters.get("rows") == "records"
    if is_split:
        tables = {_PAGES: _record_columns(tables, sample)}
    if table is None or table not in tables:
        table = max(tables, key=lambda name: sum(_is_filled(job, each) for each in tables[name]), default=_PAGES)
    screen = Screen(list(tables), table, tables.get(table, []))
    columns = screen.columns[:MOST_COLUMNS]
    for page in pages:
        if len(screen.rows) == PAGE_SIZE:
            screen.next_place = (page.position - 1, 0)
            return screen
        rows = [_record_cells(page, columns)] if is_split else list(_rows_of(job, page, columns))
        if not rows:
            screen.without_data.append(page)
        shown = rows[skip : skip + PAGE_SIZE - len(screen.rows)]
        screen.rows += [(page, cells) for cells in shown]
        if skip + len(shown) < len(rows):
            screen.next_place = (page.position - 1, skip + len(shown))
            return screen
        skip = 0
    return replace(screen, next_place=(after + _MOST_PAGES, 0)) if after + _MOST_PAGES < total else screen


def first_cells(job: Job, data: Any) -> dict[str, CellPath]:
    """The first cell of each column that a page has or should have, by the column's name."""
    schema = job.parameters.get("schema")
    columns = list(_columns_in(_blank(schema) if isinstance(schema, dict) else data))[:MOST_COLUMNS]
    return {each.name: each.path(0) for each in columns if (schema, each.inner) != ("auto", ("type",))}


def _pages(results: Results, job: Job, after: int) -> Iterator[Page]:
    last_key = None
    for item in results.published(after, after + _MOST_PAGES):
        is_repeat, last_key = item.visit_key == last_key and job.parameters.get("rows") == "chunks", item.visit_key
        row = item._replace(content=None, pictures=None).page_row()
        if not is_repeat and row["status"] != "removed":
            whole = unpack(item.extraction).get("data") if item.extraction else None
            data = None if row.get("empty") else row.get("data")
            yield Page(item.number, item.url, data, whole if job.parameters.get("rows") == "records" else data)


def _has_value(data: Any) -> bool:
    return any(map(_has_value, data.values())) if isinstance(data, dict) else data not in (None, [])


def _is_filled(job: Job, column: Column) -> bool:
    return bool(job.progress.fields.get(column.name, {}).get("filled", True))


def _tables(job: Job, sample: list[Page]) -> dict[str, list[Column]]:
    """Field health names the columns of all the job's pages. The data tells a dot in a name from one between two."""
    seen = {each.name: each for page in sample for each in _columns_in(page.page_data)}
    declared = {each.name: each for each in _columns_in(_blank(job.parameters.get("schema")))}
    named = (seen.get(name) or declared.get(name) or _named(name) for name in job.progress.fields)
    columns = list({each.name: each for each in (*named, *seen.values())}.values())
    # Where a list or an object is null, it looks like a single value.
    holders = {each.path(0)[:end] for each in columns for end in range(len(each.path(0)))}
    tables: dict[str, list[Column]] = {}
    for column in columns:
        if column.path(0) not in holders:
            tables.setdefault(_PAGES if column.outer is None else column_name(column.outer), []).append(column)
    return tables


def _blank(schema: Any) -> Any:
    """Data of the schema's shape."""
    if isinstance(schema, dict) and schema.get("properties"):
        return {name: _blank(part) for name, part in schema["properties"].items()}
    return [_blank(schema["items"])] if isinstance(schema, dict) and "items" in schema else None


def _columns_in(data: Any, outer: tuple[str, ...] | None = None, inner: tuple[str, ...] = ()) -> Iterator[Column]:
    if isinstance(data, dict) and data:
        for name, part in data.items():
            yield from _columns_in(part, outer, (*inner, name))
    elif outer is None and _is_list_of_records(data):
        for record in data[:PAGE_SIZE]:
            yield from _columns_in(record, inner)
    elif inner or (outer is None and data):
        yield Column(".".join(inner) or "items", outer, inner)


def _named(name: str) -> Column:
    outer, is_in_list, inner = name.partition("[].")
    inner = (inner if is_in_list else outer).partition("[]")[0]
    return Column(inner, tuple(outer.split(".")) if is_in_list else None, tuple(inner.split(".")))


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(part, dict) for part in value)


def _cell(job: Job, page: Page, path: CellPath) -> Cell:
    value = value_at(page.data, path)
    if job.parameters.get("schema") == "auto" and (path == ("type",) or path[0] not in page.data):
        return Cell(value, None, path == ("type",))
    return Cell(value, None if _is_list_of_records(value) else path)


def _rows_of(job: Job, page: Page, columns: list[Column]) -> Iterator[list[Cell]]:
    if not columns or page.data is None:
        return
    records = [None] if (outer := columns[0].outer) is None else value_at(page.data, outer)
    for index in range(len(records) if isinstance(records, list) else 0):
        cells = [_cell(job, page, column.path(index)) for column in columns]
        if any(_has_value(cell.value) for cell in cells):
            yield cells


def _record_columns(tables: dict[str, list[Column]], sample: Iterable[Page]) -> list[Column]:
    """With `rows=records`: the list's columns, and those of the page that its rows have too."""
    columns = {each.label: each for name, own in tables.items() if name != _PAGES for each in own}
    of_page = {each.label: each for each in tables.get(_PAGES, ())}
    for each in (each for page in sample for each in _columns_in(page.data)):
        label = ".".join(each.outer) if each.outer else each.label
        own = of_page.get(label) or of_page.get(label.removeprefix("page_"))
        columns.setdefault(label, own._replace(label=label) if own else Column(label, None, each.outer or each.inner))
    return list(columns.values())


def _record_cells(page: Page, columns: list[Column]) -> list[Cell]:
    """A row that a pipeline has changed matches none of the page's records, and cannot be corrected."""
    cells, indexes = [], dict[tuple[str, ...], int | None]()
    for column in columns:
        if column.outer is None:
            first = column.label if len(column.inner) == 1 else column.label.partition(".")[0]
            value = value_at(page.data, (first, *column.inner[1:]))
            cells.append(Cell(value, column.inner if value_at(page.page_data, column.inner) == value else None))
            continue
        if column.outer not in indexes:
            records = enumerate(value_at(page.page_data, column.outer) or ())
            same = (index for index, each in records if isinstance(each, dict) and page.data | each == page.data)
            indexes[column.outer] = next(same, None) if isinstance(page.data, dict) else None
        value, index = value_at(page.data, column.inner), indexes[column.outer]
        cells.append(Cell(value, None if index is None or _is_list_of_records(value) else column.path(index)))
    return cells
