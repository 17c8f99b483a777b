"""The colour of an icon, as far as its attributes and class names show it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from colorsys import rgb_to_hls
from typing import Literal

from turbohtml import Element

Color = Literal["green", "red", "gray", "other"]

_NAMES: dict[Color, str] = {
    "green": "green|emerald|lime|success|positive",
    "red": "red|rose|crimson|danger|error|destructive|negative",
    "gray": "gr[ae]y|slate|zinc|neutral|stone|silver|muted|faded|opacity-[1-5]0",
    "other": "yellow|amber|orange|warning|blue|indigo|purple|violet|teal|primary",
}
_NAME = re.compile(
    "(?<![a-z])(?:light|dark)?(?:{})(?![a-z])".format("|".join(f"(?P<{key}>{names})" for key, names in _NAMES.items()))
)
_CODE = re.compile(r"#([\da-f]{6}|[\da-f]{3})\b|rgba?\(\s*(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})")
_PAINTS = ("fill", "stroke", "color", "style", "class")
_LONGEST_PAINT = 500


def color_of(elements: list[Element]) -> Color | None:
    """Of an icon's parts. Black and white are no colour, and gray gives way to any."""
    return color_named(paint for element in elements for paint in map(element.attr, _PAINTS) if paint)


def color_named(paints: Iterable[str]) -> Color | None:
    found: set[Color | None] = set()
    for paint in paints:
        # Such a class holds only on hover, or in the dark theme.
        paint = re.sub(r"\b(?:hover|focus|dark):\S+", "", paint[:_LONGEST_PAINT].lower().replace("%23", "#"))
        found.update(color for name in _NAME.finditer(paint) for color in _NAMES if name[color])
        found.update(map(_color_in, _CODE.finditer(paint)))
    hues = found - {None, "gray"}
    return "other" if len(hues) > 1 else hues.pop() if hues else "gray" if "gray" in found else None


def _color_in(code: re.Match[str]) -> Color | None:
    digits = code[1] and (code[1] if len(code[1]) == 6 else "".join(digit * 2 for digit in code[1]))
    channels = bytes.fromhex(digits) if digits else [min(255, int(number)) for number in code.groups()[1:]]
    hue, lightness, _ = rgb_to_hls(*(channel / 255 for channel in channels))
    if max(channels) - min(channels) < 40:
        return "gray" if 0.35 < lightness < 0.93 else None
    return "green" if 75 < hue * 360 < 170 else "red" if not 15 < hue * 360 < 340 else "other"
