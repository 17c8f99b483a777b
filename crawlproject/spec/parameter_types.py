"""The kinds of value that job parameters take, each read as people type it."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
)

from crawlproject.records.content import Format
from crawlproject.records.extraction import AUTO, Example
from crawlproject.records.fetching import PictureFormat, Step
from crawlproject.spec.element_selectors import checked_element_selectors
from crawlproject.spec.patterns import NOT, Pattern
from crawlproject.urls import normal_url, typed_url

LARGEST_COUNT = 1_000_000_000
# The validation context of parameters that come from the store.
STORED = "stored"
FORMATS = (*get_args(Format), *get_args(PictureFormat))
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_SECONDS_IN = {
    spelling: seconds
    for unit, seconds in (_UNITS | {"sec": 1, "min": 60, "hr": 3600}).items()
    for spelling in (unit[0], unit, f"{unit}s")
}
_EXAMPLE_SHAPE = {
    "type": "object",
    "properties": {"url": {"type": "string"}, "data": {"anyOf": [{"type": "object"}, {"type": "array", "items": {}}]}},
    "required": ["url", "data"],
}
_LOGIN_SHAPE = {
    "type": "object",
    "properties": {
        **{name: {"type": "string"} for name in ("url", "username", "password")},
        "actions": {"type": "array", "items": {"type": "object"}},
    },
    "required": ["url"],
}
_AGE_PART = r"(\d{1,12}(?:\.\d{1,12})?) ?([a-z]+) ?"
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'’\s])\d{3}(?:\1\d{3})*")


def as_list(value: object) -> object:
    return [] if value is None else [value] if isinstance(value, str) else value


def _checked_url(text: str, info: ValidationInfo) -> str:
    return normal_url(text) if info.context == STORED else typed_url(text)


def _checked_pattern(text: str) -> str:
    if text.removeprefix(NOT).strip() in ("", "re:", "path-re:"):
        raise ValueError("a pattern is empty; give one such as /docs/*")
    try:
        Pattern(text.removeprefix(NOT))
    except ValueError as error:
        raise ValueError(f"{text[:200]!r} is not a valid pattern: {error}") from None
    return text


def _as_formats(value: object) -> object:
    names = re.split(r"\s*,\s*", value.strip()) if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        return names
    if "none" in names and len(names) > 1:
        raise ValueError("'none' cannot be combined with other formats")
    for name in names:
        if name != "none" and name not in FORMATS:
            raise ValueError(f"{name!r} is not a format; choose from {', '.join(FORMATS)}, or none")
    return list(dict.fromkeys(name for name in names if name != "none"))


def _checked_selector(selector: str) -> str:
    import turbohtml

    if selector.lstrip()[:1].isdigit():
        raise ValueError(f"{selector[:200]!r} is not a CSS selector; to wait for a time, give wait_ms")
    try:
        turbohtml.parse("").select_one(selector)
    except ValueError:
        raise ValueError(f"{selector[:200]!r} is not a CSS selector; give one such as '#results li'") from None
    return selector


def _checked_country(code: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2}", code):
        raise ValueError(f"{code[:20]!r} is not a country; give a two-letter code such as us")
    return code.lower()


def _checked_schema(value: object) -> object:
    if value is None or value == AUTO:
        return value
    from crawlproject.spec.schemas import checked_schema

    return checked_schema(value)


def _checked_selectors(value: object) -> object:
    if value is None:
        return None
    from crawlproject.spec.schemas import checked_selectors

    return checked_selectors(value)


def _checked_examples(value: object) -> list[Example]:
    if value is None:
        return []
    from crawlproject.spec.schemas import checked_examples

    return checked_examples(value)


def _checked_actions(value: object) -> list[Step]:
    if value is None or value == []:
        return []
    from crawlproject.spec.steps.actions import checked_steps

    return checked_steps(value)


def _checked_login(value: object) -> dict[str, Any] | None:
    if value is None:
        return None
    from crawlproject.spec.steps.login import checked_login

    return checked_login(value)


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value


def _without_separators(value: object) -> object:
    if isinstance(value, str) and (grouped := _THOUSANDS.fullmatch(value.strip())):
        if grouped[1] == ".":
            raise ValueError(f"{value[:80]!r} can be read in two ways; leave out the dot, or write a comma")
        return value.replace(grouped[1], "")
    return _not_boolean(value)


def _as_seconds(value: object) -> object:
    if not isinstance(value, str) or re.fullmatch(r"\s*-?\d+(?:\.\d*)?\s*", value):
        return _not_boolean(value)
    age = value.strip().lower()
    parts = re.findall(_AGE_PART, age) if re.fullmatch(f"(?:{_AGE_PART}){{1,5}}", age) else []
    if not parts or any(unit not in _SECONDS_IN for _, unit in parts):
        raise ValueError(f"{value[:80]!r} is not an age; give seconds, or one such as 90m, 12h or 7d")
    return sum(float(amount) * _SECONDS_IN[unit] for amount, unit in parts)


def _checked_job_name(text: str) -> str:
    name = text.strip().lower()
    if not re.fullmatch(r"[a-z0-9-]{1,64}", name):
        raise ValueError(f"{text[:80]!r} names no job; give a job's id, or last")
    return name


NUMBER = BeforeValidator(_without_separators)
# For a small number of seconds, where 1,500 may well mean one and a half.
DECIMAL = BeforeValidator(_not_boolean)
Url = Annotated[str, AfterValidator(_checked_url)]
Count = Annotated[int, Field(ge=1, le=LARGEST_COUNT), NUMBER]
Age = Annotated[float, Field(ge=0, le=LARGEST_COUNT), BeforeValidator(_as_seconds, json_schema_input_type=float | str)]
When = Literal["auto", "always", "never"]
Patterns = Annotated[list[Annotated[str, AfterValidator(_checked_pattern)]], BeforeValidator(as_list)]
Formats = Annotated[list[Format | PictureFormat], BeforeValidator(_as_formats)]
Selector = Annotated[str, AfterValidator(_checked_selector)]
ElementSelectors = Annotated[list[str], BeforeValidator(checked_element_selectors)]
Country = Annotated[str, AfterValidator(_checked_country)]
JobName = Annotated[str, AfterValidator(_checked_job_name)]
DataSchema = Annotated[dict[str, Any] | Literal["auto"] | None, BeforeValidator(_checked_schema)]
Examples = Annotated[
    list[Example],
    PlainValidator(_checked_examples),
    PlainSerializer(lambda examples: [example._asdict() for example in examples]),
    WithJsonSchema({"type": "array", "items": _EXAMPLE_SHAPE}),
]
Actions = Annotated[list[Step], BeforeValidator(_checked_actions)]
Login = Annotated[Annotated[dict[str, Any], WithJsonSchema(_LOGIN_SHAPE)] | None, BeforeValidator(_checked_login)]
FieldSelectors = Annotated[dict[str, Any] | None, BeforeValidator(_checked_selectors)]
