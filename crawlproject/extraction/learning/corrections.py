"""Learn a column's rule from its corrected cells, which serve as examples."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from crawlproject.extraction.facts import Fact
from crawlproject.extraction.learning.assignment import compare
from crawlproject.extraction.learning.corrected_data import with_correction
from crawlproject.extraction.learning.examples import Known, NotOnPageError, learn
from crawlproject.extraction.learning.leaves import Leaf
from crawlproject.extraction.learning.locating import gives, locate, nearest_text
from crawlproject.extraction.learning.plain import prepared_value
from crawlproject.extraction.learning.written_rules import written
from crawlproject.extraction.meaning.fields import Field, root_field
from crawlproject.extraction.page import record_of
from crawlproject.extraction.readings import value_of
from crawlproject.extraction.record import Record
from crawlproject.extraction.rules import Rule
from crawlproject.extraction.values import Schema, item_schema
from crawlproject.page.parsing import ParsedPage
from crawlproject.page.text_runs import Box
from crawlproject.records.corrections import CellPath, Correction, split_path, value_at
from crawlproject.records.errors import PageError
from crawlproject.records.extraction import Extraction
from crawlproject.site.landmarks import landmarks
from crawlproject.site.slots import boxes_at, find

_MOST_LANDMARK_BOXES = 300


class SamplePage(NamedTuple):
    """A page with the data that it has now."""

    page: ParsedPage
    extraction: Extraction


class CorrectedCell(NamedTuple):
    """The right value of a cell on one of the sample's pages."""

    url: str
    path: CellPath
    value: Any
    box: int | None


def typed_cell(page: ParsedPage, schema: Schema, path: CellPath, text: str, box: int | None) -> Any:
    """The value that the typed or clicked text stands for. Raises PageError unless it is on the page."""
    outer, index, inner = split_path(path)
    field = Leaf(outer, schema).meaning if index is None else Leaf(inner, _part(item_schema(schema), inner)).meaning
    record = record_of(page, root_field(None))
    values = [value for value in _readings(record, field, text) if value not in (None, [])]
    if not values:
        wanted = field.schema.get("enum") or field.schema.get("format") or field.schema.get("type")
        raise PageError("example_not_found", f"“{text[:200]}” does not fit this field, which takes: {wanted}")
    for value in values:
        if locate(record, field, value, [clicked] if (clicked := _box(page, box)) else None):
            return value
    nearest = nearest_text(record, text)
    hint = f"; the nearest text is “{nearest}”" if nearest else ""
    raise PageError("example_not_found", f"“{text[:200]}” is not on this page{hint}")


def learn_correction(
    cells: list[CorrectedCell],
    sample: dict[str, SamplePage],
    others: list[ParsedPage],
    schema: Schema,
    job_schema: Schema | None,
) -> Correction:
    """Learn the rule for the last cell. Raises PageError if no rule gives all the cells.

    The cells are of one column and one template.
    `sample` has their pages and more of the template by URL, and `others` has pages of the site's other templates.
    """
    last, root = cells[-1], root_field(job_schema)
    outer, index, _ = split_path(last.path)
    field = Leaf(outer, schema)
    records = {url: record_of(each.page, root) for url, each in sample.items()}
    data = {url: each.extraction["data"] for url, each in sample.items()}
    compare(compared := list(records.values()))
    uncompared = [record_of(each.page, root) for each in sample.values()]
    for known in _ways_to_teach(cells, records, data, field):
        try:
            rule = learn(compared, field.meaning, known)
        except NotOnPageError:
            continue
        wanted = [prepared_value(record, rule, field) for record in compared]
        # A rule that was taught for a gap, or that fits few pages, says nothing against the values that the rest have.
        fits_most = 2 * sum(value is not None for value in wanted) > len(wanted)
        is_replacing = index is None and fits_most and value_at(data[last.url], last.path) is not None
        is_strict = is_replacing or (index is None and any(cell.value is None for cell in cells))
        if (text := written(uncompared, field, rule, wanted, is_strict)) is None:
            continue
        marks = _landmarks(records[last.url], rule, [each.page for each in sample.values()], others)
        for replaces_list in (False,) if index is None else (False, True):
            correction = Correction(last.url, last.path, last.value, last.box, schema, marks, text, replaces_list)
            if all(_follows(cell, sample[cell.url], job_schema, correction) for cell in cells):
                return correction
    raise PageError("examples_disagree", _no_rule(cells))


