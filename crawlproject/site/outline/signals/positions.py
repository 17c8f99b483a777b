"""Where each element of a page is: in boilerplate, in a pager, and under which path of tags and classes."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from functools import cache
from typing import NamedTuple

from turbohtml import Element

from crawlproject.page.boilerplate import (
    DROPDOWN,
    FOOTER,
    MENU,
    NAVIGATION,
    SIDEBAR,
    SITE_FRAME,
    kinds_by_name,
    kinds_by_tag,
)
from crawlproject.page.parsing import ParsedPage
from crawlproject.page.visible_text import text_start

_AROUND_CONTENT = NAVIGATION | MENU | DROPDOWN | FOOTER | SITE_FRAME | SIDEBAR
_PAGER_CLASS = re.compile(r"pagina|pager|paging|page-numbers|load-?more")
_ORDINALS = ("first", "last", "odd", "even")
_FEWEST_CARDS = 3
_TEXT_COMPARED = 20_000
_CONTAINERS = frozenset({"div", "ul", "ol", "nav", "section", "table"})


class ElementPosition(NamedTuple):
    """`spot` is a hash of the path of tags and classes, so the links of one list have the same."""

    spot: int = 0
    is_boilerplate: bool = False
    is_in_pager: bool = False
    # The nearest class names.
    markup: tuple[str, ...] = ()


class Positions:
    """Gives each element its `ElementPosition`, computed once from that of its parent."""

    def __init__(self, page: ParsedPage) -> None:
        regions = page.regions
        self._frames = Counter(map(_surroundings, page.document.iter_elements(("header", "footer"))))
        heading, main = regions.heading, regions.main
        # Only an <h1> is sure enough to show where the content starts.
        self.title = heading if heading is not None and heading.tag == "h1" else None
        self.spine = regions.spine
        is_titled = main is not None and self.title is not None and main in self.title.ancestors
        self._around_main = set(main.ancestors) if main is not None and is_titled else set()
        self.boilerplate: set[Element] = set()
        self._known: dict[Element, ElementPosition] = {}
        # Each link asks for the text of the boxes around it, and one box may hold thousands of links.
        self.text_start = cache(text_start)

    def position(self, element: Element) -> ElementPosition:
        unplaced = []
        node: object = element
        while isinstance(node, Element) and node.tag != "body" and node not in self._known:
            unplaced.append(node)
            node = node.parent
        position = self._known.get(node, ElementPosition()) if isinstance(node, Element) else ElementPosition()
        for inner in reversed(unplaced):
            position = self._known[inner] = self._step(position, inner)
        return position

    def _step(self, outer: ElementPosition, element: Element) -> ElementPosition:
        tag, classes = element.tag, (element.attr("class") or "").lower()
        names = f"{classes} {(element.attr('id') or '').lower()}" if tag == "div" else classes
        is_boilerplate = not (outer.is_boilerplate or element in self.spine) and (
            element.parent in self._around_main or self._is_boilerplate(element)
        )
        if is_boilerplate:
            self.boilerplate.add(element)
        first_class = next((name for name in classes.split() if name not in _ORDINALS), "")
        step = f"{tag}.{first_class}" if tag in _CONTAINERS and not re.search(r"\d", first_class) else tag
        return ElementPosition(
            zlib.crc32(step.encode(errors="replace"), outer.spot),
            outer.is_boilerplate or is_boilerplate,
            outer.is_in_pager or (element not in self.spine and _PAGER_CLASS.search(names) is not None),
            (*outer.markup[-3:], classes[:60]) if classes else outer.markup,
        )

    def _is_boilerplate(self, element: Element) -> bool:
        if element.tag in ("header", "footer") and self._is_in_card(element):
            return False
        if kinds_by_tag(element) & _AROUND_CONTENT:
            return True
        # The id of a section or a definition is made from its text.
        is_named = element.tag not in ("article", "section", "dt") and kinds_by_name(element) & _AROUND_CONTENT
        return bool(is_named) and not _holds_content(element)

    def _is_in_card(self, element: Element) -> bool:
        """A page has one footer, so several at one spot are those of its cards."""
        return self._frames[_surroundings(element)] >= _FEWEST_CARDS


def _surroundings(element: Element) -> tuple[str, ...]:
    return (
        element.tag,
        element.attr("class") or "",
        *(box.tag for box in element.ancestors if isinstance(box, Element)),
    )


def _holds_content(element: Element) -> bool:
    """Wrappers are often named after what stands beside them, as in "with-sidebar"."""
    if sum(len(paragraph.text) > 200 for paragraph in element.select("p")) >= 4 or len(element.select("article")) >= 6:
        return True
    body = element.closest("body")
    if body is None or not (element.select_one("a img") and element.select_one("[class*=price], [class*=paginat]")):
        return False
    return 2 * len(text_start(element, _TEXT_COMPARED)) > len(text_start(body, _TEXT_COMPARED))
