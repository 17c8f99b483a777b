"""Make a table of each grid of `div`s in which ticks and crosses were found. Apart, they would say nothing."""

from __future__ import annotations

import re
from itertools import groupby
from operator import itemgetter

from turbohtml import Document, Element

from crawlproject.page.restoring.marks.grids import GRID_CELL, GRID_ROW

_HEADER = "[role=columnheader]"
_PLACE = re.compile(r"[0-9]{1,9} [0-9]{1,9} [0-9]{1,9}")


def make_grid_tables(document: Document) -> None:
    """Rows and cells stay the same elements, which `keep_elements` may have matched."""
    if document.root is None or document.root.attr(GRID_ROW) is None:
        return
    del document.root.attrs[GRID_ROW]
    cells = {tuple(map(int, place.split())): cell for cell, place in _noted_cells(document)}
    for number, places in groupby(sorted(cells), key=itemgetter(0)):
        rows = [[cells[place] for place in row] for _, row in groupby(places, key=itemgetter(1))]
        boxes = [row[0].closest(f"[{GRID_ROW}='{number}']") for row in rows]
        (boxes[0] or rows[0][0]).insert_before(Element("table", None, [body := Element("tbody")]))
        for box, row in zip(boxes, rows, strict=True):
            is_header = row is rows[0] and _names_columns(row)
            row_element = _retagged(box or Element("div"), "tr")
            row_element.clear()
            row_element.extend([_retagged(cell, "th" if is_header else "td") for cell in row])
            body.append(row_element)


def _names_columns(row: list[Element]) -> bool:
    """Values are marks, numbers and prices, and names open with a letter or are logos."""
    return all(cell.matches(_HEADER) or cell.text.strip()[:1].isalpha() or _is_logo(cell) for cell in row[1:])


def _is_logo(cell: Element) -> bool:
    return not cell.text.strip() and cell.select_one("img") is not None


def _noted_cells(document: Document) -> list[tuple[Element, str]]:
    """A page may carry the attribute itself, with any value."""
    cells = document.select(f"[{GRID_CELL}]")
    return [(cell, place) for cell in cells if _PLACE.fullmatch(place := cell.attr(GRID_CELL) or "")]


def _retagged(element: Element, tag: str) -> Element:
    """A link or a picture that serves as a cell is put into one."""
    for name in (GRID_ROW, GRID_CELL, "role"):
        if element.attr(name) is not None:
            del element.attrs[name]
    if tag != "tr" and element.tag not in ("div", "p"):
        return Element(tag, None, [element])
    element.tag = tag
    return element
