"""From a value that is on a page to the rules that give it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson
from turbohtml import Element

from crawlproject.extraction.elements import lineage
from crawlproject.extraction.learning.evidence import NUMBER, Evidence, Spot
from crawlproject.extraction.learning.paths import COUNTED, NAMED, paths_to
from crawlproject.extraction.learning.rules import Rule, apply_rule, describe, is_same, meaning_key
from crawlproject.extraction.locales import Locale
from crawlproject.extraction.numbers import currency_code, read_number
from crawlproject.extraction.selectors import select
from crawlproject.extraction.values import Schema, item_schema
from crawlproject.extraction.wording import singular_words
from crawlproject.model.schemas import checked_selectors

_MOST_RULES = 40
_CUT_PENALTY = COUNTED
# For the same value in another place than the model pointed at, or in a box around the element that has it.
_DETOUR_PENALTY = 3
_NAME_BONUS = 0.5
_SHORTEST_PREFIX = 3


def rules_for(evidence: Evidence, name: str, value: Any, schema: Schema, hint: Rule | None = None) -> list[Rule]:
    """The rules that give the value on this page, the most promising first."""
    proposals = _proposals(evidence, name, value, schema, hint)
    ranked = sorted(proposals, key=lambda proposal: proposal[0] - _NAME_BONUS * mentions(proposal[1], name))
    distinct = {orjson.dumps(rule): rule for _, rule in ranked}.values()
    return list(islice((rule for rule in distinct if gives(evidence, rule, value, schema)), _MOST_RULES))


def checked_hint(selector: object) -> Rule | None:
    try:
        return checked_selectors({"hint": selector})["hint"] if isinstance(selector, str) and selector else None
    except ValueError:
        return None


def mentions(rule: Rule, name: str) -> bool:
    """Whether the selector has a word of the field's name, as a label or a class."""
    return any(len(word) > 2 for word in singular_words(name) & singular_words(describe(rule)))


def gives(evidence: Evidence, rule: Rule, value: Any, schema: Schema) -> bool:
    result = apply_rule(evidence.scope, rule, schema, evidence.locale)
    if isinstance(value, list) and isinstance(result, list) and len(value) >= _SHORTEST_PREFIX:
        result = result[: len(value)]  # Models tire of long lists.
    return is_same(result, value)


def _proposals(
    evidence: Evidence, name: str, value: Any, schema: Schema, hint: Rule | None
) -> Iterator[tuple[int, Rule]]:
    is_list = isinstance(value, list)
    first, part = (value[0], item_schema(schema)) if is_list else (value, schema)
    many = {"many": True} if is_list else {}
    if isinstance(first, dict):
        yield from _record_proposals(evidence, value if is_list else [value], part, is_list)
        return
    if isinstance(first, list):
        return
    if hint:
        is_counted = re.search(r":nth-|\[\d+\]", hint.get("css") or hint.get("xpath", ""))
        yield COUNTED if is_counted else NAMED + 1, hint | many
    hinted = evidence.hinted(hint)
    spots = evidence.spots(name, first, part, hint)
    wrappers = {box for spot in spots if not spot.attribute for box in spot.element.ancestors}
    for spot in spots:
        is_detour = spot.element not in hinted if hinted else spot.element in wrappers
        detour = _DETOUR_PENALTY * is_detour
        attribute = {"attribute": spot.attribute} if spot.attribute else {}
        for penalty, steps in _text_steps(spot, first, evidence.locale):
            for rank, path in paths_to(spot.element, evidence.scope):
                yield rank + penalty + detour + bool(attribute), path | attribute | steps | many


def _text_steps(spot: Spot, value: Any, locale: Locale) -> Iterator[tuple[int, Rule]]:
    """How the value may come out of the spot's text."""
    if spot.is_interpreted:
        yield 0, {"meanings": {meaning_key(spot.text): value}}
        return
    yield 0, {}
    if spot.attribute == "class" and " " in spot.text:
        yield 0, {"after": spot.text.split()[-2]}
    if isinstance(value, str) and currency_code(spot.text, locale.places) == value:
        yield 0, {"currency": True}
    if isinstance(value, str):
        place = re.search(re.escape(value), spot.text, re.IGNORECASE) if len(value) < len(spot.text) else None
    else:
        figures = NUMBER.finditer(spot.text)
        place = next((match for match in figures if read_number(match[0], locale.language) == value), None)
    if place is None or isinstance(value, bool):
        return
    before = spot.text[place.end() :].split()[:1] if isinstance(value, str) else []
    for count in (2, 1):
        after = " ".join(spot.text[: place.start()].split()[-count:])
        if steps := {step: words for step, words in (("after", after), ("before", "".join(before))) if words}:
            yield _CUT_PENALTY, steps


def _record_proposals(
    evidence: Evidence, records: list[dict[str, Any]], schema: Schema, is_list: bool
) -> Iterator[tuple[int, Rule]]:
    """Try each box around the first record's most telling value as the box of a record."""
    parts = schema.get("properties") or {name: {} for name in records[0]}
    plain = {name: value for name, value in records[0].items() if isinstance(value, str | int | float)}
    if not plain or not all(isinstance(record, dict) for record in records):
        return
    key = max(plain, key=lambda name: len(str(plain[name])))
    for spot in evidence.spots(key, plain[key], parts[key])[:3]:
        for box in lineage(spot.element, 5):
            for rank, path in paths_to(box, evidence.scope):
                boxes = select(evidence.scope, path)
                boxes = boxes[boxes.index(box) :] if box in boxes else []
                if len(boxes) >= len(records) and (fields := _field_rules(evidence, boxes, records, parts)):
                    yield rank, path | {"many": is_list, "fields": fields}


def _field_rules(
    evidence: Evidence, boxes: list[Element], records: list[dict[str, Any]], parts: dict[str, Schema]
) -> dict[str, Rule] | None:
    fields = {}
    for name, part in parts.items():
        pairs = [(box, record.get(name)) for box, record in zip(boxes, records, strict=False)]
        example = next((pair for pair in pairs if pair[1] is not None), None)
        if example is None:
            continue
        for rule in rules_for(Evidence(example[0], evidence.locale), name, example[1], part):
            results = ((apply_rule(box, rule, part, evidence.locale), value) for box, value in pairs)
            if all(is_same(*result) for result in results):
                fields[name] = rule
                break
        else:
            return None
    return fields
