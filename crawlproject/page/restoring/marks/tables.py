"""Decide which cells of a table get a mark. An empty cell is better than a wrong mark."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice, zip_longest
from typing import NamedTuple

from turbohtml import Document, Element, Text

from crawlproject.page.restoring.marks import REPLACED_PICTURE
from crawlproject.page.restoring.marks.cells import Cell, read_cell
from crawlproject.page.restoring.marks.grids import GRID_CELL, GridRow, note_grid, rows_by_role
from crawlproject.page.restoring.marks.icons import Icon, IconReader
from crawlproject.page.restoring.marks.names import Sign, answer_in_label, sign_in_name
from crawlproject.page.tree import child_elements, next_element, parent_of, previous_element
from crawlproject.records.content import Source

_TABLE = "table,[role=table],[role=grid],[role=treegrid]"
_ROW = "tr,[role=row]"
# Gains are green and losses red, but they are no ticks and crosses.
_TRENDS = ("arrow", "caret", "chevron", "trend", "triangle", "up", "down")
_MOST_SIBLINGS = 40
_MOST_ICON_PARTS = 3
_FEWEST_GRID_ICONS = 4


class _Table(NamedTuple):
    cells: list[Cell]
    # Those of a grid that has no roles.
    rows: list[GridRow] | None = None


def mark_cells(
    document: Document, source: Source, elements: list[Element], grids: list[list[GridRow]]
) -> tuple[str, ...]:
    """Returns the addresses of the style sheets that may explain further icons."""
    reader = IconReader(document)
    by_table: defaultdict[Element | None, list[Cell]] = defaultdict(list)
    for element in elements:
        # A table of one column only lays something out.
        is_alone = element.tag == "td" and not (previous_element(element) or next_element(element))
        if not is_alone and (cell := read_cell(element, reader)):
            by_table[element.closest(_TABLE)].append(cell)
    tables = list(map(_Table, by_table.values()))
    for rows in grids:
        cells = (read_cell(element, reader) for row in rows for element in row.cells[1:])
        tables.append(_Table([cell for cell in cells if cell], rows))
    unexplained = [table for table in tables if _may_be_styled(table, source.is_rendered)]
    wanted = _read_styles(document, source, unexplained) if unexplained else ()
    for number, table in enumerate(tables):
        marks = _marks(table.cells)
        if not marks or (table.rows and not _is_comparison(table.rows, marks)):
            continue
        box = marks[0][0].element.closest(_TABLE)
        if grid := table.rows or (rows_by_role(box) if box and box.tag != "table" else []):
            note_grid(document, grid, number)
        for cell, sign in marks:
            _write(cell, sign)
    return wanted


def _is_comparison(rows: list[GridRow], marks: list[tuple[Cell, Sign]]) -> bool:
    """With one value in a row and no cross, it may be a list with bullets or a menu with a choice."""
    marked = {cell.element for cell, _ in marks if not cell.words}
    if any(cell.closest(f"[{GRID_CELL}]") or cell.select_one(f"[{GRID_CELL}]") for row in rows for cell in row.cells):
        return False
    has_choice = len(rows[0].cells) > 2 or len({sign.mark for _, sign in marks}) > 1
    return has_choice and sum(not marked.isdisjoint(row.cells) for row in rows) > 1


def _may_be_styled(table: _Table, is_rendered: bool) -> bool:
    """Whether it has empty cells that may be answers. Most tables have none, and cost no style sheet."""
    blank = [cell for cell in table.cells if cell.is_blank and not cell.unseen_words and not cell.sign()]
    if is_rendered:
        return bool(blank)
    has_answers = any(cell.sign() for cell in table.cells)
    suspects = [
        cell
        for cell in blank
        if not any(icon.element.tag in ("svg", "img") for icon in cell.icons)
        and (cell.icons or not has_answers)
        and (cell.icons or cell.element.attr("class"))
        and (table.rows or _follows_label(cell.element))
    ]
    if table.rows:
        # Pages have many runs of boxes with empty ones among them.
        suspects = [cell for cell in suspects if len(cell.parts()) <= _MOST_ICON_PARTS]
        if len(suspects) < max(_FEWEST_GRID_ICONS, len(table.cells) / 3):
            return False
    return len(suspects) > 1 and _tell_rows_apart(suspects, table)


def _tell_rows_apart(suspects: list[Cell], table: _Table) -> bool:
    """An ornament is the same in each row, and a cell that is merely empty has the classes of the full ones."""
    if table.rows:
        rows = [row.cells for row in table.rows if len(row.cells) > 1]
    else:
        boxes = {parent_of(cell.element): None for cell in suspects}
        boxes |= {beside: None for box in boxes if box for beside in (previous_element(box), next_element(box))}
        rows = [child_elements(box) for box in boxes if box]
    elements = {cell.element for cell in suspects}
    for column in zip_longest(*rows):
        looks = {_look_of(cell) for cell in column if cell in elements}
        others = {_look_of(cell) for cell in column if cell and cell not in elements and not _is_heading(cell, rows)}
        if len(looks - others) > 1 or (looks - others and others):
            return True
    return False


def _look_of(cell: Element) -> tuple[str | None, ...]:
    parts = islice(cell.iter_elements(include_self=True), _MOST_SIBLINGS)
    return tuple(value for part in parts for value in (part.tag, part.attr("class"), _picture_in(part)))


def _picture_in(part: Element) -> str | None:
    return style if "url(" in (style := part.attr("style") or "") else None


def _is_heading(cell: Element, rows: list[list[Element]]) -> bool:
    return cell.tag == "th" or (cell.tag != "td" and cell in rows[0] and bool(cell.text.strip()))


def _follows_label(cell: Element) -> bool:
    return any(sibling.text.strip() for sibling in islice(cell.previous_siblings, _MOST_SIBLINGS))


def _read_styles(document: Document, source: Source, tables: list[_Table]) -> tuple[str, ...]:
    """Give the cells the icons that style sheets draw, and return the sheets to fetch if some stay empty."""
    from crawlproject.page.restoring.marks.sheets import Sheets
    from crawlproject.page.restoring.marks.styled import StyleReader

    sheets = Sheets(document, source)
    cells = [cell for table in tables for cell in table.cells if not cell.words]
    reader = StyleReader(sheets.styles_of({part for cell in cells for part in cell.parts()}), sheets.rules)
    for cell in cells:
        # A cell itself may be hidden only until its tab or its screen size is chosen.
        hidden = [part for part in cell.parts()[1:] if reader.is_hidden(part)]
        unseen = {each for part in hidden for each in part.iter_elements(include_self=True)}
        drawn = [icon for part in cell.parts() if part not in unseen and (icon := reader.read(part))]
        cell.icons = [icon for icon in cell.icons if icon.element not in unseen and not (drawn and _is_mute(icon))]
        cell.icons += drawn
    return tuple(sheets.missing) if any(_may_be_styled(table, source.is_rendered) for table in tables) else ()


def _is_mute(icon: Icon) -> bool:
    return not (icon.signs or icon.answer)


def _marks(cells: list[Cell]) -> list[tuple[Cell, Sign]]:
    signed = [(cell, sign) for cell in cells if (sign := cell.sign())] or _by_color(cells)
    signed = _without_dimmed_ticks(_without_column_names(signed))
    if not any(sign is Sign.TICK for _, sign in signed):
        signed = [(cell, sign) for cell, sign in signed if sign is Sign.CROSS]
    # Beside words, ticks are mere bullets unless there are crosses too.
    has_crosses = any(sign is not Sign.TICK for _, sign in signed)
    return [(cell, sign) for cell, sign in signed if (has_crosses or not cell.words) and not _says_it_already(cell)]


def _by_color(cells: list[Cell]) -> list[tuple[Cell, Sign]]:
    """Where a table has dots, or icons that cannot be read, in green and red and in no other colour."""
    lone = [cell for cell in cells if len(cell.icons) == 1 and cell.is_blank and not cell.unseen_words]
    drawn = [cell for cell in lone if cell.icons[0].element.tag == "svg"]
    if any(cell.icons[0].shape == "other" or cell.icons[0].remark or _is_trend(cell) for cell in drawn):
        return []
    colors = [cell.color() for cell in drawn]
    if set(colors) != {"green", "red"}:
        return []
    return [(cell, Sign.TICK if color == "green" else Sign.CROSS) for cell, color in zip(drawn, colors, strict=True)]


def _is_trend(cell: Cell) -> bool:
    markup = cell.icons[0].element.html.lower()
    return any(word in markup for word in _TRENDS)


def _without_column_names(signed: list[tuple[Cell, Sign]]) -> list[tuple[Cell, Sign]]:
    """An empty `<td class="check">` is no tick if others of that class have something in them."""
    only_named = [cell for cell, _ in signed if not any(icon.signs or icon.answer for icon in cell.icons)]
    table = only_named[0].element.closest(_TABLE) if only_named else None
    if table is None:
        return signed
    blank = {cell.element for cell in only_named}
    filled = {
        name
        for row in table.select(f":scope>*>:is({_ROW}),:scope>:is({_ROW})")
        for element in row
        if type(element) is Element and element not in blank and not element.matches(":empty")
        for name in (element.attr("class") or "").split()
    }
    doubtful = {
        cell.element
        for cell in only_named
        if any(name in filled and sign_in_name(name) for name in (cell.element.attr("class") or "").split())
    }
    return [(cell, sign) for cell, sign in signed if cell.element not in doubtful]


def _without_dimmed_ticks(signed: list[tuple[Cell, Sign]]) -> list[tuple[Cell, Sign]]:
    """Some tables draw what a plan lacks as the same tick in gray."""
    colors = {cell.element: cell.color() for cell, sign in signed if sign is Sign.TICK}
    if set(colors.values()) == {"gray"} or any(sign is not Sign.TICK for _, sign in signed):
        return signed
    return [
        (cell, sign)
        for cell, sign in signed
        if colors[cell.element] != "gray" or any(icon.answer for icon in cell.icons)
    ]


def _says_it_already(cell: Cell) -> bool:
    is_checkbox = any(icon.element.tag == "input" and icon.element.closest("li") for icon in cell.icons)
    return is_checkbox or any(answer_in_label(words) for words in (cell.words, cell.unseen_words) if words)


def _write(cell: Cell, sign: Sign) -> None:
    """The icons stay in the tree, for selectors."""
    icons = [icon for icon in cell.icons if icon.signs or icon.answer]
    # The label of a picture that is left out must not go with it.
    remarks = [icon.remark for icon in icons if icon.remark and icon.element.tag in ("svg", "img")]
    for icon in icons:
        if icon.element.tag == "img":
            icon.element.attrs[REPLACED_PICTURE] = ""
        elif icon.element.tag != "svg" and icon.element not in cell.boxes:
            icon.element.clear()
    if cell.words:
        for icon in icons:
            icon.element.insert_before(Text(f" {sign.mark} "))
    else:
        cell.element.insert(0, Text(" ".join([sign.mark, *remarks[:1], ""])))
