"""Find where on a page a value stands. What cannot be found is not used."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from turbohtml import Element, Text

from crawlproject.content.cleaning.tree import child_elements
from crawlproject.extraction.durations import read_minutes
from crawlproject.extraction.elements import Scope, short_text, text_of
from crawlproject.extraction.learning.outline import SHOWN_ATTRIBUTES, is_unseen, visible_text
from crawlproject.extraction.learning.rules import Rule, folded, is_same
from crawlproject.extraction.locales import Locale
from crawlproject.extraction.numbers import currency_code, read_number
from crawlproject.extraction.selectors import select
from crawlproject.extraction.values import URL_FORMATS, Schema, alternatives, fitted_list, item_schema
from crawlproject.extraction.wording import one_line, phrase, says_in_stock
from crawlproject.model.urls import WEB_SCHEMES, resolve

NUMBER = re.compile(r"-?\d(?:[\d.,]*\d)?")
_SHORT = 200
_MOST_SPOTS = 8
_ELLIPSIS = re.compile(r"\s*(?:…|\.\.\.)$")
_SHORTEST_OPENING = 20
_ABOUT_STOCK = re.compile(r"stock|availab|sold")


class Spot(NamedTuple):
    element: Element
    attribute: str | None
    text: str
    # The text does not spell the value out: that it means as much is the model's word.
    is_interpreted: bool = False


class Evidence:
    """The visible part of a page, or of one element."""

    def __init__(self, scope: Scope, locale: Locale) -> None:
        self.scope = scope
        self.locale = locale
        self._elements = list(_visible_elements(scope))
        self._folded_texts = {element: folded(element.text) for element in self._elements}
        self._readings: dict[str, dict[Any, list[Spot]]] = {}
        self._phrases = [spot for element in self._elements for spot in _phrases(element)]

    def verified(self, name: str, value: Any, schema: Schema, hint: Rule | None = None) -> Any:
        """The value without the parts that are not on the page or not valid. None if nothing is left."""
        for option in alternatives(schema):
            if (result := self._verified(name, value, option, hint)) is not None:
                return result
        return None

    def spots(self, name: str, value: Any, schema: Schema, hint: Rule | None = None) -> list[Spot]:
        """The places that the hint points at come first, then the main heading, then the tightest."""
        hinted = self.hinted(hint)
        spots = list(self._literal_spots(name, value, schema, hinted))
        if not spots and (isinstance(value, bool) or "enum" in schema):
            spots = [
                spot._replace(is_interpreted=True)
                for spot in self._phrases
                if spot.element in hinted[:1]
                and spot.attribute == (hint or {}).get("attribute")
                and self.locale.typed(spot.text, schema) is None
            ]
        return sorted(spots, key=lambda spot: (spot.element not in hinted, spot.element.tag != "h1", len(spot.text)))[
            :_MOST_SPOTS
        ]

    def _verified(self, name: str, value: Any, schema: Schema, hint: Rule | None) -> Any:
        kind = schema.get("type")
        if kind == "array" or (kind is None and isinstance(value, list)):
            items = value if isinstance(value, list) else [value]
            checked = (self.verified(name, item, item_schema(schema)) for item in items)
            return fitted_list([item for item in checked if item is not None], schema)
        if isinstance(value, dict):
            parts = schema.get("properties") or {key: {} for key in value}
            record = {key: self.verified(key, value.get(key), part) for key, part in parts.items()}
            return self.locale.typed(record, schema) if any(part is not None for part in record.values()) else None
        if isinstance(value, str) and _is_plain_text(value, schema):
            value = self._completed(value, hint)
        # A model writes numbers and dates for programs, whatever the language of the page.
        value = self.locale.for_programs.typed(value, schema)
        if not isinstance(value, str | int | float):
            return None
        is_found = any(self._literal_spots(name, value, schema, [])) or self.spots(name, value, schema, hint)
        return value if is_found else None

    def _literal_spots(self, name: str, value: Any, schema: Schema, hinted: list[Element]) -> Iterator[Spot]:
        if isinstance(value, int | float) and not isinstance(value, bool):
            yield from self._numbers.get(value, ())
            return
        if _is_plain_text(value, schema):
            yield from self._text_spots(value)
            spots = (spot for spot in self._phrases if self._is_attribute_or_sign(spot, name, value))
        elif isinstance(value, bool):
            meant = self._typed({"type": "boolean"}).get(value, ())
            spots = (spot for spot in meant if spot.element in hinted or _is_about(spot, name))
        else:
            spots = (spot for spot in self._typed(schema).get(value, ()))
        yield from (spot for spot in spots if spot.attribute != "class" or spot.element in hinted)

    def _completed(self, value: str, hint: Rule | None) -> str:
        """A model gives the opening of a long text, and the rest is taken from the page."""
        opening = folded(_ELLIPSIS.sub("", value))
        if opening == folded(value) or len(opening) < _SHORTEST_OPENING or any(self._text_spots(value)):
            return value
        for element in self.hinted(hint)[:1] or [spot.element for spot in self._text_spots(opening)]:
            if opening in folded(visible_text(element)):
                return one_line(visible_text(element))
        return value

    def hinted(self, hint: Rule | None) -> list[Element]:
        matches = select(self.scope, hint) if hint else []
        return [match for match in matches[:50] if isinstance(match, Element) and match in self._folded_texts]

    def _text_spots(self, value: str) -> Iterator[Spot]:
        """The innermost elements that hold the text."""
        wanted, texts = folded(value), self._folded_texts
        for element, text in texts.items():
            if wanted in text and not any(wanted in texts.get(child, "") for child in child_elements(element)):
                shown = visible_text(element)
                if wanted in folded(shown) and (len(wanted) > 3 or _has_word(shown, value)):
                    yield Spot(element, None, text_of(element))

    def _is_attribute_or_sign(self, spot: Spot, name: str, value: str) -> bool:
        if spot.attribute in ("href", "src"):
            address = resolve(self.locale.base_url or "about:blank", spot.text) or spot.text
            return value in (spot.text, address, re.sub(r"^(?:mailto|tel):", "", address))
        may_be_price = "currency" in name.lower() and len(spot.text) > 3
        if may_be_price and value in (currency_code(spot.text), currency_code(spot.text, self.locale.places)):
            return True
        return spot.attribute is not None and is_same(spot.text, value)

    def _typed(self, schema: Schema) -> dict[Any, list[Spot]]:
        """The spots by what they are as dates, addresses, choices or truth values."""
        if (index := self._readings.get(key := repr(schema))) is None:
            index = self._readings[key] = {}
            for spot in self._phrases:
                is_link = spot.attribute in ("href", "src") or spot.text.startswith(WEB_SCHEMES)
                if is_link == (schema.get("format") in URL_FORMATS):
                    index.setdefault(self.locale.typed(spot.text, schema), []).append(spot)
        return index

    @cached_property
    def _numbers(self) -> dict[float | None, list[Spot]]:
        index: dict[float | None, list[Spot]] = {}
        for spot in self._phrases:
            for number in self._numbers_in(spot):
                index.setdefault(number, []).append(spot)
        return index

    def _numbers_in(self, spot: Spot) -> set[float | None]:
        text, language = spot.text, None if spot.attribute == "content" else self.locale.language
        figures = NUMBER.findall(text)
        # The digits of a class are the columns of a grid.
        if spot.attribute in ("href", "src") or (figures and spot.attribute == "class"):
            return set()
        if not figures:
            words = text.split() if spot.attribute == "class" else [text]
            return {self.locale.typed(word, {"type": "number"}) for word in words}
        # A minus may be the dash of a range.
        readings = [text, *figures, *(figure.lstrip("-") for figure in figures)]
        return {read_minutes(text), *(read_number(reading, language) for reading in readings)}


def _visible_elements(scope: Scope) -> Iterator[Element]:
    pending = [scope] if isinstance(scope, Element) else child_elements(scope)
    while pending:
        element = pending.pop()
        if not is_unseen(element):
            yield element
            pending.extend(reversed(child_elements(element)))


def _phrases(element: Element) -> Iterator[Spot]:
    children = child_elements(element)
    own_text = one_line(" ".join(child.data for child in element.children if isinstance(child, Text)))
    # A wrapper says nothing that its only child does not.
    if own_text or len(children) > 1:
        is_short = bool(children) and short_text(element, _SHORT) is not None
        if text := one_line(visible_text(element)) if is_short else own_text:
            yield Spot(element, None, text)
    for attribute in (*SHOWN_ATTRIBUTES, "class"):
        if value := element.attr(attribute):
            yield Spot(element, attribute, one_line(value))


def _is_plain_text(value: Any, schema: Schema) -> bool:
    return (
        isinstance(value, str)
        and schema.get("format") not in ("date", "date-time", *URL_FORMATS)
        and "enum" not in schema
    )


def _has_word(text: str, word: str) -> bool:
    return not word.isascii() or re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE) is not None


def _is_about(spot: Spot, name: str) -> bool:
    """A "yes" counts for a field only beside its name."""
    if says_in_stock(spot.text) is not None:
        return _ABOUT_STOCK.search(name.lower()) is not None
    parent = spot.element.parent
    around = phrase((short_text(parent, _SHORT) if parent else None) or "").split()
    return any(len(word) > 2 and word in around for word in phrase(name).split())
