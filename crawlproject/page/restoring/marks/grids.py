"""Find the comparison tables that a page builds of `div`s with no roles. Every page is searched, so this is quick."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Set
from itertools import groupby, islice
from typing import NamedTuple

from turbohtml import Document, Element, Node

from crawlproject.page.tree import child_elements

# These tell conversion which elements to make a table of. The root element has the first if any other has it.
GRID_ROW = "data-crawlproject-row"
GRID_CELL = "data-crawlproject-cell"

_LIGATURE = "[class*=material-]"
_IN_CELL = ":only-child:is(div+div>*,div+div>:only-child>*)"
# A selector that names one tag is answered from an index.
_ICONS = (f"svg{_IN_CELL}", f"img{_IN_CELL}", f"i{_IN_CELL}", f"span:is(:empty,{_LIGATURE}){_IN_CELL}")
_EMPTY_BOX = f"div:empty[class]:is(div+*,{_IN_CELL})"
_NO_GRID = "a,button,label,nav,pre,table,[role=row]"
_ROLE_CELL = "[role$=cell],[role=rowheader],[role=columnheader]"
_NO_CELL = "h1,table,form"
_MOST_COLUMNS = 12
_LONGEST_LABEL = 400
_LONGEST_VALUE = 150


class GridRow(NamedTuple):
    """`element` is None in a CSS grid, or a grid of columns. A heading amid the rows is its own cell."""

    element: Element | None
    cells: list[Element]


def find_grids(document: Document) -> list[list[GridRow]]:
    """Runs of rows that each have a label and then as many short values, some of which are icons."""
    icons = [icon for selector in (*_ICONS, _EMPTY_BOX) for icon in document.select(selector)]
    if len(icons) < 2:
        return []
    icon_cells = dict.fromkeys(filter(None, map(_cell_around, icons))).keys()
    holders = Counter([cell.parent for cell in icon_cells])
    grids = [_flat_rows(box, icon_cells) for box, count in holders.items() if box and count > 2 and len(box) > 8]
    kinds: defaultdict[tuple[str, int], list[Element]] = defaultdict(list)
    for holder in holders:
        if type(holder) is Element:
            kinds[_first_class(holder), len(holder)].append(holder)
    # A row may be wrapped, and so may its values.
    boxes = Counter(box for rows in kinds.values() if len(rows) > 1 for row in rows for box in islice(row.ancestors, 2))
    for box in [box for box, count in boxes.items() if count > 1]:
        parts = child_elements(box)
        if len(parts) > 1 and sum(part in holders or any(each in holders for each in part) for part in parts) > 1:
            rows = [GridRow(part, _cells_of(part)) for part in parts]
            across = _transposed(rows, icon_cells)
            grids += [across] if across else _runs_of(rows, icon_cells)
    return [rows for rows in grids if rows and not rows[0].cells[0].closest(_NO_GRID)]


def rows_by_role(table: Element) -> list[GridRow]:
    """Those of an ARIA table, if it is a full grid."""
    rows = [GridRow(row, _parts(row)) for row in table.select("[role=row]")]
    is_grid = len({len(row.cells) for row in rows}) == 1 and all(
        cell.matches(_ROLE_CELL) and not cell.select_one("table,[role=row]") for row in rows for cell in row.cells
    )
    return rows if is_grid and len(rows) > 1 and len(rows[0].cells) > 1 else []


def note_grid(document: Document, rows: list[GridRow], number: int) -> None:
    """Only attributes change, so that selectors written for the site still match."""
    for index, row in enumerate(rows):
        if row.element:
            row.element.attrs[GRID_ROW] = str(number)
        for column, cell in enumerate(row.cells):
            cell.attrs[GRID_CELL] = f"{number} {index} {column}"
    if document.root:
        document.root.attrs[GRID_ROW] = "any"


def _cell_around(icon: Element) -> Element | None:
    cell = icon.closest("div+div")
    text = cell.text.strip() if cell else ""
    return cell if not text or (" " not in text and icon.matches(_LIGATURE)) else None


def _flat_rows(box: Node, icon_cells: Set[Element]) -> list[GridRow]:
    """In a CSS grid, the number of columns is the one that puts a label at the start of each row."""
    cells = _parts(box)
    for width in range(3, min(_MOST_COLUMNS, len(cells) // 3) + 1):
        if len(cells) % width == 0 and icon_cells.isdisjoint(cells[width::width]):
            rows = [GridRow(None, cells[start : start + width]) for start in range(0, len(cells), width)]
            is_alike = len({_shape_of(row) for row in rows[1:]}) < len(rows) - 1
            if is_alike and all(_is_row(row.cells, needs_label=row is not rows[0]) for row in rows):
                return rows
    return []


def _transposed(columns: list[GridRow], icon_cells: Set[Element]) -> list[GridRow]:
    """Boxes are taken for columns if the first has only words, and they have more parts than there are boxes."""
    labels = columns[0].cells
    if not 2 < len(columns) < len(labels) or any(len(column.cells) != len(labels) for column in columns):
        return []
    rows = [GridRow(None, list(cells)) for cells in zip(*[column.cells for column in columns], strict=True)]
    is_grid = icon_cells.isdisjoint(labels[1:]) and all(_is_row(row.cells, row is not rows[0]) for row in rows)
    return rows if is_grid else []


def _runs_of(rows: list[GridRow], icon_cells: Set[Element]) -> list[list[GridRow]]:
    with_icons = [row for row in rows if not icon_cells.isdisjoint(row.cells[1:]) and _is_row(row.cells)]
    if not with_icons:
        return []
    (width, *_), count = Counter(map(_shape_of, with_icons)).most_common(1)[0]
    if count < 2 or len({row.cells[0].text for row in with_icons}) < 2:
        return []

    def fitted(element: Element, cells: list[Element]) -> GridRow | None:
        if len(cells) == width and _is_row(cells, needs_label=False):
            return GridRow(element, cells)
        is_heading = len(element.text.strip()) <= _LONGEST_VALUE and icon_cells.isdisjoint(element.iter_elements())
        return GridRow(None, [element]) if is_heading and not element.matches(f"{_NO_CELL},:has({_NO_CELL})") else None

    grids = []
    for _, group in groupby([fitted(element, cells) for element, cells in rows if element], key=bool):
        run = [row for row in group if row]
        if len(full := [index for index, row in enumerate(run) if row.element]) > 1:
            grids.append(run[full[0] : full[-1] + 1])
    return grids


def _shape_of(row: GridRow) -> tuple[int, str, str]:
    """The rows of a table are made from one template, unlike the sections of a page."""
    return len(row.cells), _first_class(row.element) if row.element else "", _first_class(row.cells[0])


def _first_class(element: Element) -> str:
    return (element.attr("class") or "").strip().partition(" ")[0]


def _cells_of(row: Element) -> list[Element]:
    cells = _parts(row)
    if len(cells) == 1:
        return _parts(cells[0])
    if len(cells) == 2 and len(values := _parts(cells[1])) > 1 and all(value.tag == "div" for value in values):
        return [cells[0], *values]
    return cells


def _parts(box: Node) -> list[Element]:
    """Its children, if they hold all its text."""
    has_loose_text = any(type(node) is not Element and node.text.strip() for node in box)
    return [] if has_loose_text else child_elements(box)


def _is_row(cells: list[Element], needs_label: bool = True) -> bool:
    label, *values = (len(" ".join(cell.text.split())) for cell in cells)
    return (
        needs_label <= label <= _LONGEST_LABEL
        and len(cells) <= _MOST_COLUMNS
        and max(values) <= _LONGEST_VALUE
        and not any(cell.matches(f"{_NO_CELL},:has({_NO_CELL})") for cell in cells)
    )
