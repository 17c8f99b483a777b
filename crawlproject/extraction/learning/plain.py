"""Extract without a model: from the page's own data, overridden by the rules of a prepared site."""

from __future__ import annotations

from typing import Any

from crawlproject.extraction.filling import fill
from crawlproject.extraction.learning.leaves import Leaf, leaves_of, put
from crawlproject.extraction.meaning.fields import root_field
from crawlproject.extraction.page import extract_page, record_of
from crawlproject.extraction.record import Record
from crawlproject.extraction.rules import Rule, describe, has_place, is_selector, is_strict, value_by, value_by_selector
from crawlproject.extraction.selectors import schema_for
from crawlproject.extraction.subjects import RecordSubject
from crawlproject.extraction.values import Schema
from crawlproject.page.parsing import ParsedPage
from crawlproject.records.extraction import DATE_ORDERS, Extraction, ExtractionOrder, Role, missing_in
from crawlproject.site.templates import Template

# What the sources of prepared rules and of the user's examples start with.
PREPARED, EXAMPLE = "prepared", "example"
_LANDMARKS_NEEDED = 2 / 3


def extract_plainly(page: ParsedPage, order: ExtractionOrder, template: Template | None = None) -> Extraction:
    """The tree is not changed."""
    role_name = role_of(page, order.roles) if order.roles else None
    if role_name is None or order.roles is None:
        return extract_page(page, order.schema, order.selectors, template, order.is_merged)._asdict()
    role = order.roles[role_name]
    role_decides = order.schema is None and order.selectors is None
    schema = role.get("schema") if role_decides else order.schema
    template = template if template and schema == order.schema else Template(None, None, {})
    template = template._replace(date_order=DATE_ORDERS.get(role.get("date_order", ""), template.date_order))
    result = extract_page(page, schema, order.selectors, template, order.is_merged)._asdict()
    fields = list(leaves_of(schema)) if schema else []
    if role_decides and (schema is None or schema.get("properties")):
        declared = {name for field in fields for name in (field.name, field.path[0])}
        for name in role["fields"]:
            if name not in declared:
                fields.append(Leaf((name,), {}))
                result["data"].setdefault(name, None)
        result["missing"] = missing_in(result["data"])
    if not schema and not order.selectors and "title" not in role["fields"]:
        fields.append(Leaf(("title",), {}))
    record = record_of(page, root_field(schema), template)
    for field in fields:
        if field.is_among(order.selectors or ()) or field.source_in(result).startswith(EXAMPLE):
            continue
        rule, value = _role_value(record, role["fields"], field)
        if value is not None:
            put(result, schema or {}, field, value, f"{PREPARED} {role_name}: {describe(rule)}")
        elif is_strict(rule):
            put(result, schema or {}, field, [] if field.is_list and not field.path else None, "")
        if "site_name" in role and field.value_in(result["data"]) == role["site_name"] and field.meaning.role == "name":
            put(result, schema or {}, field, None, "")
    return result


def _role_value(record: Record, rules: dict[str, Rule], field: Leaf) -> tuple[Rule, Any]:
    """By the field's own rule, or by that of an object that holds it."""
    if field.name in rules:
        return rules[field.name], prepared_value(record, rules[field.name], field)
    if not field.path or "fields" not in (rule := rules.get(field.path[0], {})):
        return {}, None
    inside = Leaf(field.path[1:], field.schema)
    return rule, inside.value_in(prepared_value(record, rule, Leaf(field.path[:1], inside.holder_schema)))


def prepared_value(record: Record, rule: Rule, field: Leaf) -> Any:
    """What the rule itself gives, or None."""
    if "css" in rule or "xpath" in rule or (is_selector(rule) and "fields" in rule):
        return value_by_selector(record.page.document, rule, field.schema, record.locale)
    wanted = field._replace(schema=_typed(rule, field.schema)).meaning
    if "each" in rule and wanted.item:
        strict = {key: part for key, part in rule.items() if key != "least_chance"} | {"is_taught": True}
        return fill(RecordSubject(record), wanted, record.locale, strict).value or None
    return value_by(record, rule, wanted)[0] if has_place(rule) else None


def _typed(rule: Rule, schema: Schema) -> Schema:
    """Where the schema leaves the type open, the rule settles it."""
    if "fields" not in rule or "type" in schema:
        return schema_for(rule, schema)
    item = {"type": "object", "properties": {name: _typed(part, {}) for name, part in rule["fields"].items()}}
    return {"type": "array", "items": item} if "each" in rule else item


def role_of(page: ParsedPage, roles: dict[str, Role]) -> str | None:
    """A role with no landmarks takes the pages that no other does."""
    scores = {}
    for name, role in roles.items():
        found = [page.document.select_one(landmark) is not None for landmark in role["recognised_by"]]
        if sum(found) >= _LANDMARKS_NEEDED * len(found):
            scores[name] = (sum(found) / max(1, len(found)), len(found))
    return max(scores, key=scores.__getitem__, default=None)
