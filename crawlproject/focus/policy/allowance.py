"""Spend the last of `max_pages` on the pages that are likeliest to be wanted."""

from __future__ import annotations

from collections.abc import Callable

from crawlproject.focus.matching.page_features import WANTED
from crawlproject.site.outline.facts import PLACE_RANKS
from crawlproject.site.outline.nodes import Node


class Allowance:
    """Once half of the pages are spent, the rest are let out a few at a time, so that each round can use what the last
    has shown. `room` gives the number of pages that may still be opened."""

    def __init__(self, max_pages: int, room: Callable[[], int]) -> None:
        self.max_pages = max_pages
        self._room = room
        self._held: list[Node] = []
        self.is_short = False

    @property
    def is_spent(self) -> bool:
        return self._room() <= 0

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def let_out(self, nodes: list[Node]) -> list[Node]:
        """A page that was read costs nothing to read again."""
        unread = [node for node in nodes if node.page is None]
        self.is_short |= self._room() - len(unread) < self.max_pages / 2
        if not self.is_short:
            return nodes
        self._held += unread
        return [node for node in nodes if node.page]

    def next_pages(self, chance: Callable[[Node], float]) -> list[Node]:
        """With no room left, all of them, so that the job says which pages it did not reach."""
        chances = {node: chance(node) for node in self._held}
        # Among equals, the entries of a listing are results more often than those of a menu.
        held = sorted(chances, key=lambda node: (-round(chances[node], 1), -PLACE_RANKS[node.link.place]))
        room = self._room()
        likely = sum(each >= WANTED for each in chances.values())
        count = len(held) if room <= 0 else min(room, likely or 1 + room // 8)
        self._held = held[count:]
        return held[:count]
