"""Try pages that are not wanted themselves but may list wanted ones, and stop when that keeps failing."""

from __future__ import annotations

import heapq
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

from crawlproject.site.outline.hubs import link_kind
from crawlproject.site.outline.nodes import Node

_PROVEN = 2
_LARGEST_BATCH = 8


@dataclass(slots=True)
class _Kind:
    """The unopened links of one kind, the best first. Of its probes: the successes, and the failures since the last."""

    queue: list[tuple[float, int, Node]] = field(default_factory=list)
    successes: int = 0
    failures: int = 0

    def best(self, tries_items: bool) -> float | None:
        while self.queue and ((node := self.queue[0][2]).is_opened or (node.seems_an_item and not tries_items)):
            heapq.heappop(self.queue)
        return 1.5 * min(self.successes, 2) - 0.7 * self.failures - self.queue[0][0] if self.queue else None


class Probes:
    def __init__(self) -> None:
        self._kinds: dict[object, _Kind] = defaultdict(_Kind)
        self._order = count()
        self._under_way: dict[Node, _Kind] = {}
        self._failures = 0

    def offer(self, node: Node, score: float) -> None:
        heapq.heappush(self._kinds[link_kind(node)].queue, (-score, next(self._order), node))

    def reward(self, node: Node) -> None:
        """The page showed something new. So did the probe that led to it."""
        for each in (node, node.first_page, node.found_on):
            if each and (
                kind := self._under_way.pop(each, None) or (self._kinds[link_kind(each)] if each is node else None)
            ):
                kind.successes, kind.failures, self._failures = kind.successes + 1, 0, 0

    def next_pages(self, patience: int, tries_items: bool) -> list[Node]:
        """Each counts as a failure until it is rewarded. A kind that keeps succeeding is opened in growing batches."""
        chosen = []
        for kind in self._kinds.values():
            if kind.successes >= _PROVEN and kind.failures < 2 + kind.successes // 2:
                chosen += [self._take(kind) for _ in range(kind.successes) if kind.best(tries_items) is not None]
        for _ in range(0 if chosen else min(patience - self._failures, 1 + self._failures // 2, _LARGEST_BATCH)):
            scored = [(score, kind) for kind in self._kinds.values() if (score := kind.best(tries_items)) is not None]
            if scored:
                chosen.append(self._take(max(scored, key=lambda pair: pair[0])[1]))
                self._failures += 1
        return chosen

    def _take(self, kind: _Kind) -> Node:
        node = heapq.heappop(kind.queue)[2]
        node.is_opened, self._under_way[node] = True, kind
        kind.failures += 1
        return node
