"""Find the boxes in which a page presents other pages."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from turbohtml import Element

from crawlproject.content.tags import ANY_HEADING
from crawlproject.discover.addresses import read_address
from crawlproject.discover.layout import Layout, text_of

_TITLE_CLASS = re.compile(r"title|headline|name|card")
_PICTURE, _TITLE, _HEADLINE = 1, 2, 3
_CARD_HEIGHT = 6
_LONGEST_CARD = 700
_FEWEST_REPEATS = 3


def find_cards(links: dict[Element, str], layout: Layout) -> dict[Element, str]:
    """Takes the URL of each link, and gives that of each card."""
    cards = _around_prominent(links, layout)
    taken = set(cards.values())
    others = {anchor: url for anchor, url in links.items() if url not in taken}
    for box, url in _repeated(others, layout).items():
        if cards.keys().isdisjoint((box, *box.ancestors)):
            cards[box] = url
    return cards


def boxes_around(element: Element, layout: Layout) -> list[Element]:
    boxes = [element]
    while len(boxes) <= _CARD_HEIGHT:
        parent = boxes[-1].parent
        if not isinstance(parent, Element) or parent.tag == "body" or parent in layout.spine:
            break
        boxes.append(parent)
    return boxes


def _around_prominent(links: dict[Element, str], layout: Layout) -> dict[Element, str]:
    """The box around each link that is a heading or a picture."""
    ranks = {anchor: rank for anchor in links if (rank := prominence(anchor, layout))}
    targets: dict[Element, set[str]] = defaultdict(set)
    for anchor in ranks:
        for box in boxes_around(anchor, layout):
            targets[box].add(links[anchor])
    cards: dict[Element, str] = {}
    for anchor, rank in sorted(ranks.items(), key=lambda pair: -pair[1]):
        # Blogs list whole posts, but a picture in a long text does not make that text a card.
        boxes = [
            box
            for box in boxes_around(anchor, layout)
            if box == anchor or _is_short(box, layout) or (rank == _HEADLINE and _is_headed_by(box, anchor, layout))
        ]
        card = next((box for box in boxes if box.tag in ("article", "li", "tr")), None)
        if card is None or len(targets[card]) > 3:
            card = next((box for box in reversed(boxes) if len(targets[box]) == 1), anchor)
        cards.setdefault(card, links[anchor])
    return cards


def _repeated(links: dict[Element, str], layout: Layout) -> dict[Element, str]:
    """Whatever their class names, like boxes side by side are cards if each has a link of one sort, and more to say."""
    sorts: dict[tuple[int, str], list[Element]] = defaultdict(list)
    for anchor, url in links.items():
        if not anchor.closest("p, li, dl, td, pre"):
            sorts[layout.position(anchor).spot, read_address(url).shape].append(anchor)
    cards: dict[Element, str] = {}
    for anchors in sorts.values():
        if len({links[anchor] for anchor in anchors}) < _FEWEST_REPEATS:
            continue
        held = Counter(box for anchor in anchors for box in boxes_around(anchor, layout))
        for anchor in anchors:
            box = [box for box in boxes_around(anchor, layout) if held[box] == 1][-1]
            has_parts = box.tag in ("div", "article", "a") and len(list(box.stripped_strings)) > 1
            if has_parts and _is_short(box, layout):
                cards.setdefault(box, links[anchor])
    return cards


def prominence(anchor: Element, layout: Layout) -> int:
    """0 for a link that is no heading, title or picture."""
    if anchor.closest(ANY_HEADING) or anchor.select_one(ANY_HEADING):
        return _HEADLINE
    parent = anchor.parent
    classes = f"{anchor.attr('class')} {parent.attr('class') if isinstance(parent, Element) else ''}"
    if _TITLE_CLASS.search(classes):
        return _TITLE
    tile = anchor.closest("li, article, [class*=card i], [class*=tile i], [class*=item i]")
    has_picture = anchor.select_one("img") or (
        tile and not anchor.closest("p") and _is_short(tile, layout) and tile.select_one("img")
    )
    return _PICTURE if has_picture else 0


def _is_short(box: Element, layout: Layout) -> bool:
    return len(layout.text_of(box, _LONGEST_CARD)) < _LONGEST_CARD


def _is_headed_by(box: Element, anchor: Element, layout: Layout) -> bool:
    is_entry = box.tag in ("article", "li") or re.search(r"post|entry", box.attr("class") or "") is not None
    if not is_entry:
        return False
    return 0 <= layout.text_of(box, 300).find(text_of(anchor, 40)) < 150 and not box.select_one("article")
