"""Tell the pages that list a whole site. They lead to any topic, and are about none."""

from __future__ import annotations

from crawlproject.discover.facts import PageFacts
from crawlproject.discover.lexicon import WORDS

_LINKS_OF_AN_INDEX = 200
_LINKS_OF_FULL_CONTENTS = 100


def is_long_index(page: PageFacts, link_count: int) -> bool:
    fewest = _LINKS_OF_FULL_CONTENTS if WORDS["contents"].occur_in(page.title) else _LINKS_OF_AN_INDEX
    return page.is_listing and link_count >= fewest


def names_every_page(page: PageFacts, link_count: int) -> bool:
    return WORDS["overview"].has(page.title) or (
        is_long_index(page, link_count) and WORDS["index"].occur_in(page.title)
    )


def heads_index(heading: str, page: PageFacts) -> bool:
    """Such a heading says nothing about the links under it."""
    return WORDS["index"].occur_in(page.title) and WORDS["index"].occur_in(heading)
