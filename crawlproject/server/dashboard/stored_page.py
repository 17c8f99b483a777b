"""A stored page as plain markup in which a value can be clicked.

It is written anew from the page's text, with tags from a short list. None of the page's scripts, styles or attributes
is in it, and its addresses are only data.
"""

from __future__ import annotations

from markupsafe import Markup, escape

from crawlproject.page.parsing import ParsedPage
from crawlproject.page.tags import HEADINGS
from crawlproject.page.text_runs import LINE_TAGS, Box
from crawlproject.urls import resolve

_KEPT_TAGS = frozenset(
    (*HEADINGS, "ul", "ol", "li", "dl", "dt", "dd", "pre", "blockquote", "b", "strong", "i", "em", "s", "del", "code")
) | {"sub", "sup", "small", "table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"}
# Attributes that may hold a value which the text does not show, or shows only in part.
_WORDS = ("title", "alt", "datetime", "content", "aria-label")
_ADDRESSES = ("href", "src", "data-src")
_LONGEST_VALUE = 2000
_MOST_BOXES = 30_000


def plain_html(page: ParsedPage) -> Markup:
    text = page.text_runs
    parts: list[str] = []
    open_boxes: list[Box] = []
    written = 0

    def write_runs(end: int) -> None:
        nonlocal written
        for index in range(written, end):
            run, before = text.runs[index], text.runs[index - 1]
            is_after_break = index > 0 and run.box is before.box and run.line == before.line + 1
            parts.append(("<br>" if is_after_break else "" if run.is_joined else " ") + str(escape(run.text)))
        written = max(written, end)

    def close_until(parent: Box | None) -> None:
        while open_boxes and open_boxes[-1] is not parent:
            write_runs(open_boxes[-1].end)
            parts.append(f"</{_tag(open_boxes.pop())}>")

    for box in text.boxes[:_MOST_BOXES]:
        close_until(box.parent)
        write_runs(box.start)
        parts.append(f"<{_tag(box)} {_attributes(page, box)}>")
        open_boxes.append(box)
    close_until(None)
    return Markup("".join(parts))


def _tag(box: Box) -> str:
    return box.tag if box.tag in _KEPT_TAGS else "div" if box.tag in LINE_TAGS else "span"


def _attributes(page: ParsedPage, box: Box) -> str:
    element = box.element
    address = next((resolve(page.base_url, value) for name in _ADDRESSES if (value := element.attr(name))), None)
    values = {
        "data-box": str(box.number),
        "data-words": next(filter(None, map(element.attr, _WORDS)), None),
        "data-address": address if address and address.startswith("http") else None,
        "class": " ".join([f"was-{box.tag}"] * (box.tag in ("a", "img", "p")) + ["unseen"] * (box.hider is box)),
    }
    values |= {name: span for name in ("colspan", "rowspan") if (span := element.attr(name) or "").isdecimal()}
    return " ".join(f'{name}="{escape(value[:_LONGEST_VALUE])}"' for name, value in values.items() if value)
