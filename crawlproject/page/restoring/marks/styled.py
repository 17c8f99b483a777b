"""Read the tick or cross that a style sheet draws on an element: a character, a picture, or two borders."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from math import atan2, degrees

from turbohtml import Element

from crawlproject.page.restoring.marks.icons import Icon, sign_in_glyph, sign_in_picture
from crawlproject.page.restoring.marks.names import Sign, answer_in_label, sign_in_name
from crawlproject.page.restoring.marks.sheets import Style, StyleRule

Properties = dict[str, str]

_ESCAPE = re.compile(r"\\(?:([\da-fA-F]{1,6})\s?|(.))")
# After a slash comes the text for screen readers.
_CONTENT = re.compile(r"""\s*+(["'])((?:\\.|(?!\1)[^\\])*+)\1\s*+(?:/.*)?""")
_URL = re.compile(r"""url\(\s*+(?:"((?:\\.|[^"\\])*+)"|'((?:\\.|[^'\\])*+)'|([^)]*+))""")
_PIXELS = re.compile(r"(?<![\w.#(-])(\d*\.?\d+)(px|r?em)\b|(?<!\S)(?:0|none)(?!\S)")
_ANGLE = re.compile(r"(-?\d+(?:\.\d+)?)deg")
_MATRIX = re.compile(r"matrix\((-?\d+(?:\.\d+)?), (-?\d+(?:\.\d+)?),")
_MIRRORED = re.compile(r"(?:scale[XY]?\([^)]*-|rotate[XY]|skew)", re.IGNORECASE)
_SIDES = ("top", "right", "bottom", "left")
_TRANSPARENT = re.compile(r"transparent|#0000(?:0000)?$|rgba\([^)]*[, /]0\)")
_FAINT = 0.6


class StyleReader:
    def __init__(self, styles: dict[Element, Style], rules: Iterable[StyleRule]) -> None:
        self._styles = styles
        self._rules = rules

    def is_hidden(self, element: Element) -> bool:
        return _is_hidden(self._styles.get(element, {}).get("self", {}))

    def read(self, element: Element) -> Icon | None:
        """None if nothing is drawn that is known."""
        style = self._styles.get(element, {})
        own = style.get("self", {})
        inherited = {name: own[name] for name in ("color", "font-family") if name in own}
        boxes = [own | {"content": ""}]
        for name in ("before", "after"):
            if style.get(name, {}).get("content", "none") not in ("none", "normal"):
                boxes.append(inherited | style[name])
        signed = [(box, sign) for box in boxes if not _is_hidden(box) and (sign := self._sign_in(box))]
        if not signed:
            return None
        paint = "gray" if min(_opacity(own), _opacity(signed[0][0])) < _FAINT else _paint(signed[0][0])
        return Icon(element, {sign for _, sign in signed}, paint=paint)

    def _sign_in(self, box: Properties) -> Sign | None:
        if _turn(box) != 0:
            return Sign.TICK if _is_tick_of_borders(box) else None
        if text := _text_of(box["content"]):
            if _TRANSPARENT.match(box.get("color", "")):
                return None
            if text in "xX":
                return Sign.LIKELY_CROSS if "font-family" not in box or "icon" not in box["font-family"] else None
            return answer_in_label(text) or sign_in_glyph(text, box.get("font-family", "")) or self._glyphs.get(text)
        for name in ("content", "mask-image", "background-image"):
            if len(urls := _URL.findall(box.get(name, ""))) == 1:
                return sign_in_picture(_unescaped("".join(urls[0])).strip())
        return None

    @cached_property
    def _glyphs(self) -> dict[str, Sign | None]:
        """A site's own icon font comes with a class that names each glyph, as in `.icon-check::before`."""
        signs: defaultdict[str, set[Sign | None]] = defaultdict(set)
        for rule in self._rules:
            if re.fullmatch(r"\.[a-z]+-[\w-]+", rule.selector):
                for text in (_text_of(value) for name, value, _ in rule.declarations if name == "content"):
                    if len(text) == 1 and "\ue000" <= text <= "\uf8ff":
                        signs[text].add(sign_in_name(rule.selector[1:]))
        return {text: found.pop() for text, found in signs.items() if len(found) == 1}


def _is_hidden(box: Properties) -> bool:
    is_shrunk = box.get("transform", "").startswith(("scale(0)", "matrix(0, 0, 0, 0,"))
    return box.get("display") == "none" or box.get("visibility") == "hidden" or not _opacity(box) or is_shrunk


def _opacity(box: Properties) -> float:
    number = re.fullmatch(r"(\d*\.?\d+)(%?)", box.get("opacity", ""))
    return float(number[1]) / (100 if number[2] else 1) if number else 1.0


def _paint(box: Properties) -> str:
    """What gives the mark its colour."""
    if _text_of(box["content"]):
        return box.get("color", "")
    if "url(" in box.get("mask-image", ""):
        return box.get("background-color", "") or box.get("background-image", "")
    return box.get("border-bottom", "") or box.get("border", "") if _turn(box) else box.get("background-image", "")


def _text_of(content: str) -> str:
    string = _CONTENT.fullmatch(content)
    return _unescaped(string[2]).strip().rstrip("\ufe0e\ufe0f") if string else ""


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[2] or chr(min(int(escape[1], 16), 0x10FFFF)), text)


def _turn(box: Properties) -> int | None:
    """In degrees clockwise. None if the box is mirrored too."""
    transform = box.get("transform", "")
    if _MIRRORED.search(transform):
        return None
    angle = sum(map(float, _ANGLE.findall(f"{transform} {box.get('rotate', '')}")))
    if matrix := _MATRIX.match(transform):
        angle += degrees(atan2(float(matrix[2]), float(matrix[1])))
    return round(angle % 360) if abs(angle) < 3600 else None


def _is_tick_of_borders(box: Properties) -> bool:
    """An L that is turned to stand on its corner, with the longer arm on the right. With equal arms it is a chevron."""
    widths = dict.fromkeys(_SIDES, 0.0)
    for name, value in box.items():
        if name == "border-width" and 0 < len(lengths := _lengths(value)) <= len(_SIDES):
            top, right, bottom = (*lengths, *lengths, *lengths)[:3]
            widths = dict(zip(_SIDES, (top, right, bottom, (*lengths, right, right, right)[3]), strict=True))
        elif name.startswith("border"):
            widths |= {side: [*_lengths(value), 3.0][0] for side in _SIDES if name == "border" or side in name}
    drawn, turn = {side for side, width in widths.items() if width}, _turn(box) or 0
    width, height = ([*_lengths(box.get(name, "")), 0.0][0] for name in ("width", "height"))
    if drawn == {"right", "bottom"} and 30 <= turn <= 55:
        return height > 1.3 * width > 0
    return drawn == {"left", "bottom"} and 305 <= turn <= 330 and width > 1.3 * height > 0


def _lengths(value: str) -> list[float]:
    value = re.sub(r"\([^)]*\)", "", value)
    return [float(number or 0) * (1 if unit == "px" else 16) for number, unit in _PIXELS.findall(value)]