def _part(schema: Schema, path: tuple[str, ...]) -> Schema:
    for step in path:
        schema = schema.get("properties", {}).get(step, {})
    return schema


def _box(page: ParsedPage, number: int | None) -> Box | None:
    boxes = page.text_runs.boxes
    return boxes[number] if number is not None and 0 <= number < len(boxes) else None


def _readings(record: Record, field: Field, text: str) -> Iterator[Any]:
    """The values that the text may mean: in the page's locale, in that of programs, and taken literally."""
    splits = ([part.strip() for part in re.split(mark, text) if part.strip()] for mark in ("\n", "[\n,;]"))
    for raw in splits if field.kind == "array" or field.item else [text]:
        for locale in (record.locale, record.locale.for_programs):
            # The concept of a text may tidy away a part that the user has asked for.
            if field.kind != "string" and (field.kind or field.role != "name"):
                yield value_of(Fact(raw, ""), field, locale)
            yield locale.typed(raw, field.schema)


def _ways_to_teach(
    cells: list[CorrectedCell], records: dict[str, Record], data: dict[str, Any], field: Leaf
) -> Iterator[list[Known]]:
    def known(cell: CorrectedCell, value: Any) -> Known:
        return Known(records[cell.url], value, clicked=_box(records[cell.url].page, cell.box))

    if split_path(cells[-1].path)[1] is not None:
        # A record's other values show which card is meant, unless they are from the wrong list.
        yield [known(cell, [_record_with(cell, records[cell.url], data[cell.url], field)]) for cell in cells]
        if all(cell.value is not None for cell in cells):
            yield [known(cell, [_record_with(cell, records[cell.url], None, field)]) for cell in cells]
        return
    given = [known(cell, cell.value) for cell in cells]
    if all(cell.value is None for cell in cells):
        # Nulls alone would empty the column. First look for a rule that keeps what other pages have.
        denied = [field.value_in(data[cell.url]) for cell in cells]
        kept = [
            Known(records[url], value) for url in data if (value := field.value_in(data[url])) not in (None, *denied)
        ]
        yield from ([*given, each] for each in kept[:3])
    yield given


def _record_with(cell: CorrectedCell, record: Record, data: Any, field: Leaf) -> dict[str, Any]:
    outer, index, inner = split_path(cell.path)
    assert index is not None and field.meaning.item is not None
    values = {}
    for child in field.meaning.item.children:
        value = value_at(data, (*outer, index, child.name))
        if isinstance(value, str | int | float) and any(each.span for each in locate(record, child, value)):
            values[child.name] = value
    value = cell.value
    for step in reversed(inner):
        value = {step: value}
    return values | dict(value)


def _landmarks(record: Record, rule: Rule, pages: list[ParsedPage], others: list[ParsedPage]) -> list[str]:
    boxes = [span.box for span in find(record.scope, rule["slot"])[:1]] if "slot" in rule else []
    boxes += boxes_at(record.scope, rule["each"])[:1] if "each" in rule else []
    anywhere = [box for box in record.text.boxes if "." in box.step or box.element.attr("id")][:_MOST_LANDMARK_BOXES]
    return landmarks(boxes, pages, others) or landmarks(anywhere, pages, others)


def _follows(cell: CorrectedCell, before: SamplePage, job_schema: Schema | None, correction: Correction) -> bool:
    page, extraction = before
    data = with_correction(page, extraction, job_schema, correction)["data"]
    outer, index, inner = split_path(cell.path)
    paths = [cell.path]
    if index is not None and len(value_at(data, outer) or ()) != len(value_at(extraction["data"], outer) or ()):
        paths = [(*outer, other, *inner) for other in range(len(value_at(data, outer)))]
    found = (value_at(data, path) for path in paths)
    return any(value in (None, []) if cell.value is None else gives(value, cell.value) for value in found)


def _no_rule(cells: list[CorrectedCell]) -> str:
    if earlier := ", ".join(dict.fromkeys(cell.url for cell in cells[:-1])):
        return f"no rule gives both this value and the column's earlier corrections, on {earlier}; check them"
    return "no rule gives that value for this cell; click it where this row's own values are"
