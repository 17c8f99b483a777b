"""Reword an error about job parameters, so that it names what the form shows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.datastructures import QueryParams

from crawlproject.records.errors import InvalidParameterError
from crawlproject.server.dashboard.form_options import OPTIONS

_LABELS = {option.name: option.label for option in OPTIONS}
# Where a parameter's name is also a plain word, only its sentence tells which is meant.
_PHRASES = {
    r"give a schema\b.* or a prompt": "fill in “What to extract”",
    r"give since, such as since=last": "type last under “Compare with”",
    r"(?<=: )merge(?= gives)": "“Merge the data”",
    r"give either url or urls": "fill in either this or “List of pages”",
    r"give url instead of urls": "fill in “Website” instead of “List of pages”",
    r"\ball urls\b": "all the listed pages",
    r"\bonly keep takes\b": "only “Keep” takes",
    r"^login: url is missing": "login: missing",
    r"^login: url should": "login: should",
    r"^login: (username|password)": r"login_\1: the \1",
    r"^login: actions:": "login_actions:",
    r"\bor actions\b": "or “Sign-in steps”",
    r"^webhook: url:": "webhook:",
    r"; `crawlproject jobs` lists them": "; type last, or an id from the list of jobs",
    r"^schema:": "extract:",
}
# What the user typed comes in quotes, and stays as it is.
_NAME = re.compile(
    r"""(?<!\w)'[^']*'|"[^"]*"|(?:(?P<advice>leave out) |(?<= ))(?P<name>[a-z_]+)(?:=(?P<value>\w+))?(?![\w./-]*\w)"""
)


@contextmanager
def errors_worded_for(form: QueryParams) -> Iterator[None]:
    """The message still starts with a control's name, which tells the script where to show it."""
    try:
        yield
    except InvalidParameterError as error:
        message = str(error)
        for phrase, wording in _PHRASES.items():
            message = re.sub(phrase, wording, message)
        if not form.get("prompt", "").strip():
            message = re.sub(r"^prompt:", "extract:", message)
        raise InvalidParameterError(_NAME.sub(_labelled, message)) from None


def _labelled(match: re.Match[str]) -> str:
    name, value = match["name"], match["value"]
    if name not in _LABELS or not (value or "_" in name):
        return match[0]
    if match["advice"]:
        return f"change “{_LABELS[name]}” from {value}" if value else f"leave out “{_LABELS[name]}”"
    return f"“{_LABELS[name]}” set to {value}" if value else f"“{_LABELS[name]}”"
