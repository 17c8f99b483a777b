"""One price out of those that a page declares and those that it shows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from crawlproject.extraction.embedded.markup import source_of
from crawlproject.extraction.embedded.objects import follow
from crawlproject.extraction.embedded.topics import kind_of
from crawlproject.extraction.facts import Fact
from crawlproject.extraction.locales import Locale
from crawlproject.extraction.meaning.fields import Field, field_of
from crawlproject.extraction.numbers import currency_code, read_number
from crawlproject.extraction.page_sources import PageSources
from crawlproject.extraction.values import listed
from crawlproject.extraction.visible.prices import Price, leading_price

_CURRENCY = field_of("currency", {})
_MOST_TAX = 1.28


def price_facts(sources: PageSources, field: Field) -> Iterator[Fact]:
    currency = next((str(listed(fact.raw)[0]) for fact in sources.declared(_CURRENCY) if fact.raw), None)
    if field.unit and currency not in (None, field.unit):
        return
    lowest = [
        Fact(low, f"{source_of(thing)}.offers.lowPrice", is_shown=False)
        for thing in sources.main_things
        for low in follow(thing, "offers.lowPrice")[:1]
    ]
    yield from _agreed_prices(list(sources.declared(field)), lowest, currency, sources.shown.prices, sources.locale)
    if price := leading_price(sources.shown.prices, sources.is_for_sale):
        yield Fact(price.text, price.source)
    for app_object in sources.app_objects:
        yield from (fact for fact in app_object.facts(field) if fact.raw)
    for element in sources.shown.region.select("[itemprop=price][content]:not([itemscope] *)")[:1]:
        yield Fact(element.attr("content"), "microdata: price", is_shown=False)
    labelled = sources.shown.labels.facts(field, field.keys)
    yield from (fact for fact in labelled if re.fullmatch(r"\d[\d., ]*", str(fact.raw)))
    # A range over a listing's products is no price of its own.
    if lowest and not any(sources.layout.is_among_offers(kind.elements[0]) for kind in sources.boxes[:3]):
        yield from lowest
    yield from (fact for fact in sources.declared(field) if any(kind_of(t) == "event" for t in sources.main_things))


def _agreed_prices(
    declared: list[Fact], lowest: list[Fact], currency: str | None, shown: list[Price], locale: Locale
) -> Iterator[Fact]:
    """A declared price, unless the page shows that it is out of date. `lowest` is the start of a declared range."""
    current = [price for price in shown if not price.is_old]
    former = {price.amount for price in shown if price.is_old} - {price.amount for price in current}
    candidates = [
        (fact._replace(raw=raw), amount)
        for fact in declared
        for raw in listed(fact.raw)[:200]
        if (amount := _amount(raw, None)) is not None
    ]
    for price in current:
        for fact, amount in [*candidates, *((fact, _amount(fact.raw, None)) for fact in lowest)]:
            if amount == price.amount:
                yield fact
            elif _amount(fact.raw, locale.language) == price.amount or amount == round(price.amount * 100):
                yield Fact(price.text, price.source)
    # Shops often declare the price before tax, and show the one that is paid.
    for price in current[:1]:
        is_taxed = any(amount < price.amount <= amount * _MOST_TAX for _, amount in candidates[:1])
        if is_taxed and price.score > 1.5 and currency_code(price.text, locale.places) == currency:
            yield Fact(price.text, price.source)
    for fact, amount in candidates:
        if amount and not (amount in former and current):
            yield fact


def _amount(raw: Any, language: str | None) -> float | None:
    if isinstance(raw, str):
        return read_number(raw, language)
    return raw if type(raw) in (int, float) else None
