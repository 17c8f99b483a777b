"""Tell the user how an instruction was understood, and what was seen where it found nothing."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from crawlproject.discover.guide import Guide
from crawlproject.discover.leads import Kind
from crawlproject.model.jobs import Progress

_KINDS_REPORTED = 30
_KINDS_NAMED = 6


def report_outcome(guide: Guide, progress: Progress, is_finished: bool) -> None:
    kinds = _by_shape(guide)
    progress.understood_as = guide.judge.wishes.describe()
    progress.kinds = [_data(kind) for kind in kinds[:_KINDS_REPORTED]]
    progress.notes += guide.interpreter.notes
    found = {matcher.wish.describe() for matcher in guide.judge.wanted if matcher.found}
    failing = [text for wish in guide.judge.wishes.wanted if (text := wish.describe()) not in found]
    if not is_finished or not failing or not progress.returned + progress.navigation:
        return
    if progress.returned:
        progress.notes.append(f"Nothing was found for: {'; '.join(failing)}.")
        return
    seen = "".join(f"\n  {_line(kind)}" for kind in kinds[:_KINDS_NAMED])
    progress.notes.append(
        "Could not tell which pages the instruction means: none that was read matches it. Name a kind of page, or use "
        f"the site's own words, or use keep. Kinds of link seen:{seen or ' none'}"
    )


def _by_shape(guide: Guide) -> list[Kind]:
    """People tell kinds apart by address and place, not by the exact spot."""
    merged: dict[tuple[str, str], Kind] = {}
    for kind in guide.survey.kinds.values():
        if known := merged.get((kind.shape, kind.place)):
            known.count += kind.count
            known.returned += kind.returned
        else:
            merged[kind.shape, kind.place] = replace(kind)
    return sorted(
        (kind for kind in merged.values() if kind.count and kind.place != "unknown"),
        key=lambda kind: (-kind.returned, -kind.count),
    )


def _data(kind: Kind) -> dict[str, Any]:
    return {
        "shape": kind.shape,
        "place": kind.place,
        "links": kind.count,
        "returned": kind.returned,
        "examples": [{"url": url, "text": text} for url, text in kind.examples],
    }


def _line(kind: Kind) -> str:
    examples = ", ".join(f'"{text}"' if text else url for url, text in kind.examples[:3])
    return f"{kind.count:,} {kind.place} links to {kind.shape}, such as {examples}"
