"""Between what is typed into a form and job parameters. No value is ever taken for the name of a file."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from starlette.datastructures import QueryParams

from crawlproject.model.errors import InvalidParameterError
from crawlproject.model.extraction import AUTO
from crawlproject.server.dashboard.options import OPTIONS, Option

_SEPARATOR = re.compile(r"[,;\n]|\band\b", re.IGNORECASE)
_FIELD_NAME = re.compile(r"\w[\w'’/-]*(?: [\w'’/-]+){0,3}")
# These make a request of what would pass for a field's name.
_REQUEST = re.compile(
    r"^(?:extract|get|find|give|tell|show|describe|explain|summari[sz]e|translate|what|which|who|why|how|whether)\s"
    r"|\b(?:all|each|every|everything|this|these|me|please)\b",
    re.IGNORECASE,
)


def parameters_of(form: QueryParams) -> dict[str, Any]:
    options, extraction = options_of(form), what_to_extract(form)
    if "prompt" in options and "prompt" in extraction:
        raise InvalidParameterError("extract: there is a prompt under Options too; give only one")
    return options | extraction


def options_of(form: QueryParams) -> dict[str, Any]:
    """All but what to extract, where it differs from the defaults."""
    parameters: dict[str, Any] = {name: text for name in ("url", "instruction") if (text := _text(form, name))}
    for option in OPTIONS:
        if option.name in form and (value := _value(form, option)) not in ("", option.default):
            parameters[option.name] = value
    return parameters


def has_language_model() -> bool:
    return bool(os.environ.get("CRAWLPROJECT_LLM_URL"))


def what_to_extract(form: QueryParams) -> dict[str, Any]:
    text = _text(form, "extract")
    if not text:
        return {}
    if text.lower() == AUTO:
        return {"schema": AUTO}
    if text.startswith(("{", "[")):
        return {"schema": text}
    if has_language_model():
        return {"prompt": text}
    if names := _field_names(text):
        return {"schema": names}
    raise InvalidParameterError(
        "extract: a request in words needs a language model, and this server has none. List the fields instead, such "
        "as “title, price, in stock”, or start the server with CRAWLPROJECT_LLM_URL and CRAWLPROJECT_LLM_MODEL set"
    )


def form_values(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """What the form shows for a job's parameters."""
    values = {option.name: option.default for option in OPTIONS if option.control in ("choice", "tick", "ticks")}
    values |= parameters
    # A job that is named can be compared with only while nothing is edited.
    values["since"] = values.get("since") and "last"
    return values | {"extract": values.get("schema") or (has_language_model() and values.pop("prompt", None))}


def _text(form: QueryParams, name: str) -> str:
    return form.get(name, "").replace("\r\n", "\n").strip()


def _value(form: QueryParams, option: Option) -> Any:
    """A hidden field comes before each box, to tell one that is not ticked from one that was not in the form."""
    text = _text(form, option.name)
    if option.control == "tick":
        return text == "true"
    if option.control == "ticks":
        return [choice for choice in form.getlist(option.name) if choice]
    if option.control == "lines":
        return [line.strip() for line in text.split("\n") if line.strip()] or ""
    return text


def _field_names(text: str) -> list[str]:
    parts = (" ".join(part.split()) for part in _SEPARATOR.split(text.removesuffix(".")))
    names = [re.sub(r"(?i)^(?:- |(?:the|its) )", "", part) for part in parts if part]
    are_names = all(_FIELD_NAME.fullmatch(name) and not _REQUEST.search(name) for name in names)
    return list(dict.fromkeys(names)) if are_names else []
