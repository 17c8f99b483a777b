"""Every link that the crawl has seen, by kind, and which of them belong to the site's template."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

from crawlproject.discover.addresses import differ_in_page_number, read_address
from crawlproject.discover.clues import Clue
from crawlproject.discover.facts import PLACE_RANKS, LinkFacts, PageFacts, has_pager
from crawlproject.discover.leads import Kind, Lead

# Where a URL lies: in the scope, outside only its folder, or out of reach.
Standing = Literal["inside", "beside", "barred"]

_PAGES_OF_A_TEMPLATE = 3
_LINKS_OF_A_SIDEBAR = 8


class Survey:
    def __init__(self, locate: Callable[[str], Standing]) -> None:
        self.locate = locate
        self.kinds: dict[tuple[str, str], Kind] = {}
        self.leads: dict[str, Lead] = {}
        # By spot: the first page with links there, those links, and whether they were what it lists.
        self._blocks: dict[str, tuple[Lead, set[str], bool]] = {}
        self._repeats: dict[str, set[Lead]] = defaultdict(set)

    @property
    def unopened(self) -> list[Lead]:
        return [lead for lead in self.leads.values() if not lead.is_opened]

    def add(self, key: str, url: str, link: LinkFacts, clues: list[Clue], source: Lead | None) -> Lead:
        lead = self.leads[key] = Lead(key, url, link, self._kind_of(url, link), clues, source)
        lead.is_inside = self.locate(url) == "inside"
        return lead

    def promote(self, lead: Lead, link: LinkFacts) -> bool:
        """A lead goes by its most telling link. Returns whether this is it."""
        if (
            lead.is_opened
            or (lead.link.is_main and link.place == "paging")
            or PLACE_RANKS[link.place] <= PLACE_RANKS[lead.link.place]
        ):
            return False
        lead.kind.count -= 1
        lead.link, lead.kind = link, self._kind_of(lead.url, link)
        return True

    def in_context(
        self, lead: Lead, page: PageFacts, links: dict[str, LinkFacts]
    ) -> tuple[PageFacts, dict[str, LinkFacts]]:
        """A page's facts, corrected by what other pages have shown."""
        repeated = self._repeated_spots(lead, links)
        links = {
            url: LinkFacts("menu", link.spot, link.text, link.heading, markup=link.markup)
            if link.place in ("list", "card") and link.spot in repeated
            else link
            for url, link in links.items()
        }
        if not any(link.is_main for link in links.values()):
            page = page._replace(is_listing=False, has_cards=False)
        elif (source := lead.found_on) and source.is_catalogue and _is_sequel(lead, source):
            # However few entries are left for it.
            page = page._replace(is_listing=True, has_cards=True)
        lead.is_catalogue = page.is_listing and page.has_cards and has_pager(links)
        return page, links

    def _repeated_spots(self, page: Lead, links: dict[str, LinkFacts]) -> set[str]:
        """A block of links that other pages have at the same spot is the template's, whatever its class names."""
        blocks: dict[str, set[str]] = defaultdict(set)
        for url, link in links.items():
            if link.place in ("list", "card"):
                blocks[link.spot].add(url)
        repeated = set()
        for spot, urls in blocks.items():
            is_main = any(links[url].is_main for url in urls)
            first, known, was_main = self._blocks.setdefault(spot, (page, urls, is_main))
            if first is not page and urls ^ known <= {page.url, first.url}:
                self._repeats[spot].add(page)
                if not (is_main and was_main) or (
                    len(self._repeats[spot]) + 1 >= _PAGES_OF_A_TEMPLATE and len(urls) <= _LINKS_OF_A_SIDEBAR
                ):
                    repeated.add(spot)
        return repeated

    def _kind_of(self, url: str, link: LinkFacts) -> Kind:
        shape = read_address(url).shape
        spot = link.spot if link.place in ("card", "list", "menu") else link.place
        if (kind := self.kinds.get((shape, spot))) is None:
            kind = self.kinds[shape, spot] = Kind(shape, link.place)
        kind.add(url, link.text)
        return kind


def _is_sequel(lead: Lead, source: Lead) -> bool:
    return lead.link.place == "paging" and differ_in_page_number(lead.url, source.url)
