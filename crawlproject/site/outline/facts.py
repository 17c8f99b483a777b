"""What parsing tells the crawl policy about a page and its links. Stores hold these fields by position."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import starmap
from typing import Any, Literal, NamedTuple, get_args

# From the place that says least about a link's target to the one that says most.
Place = Literal["unknown", "sitemap", "prose", "menu", "list", "card", "paging"]
PLACE_RANKS: dict[Place, int] = {place: rank for rank, place in enumerate(get_args(Place))}
_TELLING_WORDS = 150


class LinkFacts(NamedTuple):
    """Where a link stands on its page, and the text on it and around it."""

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


class LinkGroup(NamedTuple):
    """The links under one caption, by their positions among the page's links."""

    # Those of the groups around it, and then its own.
    captions: Sequence[str]
    # The link of its own caption, if that is one.
    head: int | None
    links: Sequence[int]
    is_menu: bool


class PageFacts(NamedTuple):
    """What a page shows about its own subject and kind, whatever the instruction is."""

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
    # In ISO 8601, as far as it is known.
    date: str = ""
    # The commonest first.
    frequent_words: str = ""
    own_length: int = 0
    is_listing: bool = False
    has_cards: bool = False
    # The first part of its <title>.
    name: str = ""
    # The hashes of its template's parts.
    parts: Sequence[int] = ()
    groups: Sequence[LinkGroup] = ()

    def with_telling_words(self) -> PageFacts:
        """Without the rare words, which do not say what the page is about."""
        return self._replace(frequent_words=" ".join(self.frequent_words.split()[:_TELLING_WORDS]))


def has_pager(links: dict[str, LinkFacts]) -> bool:
    return any(link.place == "paging" for link in links.values())


def pack_facts(page: PageFacts, links: list[LinkFacts]) -> dict[str, Any]:
    return {"page": (*page[:-1], list(map(tuple, page.groups))), "links": list(map(tuple, links))}


def unpack_facts(features: dict[str, Any] | None, urls: list[str]) -> tuple[PageFacts, dict[str, LinkFacts]]:
    if not features:
        return PageFacts(), dict.fromkeys(urls, LinkFacts())
    page, links = PageFacts(*features["page"]), starmap(LinkFacts, features["links"])
    return page._replace(groups=list(starmap(LinkGroup, page.groups))), dict(zip(urls, links, strict=True))
