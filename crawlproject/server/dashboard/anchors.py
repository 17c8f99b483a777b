"""Find where a page's own anchors lie in its Markdown, which has none."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate, islice

from crawlproject.page.parsing import ParsedPage

# How many letters after an anchor are looked for. Fewer are tried where the Markdown leaves something out there.
_LENGTHS = (120, 60, 30, 15, 6)
_MOST_ANCHORS = 2000


def blocks_of_anchors(page: ParsedPage, anchors: Collection[str], blocks: Sequence[str]) -> dict[str, int]:
    """For each anchor, the index of the block of text that goes on as the page does from there."""
    written, ends = _letters(blocks)
    source, run_ends = _letters([run.text for run in page.text_runs.runs])
    boxes = page.text_runs.boxes
    named = ((name, box) for box in boxes for key in ("id", "name") if (name := box.element.attr(key) or "") in anchors)
    found: dict[str, int] = {}
    for name, box in islice((each for each in named if each[0]), _MOST_ANCHORS):
        start = run_ends[box.start - 1] if box.start else 0
        for wanted in filter(None, (source[start : start + length] for length in _LENGTHS)):
            # A heading's words are in the table of contents too. Go by how often they come later in the page.
            if places := _places(written, wanted):
                later = source.count(wanted, start + 1)
                found.setdefault(name, bisect_right(ends, places[max(0, len(places) - 1 - later)]))
                break
    return found


def _letters(texts: Sequence[str]) -> tuple[str, list[int]]:
    keys = [re.sub(r"[\W_]+", "", text).casefold() for text in texts]
    return "".join(keys), list(accumulate(map(len, keys)))


def _places(text: str, wanted: str) -> list[int]:
    places = [text.find(wanted)]
    while places[-1] >= 0:
        places.append(text.find(wanted, places[-1] + len(wanted)))
    return places[:-1]
