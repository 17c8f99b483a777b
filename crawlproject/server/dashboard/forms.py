"""Turn the new-crawl form into job parameters, and back. No value is read as a file name."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from starlette.datastructures import QueryParams

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.extraction import AUTO
from crawlproject.server.dashboard.form_options import LOGIN_FIELDS, OPTIONS, Option
from crawlproject.spec.schemas import as_field_list, is_field_list, listed_fields, schema_of_fields

_AGE_UNITS = {"d": 86_400, "h": 3600, "m": 60}


def parameters_of(form: QueryParams) -> dict[str, Any]:
    options, extraction = options_of(form), what_to_extract(form)
    if "prompt" in options and "prompt" in extraction:
        raise InvalidParameterError("extract: there is a prompt under Options too; give only one")
    fields = listed_fields(_text(form, "extract")) if extraction.get("schema", AUTO) != AUTO else {}
    if fields and options.get("rows") == "records":
        try:
            extraction["schema"] = {"type": "array", "items": schema_of_fields(fields)}
        except ValueError as error:
            raise InvalidParameterError(f"schema: {error}") from None
    return options | extraction


def options_of(form: QueryParams) -> dict[str, Any]:
    """All but what to extract, where it differs from the defaults."""
    parameters: dict[str, Any] = {name: text for name in ("url", "instruction") if (text := _text(form, name))}
    # Records and chunks have no formats by default, so there any tick counts.
    defaults: dict[str, Any] = {"formats": []} if form.get("rows", "pages") != "pages" else {}
    for option in OPTIONS:
        default = defaults.get(option.name, option.default)
        if option.name in form and (value := _value(form, option)) not in ("", default):
            parameters[option.name] = value
    login = {field: parameters.pop(name) for name, field in LOGIN_FIELDS.items() if name in parameters}
    return parameters | ({"login": login} if login else {})


def has_language_model() -> bool:
    return bool(os.environ.get("CRAWLPROJECT_LLM_URL"))


def what_to_extract(form: QueryParams) -> dict[str, Any]:
    text = _text(form, "extract")
    if not text:
        return {}
    if not _is_request(text):
        return {"schema": _schema_in(text)}
    if has_language_model():
        return {"prompt": text}
    raise InvalidParameterError(
        "extract: a request in words needs a language model, and this server has none. List the fields instead, such "
        "as “title, price, in stock”, or start the server with CRAWLPROJECT_LLM_URL and CRAWLPROJECT_LLM_MODEL set"
    )


def as_typed(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A job's parameters, each as a person would type it."""
    values = dict(parameters)
    values |= {name: int(value) for name, value in values.items() if isinstance(value, float) and value.is_integer()}
    if values.get("cache") is not None:
        values["cache"] = _age(values["cache"])
    if values.get("schema"):
        values["schema"] = _schema_text(values["schema"], values.get("rows", "pages"))
    return values


def form_values(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """What each control of the form shows for a job's parameters."""
    values = {option.name: option.default for option in OPTIONS if option.control in ("choice", "tick", "ticks")}
    values |= as_typed(parameters)
    # A job that is named can be compared with only while nothing is edited.
    values["since"] = values.get("since") and "last"
    if schema := values.pop("schema", None):
        values["extract"] = schema
    elif has_language_model() and values.get("prompt") and _is_request(values["prompt"]):
        values["extract"] = values.pop("prompt")
    return values


def _text(form: QueryParams, name: str) -> str:
    return form.get(name, "").replace("\r\n", "\n").strip()


def _value(form: QueryParams, option: Option) -> Any:
    """A hidden field comes before each box, to tell one that is not ticked from one that was not in the form."""
    text = _text(form, option.name)
    if option.control == "password":
        return form.get(option.name, "")  # Its spaces count.
    if option.control == "tick":
        return text == "true"
    if option.control == "ticks":
        return [choice for choice in form.getlist(option.name) if choice]
    if option.control == "lines" and not (option.name == "headers" and _is_json(text)):
        return [line.strip() for line in text.split("\n") if line.strip()] or ""
    return text


def _is_json(text: str) -> bool:
    return text.startswith(("{", "["))


def _is_request(text: str) -> bool:
    """A few words with no comma name one field, unless a language model can take them as they are."""
    names_fields = is_field_list(text) if has_language_model() else listed_fields(text)
    return not (names_fields or _is_json(text) or text.lower() == AUTO)


def _schema_in(text: str) -> str | list[str]:
    if text.lower() == AUTO:
        return AUTO
    fields = {} if _is_json(text) else listed_fields(text)
    if fields and not any(fields.values()):
        return list(fields)
    # The comma makes a list of a lone “price (number)”.
    return f"{text}," if fields and not is_field_list(text) else text


def _schema_text(schema: dict[str, Any] | str, rows: str) -> str:
    if isinstance(schema, str):
        return schema
    # With records, a list of fields stands for a list of such objects.
    is_plain_list = schema.keys() == {"type", "items"} and isinstance(schema["items"], dict)
    text = as_field_list(schema if rows != "records" else schema["items"] if is_plain_list else {})
    if text and not _is_request(text) and text.lower() != AUTO:
        return text
    return json.dumps(schema, ensure_ascii=False, indent=2)


def _age(seconds: float) -> str:
    units = (f"{seconds // size}{unit}" for unit, size in _AGE_UNITS.items() if seconds and not seconds % size)
    return next(units, str(seconds))
