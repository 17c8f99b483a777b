"""Two versions of a text, with the changed words marked and long stretches between them left out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

_TOKEN = re.compile(r"\n|\w{1,40}[ \t]*|[^\n][ \t]*")
# Characters that are shown on each side of a change, and at each end of a long one.
_CONTEXT = 80
_LONGEST_CHANGE = 1000
# Past this many tokens between the first change and the last, all of them are marked.
_MOST_TOKENS = 10_000


class DiffPiece(NamedTuple):
    text: str
    is_changed: bool


class DiffLine(NamedTuple):
    # "+", "-", " ", or "@" between two places.
    sign: str
    pieces: list[DiffPiece]


def marked(before: str, after: str) -> tuple[list[DiffPiece], list[DiffPiece]]:
    old, new = _compared(before, after)
    return _shortened(old), _shortened(new)


def diff_lines(unified: str, most: int) -> tuple[list[DiffLine], int]:
    """The first lines of a unified diff, and how many more it has."""
    # The first three name the two versions and the first place.
    given = unified.rstrip("\n").split("\n")[3:]
    lines: list[DiffLine] = []
    for is_edit, group in groupby(given, key=lambda line: line[:1] in ("+", "-")):
        if len(lines) >= most:
            break
        block = list(group)
        if not is_edit:
            lines += [DiffLine(line[:1] or " ", [DiffPiece(_cut(line[1:], _CONTEXT), False)]) for line in block]
            continue
        sides = {sign: [line[1:] for line in block if line[0] == sign] for sign in "-+"}
        # Where much is replaced, both versions get their share of the room.
        room = max(1, (most - len(lines)) // sum(map(bool, sides.values())))
        for (sign, own), pieces in zip(sides.items(), _compared(*map("\n".join, sides.values())), strict=True):
            lines += [DiffLine(sign, _shortened(line)) for line in list(_by_line(pieces))[: min(room, len(own))]]
    return lines, len(given) - len(lines)


def _compared(before: str, after: str) -> tuple[list[DiffPiece], list[DiffPiece]]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    head = _same_start(old, new)
    tail = _same_start(old[head:][::-1], new[head:][::-1])
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    same = SequenceMatcher(None, *middles).get_matching_blocks() if max(map(len, middles)) <= _MOST_TOKENS else []
    blocks = [(0, 0, head), *((head + a, head + b, size) for a, b, size in same if size)]
    blocks.append((len(old) - tail, len(new) - tail, tail))
    return _pieces(old, [(a, size) for a, _, size in blocks]), _pieces(new, [(b, size) for _, b, size in blocks])


def _same_start(old: list[str], new: list[str]) -> int:
    differing = (index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _pieces(tokens: list[str], unchanged: list[tuple[int, int]]) -> list[DiffPiece]:
    """`unchanged` has the start and size of each such stretch. Each is a piece, even with nothing between them."""
    pieces, end = [], 0
    for start, size in unchanged:
        pieces += [DiffPiece("".join(tokens[end:start]), True), DiffPiece("".join(tokens[start : start + size]), False)]
        end = start + size
    return [piece for piece in pieces if piece.text]


def _by_line(pieces: list[DiffPiece]) -> Iterator[list[DiffPiece]]:
    line: list[DiffPiece] = []
    for text, is_changed in pieces:
        for number, part in enumerate(text.split("\n")):
            if number:
                yield line
                line = []
            line += [DiffPiece(part, is_changed)] if part else []
    yield line


def _shortened(pieces: list[DiffPiece]) -> list[DiffPiece]:
    return [
        DiffPiece(_cut(text, _LONGEST_CHANGE if is_changed else _CONTEXT), is_changed) for text, is_changed in pieces
    ]


def _cut(text: str, ends: int) -> str:
    """Its two ends, less any word that would be cut in two."""
    if len(text) <= 2 * ends + 20:
        return text
    start, end = re.sub(r"\s+\S{0,20}\Z", "", text[:ends]), re.sub(r"^\S{0,20}\s+", "", text[-ends:])
    return f"{start} … {end}"
