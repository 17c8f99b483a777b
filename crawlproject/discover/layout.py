"""Where in a page each element stands: in its furniture or its content, and at which spot of the template."""

from __future__ import annotations

import re
import zlib
from functools import cache
from typing import NamedTuple

from turbohtml import Document, Element

_FURNITURE_CLASS = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|navheader|navfooter|docnav|(?:main|sub)?menu|side|\w*sidebar|footer|masthead"
    r"|breadcrumbs?|dropdown)(?:$|[\s_-])"
)
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "complementary")
_PAGER_CLASS = re.compile(r"pagina|pager|paging|page-numbers|load-?more")
_CONTAINERS = frozenset({"div", "ul", "ol", "nav", "section", "table"})


class Position(NamedTuple):
    spot: int = 0
    is_furniture: bool = False
    is_in_pager: bool = False
    is_in_entry: bool = False
    # The nearest class names.
    markup: tuple[str, ...] = ()


class Layout:
    def __init__(self, document: Document) -> None:
        headings = [h1 for h1 in document.select("h1") if not h1.select_one("a[href]:not([href*='#'])")]
        self.title = next((h1 for h1 in headings if not h1.closest("body > header, nav")), None)
        main = document.select_one("main, [role=main]")
        # What holds the title or the main part is no furniture and no card, whatever its class says.
        self.spine = {element for core in (self.title, main) if core is not None for element in (core, *core.ancestors)}
        is_titled = main is not None and self.title is not None and main in self.title.ancestors
        self._around_main = set(main.ancestors) if main is not None and is_titled else set()
        self.furniture: set[Element] = set()
        self._positions: dict[Element, Position] = {}
        # Each link asks for the text of the boxes around it, and one box may hold thousands of links.
        self.text_of = cache(text_of)

    def position(self, element: Element) -> Position:
        unplaced = []
        node: object = element
        while isinstance(node, Element) and node.tag != "body" and node not in self._positions:
            unplaced.append(node)
            node = node.parent
        position = self._positions.get(node, Position()) if isinstance(node, Element) else Position()
        for inner in reversed(unplaced):
            position = self._positions[inner] = self._step(position, inner)
        return position

    def _step(self, outer: Position, element: Element) -> Position:
        tag, classes = element.tag, (element.attr("class") or "").lower()
        names = f"{classes} {(element.attr('id') or '').lower()}" if tag == "div" else classes
        is_furniture = not (outer.is_furniture or element in self.spine) and (
            element.parent in self._around_main or _is_furniture(element, names, outer)
        )
        if is_furniture:
            self.furniture.add(element)
        first_class = classes.partition(" ")[0]
        step = f"{tag}.{first_class}" if tag in _CONTAINERS and not re.search(r"\d", first_class) else tag
        return Position(
            zlib.crc32(step.encode(errors="replace"), outer.spot),
            outer.is_furniture or is_furniture,
            outer.is_in_pager or (element not in self.spine and _PAGER_CLASS.search(names) is not None),
            outer.is_in_entry or tag in ("article", "li", "main"),
            (*outer.markup[-3:], classes[:60]) if classes else outer.markup,
        )


def _is_furniture(element: Element, names: str, outer: Position) -> bool:
    if element.tag in ("header", "footer"):
        return not outer.is_in_entry
    if element.tag in ("nav", "aside") or element.attr("role") in _FURNITURE_ROLES:
        return True
    return element.tag != "article" and _FURNITURE_CLASS.search(names) is not None and not _holds_content(element)


def _holds_content(element: Element) -> bool:
    """Wrappers are often named after what stands beside them, as in "with-sidebar"."""
    return (
        sum(len(paragraph.text) > 200 for paragraph in element.select("p")) >= 4 or len(element.select("article")) >= 6
    )


def text_of(element: Element, limit: int = 200) -> str:
    return " ".join(element.text[: limit * 20].split())[:limit]


def spaced_text_of(element: Element, limit: int) -> str:
    """Minified markup has no spaces between its blocks."""
    return " ".join(" ".join(element.stripped_strings)[: limit * 2].split())[:limit]
