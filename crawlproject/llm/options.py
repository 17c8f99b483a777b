"""The options of a request, and which of them a server takes."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson

from crawlproject.llm.failures import FORMAT_FAULT

Schema = dict[str, Any]

_ABOUT_FORMAT = re.compile(r"format|schema|json|grammar", re.IGNORECASE)
_ABOUT_ROOM = re.compile(
    r"max.?(?:completion|output|new)?.?tokens|in the (?:completion|output)|output tokens|tokens per min", re.IGNORECASE
)
# What is left of the context, the quota or the credit differs from one request to the next.
_TRANSIENT_LIMIT = re.compile(r"context|input|prompt|afford|per min", re.IGNORECASE)
_LEAST_ROOM = 256
# The keywords that both OpenAI and Anthropic allow in a strict schema. The rules still show the model the others.
_STRICT_KEYWORDS = ("type", "description", "enum", "const")


class Capabilities(NamedTuple):
    """What a server is thought to take. An option that it complains of is given up."""

    token_option: str = "max_tokens"
    takes_temperature: bool = True
    # The most that the model may be allowed to write, or 0 if no limit is known.
    most_tokens: int = 0
    # How many of the formats for a schema were refused, by its hash. One schema says little about the next.
    refused_formats: Mapping[str, int] = {}

    def options(self, schema: Schema | None, room: int) -> dict[str, Any]:
        options: dict[str, Any] = {self.token_option: room}
        if self.takes_temperature:
            options["temperature"] = 0
        if formats := self._formats_left(schema):
            options["response_format"] = formats[0]
        return options

    def without_cause_of(self, complaint: str, schema: Schema | None, room: int) -> tuple[Capabilities, int] | None:
        """The options and the room to try next. None if the complaint is about something else."""
        if self.token_option == "max_tokens" and _asks_for_newer_option(complaint):
            return self._replace(token_option="max_completion_tokens"), room
        if "temperature" in complaint and self.takes_temperature:
            return self._replace(takes_temperature=False), room
        if _ABOUT_ROOM.search(complaint) and not FORMAT_FAULT.search(complaint) and (half := room // 2) >= _LEAST_ROOM:
            return self if _TRANSIENT_LIMIT.search(complaint) else self._replace(most_tokens=half), half
        if _ABOUT_FORMAT.search(complaint) and self._formats_left(schema):
            key = _key_of(schema)
            count = self.refused_formats.get(key, 0) + 1
            return self._replace(refused_formats={**self.refused_formats, key: count}), room
        return None

    def _formats_left(self, schema: Schema | None) -> list[dict[str, Any]]:
        """The one that enforces most comes first."""
        named: list[dict[str, Any]] = [{"schema": schema}] if schema else []
        if schema and (strict := _strict(schema)):
            named.insert(0, {"schema": strict, "strict": True})
        formats: list[Schema] = [{"type": "json_schema", "json_schema": {"name": "answer", **each}} for each in named]
        formats.append({"type": "json_object"})
        return formats[self.refused_formats.get(_key_of(schema), 0) :]


def _asks_for_newer_option(complaint: str) -> bool:
    """vLLM names both options where the value is too large."""
    return "max_completion_tokens" in complaint and "too large" not in complaint


def _key_of(schema: Schema | None) -> str:
    return hashlib.sha256(orjson.dumps(schema)).hexdigest()[:16]


def _strict(schema: Any) -> Schema | None:
    """With every field required and no other allowed. None if the schema leaves a value's shape open."""
    if not isinstance(schema, dict):
        return None
    strict = {keyword: schema[keyword] for keyword in _STRICT_KEYWORDS if keyword in schema}
    kinds = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type")]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        parts = [_strict(choice) for choice in choices]
        return {"anyOf": parts} if all(parts) else None
    if "object" in kinds:
        fields = {name: _strict(part) for name, part in schema.get("properties", {}).items()}
        closed = {"properties": fields, "required": list(fields), "additionalProperties": False}
        return strict | closed if fields and all(fields.values()) else None
    if "array" in kinds:
        return strict | {"items": items} if (items := _strict(schema.get("items"))) else None
    return strict if "type" in strict else None
