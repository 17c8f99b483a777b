"""Job parameters as they are typed on a command line, where every value is text and some name a file."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.extraction import AUTO
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.parameter_groups import ELEMENT_PARAMETERS, SECRET_PARAMETERS
from crawlproject.spec.selector_files import is_json_list, selectors_in
from crawlproject.spec.user_files import read_document, read_job_file, read_text, read_url_list

LIST_PARAMETERS = ("urls", "include", "exclude", "keep", "formats", *ELEMENT_PARAMETERS)
_OPTIONAL_LIMITS = ("max_items", "depth", "breadth", "links_per_page", "max_seconds")
_JSON_FORMS = {
    "schema": '{"title": "string"}',
    "selectors": '{"title": "h1"}',
    "examples": '[{"url": "https://shop.example/p/1", "data": {"title": "Mug"}}]',
    "actions": '[{"click": "#more"}]',
    "login": '{"url": "https://example.com/login", "username": "NAME", "password": "PASSWORD"}',
}
_FILE_PARAMETERS = ("cookies", *_JSON_FORMS)
_LIST_FILE_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".list")


def spec_from_arguments(arguments: Mapping[str, Any]) -> JobSpec:
    return JobSpec.parse(parameters_from_arguments(arguments))


def parameters_from_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """`job` names a file of parameters, which the other arguments override. A list parameter may be given twice."""
    parameters: dict[str, Any] = {}
    if "job" in arguments:
        job_file = Path(arguments["job"])
        parameters = read_job_file(job_file)
        if isinstance(urls := parameters.get("urls"), str):
            parameters["urls"] = _urls(urls, job_file.parent)
        for name in ELEMENT_PARAMETERS:
            if isinstance(selectors := parameters.get(name), str):
                parameters[name] = selectors_in(name, selectors, job_file.parent)
        parameters = with_files_read(parameters, job_file.parent)
        if "url" in arguments or "urls" in arguments:
            parameters = {name: value for name, value in parameters.items() if name not in ("url", "urls")}
    for name, value in arguments.items():
        if name in LIST_PARAMETERS:
            parameters[name] = _items(name, [value] if isinstance(value, str) else value)
        elif name in _OPTIONAL_LIMITS and str(value).lower() in ("none", "null"):
            parameters[name] = None
        elif name != "job":
            parameters[name] = value
    return parameters | with_files_read({name: arguments[name] for name in _FILE_PARAMETERS if name in arguments})


def with_files_read(parameters: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """The parameters, with the content of each file that one of them names in its place."""
    read = {**parameters, **_cookie_file(parameters, folder)}
    for name in ELEMENT_PARAMETERS:
        if isinstance(file := parameters.get(name), os.PathLike):
            read[name] = selectors_in(name, file, folder)
    for name, example in _JSON_FORMS.items():
        value = parameters.get(name)
        is_path = isinstance(value, str) and value != AUTO and not re.match(r"\s*(?:[{\[]|$)", value)
        if is_path or isinstance(value, os.PathLike):
            path = folder / os.path.expanduser(parameters[name])  # noqa: PTH111
            if not os.path.exists(path):  # noqa: PTH110
                if name == "schema" and _is_field_list(value):
                    continue
                # What names no file may be the secret itself.
                shown = "it" if name in SECRET_PARAMETERS else repr(str(value)[:200])
                raise InvalidParameterError(f"{name}: {shown} is neither a file nor JSON such as {example}")
            document = read_document(name, path)
            read[name] = [] if name == "actions" and document == [] else document or {}
    return read


def _is_field_list(value: object) -> bool:
    from crawlproject.spec.schemas import is_field_list

    return isinstance(value, str) and is_field_list(value)


def _cookie_file(parameters: Mapping[str, Any], folder: Path) -> dict[str, str]:
    """The `cookies` parameter as its file's text, if it names a file."""
    cookies = parameters.get("cookies")
    if isinstance(cookies, os.PathLike) or (isinstance(cookies, str) and _may_name_file(cookies)):
        path = folder / os.path.expanduser(cookies)  # noqa: PTH111
        # What names no file may be a secret that lacks its name, and must not be shown.
        if not os.path.exists(path) and not re.search(r"\.(?:txt|json)$|^[./~]", str(cookies)):  # noqa: PTH110
            raise InvalidParameterError("cookies: is neither 'name=value; other=value' nor a file that exists")
        return {"cookies": read_text("cookies", path)}
    return {}


def _may_name_file(cookies: str) -> bool:
    return not re.search(r"[=\t\n{\[]", cookies) or os.path.isfile(cookies)  # noqa: PTH113


def _items(name: str, values: Sequence[str]) -> list[Any]:
    items: list[Any] = []
    for value in values:
        if name in ELEMENT_PARAMETERS and not is_json_list(value):
            items += selectors_in(name, value, Path())
        elif value.lstrip().startswith("["):
            items += _json_list(name, value)
        elif name == "urls":
            items += _urls(value, Path())
        elif name == "formats":
            items += [part.strip() for part in value.split(",")]
        else:
            items.append(value)
    return items


def _json_list(name: str, text: str) -> list[Any]:
    try:
        return list(json.loads(text))
    except (ValueError, RecursionError):
        raise InvalidParameterError(f'{name}: a list must be JSON with double quotes, such as ["a", "b"]') from None


def _urls(value: str, folder: Path) -> list[str]:
    path = folder / os.path.expanduser(value)  # noqa: PTH111 (Path raises on an unknown user)
    names_file = value.startswith(("/", "./", "../", "~")) or ("/" not in value and value.endswith(_LIST_FILE_SUFFIXES))
    return read_url_list(path) if names_file or os.path.isfile(path) else [value]  # noqa: PTH113 (same, on long names)
