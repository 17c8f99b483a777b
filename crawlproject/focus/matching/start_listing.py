"""A crawl that starts on a list of items keeps to that list, unless the query names another."""

from __future__ import annotations

from crawlproject.focus.matching.matcher import EXACT, Matcher
from crawlproject.site.outline.nodes import Node, Section


def start_listing(matcher: Matcher) -> list[Section]:
    """The sections to keep to, or none."""
    start = matcher.outline.start
    if start is None or start.is_front or start.page is None or not (start.page.is_listing and start.page.has_cards):
        return []
    if not (matcher.wants_items or "all" in matcher.query.cues) or _names_another_part(matcher, start):
        return []
    own = [each for each in start.headed if each.source == "listing"]
    listed = {node.kind for each in own for node in each.extent()} - {"", "listing", "page"}
    asked = matcher.item_kinds - {"documentation"}
    return [] if listed and asked and listed.isdisjoint(asked) else own


def _names_another_part(matcher: Matcher, start: Node) -> bool:
    subject = matcher.wanted & matcher.subject & ~matcher.labels.in_any(start.names)
    others = (node for node in matcher.pages if node.link.place != "card")
    hits = (matcher.labels.hit(name) for node in others for name in node.names)
    return bool(subject) and any(hit.concepts & subject and hit.explained >= EXACT for hit in hits)
