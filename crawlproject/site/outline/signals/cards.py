"""Match a page's links to the cards that present them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from turbohtml import Element

from crawlproject.page.parsing import ParsedPage
from crawlproject.page.tags import ANY_HEADING
from crawlproject.page.visible_text import text_start
from crawlproject.site.outline.addresses import read_address
from crawlproject.site.outline.signals.positions import Positions

_TITLE_CLASS = re.compile(r"title|headline|name|card")
_PICTURE, _TITLE, _HEADLINE = 1, 2, 3
_CARD_HEIGHT = 6
_LONGEST_CARD = 700
_FEWEST_REPEATS = 3


def linked_cards(page: ParsedPage, links: dict[Element, str], positions: Positions) -> dict[Element, str]:
    """Takes the URL of each link, and gives that of each card."""
    cards = _around_prominent(links, positions)
    taken = set(cards.values())
    others = {anchor: url for anchor, url in links.items() if url not in taken}
    for box, url in _in_groups(page, others, positions).items():
        if cards.keys().isdisjoint((box, *box.ancestors)):
            cards[box] = url
    return cards


def boxes_around(element: Element, positions: Positions) -> list[Element]:
    boxes = [element]
    while len(boxes) <= _CARD_HEIGHT:
        parent = boxes[-1].parent
        if not isinstance(parent, Element) or parent.tag == "body" or parent in positions.spine:
            break
        boxes.append(parent)
    return boxes


def _around_prominent(links: dict[Element, str], positions: Positions) -> dict[Element, str]:
    """The box around each link that is a heading or a picture."""
    ranks = {anchor: rank for anchor in links if (rank := prominence(anchor, positions))}
    targets: dict[Element, set[str]] = defaultdict(set)
    for anchor in ranks:
        for box in boxes_around(anchor, positions):
            targets[box].add(links[anchor])
    cards: dict[Element, str] = {}
    for anchor, rank in sorted(ranks.items(), key=lambda pair: -pair[1]):
        # Blogs list whole posts, but a picture in a long text does not make that text a card.
        boxes = [
            box
            for box in boxes_around(anchor, positions)
            if box == anchor
            or _is_short(box, positions)
            or (rank == _HEADLINE and _is_headed_by(box, anchor, positions))
        ]
        card = next((box for box in boxes if box.tag in ("article", "li", "tr")), None)
        if card is None or len(targets[card]) > 3:
            card = next((box for box in reversed(boxes) if len(targets[box]) == 1), anchor)
        cards.setdefault(card, links[anchor])
    return cards


def _in_groups(page: ParsedPage, links: dict[Element, str], positions: Positions) -> dict[Element, str]:
    """The page's cards that have no heading or picture to click, if each has one link of the same sort."""
    sorts: dict[tuple[int, tuple[str, ...]], list[Element]] = defaultdict(list)
    for anchor, url in links.items():
        if not anchor.closest("p, li, dl, td, pre"):
            sorts[positions.position(anchor).spot, read_address(url).shape()].append(anchor)
    repeated = [anchors for anchors in sorts.values() if len(set(map(links.get, anchors))) >= _FEWEST_REPEATS]
    boxes = {box for group in page.cards for box in group.elements} if repeated else set()
    cards: dict[Element, str] = {}
    for anchors in repeated:
        held = Counter(box for anchor in anchors for box in boxes_around(anchor, positions))
        for anchor in anchors:
            box = [box for box in boxes_around(anchor, positions) if held[box] == 1][-1]
            if box in boxes and box.tag in ("div", "article", "a") and _is_short(box, positions):
                cards.setdefault(box, links[anchor])
    return cards


def prominence(anchor: Element, positions: Positions) -> int:
    """0 for a link that is no heading, title or picture."""
    if anchor.closest(ANY_HEADING) or anchor.select_one(ANY_HEADING) or is_overlay(anchor):
        return _HEADLINE
    parent = anchor.parent
    classes = f"{anchor.attr('class')} {parent.attr('class') if isinstance(parent, Element) else ''}"
    if _TITLE_CLASS.search(classes):
        return _TITLE
    tile = anchor.closest("li, article, [class*=card i], [class*=tile i], [class*=item i]")
    has_picture = anchor.select_one("img") or (
        tile and not anchor.closest("p") and _is_short(tile, positions) and tile.select_one("img")
    )
    return _PICTURE if has_picture else 0


def is_overlay(anchor: Element) -> bool:
    """Whether it is an empty link that a style sheet stretches over its card, whose heading has no link."""
    card = anchor.parent
    if (
        not isinstance(card, Element)
        or card.tag not in ("article", "li")
        or anchor.select_one("*")
        or anchor.text.strip()
    ):
        return False
    return (heading := card.select_one(ANY_HEADING)) is not None and heading.select_one("a") is None


def _is_short(box: Element, positions: Positions) -> bool:
    return len(positions.text_start(box, _LONGEST_CARD)) < _LONGEST_CARD


def _is_headed_by(box: Element, anchor: Element, positions: Positions) -> bool:
    is_entry = box.tag in ("article", "li") or re.search(r"post|entry", box.attr("class") or "") is not None
    if not is_entry:
        return False
    return 0 <= positions.text_start(box, 300).find(text_start(anchor, 40)) < 150 and not box.select_one("article")
