"""The evidence for a candidate, as names of features. The ranker has a weight for each, by the role of the field."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from crawlproject.extraction.candidates.candidate import Candidate
from crawlproject.extraction.candidates.labels import SURE_FORMS, Label, label_before, labels_for
from crawlproject.extraction.candidates.names import is_named_otherwise, named_boxes
from crawlproject.extraction.candidates.readers import OF_THE_OWNER
from crawlproject.extraction.meaning.concepts import BY_KEY
from crawlproject.extraction.meaning.fields import Field
from crawlproject.extraction.meaning.labels import label_fit, label_keys, labels_in
from crawlproject.extraction.ranking.feature_names import bucket, flags
from crawlproject.extraction.ranking.list_features import is_in_longer_list, item_features
from crawlproject.extraction.ranking.role_features import role_features
from crawlproject.extraction.record import Record, is_heading
from crawlproject.extraction.values import listed
from crawlproject.extraction.wording import says_yes
from crawlproject.page.tags import HEADINGS
from crawlproject.site.slots import boxes_at
from crawlproject.site.spans import Span
from crawlproject.values.money import CURRENCY

_FITS = ("own", "synonym", "item code", "ending", "related", "part", "within", "part, other")
_NAME_FITS = ("own", "synonym", "word", "address", "styling, own", "styling")
_PERSON = re.compile(r"(?:(?:[^\W\da-z][\w.'’-]*|de|van|von|der|la|and|&),? ?){2,8}")


class Features:
    """Describes the candidates for one field of one record."""

    def __init__(self, record: Record, field: Field) -> None:
        self._record = record
        self._field = field

    def label_of(self, span: Span, cut_label: str | None) -> tuple[Label, str] | None:
        """The label that best fits the field among those that name the span."""
        labels = [
            (label, fit)
            for label, fit in self._labels.get(span.start, ())
            if (label.name == cut_label if label.cut and cut_label else not (label.cut or cut_label))
            or (label.cut and self._field.role in ("price", "old price"))
        ]
        if not labels and (self._field.role in ("lines", "terms", "prose", "price", "old price")):
            labels = [
                (label._replace(form="nearby"), fit)
                for start in range(span.start + 1, span.start - self._label_reach, -1)
                for label, fit in self._labels.get(start, ())
                if not label.cut
                and label.form not in ("after", "link", "plain")
                and label.run < span.end - (start > span.start)
            ][:1]
        return min(labels, key=lambda pair: _FITS.index(pair[1]), default=None)

    def of(self, candidate: Candidate, label: tuple[Label, str] | None) -> list[str]:
        texts = [str(text) for text in listed(candidate.fact.raw)[:60] if not isinstance(text, dict)]
        features = ["any", *role_features(self._record, self._field, candidate, " ".join(texts)[:400])]
        if candidate.span is None:
            is_short = self._field.concept.name and self._field.role in ("other", "people", "brand")
            is_zero, is_long = texts in (["0"], ["PT0M"], ["PT0S"], ["0.0"]), texts and texts[0].count(" ") > 25
            return [*features, f"from {candidate.reader}", *flags({"zero": is_zero, "too long": is_short and is_long})]
        features += self._of_label(candidate, candidate.span, label)
        features += self._of_names(candidate.span)
        features += self._of_place(candidate.span, label)
        features += self._of_extent(candidate, candidate.span)
        if self._field.item and self._field.concept.form == "people":
            is_wordy = any(text.count(" ") > 4 and "," not in text[:30] for text in texts)
            features += flags({"an item is no name": is_wordy})
        is_list = isinstance(candidate.fact.raw, list) and self._field.role != "prose"
        return [
            *features,
            *(item_features(self._field, texts) if is_list else self._of_text(" ".join(texts)[:1000], label)),
        ]

    @cached_property
    def _labels(self) -> dict[int, list[tuple[Label, str]]]:
        by_start: dict[int, list[tuple[Label, str]]] = {}
        for label, fit in self._record.once(labels_for, self._field):
            by_start.setdefault(label.start, []).append((label, fit))
        return by_start

    @cached_property
    def _shapes(self) -> set[str]:
        """The texts of the record that look like the field's values."""
        record, looks = self._record, self._field.concept.looks
        matches = ((run, looks.search(run.text)) for run in record.runs if looks and len(run.text) < 200)
        return {match[0] for run, match in matches if match and record.is_own(run.element)}

    @property
    def _label_reach(self) -> int:
        return 12 if self._field.role == "lines" else 2 if self._field.role != "prose" else 0

    def _of_label(self, candidate: Candidate, span: Span, found: tuple[Label, str] | None) -> Iterator[str]:
        record = self._record
        if found is None:
            own = labels_in(record.text.runs[span.start].text)[:1] if span.start < span.end else ()
            opening = (each for each in own if record.text.runs[span.start].text.startswith(each.name))
            keys = [key for each in opening if each.form in ("inline", "lead") for key in label_keys(each.name)]
            yield from flags(
                {"opens with another concept": any(key in BY_KEY and key not in self._field.keys for key in keys)}
            )
            if other := label_before(record, span.start):
                is_known = label_fit(other.name, self._field) == "other" or any(
                    key in BY_KEY for key in label_keys(other.name)
                )
                yield "labelled as another concept" if is_known else "labelled otherwise"
            return
        label, fit = found
        run = record.text.runs[label.run]
        alike = {
            each.run
            for pairs in self._labels.values()
            for each, _ in pairs
            if (each.name, each.form) == (label.name, label.form) and not record.text.runs[each.run].box.hider
        }
        heads_list = self._field.item and is_heading(run.box) and record.text.runs[label.start].element.closest("li")
        is_in_series = label.form in ("pair", "bold") and len(boxes_at(record.scope, run.box.path())) > 2
        is_sure = label.form in SURE_FORMS or is_in_series
        yield from (f"label {fit}", f"label form {label.form}")
        yield from flags(
            {
                "label far": label.form != "column"
                and run.box.levels_to(span.start) > (3 if span.unit != "section" else 5),
                "label loose": not is_sure and fit not in ("own", "synonym"),
                "label in link": label.form != "link"
                and label.run != span.start
                and run.element.closest("a[href]:not([href^='#'])"),
                "label of input": run.element.closest("label[for]") and record.text.runs[span.start].line != run.line,
                "label varies": record.constants is not None
                and label.form in ("plain", "link", "pair", "heading", "bold")
                and not record.is_constant_run(run),
                "label repeated": len(alike) > 3,
                "label in a series": is_in_series,
                "label sure and alone": len(alike) <= 1
                and fit in ("own", "synonym")
                and (label.form in SURE_FORMS or heads_list),
            }
        )

    def _of_names(self, span: Span) -> Iterator[str]:
        named = self._record.once(named_boxes, self._field)
        span = Span.of(span.box) if span.unit == "each" else span
        size = span.end - span.start
        boxes = [box for box in span.box.lineage(5) if span.end <= box.end <= box.start + max(size + 12, 2 * size)]
        exact = [named[box] for box in boxes if box in named and box.end - box.start <= size]
        around = [named[box] for box in boxes if box in named]
        if exact or around:
            fit = min(exact or around, key=_NAME_FITS.index)
            yield f"{'named' if exact else 'within named'} {'whole' if fit in _NAME_FITS[:2] else fit}"
            yield from flags({"named as the field is": exact and fit == "own"})
            yield from flags(
                {"opens named": not exact and any(box in named and box.start == span.start for box in boxes)}
            )
        elif boxes and is_named_otherwise(self._record, boxes[0], self._field):
            yield "named as another concept"

    def _of_place(self, span: Span, label: object) -> Iterator[str]:
        record, box = self._record, span.box
        tags = {each.tag for each in box.lineage(3) if each.end - each.start <= span.end - span.start + 2}
        is_link = box.element.closest("a[href]") is not None
        yield from flags(
            {
                "hidden": box.hider is not None,
                "link": is_link and not record.is_card,
                "control": not tags.isdisjoint(("button", "label", "th", "dt")) and not record.is_card,
                "code": box.element.closest("pre, code"),
                "heading": not tags.isdisjoint((*HEADINGS, "summary")),
            }
        )
        if record.is_card:
            yield from ("in card", f"in card, run {bucket(span.start - record.scope.start, (0, 1, 3))}")
            yield from flags({"in card, link": is_link, "in card, bold": not tags.isdisjoint(("b", "strong", "dt"))})
            return
        is_labelled = label or label_before(record, span.start)
        if span.unit != "each" and not is_labelled and len(boxes_at(record.scope, box.path())) > 3:
            yield "one of many"
        if self._field.role == "name" or self._field.may_be_title:
            return
        distance = record.distance(box.element)
        if distance is None or (self._field.role == "price" and record.is_among_offers(box.element)):
            before = record.text.runs[span.start - 1].text if span.start else ""
            is_data = record.is_constant(before) and not record.is_constant(record.text.text(span.start, span.end))
            yield from flags({"foreign, but labelled and varying": is_data and is_labelled})
        is_owners = record.is_about_site and self._field.concept.name in OF_THE_OWNER
        if distance is None:
            yield "foreign" + ", owner's" * is_owners
        elif record.heading:
            yield f"levels from heading {bucket(distance, (1, 3, 5))}"
        if record.heading:
            yield f"runs from heading {bucket(span.start - record.heading.end, (-20, -5, -1, 1, 5, 15, 50))}"

    def _of_extent(self, candidate: Candidate, span: Span) -> Iterator[str]:
        record, cut = self._record, candidate.cut
        if span.unit == "each" and candidate.label is not None:
            holder = record.text.runs[candidate.label].box.holder_of(span.start)
            is_named = holder in record.once(named_boxes, self._field)
            end = holder.end if is_named else min(holder.end, record.scope.end_of_list(candidate.label))
            yield from flags({"each, past its label": span.end > end})
        if span.unit == "each" or "attribute" in cut:
            has_lines = span.unit == "each" and len(record.text.lines(span.box.start, span.box.end)) > 1
            yield from flags({"each of several lines": has_lines and span.box.tag not in ("li", "tr")})
            yield span.unit if span.unit == "each" else f"attribute {cut['attribute']}"
            return
        runs = record.text.runs[span.start : span.end]
        line = record.scope.span_at(span.start, "line") if runs else span
        before = record.text.runs[span.start - 1] if span.start > record.scope.start and runs else None
        constants = sum(record.is_constant_run(run) for run in runs if len(run.text) > 2 or len(runs) == 1)
        is_short = self._field.role not in ("lines", "prose") and "split" not in cut and "amount" not in cut
        yield from flags(
            {
                "cut": "before" in cut,
                "cut to match": "matching" in cut,
                f"split into {cut.get('split')}": "split" in cut,
                "list goes on": self._field.role == "terms"
                and span.unit != "section"
                and is_in_longer_list(record, span),
                "section": span.unit == "section",
                "line goes on": is_short and line.end > span.end,
                "line goes on after comma": is_short
                and line.end > span.end
                and record.text.runs[span.end].text[0] in ",&/",
                "line began before": is_short and before and before.line == runs[0].line and candidate.label is None,
                "several lines": is_short and runs and runs[0].line != runs[-1].line,
                "several runs": is_short and len(runs) > 1,
                "constant": constants and all(record.is_constant_run(run) for run in runs),
                "partly constant": is_short and constants and not all(record.is_constant_run(run) for run in runs),
                "varies": record.constants is not None and not constants,
            }
        )

    def _of_text(self, text: str, found: tuple[Label, str] | None) -> Iterator[str]:
        field, looks = self._field, self._field.concept.looks
        yield f"words {bucket(text.count(' ') + 1, (1, 3, 6, 12, 25))}"
        if looks:
            yield "looks right" if (match := looks.search(text)) else "looks wrong"
            yield from flags({"looks right twice": match and looks.search(text, match.end()) and field.role == "place"})
            if match and len(match[0]) > 0.7 * len(text):
                yield from flags({"looks wholly right": True, "nothing else looks right": self._shapes <= {match[0]}})
        # A tick says as much as "Yes".
        is_mark = field.kind == "boolean" and len(text) <= 2 and says_yes(text) is not None
        is_label = (
            len(text) < 30
            and label_fit(text, field) in ("own", "synonym")
            and field.concept.form not in ("stock", "remote")
        )
        yield from flags(
            {
                "is the label": is_label and not (found and found[0].form in SURE_FORMS),
                "is a label": len(text) < 30 and not is_label and any(key in BY_KEY for key in label_keys(text)[:1]),
                "holds a label": ":" in text
                and not (looks and looks.fullmatch(text))
                and any(label.form == "inline" for label in labels_in(text)),
                "digits in a word": re.search(r"[^\W\d]\d", text) and not re.search(r"(?<![\w.,])\d", text),
                "opens with a digit": text[0].isdigit(),
                "has a year": re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.-]\d\d?[/.-]\d", text),
                "has digits": any(map(str.isdigit, text)),
                "no letters": not is_mark and not any(map(str.isalpha, text)),
                "no letters or digits": not is_mark and not any(map(str.isalnum, text)),
                "has money": CURRENCY.search(text),
                "lower case": text[0].islower(),
                "capitalised": len(text) < 60 and _PERSON.fullmatch(text),
                "sentence": text.endswith((".", "!", "?")) and text.count(" ") > 3,
                "has brackets": "(" in text,
                "unclosed": text.count("(") != text.count(")"),
            }
        )
