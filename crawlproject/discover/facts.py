"""What the readers tell the frontier about a page and its links. Stores hold these fields by position."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import starmap
from typing import Any, Literal, NamedTuple, get_args

# From the place that says least about a link's target to the one that says most.
Place = Literal["unknown", "sitemap", "prose", "menu", "list", "card", "paging"]
PLACE_RANKS: dict[Place, int] = {place: rank for rank, place in enumerate(get_args(Place))}
DATE = re.compile(
    r"\b(?:19|20)\d\d(?=[-/.年]\d\d?[-/.月]\d)|\b\d\d?[./]\d\d?[./](?:19|20)\d\d\b"
    r"|\b(?:\d\d?\.? (?:de )?[^\W\d]{3,10}\.?,?(?: de)?|[^\W\d]{3,10}\.? \d\d?(?:st|nd|rd|th)?,) (?:19|20)\d\d\b"
)


class LinkFacts(NamedTuple):
    place: Place = "unknown"
    # Links at the same spot of a template share this.
    spot: str = ""
    text: str = ""
    # The heading or the list entry that it stands under.
    heading: str = ""
    # The text of its card or row, and the class names around it.
    surroundings: str = ""
    markup: str = ""
    # Whether it is one of the things that the page is there to list.
    is_main: bool = False
    # What a table of contents calls the parts of its page.
    passages: Sequence[str] = ()


class PageFacts(NamedTuple):
    title: str = ""
    # Breadcrumbs, and the sections and tags that the page claims.
    trail: Sequence[str] = ()
    up: str | None = None
    markup: str = ""
    # Of its structured data.
    types: Sequence[str] = ()
    # The item kinds that its own text looks like.
    looks_like: Sequence[str] = ()
    price: float | None = None
    year: str = ""
    frequent_words: str = ""
    own_length: int = 0
    is_listing: bool = False
    has_cards: bool = False


def year_in(date: str) -> str:
    year = re.search(r"(?:19|20)\d\d", date)
    return year[0] if year else ""


def has_pager(links: dict[str, LinkFacts]) -> bool:
    return any(link.place == "paging" for link in links.values())


def pack_facts(page: PageFacts, links: list[LinkFacts]) -> dict[str, Any]:
    return {"page": tuple(page), "links": [tuple(link) for link in links]}


def unpack_facts(features: dict[str, Any] | None, urls: list[str]) -> tuple[PageFacts, dict[str, LinkFacts]]:
    if not features:
        return PageFacts(), dict.fromkeys(urls, LinkFacts())
    return PageFacts(*features["page"]), dict(zip(urls, starmap(LinkFacts, features["links"]), strict=True))
