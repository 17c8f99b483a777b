"""What the outline shows of one page with regard to one query."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from crawlproject.focus.matching.meanings import Nearness
from crawlproject.site.outline.addresses import Address, is_source_view
from crawlproject.site.outline.hubs import is_housekeeping
from crawlproject.site.outline.nodes import Node
from crawlproject.text.lexicon import LISTINGS
from crawlproject.values.dates import find_date
from crawlproject.values.money import prices_in


class Evidence(NamedTuple):
    """The first fields are the concepts found in each place. An exact one is in a label that says little else."""

    named: int
    literal: int
    exactly_named: int
    # In the names of its sections, its breadcrumbs and its tags.
    filed: int
    exactly_filed: int
    # On its card, or in what other pages say of it.
    mentioned: int
    # Among the commonest words of its text, and anywhere in it.
    frequent: int
    in_text: int
    nearness: Nearness
    filed_nearness: Nearness
    traits: frozenset[str]


def traits_of(node: Node, item_kinds: set[str], is_read: bool) -> frozenset[str]:
    """What the page is like, whatever the query's words are."""
    page, link, kinds = node.page if is_read else None, node.link, node.template.kinds if node.template else None
    siblings = kinds.total() - (node.page is not None) if kinds else 0
    listings = kinds["listing"] - (node.kind == "listing") if kinds else 0
    kind = node.kind if page else ""
    traits = {
        "unread": page is None,
        "later page": node.first_page is not None,
        "front page": node.is_front,
        "heads a folder": any(each.source == "folder" for each in node.headed),
        "among listings": siblings > 1 and listings * 2 > siblings,
        "addressed as a listing": is_addressed_as_listing(node.address),
        "housekeeping": any(map(is_housekeeping, node.names)),
        "source view": is_source_view(node.url),
        "only in a sitemap": link.place == "sitemap" and page is None,
        "in a menu": link.place == "menu",
        "an entry": link.is_main and link.place != "paging",
        "a card": link.place == "card",
        "among items": siblings > 2 and listings * 4 < siblings,
        "a listing": kind == "listing",
        "a collection": page is not None and "CollectionPage" in page.types,
        "lists cards": page is not None and page.is_listing and page.has_cards,
        "lists dates or prices": page is not None
        and any(_is_dated_or_priced(each.link.surroundings) for each in node.entries[:3]),
        "has a pager": page is not None and node.has_later_pages,
        "of the kind": kind in item_kinds,
        "of another kind": kind not in ("", "page", "listing", *item_kinds),
        "short": page is not None and page.own_length < 150,
    }
    return frozenset(name for name, holds in traits.items() if holds)


@lru_cache(maxsize=50_000)
def is_addressed_as_listing(address: Address) -> bool:
    """Also if it only lies near a folder of listings."""
    return address.is_archive or any(words.has(each) for each in address.segments[-3:] for words in LISTINGS.values())


@lru_cache(maxsize=20_000)
def _is_dated_or_priced(card: str) -> bool:
    return bool(find_date(card) or prices_in(card))
