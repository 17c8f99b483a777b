"""Tell a page's cards, lists, menus, pagers and links in prose apart."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple

from turbohtml import Element

from crawlproject.page.parsing import ParsedPage
from crawlproject.page.tags import ANY_HEADING, HEADINGS
from crawlproject.page.visible_text import spaced_text_start, text_start
from crawlproject.scope.file_types import DOCUMENT_ENDINGS, file_type, has_ending
from crawlproject.site.outline.addresses import (
    differ_in_cursor,
    differ_in_page_number,
    is_front_page,
    read_address,
    without_page_number,
)
from crawlproject.site.outline.facts import PLACE_RANKS, LinkFacts, Place, has_pager
from crawlproject.site.outline.signals.cards import boxes_around, is_overlay, linked_cards, prominence
from crawlproject.site.outline.signals.positions import Positions
from crawlproject.text.lexicon import WORDS
from crawlproject.urls import page_url, routed_url, split

_BLOCKS = "li, tr, dt, dd, p, div, section, article, pre, body"
_FULL_PAGE = 5
_FEWEST_ARCHIVES = 3
_MOST_RELATED = 6
_LONGEST_ROW = 400
_LONGEST_LABEL = 45
_MOST_PASSAGES = 100


class _Anchor(NamedTuple):
    element: Element
    url: str
    heading: str
    is_above_title: bool


class LinkPlaces:
    """Gives each link of a page its `LinkFacts`, and marks those that are in its main list."""

    def __init__(self, page: ParsedPage, links: list[str], positions: Positions) -> None:
        self._url = page.source.url
        self._positions = positions
        self.facts: dict[str, LinkFacts] = {}
        # The cards and rows, with the length of their text.
        self.entries: dict[Element, int] = {}
        anchors = self._anchors(page, set(links))
        # The links to whole pages, this one among them.
        self.anchors = {each.element: each.url for each in anchors if not _names_passage(each)}
        anchors = [each for each in anchors if each.url != self._url]
        self.cards = linked_cards(
            page, {each.element: each.url for each in anchors if self._may_be_card(each)}, positions
        )
        # Entries that stand beside what the page is there for, such as related items.
        self.asides: set[Element] = set()
        card_of = {url: card for card, url in self.cards.items()}
        self._attributes = _attributes_of_rows(anchors)
        for anchor in anchors:
            facts = self._describe(anchor, card_of.get(anchor.url))
            known = self.facts.get(anchor.url)
            if known is None or _worth(facts) > _worth(known):
                self.facts[anchor.url] = facts
        for link in page.document.select("link[rel=next][href]"):
            url = page_url(page.base_url, link.attr("href") or "")
            if url and differ_in_page_number(url, self._url):
                self.facts[url] = LinkFacts("paging")
        self._mark_unlabelled_pager()
        self._mark_repeated_labels()
        self._mark_lists_of_archives()
        self._mark_main()
        self._note_passages(anchors)
        self.cards = {card: url for card, url in self.cards.items() if card not in self.asides}

    def _anchors(self, page: ParsedPage, links: set[str]) -> list[_Anchor]:
        anchors, heading, is_above_title = [], "", self._positions.title is not None
        for element in page.document.iter_elements(("a", *HEADINGS)):
            if element.tag != "a":
                is_above_title = is_above_title and element != self._positions.title
                if not element.select_one("a[href]:not([href^='#'])") and not element.closest("a"):
                    is_own = element != self._positions.title and not self._positions.position(element).is_boilerplate
                    heading = text_start(element, 80) if is_own else ""
            elif (href := element.attr("href")) and (href[0] != "#" or "/" in href):
                url = routed_url(page.base_url, href) if "#" in href else None
                url = url if url in links else page_url(page.base_url, href)
                if url and url in links:
                    anchors.append(_Anchor(element, url, heading, is_above_title))
        return anchors

    def _may_be_card(self, anchor: _Anchor) -> bool:
        parts = split(anchor.url)
        # Attachments do not make their page a listing.
        is_file = file_type(parts) or has_ending(anchor.url, DOCUMENT_ENDINGS)
        is_own_page = f".{parts.site}".endswith(f".{split(self._url).site}") and not is_file
        is_whole = not _names_passage(anchor) and not is_front_page(anchor.url)
        return is_own_page and is_whole and not self._positions.position(anchor.element).is_boilerplate

    def _describe(self, anchor: _Anchor, card: Element | None) -> LinkFacts:
        element = anchor.element
        position = self._positions.position(element)
        text = _label(element)
        place: Place = "prose"
        entry = None
        if self._is_paging(anchor, text):
            place = "paging"
        elif position.is_boilerplate:
            place = "menu"
        elif card is not None and card in boxes_around(element, self._positions):
            place, entry = "card", card
        elif (row := element.closest(_BLOCKS)) is not None and _is_row(row, element, self._positions):
            # Whatever its class names, a list above the page's title is a menu.
            place, entry = ("menu", None) if anchor.is_above_title else ("list", row)
        if entry is not None and WORDS["related"].occur_in(anchor.heading) and len(anchor.heading) < _LONGEST_LABEL:
            self.asides.add(entry)
            place, entry = "menu", None
        surroundings = ""
        if entry is not None and not (place == "list" and entry.select_one("ul, ol, dl")):
            surroundings = spaced_text_start(entry, 2000)
            self.entries[entry] = len(surroundings)
        if _names_passage(anchor) and place != "card":
            # Its text names a passage, not the page. In an index, that is still a hint.
            return LinkFacts("prose", f"{position.spot:x}", text if place == "list" else "")
        heading = anchor.heading if entry is not None else ""
        if place == "card" and entry is not None and (is_overlay(element) or not prominence(element, self._positions)):
            # A link such as "read more" does not name its page.
            text = next(iter((entry.select_one(ANY_HEADING) or entry).stripped_strings), "")[:200]
            heading = "" if heading == text else heading
        surroundings = "" if surroundings == text else surroundings[:_LONGEST_ROW]
        spot = f"{position.spot:x}{'+' * (element in self._attributes)}"
        return LinkFacts(place, spot, text, heading, surroundings, " ".join(position.markup))

    def _is_paging(self, anchor: _Anchor, text: str) -> bool:
        is_onward = anchor.element.attr("rel") == "next" or (len(text) < 25 and WORDS["next"].occur_in(text))
        is_in_pager = self._positions.position(anchor.element).is_in_pager
        is_number = 0 < len(text) < 4 and not any(map(str.isalpha, text)) and "." not in text[1:-1]
        is_number = is_number or (text[-1:].isdigit() and text[0].isalpha() and not without_page_number(text))
        # The days of a calendar are numbers too.
        if not (is_onward or is_in_pager or is_number) or read_address(anchor.url).is_dated_archive:
            return False
        is_in_row_of_numbers = is_in_pager and (is_number or (is_onward and len(self.cards) > _MOST_RELATED))
        return (
            differ_in_page_number(anchor.url, self._url)
            or differ_in_cursor(anchor.url, self._url)
            or is_in_row_of_numbers
        )

    def _mark_unlabelled_pager(self) -> None:
        """In any language, a lone link beside the entries to this address with another number leads to more of them."""
        numbered = [
            url
            for url, facts in self.facts.items()
            if facts.place not in ("menu", "card") and differ_in_page_number(url, self._url)
        ]
        is_full = sum(bool(facts.surroundings) for facts in self.facts.values()) >= _FULL_PAGE
        is_bare = not any(self.facts[url].text for url in numbered)
        if (len(self.cards) >= _FULL_PAGE or (is_full and is_bare)) and len(numbered) <= 2:
            self.facts |= {url: self.facts[url]._replace(place="paging") for url in numbered}

    def _mark_repeated_labels(self) -> None:
        """Links such as "read more" end the entries of a list, though they stand in sentences."""
        in_prose = {url: facts for url, facts in self.facts.items() if facts.place == "prose" and facts.text}
        labels = Counter((facts.spot, facts.text) for facts in in_prose.values())
        for url, facts in in_prose.items():
            if labels[facts.spot, facts.text] >= _FULL_PAGE:
                self.facts[url] = facts._replace(place="list", text="")

    def _mark_lists_of_archives(self) -> None:
        """Beside a page's own entries, a list of tags, categories or months is a menu, however long it is."""
        rows = {url: facts for url, facts in self.facts.items() if facts.place == "list"}
        counts = Counter(facts.spot for url, facts in rows.items() if read_address(url).is_archive)
        sizes = Counter(facts.spot for facts in rows.values())
        # Rows of posts may name their tags too.
        spots = {
            spot
            for spot, count in counts.items()
            if count >= max(_FEWEST_ARCHIVES, 0 if self.cards else sizes[spot] / 2)
        }
        is_archive = read_address(self._url).is_archive
        if len(self.cards) > 1 or (is_archive and (self.cards or sizes.keys() - spots)):
            self.facts |= {url: facts._replace(place="menu") for url, facts in rows.items() if facts.spot in spots}

    def _note_passages(self, anchors: list[_Anchor]) -> None:
        passages: dict[str, list[str]] = defaultdict(list)
        for anchor in filter(_names_passage, anchors):
            position = self._positions.position(anchor.element)
            if not position.is_boilerplate and any("toc" in name for name in position.markup):
                passages[anchor.url].append(text_start(anchor.element, 80))
        self.facts |= {
            url: self.facts[url]._replace(passages=texts[:_MOST_PASSAGES]) for url, texts in passages.items()
        }

    def _mark_main(self) -> None:
        listed = {url: facts for url, facts in self.facts.items() if facts.place in ("card", "list")}
        is_paged = has_pager(self.facts)
        weights: Counter[tuple[str, tuple[str, ...]]] = Counter()
        for url, facts in listed.items():
            importance = 4 if facts.place == "card" else 3 if facts.surroundings and is_paged else 1
            weights[facts.spot, read_address(url).shape()] += importance * (min(len(facts.text), 40) + 5)
        heaviest = max(weights.values(), default=0)
        main_spots = {spot for (spot, _), weight in weights.items() if weight * 2 >= heaviest}
        # A few cards before the bulk of a listing are its lead stories. After it, they are a sidebar.
        is_past_bulk = is_past_pager = False
        seen_spots: set[str] = set()
        for url, facts in self.facts.items():
            is_past_pager |= is_past_bulk and facts.place == "paging" and bool(facts.spot)
            if url not in listed or (is_past_pager and facts.spot not in seen_spots):
                continue
            seen_spots.add(facts.spot)
            is_heavy = weights[facts.spot, read_address(url).shape()] * 2 >= heaviest
            is_past_bulk |= is_heavy and not is_front_page(self._url)
            if is_heavy or (facts.place == "card" and (facts.spot in main_spots or not is_past_bulk)):
                self.facts[url] = facts._replace(is_main=True)


