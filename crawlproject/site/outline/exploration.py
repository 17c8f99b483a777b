"""Choose the few pages that show most of a site's outline, when nothing in particular is looked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from heapq import nlargest

from crawlproject.site.outline.hubs import hub_score, peer_groups
from crawlproject.site.outline.nodes import Node, Section
from crawlproject.site.outline.outline import SiteOutline

_HUBS, _SAMPLES = 3, 2
# The rounds grow by their first size with each this many pages.
_PAGES_TO_GROW = 40
_CANDIDATES, _MOST_LISTED = 2000, 1000
_FEWEST_OF_A_TEMPLATE = 3
_COST_OF_A_PEER, _COST_OF_ANOTHER_EDITION = 0.4, 5


class Exploration:
    """Each round has the likeliest hubs, and a page of each of the largest templates that have no kind yet.

    The order does not depend on a limit, so a job that is resumed with a higher one reads the same pages first.
    """

    def __init__(self, outline: SiteOutline, may_open: Callable[[Node], bool]) -> None:
        self._outline = outline
        self._may_open = may_open
        self._scores: dict[Node, float] = {}
        self._peers_opened: Counter[object] = Counter()
        self._sampled: set[tuple[Section, bool]] = set()
        self._listed: Counter[Section | None] = Counter()
        self._opened = 0

    def consider(self, changed: Iterable[Node]) -> None:
        """Take note of nodes that are new or better known."""
        for node in changed:
            # Each round looks at all of them, and part of a large sitemap's template stands for the rest.
            is_listed = node.link.place == "sitemap" and node.is_leaf
            self._listed[node.template] += is_listed
            if not node.is_opened and not (is_listed and self._listed[node.template] > _MOST_LISTED):
                self._scores[node] = hub_score(node)

    def next_pages(self) -> list[Node]:
        """Empty once no page is left that may be opened."""
        unread = {node: score for node, score in self._scores.items() if not node.is_opened and self._may_open(node)}
        others = {node for node in unread if not self._outline.editions.admits(node, (), ())}
        unread |= {node: unread[node] - _COST_OF_ANOTHER_EDITION for node in others}
        growth = 1 + self._opened // _PAGES_TO_GROW
        hubs = self._open_hubs(unread, _HUBS * growth)
        return hubs + self._open_samples([node for node in unread if node not in others], _SAMPLES * growth)

    def _open_hubs(self, unread: dict[Node, float], count: int) -> list[Node]:
        peers = {node: peer_groups(node) for node in nlargest(_CANDIDATES, unread, key=unread.__getitem__)}

        def promise(node: Node) -> float:
            return unread[node] - _COST_OF_A_PEER * sum(self._peers_opened[group] for group in peers[node])

        chosen: list[Node] = []
        while peers and len(chosen) < count:
            chosen.append(self._open(max(peers, key=promise)))
            del peers[chosen[-1]]
        return chosen

    def _open_samples(self, unread: list[Node], count: int) -> list[Node]:
        """A template's files and its folders are sampled apart, and its hubs say nothing of its other pages."""
        families: dict[tuple[Section, bool], list[Node]] = {}
        for node in filter(_is_typical, unread):
            for section in node.sections if not node.is_opened else ():
                if section.source == "template":
                    families.setdefault((section, node.address.is_folder), []).append(node)
        chosen: list[Node] = []
        for (section, is_folder), nodes in sorted(families.items(), key=lambda family: -len(family[1])):
            if len(chosen) == count or len(nodes) < _FEWEST_OF_A_TEMPLATE:
                break
            nodes = [node for node in nodes if not node.is_opened]
            read = (node for node in section.members if node.page and node.address.is_folder == is_folder)
            has_kind = any(_is_typical(node) and not node.entries for node in read)
            if nodes and not has_kind and (section, is_folder) not in self._sampled:
                self._sampled.add((section, is_folder))
                chosen.append(self._open(nodes[len(nodes) // 2]))
        return chosen

    def _open(self, node: Node) -> Node:
        node.is_opened = True
        self._opened += 1
        self._peers_opened.update(peer_groups(node))
        return node


def _is_typical(node: Node) -> bool:
    return node.first_page is None and not any(section.source == "folder" for section in node.headed)
