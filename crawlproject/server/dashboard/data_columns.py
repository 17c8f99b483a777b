"""The columns of a job's data, grouped into tables: one for the pages, and one for each list of records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from crawlproject.records.corrections import CellPath, column_name
from crawlproject.records.jobs import Job

MOST_COLUMNS = 30
# The name of the table that has a row for each page. Any other table has its list's name.
PAGES_TABLE = ""
_MOST_SAMPLED_RECORDS = 50


class Column(NamedTuple):
    label: str
    # The keys from the page's data to the column's list. None in the table of pages.
    list_keys: tuple[str, ...] | None
    # The keys from a record, or from the page's data, to the value.
    keys: tuple[str, ...]

    def path(self, index: int) -> CellPath:
        return self.keys if self.list_keys is None else (*self.list_keys, index, *self.keys)

    @property
    def name(self) -> str:
        """As field health has it."""
        return column_name(self.path(0))


def tables_of(job: Job, sample: Iterable[Any]) -> dict[str, list[Column]]:
    """The columns of each table. `sample` has the data of some pages.

    Field health names the columns of all the job's pages, but only data or a schema tells a dot in a key from a dot
    between two keys.
    """
    seen = {each.name: each for data in sample for each in _columns_in(data)}
    declared = {each.name: each for each in _columns_in(_blank_data(job.parameters.get("schema")))}
    named = (seen.get(name) or declared.get(name) or _column_named(name) for name in job.progress.fields)
    columns = list({each.name: each for each in (*named, *seen.values())}.values())
    # Where a list or an object is null, it looks like a single value.
    containers = {each.path(0)[:end] for each in columns for end in range(len(each.path(0)))}
    tables: dict[str, list[Column]] = {}
    for column in columns:
        if column.path(0) not in containers:
            name = PAGES_TABLE if column.list_keys is None else column_name(column.list_keys)
            tables.setdefault(name, []).append(column)
    return tables


def record_columns(tables: dict[str, list[Column]], sample: Iterable[Any]) -> list[Column]:
    """With `rows=records`: the list's columns, and those of the page that its rows have too.

    `sample` has the data of some rows.
    """
    columns = {each.label: each for name, own in tables.items() if name != PAGES_TABLE for each in own}
    of_page = {each.label: each for each in tables.get(PAGES_TABLE, ())}
    for each in (each for data in sample for each in _columns_in(data)):
        label = ".".join(each.list_keys) if each.list_keys else each.label
        own = of_page.get(label) or of_page.get(label.removeprefix("page_"))
        column = own._replace(label=label) if own else Column(label, None, each.list_keys or each.keys)
        columns.setdefault(label, column)
    return list(columns.values())


def first_cells(job: Job, data: Any) -> dict[str, CellPath]:
    """The first cell of each column that a page has or should have, by the column's name."""
    schema = job.parameters.get("schema")
    columns = list(_columns_in(_blank_data(schema) if isinstance(schema, dict) else data))[:MOST_COLUMNS]
    return {each.name: each.path(0) for each in columns if (schema, each.keys) != ("auto", ("type",))}


def is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(part, dict) for part in value)


def _blank_data(schema: Any) -> Any:
    """Data of the schema's shape, with null for each value."""
    if isinstance(schema, dict) and schema.get("properties"):
        return {name: _blank_data(part) for name, part in schema["properties"].items()}
    return [_blank_data(schema["items"])] if isinstance(schema, dict) and "items" in schema else None


def _columns_in(data: Any, list_keys: tuple[str, ...] | None = None, keys: tuple[str, ...] = ()) -> Iterator[Column]:
    if isinstance(data, dict) and data:
        for name, part in data.items():
            yield from _columns_in(part, list_keys, (*keys, name))
    elif list_keys is None and is_list_of_records(data):
        for record in data[:_MOST_SAMPLED_RECORDS]:
            yield from _columns_in(record, keys)
    elif keys or (list_keys is None and data):
        yield Column(".".join(keys) or "items", list_keys, keys)


def _column_named(name: str) -> Column:
    list_name, is_in_list, rest = name.partition("[].")
    label = (rest if is_in_list else name).partition("[]")[0]
    return Column(label, tuple(list_name.split(".")) if is_in_list else None, tuple(label.split(".")))