def _names_passage(anchor: _Anchor) -> bool:
    return "#" in (anchor.element.attr("href") or "") and "#" not in anchor.url


def _worth(facts: LinkFacts) -> tuple[int, bool]:
    return PLACE_RANKS[facts.place], bool(facts.text)


def _attributes_of_rows(anchors: list[_Anchor]) -> set[Element]:
    """Links that follow a row's first and recur in other rows, such as its category or author."""
    rows = [anchor.element.closest("tr, li") for anchor in anchors]
    later = [
        anchor
        for anchor, row, before in zip(anchors[1:], rows[1:], rows, strict=False)
        if row is not None and row == before
    ]
    counts = Counter(anchor.url for anchor in later)
    return {anchor.element for anchor in later if counts[anchor.url] > 1}


def _label(anchor: Element) -> str:
    text = text_start(anchor.select_one(ANY_HEADING) or anchor)
    if not text or text.endswith(("...", "…")):
        picture = anchor.select_one("img[alt]")
        text = anchor.attr("title") or anchor.attr("aria-label") or (picture and picture.attr("alt")) or text
    return text[:200]


def _is_row(block: Element, anchor: Element, positions: Positions) -> bool:
    if block.tag in ("pre", "body"):
        return False
    own, whole = text_start(anchor), positions.text_start(block, _LONGEST_ROW)
    if block.tag in ("li", "dt", "dd", "tr"):
        return 0 <= whole.find(own) < 25 or (block.tag == "tr" and len(whole) < _LONGEST_ROW // 2)
    return len(own) * 2 > len(whole) or (block.tag != "p" and len(whole) < 150 and whole.startswith(own))
