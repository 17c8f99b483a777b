"""What kind of page this is, and the fields that are returned for it when there is no schema."""

from __future__ import annotations

from functools import cache

from crawlproject.extraction.embedded.topics import kind_of
from crawlproject.extraction.filling import fill
from crawlproject.extraction.meaning.fields import Field, field_of
from crawlproject.extraction.record import Record
from crawlproject.extraction.subjects import Cards, RecordSubject
from crawlproject.extraction.visible.lists import card_lists
from crawlproject.spec.schemas import checked_schema


def _strings(names: str) -> dict[str, object]:
    return dict.fromkeys(names.split(), "string")


_OFFER = {"price": "number", "currency": "string"}
_FIELDS: dict[str, dict[str, object]] = {
    "product": {
        "title": "string",
        **_OFFER,
        "original_price": "number",
        "in_stock": "boolean",
        **_strings("sku gtin brand category description image"),
        "rating": "number",
        "review_count": "integer",
    },
    "article": {**_strings("title author published modified description image"), "tags": ["string"]},
    "job": _strings("title company location employment_type salary date_posted deadline description"),
    "recipe": {
        **_strings("title author description image servings"),
        "ingredients": ["string"],
        "instructions": ["string"],
        **dict.fromkeys(("prep_time_minutes", "cook_time_minutes", "total_time_minutes"), "number"),
    },
    "event": {**_strings("title start end location organizer description image"), **_OFFER},
    "listing": {"title": "string", "items": [{**_strings("title url image"), **_OFFER}]},
    "page": _strings("title description"),
}
_JOB_SIGNS = ("salary", "employment_type", "responsibilities", "requirements", "benefits", "deadline", "department")
_FEWEST_ITEMS = 3


@cache
def fields_of_kind(kind: str) -> Field:
    return field_of("", checked_schema(_FIELDS[kind]))


def schema_of_kind(kind: object) -> dict[str, object] | None:
    return fields_of_kind(kind).schema if isinstance(kind, str) and kind in _FIELDS else None


def recognise(page: Record) -> str:
    declared = [kind_of(thing) for thing in page.embedded.main_things]
    for kind in ("recipe", "job", "event"):
        if kind in declared and (kind != "recipe" or _has(page, "ingredients")):
            return kind
    has_price = _has(page, "price")
    if "product" in declared and (has_price or _has(page, "sku")):
        return "product"
    if not has_price and _has(page, "ingredients") and _has(page, "instructions"):
        return "recipe"
    if "article" in declared:
        return "article"
    if has_price and (_has(page, "in_stock") or _has(page, "sku")):
        return "product"
    if _is_listing(page):
        return "listing"
    if _has(page, "venue") and _has(page, "start"):
        return "event"
    if sum(_has(page, name) for name in _JOB_SIGNS) >= 2:
        return "job"
    return "product" if has_price else "article" if _has(page, "published") else "page"


@cache
def _probe(name: str) -> Field:
    return field_of(name, {})


def _has(page: Record, name: str) -> bool:
    return fill(RecordSubject(page), _probe(name), page.locale).value is not None


def _is_listing(page: Record) -> bool:
    """Whether linked cards have prices, or hold more of the page than its own prose does."""
    prose = page.prose_length
    for boxes in page.once(card_lists, _probe("items"))[:5]:
        cards = list(map(RecordSubject, Cards(page, boxes).records[:6]))
        links = {fill(card, _probe("url"), page.locale).value for card in cards} - {None}
        if len(links) < _FEWEST_ITEMS:
            continue
        if boxes.weight > prose / 2:
            return True
        if len(cards) > _FEWEST_ITEMS and all(fill(card, _probe("price"), page.locale).value for card in cards):
            return not _has(page, "price")
    return False
