"""The new-crawl form's options, and their conversion to and from job parameters. No value is read as a file name."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from starlette.datastructures import QueryParams

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.extraction import AUTO
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.parameter_types import FORMATS

# The choice that leaves a parameter out, where its default means something else when it is given.
_UNSET_CHOICES = {"sitemap": "auto"}
# The controls that make up `login`. The first has its name, so that an error about it is shown there.
_LOGIN_FIELDS = {"login": "url", "login_username": "username", "login_password": "password", "login_actions": "actions"}

_SEPARATOR = re.compile(r"[,;\n]|\band\b", re.IGNORECASE)
_FIELD_NAME = re.compile(r"\w[\w'’/-]*(?: [\w'’/-]+){0,3}")
# These make a request of what would pass for a field's name.
_REQUEST = re.compile(
    r"^(?:extract|get|find|give|tell|show|describe|explain|summari[sz]e|translate|what|which|who|why|how|whether)\s"
    r"|\b(?:all|each|every|everything|this|these|me|please)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Option:
    """A job parameter as a control of the form."""

    name: str
    label: str
    # `lines` is a list with an entry on each line, and `ticks` is a list with a box for each choice.
    control: Literal["number", "text", "password", "long_text", "lines", "choice", "tick", "ticks"]
    example: str = ""
    # Where the parameter's own description speaks of the command line.
    own_hint: str = ""

    @property
    def hint(self) -> str:
        return self.own_hint or JobSpec.model_fields[self.name].description or ""

    @property
    def default(self) -> Any:
        if self.name in _LOGIN_FIELDS:
            return None
        return _UNSET_CHOICES.get(self.name, JobSpec.model_fields[self.name].default)

    @property
    def choices(self) -> tuple[str, ...]:
        values = FORMATS if self.name == "formats" else get_args(JobSpec.model_fields[self.name].annotation)
        return (self.default, *values) if self.name in _UNSET_CHOICES else values


OPTION_GROUPS = {
    "Where to go": (
        Option("include", "Include", "lines", "/docs/*", "Fetch only what matches. One pattern a line."),
        Option("exclude", "Exclude", "lines", "/docs/archive/*"),
        Option("keep", "Keep", "lines", "/products/*"),
        Option("scope", "Scope", "choice"),
        Option("sitemap", "Sitemaps", "choice", own_hint="auto reads them unless a depth or breadth is set."),
        Option("subdomains", "Subdomains too", "tick"),
        Option("ignore_query", "Ignore queries", "tick"),
    ),
    "Limits": (
        Option("max_pages", "Most pages fetched", "number", own_hint="Pages that only lead to others count too."),
        Option("max_items", "Most pages returned", "number", own_hint="Counted after duplicates are removed."),
        Option("depth", "Depth", "number"),
        Option("breadth", "Breadth", "number"),
        Option("links_per_page", "Links per page", "number"),
        Option("max_seconds", "Most seconds", "number"),
        Option("concurrency", "Concurrency", "number"),
        Option("delay", "Delay", "number"),
        Option("workers", "Workers", "number"),
        Option("max_model_calls", "Most model calls", "number"),
    ),
    "Output": (
        Option("rows", "Rows", "choice", own_hint="records are the objects of a list, such as products."),
        Option("formats", "Formats", "ticks", own_hint="With none ticked, the result is a list of URLs and titles."),
        Option("selectors", "Selectors", "long_text", '{"title": "h1"}'),
        Option("examples", "Examples", "long_text", '[{"url": "https://shop.example/p/1", "data": {"price": 9.5}}]'),
        Option("prompt", "Prompt", "long_text", own_hint="Words for the language model, beside a schema."),
        Option("keep_elements", "Keep elements", "lines", "article", "Just these. One CSS selector a line."),
        Option("remove_elements", "Remove elements", "lines", ".comments, #share", "These are no content."),
        Option("markdown_engine", "Markdown writer", "choice"),
        Option("chunk_size", "Chunk size", "number"),
        Option("since", "Compare with", "text", "last"),
        Option("webhook", "Webhook", "text", "https://example.com/hook", "Where the job’s events are posted."),
        Option("main_content", "Main content only", "tick"),
        Option("merge", "Merge the data", "tick"),
        Option("changes_only", "Only what changed", "tick", own_hint="Leave the unchanged pages out of the rows."),
        Option("accept_removals", "Accept mass removals", "tick"),
    ),
    "Fetching": (
        Option("render", "Browser", "choice"),
        Option("proxy", "Proxies", "choice"),
        Option("proxy_country", "Proxy country", "text", "de"),
        Option("wait_ms", "Extra wait", "number"),
        Option("wait_for", "Wait for", "text", "#results"),
        Option("actions", "Actions", "long_text", '[{"click": "#more"}, {"wait": ".results"}]'),
        Option("cache", "Reuse stored pages", "text", "12h"),
        Option("cookies", "Cookies", "long_text", "name=value", "Sent to the start origin only. Stored encrypted."),
        Option("headers", "Headers", "lines", "Name: value", "One a line. Sent and stored as cookies are."),
        Option("robots", "Obey robots.txt", "tick", own_hint="Its crawl delay too."),
        Option("stealth", "Stealth", "tick"),
    ),
    "Signing in": (
        Option("login", "Sign-in page", "text", "https://example.com/login", "The job signs in here when it must."),
        Option("login_username", "Username", "text", own_hint="Sent to that page’s origin only."),
        Option("login_password", "Password", "password", own_hint="Stored encrypted, and never shown."),
        Option("login_actions", "Sign-in steps", "long_text", own_hint="Actions, instead of a username and password."),
    ),
}
OPTIONS = [option for group in OPTION_GROUPS.values() for option in group]


def parameters_of(form: QueryParams) -> dict[str, Any]:
    options, extraction = options_of(form), what_to_extract(form)
    if "prompt" in options and "prompt" in extraction:
        raise InvalidParameterError("extract: there is a prompt under Options too; give only one")
    if options.get("rows") == "records" and isinstance(names := extraction.get("schema"), list):
        record = {"type": "object", "properties": {name: {} for name in names}}
        extraction["schema"] = {"type": "array", "items": record}
    return options | extraction


def options_of(form: QueryParams) -> dict[str, Any]:
    """All but what to extract, where it differs from the defaults."""
    parameters: dict[str, Any] = {name: text for name in ("url", "instruction") if (text := _text(form, name))}
    for option in OPTIONS:
        if option.name in form and (value := _value(form, option)) not in ("", option.default):
            parameters[option.name] = value
    login = {field: parameters.pop(name) for name, field in _LOGIN_FIELDS.items() if name in parameters}
    return parameters | ({"login": login} if login else {})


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
    if option.control == "password":
        return form.get(option.name, "")  # Its spaces count.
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
