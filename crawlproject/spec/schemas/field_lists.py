"""A schema as a line of text: `title, price (incl. tax)` or `title: string, price: number`."""

from __future__ import annotations

import re
from typing import Any

from crawlproject.spec.schemas.faults import MAX_BYTES
from crawlproject.spec.schemas.shorthand import SHORT_TYPES, from_shorthand

# A separator between brackets is part of the field.
_ENTRY = re.compile(r"(?:\([^()\n]*\)|[^,;\n，、])+")
_LAST_AND = re.compile(r"(?:^|\s)and\s(?![^()]*\))", re.IGNORECASE)
_OPENING = re.compile(r"^(?:[-*•] |\d+[.)] )?(?:(?:the|its) )?", re.IGNORECASE)
_FIELD = re.compile(
    r"(?P<name>(?P<words>[\w#%][^\s:(){}\[\]\"?!=\\]*(?: [^\s:(){}\[\]\"?!=\\]+){0,4})(?: ?\((?P<remark>[^()]+)\))?)"
    r"(?: ?: ?(?P<type>(?![/\\])[^{}\"]+))?"
)
# These make a request of what would pass for a field's name.
_REQUEST = re.compile(
    r"^(?:extract|get|find|give|tell|show|describe|explain|summari[sz]e|translate|what|which|who|why|how|whether)\s"
    r"|\b(?:all|each|every|everything|this|these|me|please)\b",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(r"\.(?:json|ya?ml|toml|txt)$", re.IGNORECASE)
_SIGN_OF_A_LIST = re.compile(r"[,;:\n，、]")
_LONGEST_ENTRY = 1000


def is_field_list(text: str) -> bool:
    """A single bare name is no list: it may as well be a mistyped file name, or a request."""
    return _SIGN_OF_A_LIST.search(text.strip()) is not None and bool(listed_fields(text))


def listed_fields(text: str) -> dict[str, str | None]:
    """Each field's name, with its type or description if it has one. Empty if the text is not such a list."""
    text = text.strip()
    entries = _ENTRY.findall(text.removesuffix(".")) if len(text) <= MAX_BYTES and not _FILE_NAME.search(text) else []
    if not entries or max(map(len, entries)) > _LONGEST_ENTRY:
        return {}
    if ":" not in entries[-1]:
        entries[-1:] = _LAST_AND.split(entries[-1])
    fields: dict[str, str | None] = {}
    for entry in filter(None, (" ".join(each.split()) for each in entries)):
        field = _FIELD.fullmatch(_OPENING.sub("", entry))
        if field is None or _REQUEST.search(field["words"]):
            return {}
        if field["type"] is None and (field["remark"] or "").lower() in SHORT_TYPES:
            fields[field["words"]] = field["remark"]
        else:
            fields[field["name"]] = field["type"]
    return fields


def schema_of_fields(fields: dict[str, str | None]) -> dict[str, Any]:
    """Raises ValueError for an unknown type."""
    properties: dict[str, Any] = {name: from_shorthand(kind, name, 1) if kind else {} for name, kind in fields.items()}
    return {"type": "object", "properties": properties}


def as_field_list(schema: dict[str, Any]) -> str | None:
    """The text that gives just this checked schema, if there is one."""
    kinds = {name: _kind_of(field) for name, field in schema.get("properties", {}).items()}
    text = ", ".join(f"{name}: {kind}" if kind else name for name, kind in kinds.items())
    return text if kinds and listed_fields(text) == kinds and schema_of_fields(kinds) == schema else None


def _kind_of(field: dict[str, Any]) -> str | None:
    for name, short in SHORT_TYPES.items():
        if field in (short, {"type": "array", "items": short}):
            return name if field == short else f"{name}[]"
    description = field.get("description")
    return description if isinstance(description, str) and " " in description and "[]" not in description else None
