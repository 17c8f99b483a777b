"""Read one cell: its icons, the words beside them, and the sign that they agree on."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from turbohtml import Element, Node, Text

from crawlproject.page.restoring.marks import SYMBOL_FONT
from crawlproject.page.restoring.marks.colors import Color, color_named, color_of
from crawlproject.page.restoring.marks.icons import LIGATURE, Icon, IconReader
from crawlproject.page.restoring.marks.names import Sign, answer_in_label, signs_in_classes

# A cell with more than this holds a text or a layout, and not an answer.
_MOST_NODES = 40
_NOT_SHOWN = (
    "script,style,template,noscript,[hidden],[style*='display:none'],[style*='display: none'],"
    "[style*='visibility:hidden'],[style*='visibility: hidden'],.invisible,.opacity-0,.w-condition-invisible,.ng-hide,"
    ".hidden:not([class*=':block'],[class*=':inline'],[class*=':flex']),.d-none:not([class*=-block],[class*=-inline])"
)
_FOR_SCREEN_READERS = (
    "[class*=sr-only],[class*=visually-hidden i],[class*=visuallyhidden i],[class*=screen-reader],.show-for-sr"
)
# An icon in one of these does something, and says nothing.
_CONTROL = "a[href],button,select,textarea,summary,[role=button],[onclick],input"
_FIXED_CHECKBOX = "input[type=checkbox i]:is([disabled],[readonly],[aria-disabled=true],[onclick*='return false'])"
_SWITCHED_OFF = re.compile(r"(?<![^\s_-])(?:disabled?|inactive|off|empty|partial(?:ly)?|half)(?![^\s_-])")


@dataclass(slots=True)
class Cell:
    element: Element
    icons: list[Icon] = field(default_factory=list)
    # The cell and the elements in it that are neither icons nor controls.
    boxes: list[Element] = field(default_factory=list)
    words: str = ""
    # Those that only a screen reader says.
    unseen_words: str = ""
    has_control: bool = False

    @property
    def is_blank(self) -> bool:
        return not (self.words or self.has_control or any(icon.signs or icon.answer for icon in self.icons))

    def sign(self) -> Sign | None:
        """None unless all that the cell shows agrees."""
        signs = {icon.answer for icon in self.icons if icon.answer}
        if not signs and not self.words:
            labels = [box.attr("aria-label") or box.attr("title") or "" for box in self.boxes]
            signs = {sign for label in labels if label and (sign := answer_in_label(label))}
        if not signs:
            signs = {sign for icon in self.icons for sign in icon.signs}
            if not self.words and not self.has_control:
                around = {sign for box in self.boxes for sign in signs_in_classes(box.attr("class"))}
                # A box around a cross may be called "check", after its column.
                signs |= around - {Sign.TICK} if signs else set() if self._draws_something() else around
            if Sign.TICK in signs and any(_SWITCHED_OFF.search(each.attr("class") or "") for each in self.parts()):
                return None
        if Sign.TICK in signs:
            return Sign.TICK if len(signs) == 1 else None
        return Sign.CROSS if Sign.CROSS in signs else Sign.LIKELY_CROSS if signs else None

    def color(self) -> Color | None:
        """That of the icons, or else the one that they inherit."""
        drawn = [part for icon in self.icons for part in icon.element.iter_elements(include_self=True)]
        styled = color_named(icon.paint for icon in self.icons)
        return styled or color_of(drawn[:_MOST_NODES]) or color_of(self.boxes[1:])

    def _draws_something(self) -> bool:
        return any(icon.element.tag in ("svg", "img") or icon.element.attr("class") for icon in self.icons)

    def parts(self) -> list[Element]:
        return [*self.boxes, *(icon.element for icon in self.icons)]


def read_cell(element: Element, reader: IconReader) -> Cell | None:
    """None for a cell that holds too much."""
    cell = Cell(element, boxes=[element])
    pending: list[Node] = [*reversed(element.children)]
    count = 0
    while pending:
        node = pending.pop()
        if (count := count + 1) > _MOST_NODES:
            return None
        if type(node) is Text:
            cell.words += node.data.strip()
        elif type(node) is not Element or node.tag == "br" or node.matches(_NOT_SHOWN):
            continue
        elif node.tag == "table":
            return None
        elif node.matches(_FIXED_CHECKBOX):
            cell.icons.append(reader.read(node))
        elif node.matches(_CONTROL):
            cell.has_control = True
            cell.words += next(node.stripped_strings, "") if node.tag == "a" else ""
        elif node.matches(_FOR_SCREEN_READERS):
            cell.unseen_words += node.text
        elif _is_icon(node):
            cell.icons.append(reader.read(node))
        else:
            cell.boxes.append(node)
            pending += reversed(node.children)
    return cell


def _is_icon(element: Element) -> bool:
    return element.matches(f"svg,img,:empty,:is({LIGATURE},{SYMBOL_FONT}):not(:has(>*))")
