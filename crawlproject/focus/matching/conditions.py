"""Hold a page against a query's dates, versions and prices."""

from __future__ import annotations

import re

from crawlproject.focus.instructions.queries import Query
from crawlproject.focus.instructions.spans import Point, numbers_in
from crawlproject.site.outline.dates import date_in_path, known_date
from crawlproject.site.outline.editions import version_folder
from crawlproject.site.outline.nodes import Node, sample_of
from crawlproject.values.dates import find_date
from crawlproject.values.money import prices_in

_VERSION = re.compile(r"(?<![\d.])\d{1,3}(?:[._]\d+)+|(?<=\bv)\d+$|(?<=[Vv]ersion )\d+")


def meets_conditions(query: Query, node: Node, is_read: bool = True) -> bool:
    """Before the page is read, what is not known yet counts as met."""
    page = node.page if is_read else None
    for scale in {span.scale for span in (*query.spans, *query.unwanted_spans)}:
        point = _date_of(node, page.date if page else "") if scale == "date" else _version_of(node, query)
        if scale == "version" and not point and query.versions is not None and not _is_among_releases(node):
            continue
        if any(span.scale == scale and span.surely_has(point) for span in query.unwanted_spans):
            return False
        if (spans := query.spans_of(scale)) and not (any(span.admits(point) for span in spans) if point else not page):
            return False
    if query.prices or query.unwanted_prices:
        prices = [page.price] if page and page.price is not None and not page.is_listing else []
        prices = prices or (prices_in(node.link.surroundings) if node.link.is_main else [])
        if prices and query.unwanted_prices and all(map(query.unwanted_prices.admits, prices)):
            return False
        return not query.prices or any(map(query.prices.admits, prices)) or not (prices or page)
    return True


def _date_of(node: Node, own: str) -> Point:
    """The most trusted source decides, and a later one may only add the month or the day."""
    on_card = find_date(node.link.surroundings)
    archives = (name for each in node.sections if each.source in ("listing", "heading") for name in each.names)
    others = map(known_date, (on_card[0] if on_card else "", *node.names, *archives))
    heads = (each.head.address for each in node.sections if each.source == "listing" and each.head)
    months = (date_in_path(address.segments) for address in heads if address.is_dated_archive)
    date = ""
    for each in (date_in_path(node.address.segments), own, *months, *others):
        date = each if each.startswith(date) else date
    return numbers_in(date)


def _version_of(node: Node, query: Query) -> Point:
    """That of its edition if the query chooses among those, or else the one that it is named after."""
    found = next(filter(None, map(_VERSION.search, node.names)), None)
    return numbers_in((version_folder(node) if query.versions is None else "") or (found[0] if found else ""))


def _is_among_releases(node: Node) -> bool:
    """Elsewhere versions are no condition, as in "upgrading from 1.0 to 2.0"."""
    folders = [section.members for section in node.sections if section.source in ("site", "folder")]
    siblings = list(sample_of(min(folders, key=len, default={}), 8))
    return 2 * sum(any(map(_VERSION.search, each.names)) for each in siblings) > len(siblings)
