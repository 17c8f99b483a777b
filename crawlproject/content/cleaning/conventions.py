"""What a page says with roles, styles and well-known classes, where it could have used an element or left text out."""

from __future__ import annotations

from turbohtml import Element, Node, Text

from crawlproject.content.cleaning.inventory import Inventory
from crawlproject.content.cleaning.tree import (
    ANY_BLOCK,
    ANY_CODE,
    child_elements,
    first_number,
    first_visible,
    previous_element,
)
from crawlproject.content.tags import ANY_HEADING

_TABLE = ":is([role=table],[role=grid],[role=treegrid]):not(table)"
_CELL = "[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]"
_HEADING_LEVELS = ("1", "2", "3", "4", "5", "6")
# An icon font draws these words as a picture.
_ICON_NAME = "[class*=material-icons],[class*=material-symbols]"
_FOR_SCREEN_READERS = ".sr-only,.visually-hidden,.visuallyhidden,.screen-reader-text"
_HIDDEN = '[hidden],[style*="display:none"],[style*="display: none"]'
# More is the rest of a text, behind "Read more".
_LONGEST_HIDDEN_VALUE = 40


def apply_conventions(found: Inventory) -> None:
    next_numbers: dict[Element, int] = {}
    for element in found.marked:
        if element.parent is None:
            continue
        if element.tag in ("ul", "ol"):
            _continue_list(element, next_numbers)
        elif element.matches(_TABLE):
            _make_table(element, found)
        elif element.attr("role") == "heading":
            _make_heading(element, found)
        elif element.tag in ("span", "i", "time") and element.closest(ANY_CODE) is None:
            _clean_inline(element)


def _clean_inline(element: Element) -> None:
    if element.has_class("mw-editsection") or _is_icon_name(element) or _is_hidden_value(element):
        element.clear()
    elif element.has_class("structfield"):
        element.tag = "div"
    elif "line-through" in (element.attr("style") or ""):
        element.tag = "s"
    elif element.tag == "time" or element.matches(_FOR_SCREEN_READERS):
        _set_apart(element)


def _is_icon_name(element: Element) -> bool:
    if not element.matches(_ICON_NAME):
        return False
    # The tick or cross in a comparison is the cell's whole meaning.
    name, cell = element.text.strip(), element.closest("td")
    return name.replace("_", "").isalnum() and (cell is None or cell.text.strip() != name)


def _is_hidden_value(element: Element) -> bool:
    """A sort key, or a state that is not shown, would run into the value beside it."""
    if not element.matches(_HIDDEN) or len(element.text) > _LONGEST_HIDDEN_VALUE:
        return False
    neighbour = first_visible(element.previous_siblings) or first_visible(element.next_siblings)
    return neighbour is not None and element.select_one("math,img") is None


def _set_apart(element: Element) -> None:
    if not element.text:
        return
    if _would_fuse(element.previous_sibling, -1):
        element.insert_before(Text(" "))
    if _would_fuse(element.next_sibling, 0):
        element.insert_after(Text(" "))


def _would_fuse(neighbour: Node | None, edge: int) -> bool:
    """Loose punctuation belongs to the word beside it."""
    text = neighbour.text if isinstance(neighbour, Element | Text) else ""
    return bool(text) and (type(neighbour) is Element or text[edge].isalnum())


def _continue_list(items: Element, next_numbers: dict[Element, int]) -> None:
    """Some editors write each item as a list of its own."""
    before = previous_element(items)
    if before is None or before.tag != items.tag or before.attr("class") != items.attr("class"):
        return
    number = next_numbers.get(before) or (first_number(before) or 1) + len(child_elements(before))
    children = child_elements(items)
    if len(children) == 1 and (items.tag == "ul" or first_number(items) == number):
        next_numbers[before] = number + 1
        before.append(children[0])
        items.extract()


def _make_heading(element: Element, found: Inventory) -> None:
    if element.tag in ("div", "p") and element.select_one(ANY_BLOCK) is None and not element.closest(ANY_HEADING):
        level = element.attr("aria-level")
        found.retag(element, f"h{level if level in _HEADING_LEVELS else 2}")


def _make_table(box: Element, found: Inventory) -> None:
    """Only a full grid that holds all the box's text becomes a table. Other cells are just kept apart."""
    rows = [row.select(_CELL) for row in box.select("[role=row]")]
    cells = [cell for row in rows for cell in row]
    is_grid = len(rows) > 1 and len({len(row) for row in rows}) == 1 and box.select_one(f"table,{_TABLE}") is None
    if not is_grid or "".join(box.text.split()) != "".join(word for cell in cells for word in cell.text.split()):
        for cell in cells:
            _set_apart(cell)
        return
    table_rows = [Element("tr", None, [_table_cell(cell) for cell in row]) for row in rows]
    box.clear()
    box.extend(table_rows)
    found.retag(box, "table")


def _table_cell(cell: Element) -> Element:
    return Element("th" if cell.attr("role") == "columnheader" else "td", None, [cell])
