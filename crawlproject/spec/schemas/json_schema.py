"""A JSON Schema of any draft, checked and written out flat."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from crawlproject.spec.schemas.faults import MAX_DEPTH, MAX_PARTS, below, check_depth, check_size, fault, suggestion
from crawlproject.spec.schemas.field_lists import is_field_list, listed_fields, schema_of_fields
from crawlproject.spec.schemas.shorthand import TYPES, from_shorthand, plain_json

if TYPE_CHECKING:
    from jsonschema_rs import Validator

_BOOKKEEPING = ("$schema", "$id", "$anchor", "$comment", "$defs", "definitions", "discriminator", "nullable")
_COMBINERS = ("allOf", "anyOf", "oneOf")
_ONE_SCHEMA = ("items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else")


def checked_schema(value: object) -> dict[str, Any]:
    """A JSON Schema with references written out and `null` alternatives dropped, since any field may be null."""
    if isinstance(value, type) and hasattr(value, "model_json_schema"):
        value = value.model_json_schema()
    if isinstance(value, str) and is_field_list(value):
        value = schema_of_fields(listed_fields(value))
    given = plain_json(value, '{"title": "string", "price": "number"}')
    if isinstance(given, dict) and isinstance(given.get("schema"), dict) and "strict" in given:
        given = given["schema"]  # The wrapper of OpenAI's response format.
    root = from_shorthand(given, "", 0)
    schema = _Flattener(root).flatten(root, "", 0, ())
    if not schema.get("properties") and schema.get("type") != "array":
        raise ValueError('it names no fields; give an object with "properties", or {"title": "string"}')
    check_size(schema)
    try:
        validator_for(schema)
    except ValueError as error:
        where = ".".join(map(str, getattr(error, "instance_path", ())))
        hint = "write it without look-around or back-references" if "pattern" in where.lower() else "correct it"
        raise ValueError(f"{where or 'the top level'}: {str(error).splitlines()[0][:200]}; {hint}") from None
    return schema


def validator_for(schema: dict[str, Any]) -> Validator:
    """A validator that fetches nothing and matches patterns in linear time."""
    import jsonschema_rs

    return jsonschema_rs.validator_for(
        schema, validate_formats=True, offline=True, pattern_options=jsonschema_rs.RegexOptions()
    )


class _Flattener:
    def __init__(self, root: dict[str, Any]) -> None:
        self._root = root
        self._parts = 0

    def flatten(self, node: Any, path: str, depth: int, open_refs: tuple[str, ...]) -> dict[str, Any]:
        self._parts += 1
        if self._parts > MAX_PARTS or len(open_refs) > 4 * MAX_DEPTH:
            raise ValueError(f"it has over {MAX_PARTS:,} parts, or too long a chain of $ref; ask for fewer fields")
        check_depth(path, depth)
        if isinstance(node, bool):
            return {} if node else {"not": {}}
        if not isinstance(node, dict):
            node = from_shorthand(node, path, depth)
        schema = {key: value for key, value in node.items() if key not in _BOOKKEEPING}
        if "$ref" in schema:
            ref = schema.pop("$ref")
            target = self._target(ref, path)
            if ref in open_refs:
                return {"type": "null"}  # A type that holds itself is filled one level deep.
            return self.flatten(target | schema, path, depth, (*open_refs, ref))
        self._flatten_children(schema, path, depth, open_refs)
        _settle_type(schema, path)
        for keyword in _COMBINERS:
            if keyword in schema:
                if not isinstance(schema[keyword], list):
                    raise fault(path, f"{keyword} must be a list of schemas")
                nests = any(isinstance(part, dict) and part.keys() & _COMBINERS for part in schema[keyword])
                parts = [self.flatten(part, path, depth + nests, open_refs) for part in schema.pop(keyword)]
                schema = _combined(schema, keyword, parts)
        return schema

    def _flatten_children(self, schema: dict[str, Any], path: str, depth: int, open_refs: tuple[str, ...]) -> None:
        if isinstance(schema.get("items"), list):
            schema["prefixItems"] = schema.pop("items")
        for keyword in ("properties", "patternProperties"):
            if not isinstance(fields := schema.get(keyword, {}), dict):
                raise fault(path, f'{keyword} must be an object, like {{"title": {{"type": "string"}}}}')
            if fields:
                schema[keyword] = {
                    name: self.flatten(field, below(path, name), depth + 1, open_refs) for name, field in fields.items()
                }
        for keyword in _ONE_SCHEMA:
            if not isinstance(schema.get(keyword, True), bool):
                schema[keyword] = self.flatten(schema[keyword], path, depth + 1, open_refs)
        if isinstance(schema.get("prefixItems"), list):
            schema["prefixItems"] = [self.flatten(item, path, depth + 1, open_refs) for item in schema["prefixItems"]]

    def _target(self, ref: object, path: str) -> dict[str, Any]:
        if not isinstance(ref, str) or not (ref == "#" or ref.startswith("#/")):
            raise fault(path, f"$ref {ref!r} is outside the schema and is not fetched; copy it into $defs")
        target: Any = self._root
        for step in unquote(ref).split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            if isinstance(target, list):
                target = {str(index): item for index, item in enumerate(target)}
            target = target.get(step) if isinstance(target, dict) else None
        if not isinstance(target, dict):
            raise fault(path, f"$ref {ref!r} points at nothing; define it in $defs")
        return target


def _settle_type(schema: dict[str, Any], path: str) -> None:
    if isinstance(schema.get("required"), bool):  # Draft 3, and a common slip.
        del schema["required"]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):  # Draft 4, OpenAPI.
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if "type" not in schema:
        if "properties" in schema or "items" in schema:
            schema["type"] = "object" if "properties" in schema else "array"
        return
    names = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    for name in names:
        if name not in TYPES:
            raise fault(path, f"{name!r} is not a JSON Schema type; {suggestion(name, TYPES)}")
    names = [name for name in names if name != "null"] or ["null"]
    schema["type"] = names[0] if len(names) == 1 else names


def _combined(schema: dict[str, Any], keyword: str, parts: list[dict[str, Any]]) -> dict[str, Any]:
    parts = [part for part in parts if part.get("type") != "null"] or parts
    if keyword != "allOf" and len(parts) != 1:
        return schema | {keyword: parts}
    for part in parts:
        known = schema.get("properties", {})
        fields = known | {name: known.get(name, {}) | field for name, field in part.get("properties", {}).items()}
        schema = part | schema | ({"properties": fields} if fields else {})
    # Where the parts set the same keyword, each must still hold.
    if keyword == "allOf" and len(parts) > 1 and "properties" not in schema:
        schema["allOf"] = parts
    return schema
