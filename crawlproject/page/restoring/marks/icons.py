"""Read one icon: what its label, its names and its shape say that it is."""

from __future__ import annotations

import base64
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

import turbohtml
from turbohtml import Document, Element

from crawlproject.page.restoring.marks.names import (
    Sign,
    answer_in_label,
    sign_in_file_name,
    sign_in_name,
    signs_in_classes,
)
from crawlproject.page.restoring.marks.shapes import LONGEST_DRAWING, Shape, shape_of
from crawlproject.text.formatting import one_line


def _glyphs(ticks: str, crosses: str) -> dict[str, Sign]:
    return dict.fromkeys(ticks, Sign.TICK) | dict.fromkeys(crosses, Sign.LIKELY_CROSS)


LIGATURE = "mat-icon,md-icon,[class*=material-icon],[class*=material-symbol],.google-symbols"
_NAMING_ATTRIBUTES = ("data-icon", "data-feather", "data-lucide", "data-testid", "icon", "name", "fonticon")
_SOURCES = ("data-src", "data-lazy-src", "src")
# Material's code points, which stand in the place of its names, and the letters that Wingdings draws as marks.
_MATERIAL = _glyphs("\ue5ca\ue876\ue86c", "\ue5cd\ue14c\ue5c9")
_WINGDINGS = dict.fromkeys("üþ\uf0fc\uf0fe", Sign.TICK) | dict.fromkeys("ûý\uf0fb\uf0fd", Sign.CROSS)
_GLYPHS = {
    "material": _MATERIAL,
    "wingdings": _WINGDINGS,
    "awesome": _glyphs("\uf00c\uf058\uf05d\uf14a\uf046", "\uf00d\uf057\uf05c"),
    "bootstrap-icons": _glyphs("\uf26e\uf26a\uf26b\uf270\uf272\uf633", "\uf62a\uf622\uf623\uf659"),
    "dashicons": _glyphs("\uf147\uf12a", "\uf158\uf335\uf153"),
    "glyphicons halflings": _glyphs("\ue013\ue084\ue089", "\ue014\ue083\ue088"),
}
_SIGN_OF_SHAPE = {"tick": Sign.TICK, "cross": Sign.LIKELY_CROSS}
# Drawing programs leave such titles, which say nothing to a reader.
_NAMES_A_DRAWING = re.compile(
    r"(?<![a-z])(?:group|shape|path|artboard|layer|vector|frame|icon|asset|untitled|image|check(?:mark)?|tick)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_TURNED = "[class*=rotate],[style*=rotate]"


class Icon(NamedTuple):
    element: Element
    signs: set[Sign]
    # What its label answers, which counts for more than what is drawn: a gray tick may be "Not included".
    answer: Sign | None = None
    # A label that says something else.
    remark: str = ""
    shape: Shape = "unknown"
    # The colour that a style sheet gives it.
    paint: str = ""


class IconReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._shapes_by_id: dict[str, Shape] = {}

    def read(self, element: Element) -> Icon:
        if element.tag == "input":
            is_checked = element.attr("checked") is not None
            return Icon(element, set(), Sign.TICK if is_checked else Sign.LIKELY_CROSS)
        label = _label_of(element)
        # "mdi:check" and "#icon-check" name a set or a file, and then the icon.
        names = [name.rpartition(":")[2] for name in map(element.attr, _NAMING_ATTRIBUTES) if name]
        signs = {
            sign_in_name(label),
            *(sign_in_name(f"icon-{name}") for name in names),
            *signs_in_classes(element.attr("class")),
        }
        shape: Shape = "unknown"
        if element.tag == "svg":
            use = element.select_one("use")
            target = (use and (use.attr("href") or use.attr("xlink:href"))) or ""
            signs.add(sign_in_name(target.rpartition("#")[2]))
            shape = self._shape_at(target) if use else _shape_in(element.html)
        elif element.tag == "img":
            source = next(filter(None, map(element.attr, _SOURCES)), "")
            if source.startswith("data:"):
                shape = _shape_in(_svg_in(source))
            else:
                signs.add(sign_in_file_name(source))
        elif text := element.text.strip():
            is_ligature = element.matches(LIGATURE)
            signs.add((_MATERIAL.get(text) or _sign_in_ligature(text)) if is_ligature else _WINGDINGS.get(text))
        if not element.matches(_TURNED):
            signs.add(_SIGN_OF_SHAPE.get(shape))
        answer = answer_in_label(label)
        remark = "" if answer or sign_in_name(label) or _NAMES_A_DRAWING.search(label) else label
        return Icon(element, {sign for sign in signs if sign}, answer, remark, shape)

    def _shape_at(self, target: str) -> Shape:
        if target not in self._shapes_by_id:
            drawing = self._drawings.get(target)
            self._shapes_by_id[target] = _shape_in(_as_svg(drawing)) if drawing else "unknown"
        return self._shapes_by_id[target]

    @cached_property
    def _drawings(self) -> dict[str, Element]:
        return {f"#{each.attr('id')}": each for each in self._document.select(":is(svg,symbol,g,path)[id]")}


def sign_in_glyph(text: str, font: str) -> Sign | None:
    """For a code point or a ligature of a well-known icon font. `font` is a CSS font list."""
    font = font.lower()
    if "material" in font and text.isascii():
        return _sign_in_ligature(text)
    return next((glyphs.get(text) for name, glyphs in _GLYPHS.items() if name in font), None)


def sign_in_picture(address: str) -> Sign | None:
    return (
        _SIGN_OF_SHAPE.get(_shape_in(_svg_in(address))) if address.startswith("data:") else sign_in_file_name(address)
    )


def _label_of(element: Element) -> str:
    title = element.select_one("title") if element.tag == "svg" else None
    label = element.attr("aria-label") or element.attr("alt") or element.attr("title") or (title and title.text)
    return one_line(label or "")


def _sign_in_ligature(name: str) -> Sign | None:
    # The empty box has "check" in its name too.
    return Sign.LIKELY_CROSS if name == "check_box_outline_blank" else sign_in_name(f"icon-{name}")


def _as_svg(drawing: Element) -> str:
    return f"<svg>{drawing.inner_html if drawing.tag in ('svg', 'symbol') else drawing.html}</svg>"


def _svg_in(data_url: str) -> str:
    kind, _, data = data_url[: 3 * LONGEST_DRAWING].partition(",")
    with suppress(ValueError):
        if kind.startswith("data:image/svg"):
            return base64.b64decode(data).decode() if kind.endswith(";base64") else unquote(data)
    return ""


def _shape_in(markup: str) -> Shape:
    return "other" if len(markup) > LONGEST_DRAWING else _known_shape(markup)


@lru_cache(maxsize=256)  # A site draws the same few icons in all its tables.
def _known_shape(markup: str) -> Shape:
    drawing = turbohtml.parse(markup, positions=False).select_one("svg")
    return shape_of(drawing) if drawing else "unknown"
