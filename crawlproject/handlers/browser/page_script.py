"""The script that runs in each page before its own. Its files share one scope, and add what Python calls to `calls`."""

from __future__ import annotations

import json
from functools import cache
from importlib.resources import files

from crawlproject.page.controls import CONTROLS, LONGEST_LABEL, NUMBER_MARK, UNSEEN_MARK
from crawlproject.page.inspection.consent_walls import ANSWER_LABELS, CONSENT_FRAME, CONSENT_WORDS, LONGEST_WALL_TEXT
from crawlproject.page.paging.labels import ARROWS, NEXT_NAME, NEXT_WORDS
from crawlproject.page.paging.pagers import NAMED_BOXES, PAGER_SIGNS
from crawlproject.page.restoring.marks import COMPUTED_STYLE
from crawlproject.records.fetching import LOAD_MORE_LABEL
from crawlproject.urls import ROUTE

_FILES = ("watcher.js", "scrolling.js", "virtual_lists.js", "controls.js", "views.js", "icons.js", "snapshot.js")
_SHARED = {
    "answerLabel": "|".join(ANSWER_LABELS.values()),
    "computedStyle": COMPUTED_STYLE,
    "consentFrame": CONSENT_FRAME,
    "consentWord": "|".join(CONSENT_WORDS),
    "controls": CONTROLS,
    "loadMoreLabel": LOAD_MORE_LABEL,
    "longestLabel": LONGEST_LABEL,
    "longestWallText": LONGEST_WALL_TEXT,
    "namedBoxes": NAMED_BOXES,
    "nextLabel": rf"{NEXT_WORDS}|[{ARROWS}]|^\W*\d+\W*$",
    "nextName": NEXT_NAME,
    "numberMark": NUMBER_MARK,
    "pagerSigns": PAGER_SIGNS,
    "route": ROUTE,
    "unseenMark": UNSEEN_MARK,
}


@cache
def page_script() -> str:
    sources = "\n".join((files(__package__) / name).read_text(encoding="utf-8") for name in _FILES)
    return f"""(() => {{
if (window !== window.top) return;
const SHARED = {json.dumps(_SHARED)};
const calls = {{}};
{sources}
Object.defineProperty(window, Symbol.for("crawlproject"), {{ value: calls }});
}})();"""
