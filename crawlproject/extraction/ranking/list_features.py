"""The features of a candidate that is a list, or may be one entry of a longer list."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from statistics import mean

from crawlproject.extraction.candidates.labels import label_before
from crawlproject.extraction.meaning.fields import Field
from crawlproject.extraction.meaning.labels import label_fit
from crawlproject.extraction.ranking.feature_names import bucket, flags
from crawlproject.extraction.record import Record, is_heading
from crawlproject.page.tags import HEADINGS
from crawlproject.site.spans import Span


def item_features(field: Field, texts: list[str]) -> Iterator[str]:
    words = [text.count(" ") + 1 for text in texts]
    yield f"items {bucket(len(texts), (1, 2, 4, 25, 50))}"
    yield f"item words {bucket(mean(words), (1.5, 3, 8, 16, 40))}"
    if looks := field.concept.looks:
        share = mean(looks.search(text) is not None for text in texts)
        yield from flags({"first item looks wrong": share > 0.35 and not looks.search(texts[0])})
        yield from flags({"last item looks wrong": share > 0.35 and not looks.search(texts[-1]) and words[-1] > 8})
        yield f"items look right {bucket(share, (0.1, 0.35, 0.6, 0.8))}"
    fits = [label_fit(text, field) for text in texts[:3] if len(text) < 30]
    yield from flags(
        {
            "item is the label": "own" in fits or "synonym" in fits,
            "items repeat": len(set(texts)) < 0.75 * len(texts),
            "an item is far longer": max(words) > 30 and max(words) > 5 * sorted(words)[len(words) // 2],
            "items are fragments": sum(not any(map(str.isalpha, text)) for text in texts) > len(texts) / 8,
        }
    )


def is_in_longer_list(record: Record, span: Span) -> bool:
    """Whether the span is an entry of a list that has more."""
    runs, scope = record.text.runs, record.scope
    last = runs[span.end - 1].box
    if last.tag in HEADINGS:
        return sum(box.parent is last.parent for box in record.text.by_step[last.step]) > 1
    later = takewhile(lambda n: not is_heading(runs[n].box), range(span.end, min(scope.end, span.end + 3)))
    is_first = last.tag == "li" or label_before(record, span.start)
    earlier = (n for n in range(max(scope.start, span.start - 2), span.start) if runs[n].box.parent is last.parent)
    return (last.tag in ("a", "li") or "." in last.step) and any(
        runs[n].box is not last
        and runs[n].box.path(4) == last.path(4)
        and (n < span.start or not label_before(record, n))
        and not runs[n].text.endswith(":")
        for n in (*(() if is_first else earlier), *later)
    )
