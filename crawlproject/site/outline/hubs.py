"""Which unread pages are likely to show more of a site."""

from __future__ import annotations

from functools import lru_cache

from crawlproject.site.outline.nodes import Node, Section
from crawlproject.text.lexicon import WORDS

_PLACE_SCORES = {"menu": 1.0, "card": 0.6, "list": 0.6, "prose": 0.2, "paging": -0.3, "sitemap": -0.5}
_is_overview = lru_cache(maxsize=20_000)(WORDS["overview"].has)
is_housekeeping = lru_cache(maxsize=20_000)(WORDS["housekeeping"].has)


def hub_score(node: Node) -> float:
    """How likely a page is to lead to many others, as a table of contents is and a login page is not."""
    names = node.names[:2]
    score = _PLACE_SCORES.get(node.link.place, 0) - 0.25 * len(node.address.segments)
    score += 0.8 * any(each.source == "folder" for each in node.headed) + 0.2 * node.address.is_folder
    return score + 1.2 * any(map(_is_overview, names)) - 2 * any(map(is_housekeeping, names))


def link_kind(node: Node) -> tuple[Section | None, str]:
    """Links of one kind lead to one template from one spot."""
    return node.template, node.link.spot


def peer_groups(node: Node) -> tuple[object, ...]:
    """Pages like this one have shown much of what it would. A menu's entries differ more than a list's."""
    folder = node.address.segments[:-1]
    return (
        node.address.segments[:1],
        *([folder] if folder else []),
        *([link_kind(node)] if node.link.place != "menu" else []),
    )
