"""Give pages the link texts and titles that name them."""

from __future__ import annotations

from crawlproject.site.outline.nodes import Node

_MOST_LABELS = 4
_PAGES_OF_A_GENERIC_LABEL = 3


class Labels:
    """A text that stands for several pages, such as "Next" or the site's name, names none of them."""

    def __init__(self) -> None:
        # Pages whose addresses end alike count as one, as they may be versions or translations.
        self._named: dict[str, dict[str, list[Node]]] = {}
        self._generic: set[str] = set()

    def add(self, node: Node, text: str, is_title: bool = False) -> bool:
        """Whether it is new."""
        if (
            not text
            or text in node.labels
            or text in self._generic
            or (len(node.labels) >= _MOST_LABELS and not is_title)
        ):
            return False
        named = self._named.setdefault(text, {})
        named.setdefault(node.address.name, []).append(node)
        node.labels.append(text)
        if len(named) >= _PAGES_OF_A_GENERIC_LABEL:
            self._generic.add(text)
            for each in (each for nodes in self._named.pop(text).values() for each in nodes):
                each.labels.remove(text)
        return True
