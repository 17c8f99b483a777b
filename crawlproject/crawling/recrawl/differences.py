"""How two versions of a row differ."""

from __future__ import annotations

import difflib
import re
from itertools import pairwise
from typing import Any

from crawlproject.records.columns import changed_columns, with_data_columns
from crawlproject.records.extraction import ERROR_KEY
from crawlproject.records.pages import Row
from crawlproject.scope.keys import url_key

_URL = re.compile(r"https?://[^\s<>()]+")
# Where nothing marks it as a footer, a page's stamp ends up as the last line of its content.
_STAMP = re.compile(
    r"\W*(?:(?:this )?page )?(?:was )?"
    r"(?:(?:generated|rendered|last (?:updated|modified|built))(?: at| on| in)?|(?:server|current) time)"
    r"(?:[\W\dtz]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}+"
    r"|utc|gmt|[ap]m|at|m?s(?:econds)?)++",
    re.IGNORECASE,
)
# Lines times edits. difflib takes some seconds for this much.
_MOST_DIFF_WORK = 20_000_000


def difference(before: Row, after: Row) -> dict[str, Any] | None:
    """A row's `diff`, or None if its main content, title and data are as they were."""
    old_text, new_text = _text_of(before), _text_of(after)
    is_same_text = old_text == new_text or _lasting(old_text) == _lasting(new_text)
    fields = _changed_fields(before, after)
    if is_same_text and not fields:
        return None
    return {
        "text": None if is_same_text else _unified_diff(old_text.split("\n"), new_text.split("\n")),
        "fields": fields,
        "chunks": changed_chunks(before, after) if "chunks" in after else None,
    }


def _text_of(row: Row) -> str:
    return str(row.get("markdown") or row.get("text") or "").rstrip("\n")


def _lasting(text: str) -> str:
    """Without what may differ at each request: a closing stamp, and session ids and tracking marks in links."""
    rest, _, last_line = text.rpartition("\n")
    return _URL.sub(lambda url: url_key(url[0]), rest.rstrip() if rest and _STAMP.fullmatch(last_line) else text)


def _changed_fields(before: Row, after: Row) -> dict[str, dict[str, Any]]:
    # Data that a failure left unfinished says nothing about the page.
    names = ("title",) if ERROR_KEY in after else ("title", "data")
    old, new = (with_data_columns({name: row.get(name) for name in names}) for row in (before, after))
    return changed_columns(old, new)


def changed_chunks(before: Row, after: Row) -> dict[str, list[str]]:
    old, new = (dict.fromkeys(chunk["id"] for chunk in row.get("chunks") or ()) for row in (before, after))
    return {"added": [name for name in new if name not in old], "removed": [name for name in old if name not in new]}


def _unified_diff(old: list[str], new: list[str]) -> str:
    edits = len(set(pairwise(old)) ^ set(pairwise(new)))
    if edits * max(len(old), len(new)) <= _MOST_DIFF_WORK:
        lines = list(difflib.unified_diff(old, new, "before", "after", lineterm=""))
    else:
        lines = ["--- before", "+++ after", f"@@ -1,{len(old)} +1,{len(new)} @@"]
        lines += [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    return "\n".join(lines) + "\n"
