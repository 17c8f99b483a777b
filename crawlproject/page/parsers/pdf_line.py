"""A line of a PDF's text, with what is known of its place and font."""

from __future__ import annotations

import re
from typing import NamedTuple

# The dots that lead from an entry to its page number.
LEADER = re.compile(r"(?: ?\.){5,} ?")
# The width of a character in a monospaced font, as a share of the font's size. Other fonts are narrower.
CHARACTER_WIDTH = 0.55


class LinePiece(NamedTuple):
    text: str
    left: float
    right: float


class Line(NamedTuple):
    text: str
    left: float
    right: float
    # These differ where a hyphenated word joins two lines.
    first_baseline: float
    last_baseline: float
    size: float
    is_bold: bool
    is_monospaced: bool
    links: list[tuple[str, str]]
    # The text between wide gaps. Measured only on a page that may have a table.
    pieces: tuple[LinePiece, ...] = ()
