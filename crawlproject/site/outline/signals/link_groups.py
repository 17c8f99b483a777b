"""Group a page's links by the captions that they stand under: headings, menu entries and labels."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from turbohtml import Element, Node, Text

from crawlproject.page.tags import ANY_HEADING, HEADINGS, UNSEEN_TAGS
from crawlproject.page.visible_text import short_text
from crawlproject.site.outline.facts import LinkGroup
from crawlproject.site.outline.signals.positions import Positions

# A caption's text, and the URL that it links to or "".
Caption = tuple[str, str]

_LONGEST_CAPTION = 70
_DEEPEST = 7
# A label ranks below every heading.
_LABEL_RANK = 7
_CURRENT = re.compile("active|current|selected")
_LISTS = ("ul", "ol", "dl", "dd")


def link_groups(anchors: dict[Element, str], links: list[str], positions: Positions) -> list[LinkGroup]:
    """A group has the links under its caption at any depth."""
    captions, numbers = _Captions(anchors, positions), {url: number for number, url in enumerate(links)}
    groups: dict[tuple[tuple[Caption, ...], bool], dict[int, None]] = {}
    for anchor, url in anchors.items():
        path, is_menu = captions.above(anchor), positions.position(anchor).is_boilerplate
        for depth in range(1, len(path) + 1):
            groups.setdefault((path[:depth], is_menu), {})[numbers[url]] = None
    return [
        LinkGroup([text for text, _ in path], numbers.get(path[-1][1]), list(members), is_menu)
        for (path, is_menu), members in groups.items()
        if len(members) + bool(path[-1][1]) > 1
    ]


class _Captions:
    def __init__(self, anchors: dict[Element, str], positions: Positions) -> None:
        self._positions = positions
        self._around_title = {positions.title, *positions.title.ancestors} if positions.title is not None else set()
        # For each element that holds links: the URL of its first, and whether it holds others.
        self._held: dict[Node, tuple[str, bool]] = {}
        for anchor, url in anchors.items():
            self._hold(anchor, url)
        self._paths: dict[Node, tuple[Caption, ...]] = {}

    def _hold(self, anchor: Element, url: str) -> None:
        node: Node | None = anchor
        while node is not None and (known := self._held.get(node)) != (url, False) and not (known and known[1]):
            self._held[node] = (known[0], True) if known else (url, False)
            node = node.parent

    def above(self, anchor: Element) -> tuple[Caption, ...]:
        unknown: list[Node] = []
        node: Node = anchor
        while node not in self._paths and (parent := node.parent) is not None:
            unknown.append(parent)
            node = parent
        for box in reversed(unknown):
            self._caption_children(box, self._paths.get(box, ()))
        return self._paths[anchor]

    def _caption_children(self, parent: Node, outer: tuple[Caption, ...]) -> None:
        """A heading or label covers what follows it. A link covers only the list right after it."""
        ranked: list[tuple[int, Caption]] = []
        link_before: Caption | None = None
        follows_caption = False
        for child in parent.children:
            url, has_several = self._held.get(child, ("", False))
            text = "" if has_several else _short_text(child)
            heading = _first_heading(child)
            # The headline of a list's first card is not the list's.
            is_own = heading is not None and not (has_several and heading in self._held)
            rank = int(heading.tag[1]) if heading is not None and is_own else None
            if heading is not None and not url:
                # A description may follow it in the same box.
                text = _short_text(heading)
            is_caption = bool(text and (rank or not (url or _is_current_entry(child))))
            if is_caption or rank:
                ranked = [each for each in ranked if each[0] < (rank or _LABEL_RANK)]
            if url:
                # A sidebar or a footer is no part of what the last heading of the content is about.
                is_apart = not follows_caption and self._starts_boilerplate(child)
                own = [] if is_apart else [caption for _, caption in ranked]
                if link_before and _is_sublist(child, has_several):
                    own.append(link_before)
                # Some menus show a caption twice, for wide screens and for narrow ones.
                new = (caption for caption in own if not outer or caption[0] != outer[-1][0])
                self._paths[child] = (*outer, *new)[:_DEEPEST]
            if is_caption and child not in self._around_title:
                ranked.append((rank or _LABEL_RANK, (text, url)))
            if text or url:
                follows_caption = is_caption
                link_before = (text, url) if text and not is_caption else None

    def _starts_boilerplate(self, node: Node) -> bool:
        positions = self._positions
        return isinstance(node, Element) and positions.position(node).is_boilerplate and node in positions.boilerplate


def _short_text(node: Node) -> str:
    if isinstance(node, Text):
        text = " ".join(node.data.split())
    else:
        text = (isinstance(node, Element) and node.tag not in UNSEEN_TAGS and short_text(node, _LONGEST_CAPTION)) or ""
    return text.strip("¶#§: \u200b") if len(text) <= _LONGEST_CAPTION and any(map(str.isalpha, text)) else ""


def _is_current_entry(node: Node) -> bool:
    """A menu's entry for the page itself often leads nowhere."""
    if not isinstance(node, Element) or node.tag != "li":
        return False
    return node.select_one("a[href^='#']") is not None or bool(_CURRENT.search(node.attr("class") or ""))


def _first_heading(node: Node) -> Element | None:
    """The node, or the heading that its text begins with. In a short text, any heading."""
    if not isinstance(node, Element):
        return None
    heading = node if node.tag in HEADINGS else node.select_one(ANY_HEADING)
    if heading is None or next(iter(_strings(heading)), "") == next(iter(_strings(node)), ""):
        return heading
    return heading if _short_text(node) else None


def _is_sublist(node: Node, has_several: bool) -> bool:
    """Whether it is a list, or a box whose text begins with one."""
    while isinstance(node, Element) and node.tag not in _LISTS:
        first = next(_with_text(node.children), None)
        if not isinstance(first, Element):
            return False
        if node.tag in ("div", "nav") and has_several and first.tag in ("a", "label") and _follows_link(node):
            return True
        node = first
    return isinstance(node, Element)


def _follows_link(box: Element) -> bool:
    """As a drop-down follows its button."""
    return next((each.tag for each in box.previous_siblings if isinstance(each, Element)), "") in ("a", "label")


def _with_text(nodes: Iterable[Node]) -> Iterator[Node]:
    return (node for node in nodes if isinstance(node, Element | Text) and next(iter(_strings(node)), ""))


def _strings(node: Element | Text) -> Iterable[str]:
    return [node.data.strip()] if isinstance(node, Text) else node.stripped_strings
