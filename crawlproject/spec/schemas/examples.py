"""The `examples` parameter: pages with their right values, checked by themselves and against a schema."""

from __future__ import annotations

import json
import unicodedata
from datetime import date, time
from decimal import Decimal
from typing import Any

import orjson

from crawlproject.records.extraction import Example
from crawlproject.spec.schemas.faults import MAX_BYTES, below, check_depth, fault, suggestion
from crawlproject.spec.schemas.inference import schema_like
from crawlproject.spec.schemas.json_schema import checked_schema, validator_for
from crawlproject.urls import normal_url

MAX_EXAMPLES = 20
_FORM = '[{"url": "https://shop.example/p/1", "data": {"title": "Mug", "price": 9.5}}]'
_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false", int: "a number", float: "a number"}


def checked_examples(value: object) -> list[Example]:
    given = _plain(value)
    # TOML has no list at its top level.
    if isinstance(given, dict) and list(given) == ["examples"]:
        given = given["examples"]
    entries = [given] if isinstance(given, dict) else given
    if not isinstance(entries, list):
        raise ValueError(f"give a list like {_FORM}")
    if len(entries) > MAX_EXAMPLES:
        raise ValueError(f"there are {len(entries):,}, and the limit is {MAX_EXAMPLES}; a page or two is enough")
    examples: dict[str, Example] = {}
    for number, entry in enumerate(entries, 1):
        try:
            example = _example(entry)
        except ValueError as error:
            raise ValueError(f"entry {number}: {error}") from None
        if example.url in examples:
            raise ValueError(f"{example.url} is given twice; put its values in one entry, and its records in a list")
        examples[example.url] = example
    return list(examples.values())


def schema_of_examples(examples: list[Example]) -> dict[str, Any]:
    """Raises ValueError if they disagree on a field's type."""
    if not any(example.data for example in examples):
        raise ValueError("their lists are empty, so they name no fields; give a record, or a schema")
    schema = schema_like([example.data for example in examples])
    for example in examples:
        if path := _disagreement(example.data, schema, "data"):
            raise ValueError(f"{path!r} has values of different types; write them all in one way")
    return checked_schema(schema)


def check_examples_fit(examples: list[Example], schema: dict[str, Any], selectors: dict[str, Any]) -> None:
    """Raises ValueError for a value that no extraction with this schema could give."""
    if schema.get("properties"):
        schema = schema | {"properties": {name: {} for name in selectors} | schema["properties"]}
    for example in examples:
        try:
            _check_value(example.data, schema, "data")
        except ValueError as error:
            raise ValueError(f"{example.url}: {error}") from None


def _plain(value: object) -> Any:
    if isinstance(value, Example):
        value = [value]
    if isinstance(value, list | tuple):
        value = [each._asdict() if isinstance(each, Example) else each for each in value]
    try:
        plain = json.loads(value if isinstance(value, str) else json.dumps(value, default=_as_json))
        json.dumps(plain, allow_nan=False)
        size = len(orjson.dumps(plain))
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"cannot be read as JSON ({error}); write it like {_FORM}") from None
    if size > MAX_BYTES:
        raise ValueError(f"they are over {MAX_BYTES // 1024} KiB; give fewer pages or fewer values")
    return plain


def _as_json(value: object) -> object:
    """YAML and TOML have dates of their own."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _example(entry: Any) -> Example:
    if not isinstance(entry, dict) or not entry.keys() >= {"url", "data"}:
        raise ValueError(f"needs both url and data, as in {_FORM}")
    if stray := [key for key in entry if key not in Example._fields]:
        raise ValueError(f"{stray[0][:80]!r} is neither url nor data; the page's values go inside data")
    url, data = entry["url"], entry["data"]
    if not isinstance(url, str):
        raise ValueError("url must be the page's address, as text")
    if not isinstance(data, dict | list) or data == {}:
        raise ValueError('data must be an object with at least one field, such as {"title": "Mug"}, or a list')
    return Example(normal_url(url), _tidied(data, "data", 0))


def _tidied(value: Any, path: str, depth: int) -> Any:
    """Text that was pasted may have spaces around it, or accents as separate characters. An empty one is a null."""
    check_depth(path, depth)
    if isinstance(value, dict):
        return {name: _tidied(part, below(path, name), depth + 1) for name, part in value.items()}
    if isinstance(value, list):
        return [_tidied(part, place, depth + 1) for place, part in _parts(value, path)]
    return (unicodedata.normalize("NFC", value).strip() or None) if isinstance(value, str) else value


def _parts(value: Any, path: str) -> list[tuple[str, Any]]:
    if isinstance(value, dict):
        return [(below(path, name), part) for name, part in value.items()]
    return [(f"{path}[{index}]", part) for index, part in enumerate(value)] if isinstance(value, list) else []


def _disagreement(value: Any, schema: dict[str, Any], path: str) -> str | None:
    """The first place where the value is not of the type that `schema_like` chose."""
    if value is None:
        return None
    if not _has_type(value, schema["type"]):
        return path
    parts = _parts(value, path)
    schemas = [schema["properties"][name] for name in value] if isinstance(value, dict) else None
    for index, (place, part) in enumerate(parts):
        if found := _disagreement(part, schemas[index] if schemas else schema["items"], place):
            return found
    return None


def _has_type(value: object, kind: str | list[str]) -> bool:
    return validator_for({"type": kind}).is_valid(value)


def _check_value(value: Any, schema: Any, path: str) -> None:
    if value is None or not isinstance(schema, dict):
        return
    if options := schema.get("anyOf") or schema.get("oneOf"):
        _check_options(value, options, path)
    if "type" in schema and not _has_type(value, kind := schema["type"]):
        wanted = kind if isinstance(kind, str) else " or ".join(kind)
        shown = json.dumps(value, ensure_ascii=False)[:40]
        raise fault(path, f"{shown} is {_KINDS[type(value)]}, and the schema says {wanted}; correct one of the two")
    if isinstance(choices := schema.get("enum"), list) and value not in choices:
        raise fault(path, f"{str(value)[:40]!r} is not among the schema's choices, {str(choices)[:200]}")
    if isinstance(value, list):
        for place, part in _parts(value, path):
            _check_value(part, schema.get("items"), place)
    elif isinstance(value, dict) and (fields := schema.get("properties")):
        for name, part in value.items():
            if name not in fields:
                fix = suggestion(name, tuple(fields))
                raise fault(below(path, name[:80]), f"the schema has no such field; {fix[:300]}")
            _check_value(part, fields[name], below(path, name))


def _check_options(value: Any, options: list[Any], path: str) -> None:
    errors = []
    for option in options:
        try:
            return _check_value(value, option, path)
        except ValueError as error:
            errors.append(error)
    raise errors[0]
