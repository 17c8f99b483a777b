"""Put a corrected column into a page's data, and leave its other values as they are."""

from __future__ import annotations

from collections import defaultdict
from copy import deepcopy
from statistics import mode
from typing import Any

from crawlproject.extraction.learning.leaves import Leaf, put
from crawlproject.extraction.learning.plain import EXAMPLE, prepared_value, role_of
from crawlproject.extraction.meaning.fields import root_field
from crawlproject.extraction.page import record_of
from crawlproject.extraction.rules import Rule, describe, is_strict
from crawlproject.extraction.values import Schema
from crawlproject.page.parsing import ParsedPage
from crawlproject.records.corrections import Correction, split_path
from crawlproject.records.extraction import Extraction, Role, missing_in
from crawlproject.spec.extractors_file import checked_preparation
from crawlproject.urls import split

_Record = dict[str, Any]


def checked_role(correction: Correction) -> Role:
    """A role of a prepared site that has only the corrected field."""
    role = {"recognised_by": correction.recognised_by, "fields": {correction.field: correction.rule}}
    checked: Role = checked_preparation({"status": "ready", "roles": {"": role}})["roles"][""]
    return checked


def with_correction(
    page: ParsedPage, extraction: Extraction, schema: Schema | None, correction: Correction
) -> Extraction:
    """The rule is applied as a prepared site's is, so later runs give the same once it is kept."""
    role = checked_role(correction)
    if split(correction.url).site != split(page.source.url).site or role_of(page, {"": role}) is None:
        return extraction
    outer, index, inner = split_path(correction.path)
    result, field, rule = deepcopy(extraction), Leaf(outer, correction.schema), role["fields"][correction.field]
    value = prepared_value(record_of(page, root_field(schema)), rule, field)
    if index is not None:
        old = field.value_in(result["data"]) or []
        if pairs := _same_records(old, value or [], inner[0]):
            _put_column(result, field, Leaf(inner, {}), pairs, rule)
        elif value and (not old or correction.replaces_list):
            put(result, schema or {}, field, value, _source(rule))
    elif value is not None:
        put(result, schema or {}, field, value, _source(rule))
    elif is_strict(rule) and field.value_in(result["data"]) is not None:
        put(result, schema or {}, field, None if outer else [], "")
    return result


def _source(rule: Rule) -> str:
    return f"{EXAMPLE}, {describe(rule)}"


def _put_column(result: Extraction, field: Leaf, column: Leaf, pairs: dict[int, _Record], rule: Rule) -> None:
    old = field.value_in(result["data"])
    sources, prefix = result["sources"], ".".join(field.path)
    for index, found in pairs.items():
        holder, value = old[index], column.value_in(found)
        for step in column.path[:-1]:
            holder[step] = holder.get(step) or {}
            holder = holder[step]
        holder[column.path[-1]] = value
        sources.pop(place := f"{prefix}[{index}].{column.name}", None)
        sources |= {} if value is None else {place: _source(rule)}
    result.update(missing=missing_in(result["data"]), empty=not sources)


def _same_records(old: Any, new: list[_Record], corrected: str) -> dict[int, _Record]:
    """The new record for the index of each old one. They are told by their values in the other columns."""
    if not isinstance(old, list) or not all(isinstance(record, dict) for record in old):
        return {}
    old_values, new_values = (
        [
            {(name, repr(value)) for name, value in each.items() if name != corrected and value is not None}
            for each in own
        ]
        for own in (old, new)
    )
    owners: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, values in enumerate(new_values):
        for value in values:
            owners[value].append(index)
    pairs = {}
    for index, values in enumerate(old_values):
        if found := [owners[value][0] for value in values if len(owners[value]) == 1]:
            pairs[index] = mode(sorted(found))
    is_in_step = len(old) == len(new) and all(index == other for index, other in pairs.items())
    if is_in_step and (pairs or all(not one or one & other for one, other in zip(old_values, new_values, strict=True))):
        return dict(enumerate(new))
    return {index: new[other] for index, other in pairs.items()}
