"""Which links are the entries of a listing or of a contents page, and which only look so."""

from __future__ import annotations

from collections import Counter, defaultdict

from crawlproject.site.outline.facts import LinkFacts, PageFacts
from crawlproject.site.outline.nodes import Node

_PAGES_OF_A_TEMPLATE = 3
_LINKS_OF_A_SIDEBAR, _LINKS_OF_A_MENU = 8, 60


def entries_of(node: Node, page: PageFacts, links: dict[Node, LinkFacts]) -> tuple[list[Node], bool]:
    """What the page lists, and whether those pages are surely its own parts or entries."""
    listed = [target for target, link in links.items() if link.place in ("list", "card") and target is not node]
    if page.is_listing and page.has_cards:
        # One such page among many that list nothing is more likely an item with related ones.
        kinds = node.template.kinds if node.template else Counter()
        is_sure = kinds.total() < 4 or 3 * kinds["listing"] > kinds.total() or node.link.place in ("menu", "paging")
        return [target for target in listed if links[target].is_main], is_sure
    own = node.address.segments
    beneath = [target for target in listed if own and target.address.segments[: len(own)] == own]
    if len(beneath) * 3 > len(listed):
        return beneath, True
    if contents := [target for target in listed if "toc" in links[target].markup]:
        return contents, True
    is_paged = any(link.place == "paging" for link in links.values())
    return (listed if page.is_listing else []), is_paged and node.link.place in ("menu", "paging", "unknown")


class RepeatedBlocks:
    """A block of links that other pages have at the same spot is boilerplate, whatever its class names."""

    def __init__(self) -> None:
        # By spot: the first page with links there, those links, and whether they were what it lists.
        self._blocks: dict[str, tuple[Node, set[str], bool]] = {}
        self._repeats: dict[str, int] = defaultdict(int)

    def in_context(
        self, node: Node, page: PageFacts, links: dict[str, LinkFacts]
    ) -> tuple[PageFacts, dict[str, LinkFacts]]:
        """A page's facts, corrected by what other pages have shown."""
        if repeated := self._repeated_spots(node, links):
            links = {
                url: LinkFacts("menu", link.spot, link.text, link.heading, markup=link.markup)
                if link.place in ("list", "card") and link.spot in repeated
                else link
                for url, link in links.items()
            }
        if not any(link.is_main for link in links.values()):
            page = page._replace(is_listing=False, has_cards=False)
        elif (first := node.first_page) and first.page and first.page.is_listing:
            # However few entries are left for it.
            page = page._replace(is_listing=True, has_cards=True)
        return page, links

    def _repeated_spots(self, node: Node, links: dict[str, LinkFacts]) -> set[str]:
        blocks: dict[str, set[str]] = defaultdict(set)
        for url, link in links.items():
            if link.place in ("list", "card"):
                blocks[link.spot].add(url)
        repeated = set()
        for spot, urls in blocks.items():
            is_main = any(links[url].is_main for url in urls)
            first, known, was_main = self._blocks.setdefault(spot, (node, urls, is_main))
            if first is not node and len((urls ^ known) - {node.url, first.url}) <= len(urls) // 12:
                self._repeats[spot] += 1
                is_sidebar = self._repeats[spot] + 1 >= _PAGES_OF_A_TEMPLATE and len(urls) <= _LINKS_OF_A_SIDEBAR
                if (
                    is_sidebar
                    or (len(urls) >= _LINKS_OF_A_MENU and node.address != first.address)
                    or not (is_main and was_main)
                ):
                    repeated.add(spot)
        return repeated
