"""Where things stand on a page: by its heading, or in parts that are about something else."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from turbohtml import Document, Element

from crawlproject.content.tags import ANY_HEADING
from crawlproject.extraction.elements import lineage, names_of, parent_of, short_text
from crawlproject.extraction.numbers import CURRENCY
from crawlproject.extraction.wording import likeness, one_line, phrase
from crawlproject.model.urls import resolve

_OTHER_THINGS = re.compile(
    r" (?:related|recommend\w*|upsells?|up sells?|cross ?sells?|similar|recently|also (?:bought|like|viewed)|suggest\w*"
    r"|mini ?(?:cart|basket|bag)|cart drawer|newsletter|cookie\w*|mega ?menu|navbar|top ?bar|announcement"
    r"|site (?:header|footer)|facets?|filters?|comments) "
)
_OTHER_THINGS_HEADING = re.compile(
    r"^(?:related|similar|recommended|you (?:may|might)|customers (?:also|who)|people also|recently viewed"
    r"|more (?:from|like)|frequently bought|other (?:products|jobs)|goes well|ahnliche|kunden kauften|das konnte"
    r"|vous aimerez|produits similaires|productos (?:relacionados|similares)|tambien te"
    r"|prodotti correlati|похожие)"
)
_NAMED_LINK = (
    "a[href]:has(img, h2, h3, h4, h5), :is(h2, h3, h4, h5, [class*=title i], [class*=name i]) > a[href], "
    "a[href]:is([class*=title i], [class*=name i])"
)
_OPINION = re.compile(r" (?:review|comment|testimonial) (?!count|summary|average|score|rating|stars)")
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif)\b", re.I)
_TITLE_BREAK = re.compile(r" [|–—·»:-]{1,2} ")
_OUTLINE_SIZE = 40
_LARGEST_CARD = 250


class Layout:
    def __init__(self, document: Document, url: str, base_url: str, titles: list[str]) -> None:
        self._document = document
        self._url = url
        self._base_url = base_url
        self._titles = titles
        self._distances: dict[Element, int | None] = {}
        self._are_offers: dict[Element, bool] = {}

    @cached_property
    def heading(self) -> Element | None:
        """The element that names what the page is about."""
        parts = [part for title in self._titles for part in (title, *_title_parts(title)[:1])]
        first = None
        for selector, floor in (("h1", 0.3), ("h2, h3, [itemprop=name], [class*=title i], [class*=name i]", 0.8)):
            scores = {}
            for element in self._document.select(selector)[:150]:
                if (text := short_text(element, 300)) and not _leads_home(element):
                    scores[element] = max((likeness(text, part) for part in parts), default=0.0)
                    if scores[element] == 1:
                        break
            best = max(scores, key=scores.__getitem__, default=None)
            if best is not None and scores[best] >= floor and not best.closest("nav, [class*=breadcrumb i]"):
                return best
            if selector == "h1" and best is not None:
                first = best
                if not best.closest("body > header, #header"):
                    break
        return first

    @cached_property
    def spine(self) -> dict[Element, int]:
        """The heading and its ancestors, each with its distance from the heading."""
        return {element: index for index, element in enumerate(lineage(self.heading, 200))}

    @cached_property
    def page_name(self) -> str | None:
        """The title without the name of the site."""
        return _title_parts(self._titles[0])[0] if self._titles else None

    def distance(self, element: Element) -> int | None:
        """How far up from the heading one must go to hold the element; None if it is about something else."""
        trail = []
        current: Element | None = element
        while current is not None and current not in self._distances and current not in self.spine:
            trail.append(current)
            current = parent_of(current)
        distance = len(self.spine) if current is None else self.spine.get(current, self._distances.get(current))
        for step in reversed(trail):
            if distance is not None and self._is_foreign(step):
                distance = None
            self._distances[step] = distance
        return distance

    def is_own(self, element: Element) -> bool:
        return self.distance(element) is not None

    def is_among_offers(self, element: Element) -> bool:
        """Whether it is in one of several like boxes that each have a name and a price."""
        for box in lineage(element, 8):
            if box in self.spine:
                break
            if box not in self._are_offers:
                self._are_offers[box] = any(
                    twin.select_one(f"{ANY_HEADING}, a[href], img, [class*=name i], [class*=title i], td + td + td")
                    and CURRENCY.search(twin.text)
                    for twin in _twins(box)
                )
            if self._are_offers[box]:
                return True
        return False

    def is_here(self, href: str) -> bool:
        return not self._url or _page_key(resolve(self._base_url, href) or "") in self._own_addresses

    @cached_property
    def _own_addresses(self) -> set[str]:
        canonical = self._document.select_one("link[rel=canonical][href]")
        address = canonical and resolve(self._base_url, canonical.attr("href") or "")
        return {_page_key(self._url), _page_key(address or self._url)}

    def _is_foreign(self, element: Element) -> bool:
        tag = element.tag
        if tag in ("body", "html", "main"):
            return False
        if tag in ("nav", "select", "template", "dialog") or element.attr("role") in ("navigation", "contentinfo"):
            return True
        if tag in ("footer", "header") and not element.closest("article, main, section"):
            return bool(self.spine) or tag == "footer"
        names = names_of(element)
        if _OTHER_THINGS.search(names) or element.attr("id") in ("footer", "header"):
            return bool(self.spine) or element.select_one("main, article") is None
        if len(element.children) > 1 or tag == "a":
            return self._is_card(element) or _opens_other_things(element)
        return False

    def _is_card(self, element: Element) -> bool:
        if _OPINION.search(names_of(element)) and (_twins(element) or element.select_one("[class*=author i]")):
            return True
        if is_teaser(element):
            return self._links_elsewhere(element)
        return any(self._links_elsewhere(twin) and self._links_elsewhere(element) for twin in _twins(element))

    def _links_elsewhere(self, box: Element) -> bool:
        link = box if box.tag == "a" and box.select_one(f"img, {ANY_HEADING}") else box.select_one(_NAMED_LINK)
        href = (link and link.attr("href")) or "#"
        if href.startswith(("#", "javascript:")) or _PICTURE.search(href):
            return False
        return not self._url or not self.is_here(href)


def is_teaser(box: Element) -> bool:
    """Whether its picture and its heading lead to the same page, which marks a card even where it is the only one."""
    if box.tag not in ("li", "article") or len(list(islice(box.iter_elements(), _OUTLINE_SIZE))) == _OUTLINE_SIZE:
        return False
    title, picture = box.select_one(":is(h2, h3, h4, h5) a[href]"), box.select_one("a[href]:has(img)")
    return title is not None and picture is not None and title.attr("href") == picture.attr("href")


def _title_parts(title: str) -> list[str]:
    return [part for part in _TITLE_BREAK.split(title) if part] or [title]


def _leads_home(element: Element) -> bool:
    link = element.select_one("a[href]") or element.closest("a[href]")
    return "logo" in names_of(element) or (link is not None and link.attr("href") == "/")


def _page_key(url: str) -> str:
    """Tracking and variant parameters aside, unless the query is what names the page."""
    address, _, query = unquote(url).partition("#")[0].partition("//")[2].removeprefix("www.").partition("?")
    return address.rstrip("/") + (
        f"?{query}" if address.endswith(("/", ".php", ".aspx", ".asp")) and "id" in query else ""
    )


def _opens_other_things(box: Element) -> bool:
    """Whether it starts with a heading such as "You may also like"."""
    for node in islice(box.iter_elements(), 2):
        if node.tag in ("h2", "h3", "h4"):
            return _OTHER_THINGS_HEADING.match(phrase(one_line(node.text))) is not None
    return False


def _twins(box: Element) -> list[Element]:
    """The neighbours that are built as it is."""
    neighbours = [
        sibling
        for siblings in (box.next_siblings, box.previous_siblings)
        for sibling in islice(siblings, 4)
        if isinstance(sibling, Element) and sibling.tag == box.tag
    ]
    if not neighbours or len(outline := _outline(box)) < 2:
        return []
    return [one for one in neighbours if len((other := _outline(one)) & outline) >= 0.6 * len(other | outline)]


def _outline(box: Element) -> set[tuple[str, str]]:
    elements = list(islice(box.iter_elements(), _LARGEST_CARD))
    if len(elements) == _LARGEST_CARD:
        return set()
    return {(element.tag, (element.attr("class") or "").partition(" ")[0]) for element in elements[:_OUTLINE_SIZE]}
