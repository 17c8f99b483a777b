"""Repeated boxes, such as products in a grid, as lists of subjects."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from crawlproject.content.cleaning.tree import child_elements
from crawlproject.content.tags import ANY_HEADING
from crawlproject.extraction.elements import (
    UNSEEN_TAGS,
    lineage,
    lines_of,
    names_of,
    next_element,
    place_of,
    short_text,
    text_of,
)
from crawlproject.extraction.facts import Fact, Group, element_fact
from crawlproject.extraction.locales import Locale
from crawlproject.extraction.meaning.fields import Field
from crawlproject.extraction.numbers import CURRENCY
from crawlproject.extraction.visible.layout import is_teaser
from crawlproject.extraction.visible.region import Region
from crawlproject.extraction.visible.shown import Shown
from crawlproject.extraction.wording import key_of, likeness, phrase

_NOT_CARDS = UNSEEN_TAGS | {"nav", "footer", "select", "br", "hr", "img", "input", "button", "pre", "thead"}
_BOXES = ("div", "li", "article", "section", "a", "tr", "details", "figure", "blockquote", "dt", "td", "form")
_FURNITURE = re.compile(
    r" (?:nav|navbar|navigation|mega ?menu|submenu|dropdown|breadcrumbs?|pagination|footer|facets?|cookie) "
)
_STATES = re.compile(r"\d|odd|even|first|last|active|current|selected|featured|^is-|^has-")
_TITLES = (
    (f"{ANY_HEADING}, summary, [itemprop=name]", 3),
    ("[class*=title i], [class*=name i]", 2),
    ("a[href]", 1),
    ("strong, b", 0.5),
)
_MOST_KINDS = 14
_MAX_DEPTH = 60


class Card:
    def __init__(self, box: Element, neighbour: Element, locale: Locale) -> None:
        self._box = box
        self._neighbour = neighbour
        self._locale = locale

    @cached_property
    def _shown(self) -> Shown:
        return Shown(Region(self._box, self._locale))

    def facts(self, field: Field) -> Iterator[Fact]:
        for fact in self._facts(field):
            yield fact._replace(source=f"card {place_of(self._box)}, {fact.source}")

    def groups(self, field: Field) -> Iterator[list[Group]]:
        yield card_groups(repeated_boxes(self._box), field, self._locale)

    def _facts(self, field: Field) -> Iterator[Fact]:
        concept = field.concept.name
        if concept in ("title", "question"):
            yield from self._title_facts()
        elif concept == "url":
            title = self._title
            links = [title and (title.closest("a[href]") or title.select_one("a[href]")), self._box.closest("a[href]")]
            for link in filter(None, [*links, self._box.select_one("a[href]:not([href^='#'])")]):
                yield element_fact(link.attr("href"), link)
        else:
            yield from self._shown.facts(field)
        if concept in ("description", "summary", "body", "answer", "comments") or field.own_keys[:1] == ("quote",):
            yield from self._prose()
        elif concept == "features" and len(lists := self._box.select("ul")) == 1:
            yield element_fact(lines_of(lists[0]), lists[0])
        elif concept == "role" and self._title and (below := next_element(self._title)):
            yield element_fact(short_text(below, 60), below)

    def _title_facts(self) -> Iterator[Fact]:
        if title := self._title:
            yield element_fact(_in_full(title), title)
        elif picture := self._box.select_one("img[alt]"):
            yield Fact(picture.attr("alt"), "element: img")

    @cached_property
    def _title(self) -> Element | None:
        picture = self._box.select_one("img[alt]:not([alt=''])")
        caption = (picture and picture.attr("alt")) or ""
        # What another card says too is a button or a badge.
        shared = set(islice(self._neighbour.stripped_strings, 100 if self._neighbour != self._box else 0))
        scores: dict[Element, float] = {}
        for selector, worth in _TITLES:
            for element in self._box.select(selector)[:6]:
                text = short_text(element, 300) or ""
                if (
                    element not in scores
                    and any(map(str.isalpha, text))
                    and not (len(text) < 16 and CURRENCY.search(text))
                ):
                    is_shared = all(piece in shared for piece in element.stripped_strings)
                    scores[element] = worth + 2 * likeness(text, caption) - 2.5 * is_shared
        if not scores and self._box.tag in ("a", "dt"):
            return next((run.element for run in self._shown.region.runs if any(map(str.isalpha, run.text))), None)
        return max(scores, key=scores.__getitem__, default=None)

    def _prose(self) -> Iterator[Fact]:
        box = (self._box.tag == "dt" and next_element(self._box)) or self._box
        title = self._title and text_of(self._title)
        lines = [line for line in lines_of(box) if line != title]
        longest = max(lines, key=len, default="")
        if box.tag in ("details", "dd"):
            yield Fact(lines, "text")
        elif len(longest) >= 25 or longest.endswith((".", "!")):
            yield Fact(longest, "text")


def _in_full(title: Element) -> str:
    """A title that was cut short with an ellipsis is often whole in an attribute."""
    text = text_of(title)
    stem = text.rstrip(".… ")
    if stem != text:
        for element in (title, *title.select("[title]")):
            if (whole := element.attr("title") or "").startswith(stem):
                return whole
    return text


class Boxes(NamedTuple):
    elements: list[Element]
    weight: float

    def cards(self, locale: Locale) -> list[Card]:
        boxes = self.elements
        return [Card(box, boxes[index - len(boxes) // 2], locale) for index, box in enumerate(boxes)]


def repeated_boxes(root: Element) -> list[Boxes]:
    """Boxes that are built alike and stand in like places, the weightiest kinds first."""
    kinds: dict[tuple[int, str, str], int] = {}
    members = defaultdict(list)
    pending = [(child, -1, 0) for child in reversed(child_elements(root))]
    while pending:
        element, place, depth = pending.pop()
        tag = element.tag
        if tag in _NOT_CARDS or depth > _MAX_DEPTH or (_is_furniture(element) and not element.select_one("h1, main")):
            continue
        kind = kinds.setdefault((place, tag, _main_class(element.attr("class") or "")), len(kinds))
        if tag in _BOXES or "-" in tag:
            members[kind].append(element)
        pending += [(child, kind, depth + 1) for child in reversed(child_elements(element))]
    repeated = [Boxes(boxes, _weight(boxes)) for boxes in members.values() if len(boxes) > 1 or is_teaser(boxes[0])]
    return sorted((boxes for boxes in repeated if boxes.weight), key=lambda boxes: -boxes.weight)


def card_groups(kinds: list[Boxes], field: Field, locale: Locale) -> list[Group]:
    named = [boxes for boxes in kinds[:200] if is_named_for(boxes.elements[0], field)]
    return [
        Group(boxes.cards(locale), boxes.weight, is_named)
        for is_named, chosen in ((True, named), (False, kinds))
        for boxes in chosen[:_MOST_KINDS]
    ]


def is_named_for(box: Element, field: Field) -> bool:
    """Whether the box, its container or the heading above them is called what the list is."""
    keys = {*field.keys, key_of(phrase(field.name).rpartition(" ")[2])}
    for element in lineage(box, 3):
        words = names_of(element).split()
        before = next((node for node in islice(element.previous_siblings, 3) if isinstance(node, Element)), None)
        if before is not None and before.matches(ANY_HEADING):
            heading = phrase(short_text(before, 60) or "")
            words += [heading, *heading.split()]
        if keys & set(map(key_of, words)):
            return True
    return field.concept.name == "questions" and box.tag in ("details", "dt")


def _is_furniture(element: Element) -> bool:
    if element.tag == "header" and not element.closest("article, li, section"):
        return True
    return element.attr("role") == "navigation" or _FURNITURE.search(names_of(element)) is not None


@lru_cache(maxsize=4096)
def _main_class(classes: str) -> str:
    return next((name.partition("--")[0] for name in classes.split() if not _STATES.search(name)), "")


def _weight(boxes: Sequence[Element]) -> float:
    """Many boxes with several things in each weigh most. A bare link is no card."""
    sample = boxes[:: max(1, len(boxes) // 3)][:3]
    total = 0.0
    for box in sample:
        texts = list(islice(box.stripped_strings, 12))
        has_picture = any(islice(box.iter_elements("img"), 1))
        if len(texts) + has_picture + (box.tag == "dt") > 1:
            total += min(sum(map(len, texts)), 120) + 40 * has_picture + 5 * min(len(texts), 6)
    return total / len(sample) * len(boxes)
