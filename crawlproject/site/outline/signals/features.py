"""Describe a page and its links for the crawl policy: its type, title, price, and whether it is a listing."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from typing import Any

from turbohtml import Document, Element

from crawlproject.page.json_ld import entities
from crawlproject.page.parsing import ParsedPage
from crawlproject.page.visible_text import short_text, text_start
from crawlproject.site.outline.addresses import read_address
from crawlproject.site.outline.dates import known_date
from crawlproject.site.outline.facts import LinkFacts, PageFacts, has_pager, pack_facts
from crawlproject.site.outline.signals.link_groups import link_groups
from crawlproject.site.outline.signals.link_places import LinkPlaces
from crawlproject.site.outline.signals.positions import Positions
from crawlproject.site.templates import PageStructure
from crawlproject.text.lexicon import ITEMS, STOP_WORDS
from crawlproject.text.stems import own_part, spelled_terms
from crawlproject.urls import page_url
from crawlproject.values.dates import find_date
from crawlproject.values.money import prices_in

_CUES = {
    "job": re.compile(
        r"\bapply (?:now|for this|here|online)|\bapply$|responsibilities|qualifications|\bsalary|full.time"
        r"|what you.ll do|we offer|bewerben|aufgaben|vollzeit|wir bieten|postuler|\bcdi\b|requisitos|salario"
        r"|^requirements$|^benefits$|^about you$|\bthe role$|ihr profil|dein profil|votre profil|^le poste$|^funciones$"
        r"|vos missions|profil recherché|ofrecemos|sollicit|bieden wij|wij bieden"
        r"|wat ga je doen|functie.eisen|candidat[ie]\b|requisiti|offriamo|wymagania|oferujemy|обязанности|откликнуться"
        r"|仕事内容|応募|岗位职责|任职要求",
        re.MULTILINE,
    ),
    "recipe": re.compile(r"ingr[eé]dient|zutaten|servings|portionen|prep time|zubereitung|preparaci|préparation|tbsp"),
    "event": re.compile(r"\btickets?\b|\bvenue\b|\brsvp\b|doors open|add to calendar|veranstaltungsort|eintritt"),
    "property": re.compile(r"bedroom|bathroom|floor ?plan|sq\.? ?ft|a viewing|wohnfläche|kaltmiete|baujahr"),
}
_BUY = re.compile(
    r"add to (?:cart|basket|bag)|buy now|warenkorb|au panier|al carrito|carrello|в корзину|カートに|购物车"
)
_CLOCK = re.compile(r"\b\d\d?(?::\d\d\b| ?[ap]m\b| uhr)")
_ITEM_TYPES = frozenset[str]().union(*(kind.types for kind in ITEMS.values()))
_UNREAD = ("script", "style", "select", "template")
_TEXT_READ = 20_000
_FREQUENT_WORDS = 1000
_LONGEST_TRAIL = 400
_MANY_CARDS = 8
_SHORT_INTRODUCTION = 600


def describe_page(page: ParsedPage, links: list[str]) -> dict[str, Any]:
    """JSON-ready. Does not change the tree."""
    document = page.document
    positions = Positions(page)
    places = LinkPlaces(page, links, positions)
    pieces = _own_text(document, positions, places)
    text = "\n".join(pieces)
    price = _first_price(pieces[:200])
    types = _types(page, places)
    date = _date(document, places, text)
    opening = text[:_TEXT_READ].lower()
    is_for_sale = price is not None and _BUY.search(opening) is not None
    types += ["buy_button"] if is_for_sale else []
    is_priced = is_for_sale or (price is not None and len(places.cards) < _MANY_CARDS)
    looks_like = _looks_like(opening, is_priced, bool(date))
    has_cards, address = _has_cards(places, len(text)), read_address(page.source.url)
    up = document.select_one("link[rel=up][href], a[rel=up][href], a[accesskey=u i][href]")
    body = document.select_one("body")
    facts = PageFacts(
        title=_title(document, positions),
        trail=_trail(page, places),
        up=page_url(page.base_url, up.attr("href") or "") if up else None,
        markup=(body.attr("class") or "")[:200] if body else "",
        types=types,
        looks_like=looks_like,
        price=price,
        date=date,
        frequent_words=_frequent_words(opening),
        own_length=len(text),
        is_listing=_is_listing(places, len(text), types, looks_like, has_cards and address.is_archive),
        has_cards=has_cards,
        name=page.regions.page_name or "",
        parts=sorted(PageStructure.of(page).parts),
        groups=link_groups(places.anchors, links, positions),
    )
    return pack_facts(facts, [places.facts.get(url) or LinkFacts("prose") for url in links])


def _own_text(document: Document, positions: Positions, places: LinkPlaces) -> list[str]:
    """The page's text without its boilerplate and without what it lists."""
    # So far the positions knows only the boilerplate that holds links.
    for element in document.iter_elements(("header", "footer", "nav", "aside")):
        positions.position(element)
    left_out = {
        *positions.boilerplate,
        *places.entries,
        *places.asides,
        *document.iter_elements(_UNREAD),
    } - positions.spine
    holders = {ancestor for element in left_out for ancestor in element.ancestors}
    pieces: list[str] = []
    body = document.select_one("body")
    stack: list[Any] = [body] if body else []
    while stack:
        node = stack.pop()
        if node in left_out:
            continue
        if node in holders:
            stack += reversed(list(node.children))
        else:
            pieces += node.stripped_strings
    return pieces


def _first_price(pieces: list[str]) -> float | None:
    for piece, following in pairwise([*pieces, ""]):
        # Shops give the currency's sign an element of its own.
        is_split = 0 < min(len(piece), len(following)) <= 3 and not prices_in(following)
        if len(piece) < 30 and (found := prices_in(piece) or (prices_in(piece + following) if is_split else [])):
            return found[0]
    return None


def _title(document: Document, positions: Positions) -> str:
    if positions.title is not None and (text := text_start(positions.title)):
        return text
    title = document.select_one("title")
    return own_part(text_start(title)) if title else ""


def _trail(page: ParsedPage, places: LinkPlaces) -> list[str]:
    boxes = page.document.select("[class*=breadcrumb i], [aria-label*=breadcrumb i]")[:5]
    crumbs = next((box for box in boxes if short_text(box, _LONGEST_TRAIL)), None)
    trail = [text[:80] for text in crumbs.stripped_strings if any(map(str.isalnum, text))][1:8] if crumbs else []
    claims = [*page.meta_tags.get("article:section", ()), *page.meta_tags.get("article:tag", ())]
    tags = [] if places.cards else page.document.select("a[rel~=tag], article a.tag")
    return trail + [claim[:80] for claim in [*claims, *map(text_start, tags[:12])][:12]]


def _types(page: ParsedPage, places: LinkPlaces) -> list[str]:
    """A type that occurs several times belongs to things that the page lists."""
    names: list[Any] = []
    for entity in entities(page.json_ld):
        declared = entity.get("@type")
        names += declared if isinstance(declared, list) else [declared]
    scopes = [scope for scope in page.document.select("[itemtype]") if not _is_in_card(scope, places)]
    found = set()
    for declared in (names, [scope.attr("itemtype") for scope in scopes]):
        counts = Counter(name.rpartition("/")[2] for name in declared if isinstance(name, str))
        found |= {name[:40] for name, count in counts.items() if count <= 2}
    if graph_types := page.meta_tags.get("og:type"):
        found.add(f"og:{graph_types[0]}"[:40])
    if "article:published_time" in page.meta_tags:
        found.add("published")
    return sorted(found)[:20]


def _is_in_card(element: Element, places: LinkPlaces) -> bool:
    return any(box in places.entries or box in places.asides for box in (element, *element.ancestors))


def _date(document: Document, places: LinkPlaces, text: str) -> str:
    stamps = document.select("meta[property='article:published_time'], time")
    stamp = next((stamp for stamp in stamps[:50] if not _is_in_card(stamp, places)), None)
    date = find_date(text[:400])
    dated = f"{stamp.attr('content')} {stamp.attr('datetime')} {stamp.text}" if stamp else date[0] if date else ""
    return known_date(dated, root.attr("lang") or "" if (root := document.select_one("html")) else "")


def _looks_like(text: str, is_priced: bool, is_dated: bool) -> list[str]:
    kinds = [name for name, cue in _CUES.items() if len(set(cue.findall(text))) >= 2]
    if is_priced and is_dated and "event" not in kinds and _CLOCK.search(text[:400]):
        kinds.append("event")
    if is_priced and not {"job", "recipe", "event"}.intersection(kinds):
        kinds.append("product")
    if is_dated and len(text) > 200:
        kinds.append("article")
    return kinds


def _frequent_words(text: str) -> str:
    counts = Counter(word for word in spelled_terms(text) if word.isalpha() and word not in STOP_WORDS)
    return " ".join(word for word, _ in counts.most_common(_FREQUENT_WORDS))


def _has_cards(places: LinkPlaces, own_length: int) -> bool:
    """Whether most entries are cards, or rows that do a card's job, unlike the lines of a table of contents."""
    main = [facts for facts in places.facts.values() if facts.is_main]
    is_table = 2 * sum(entry.tag == "tr" for entry in places.entries) > len(main) and own_length < _SHORT_INTRODUCTION
    if is_table or has_pager(places.facts):
        return bool(main)
    cards = [
        facts
        for facts in main
        if facts.place == "card" or prices_in(facts.surroundings) or find_date(facts.surroundings)
    ]
    return 2 * len(cards) > len(main)


def _is_listing(places: LinkPlaces, own_length: int, types: list[str], looks_like: list[str], is_archive: bool) -> bool:
    main_count = sum(facts.is_main for facts in places.facts.values())
    is_paged = has_pager(places.facts)
    listed_length = sum(places.entries.values())
    if not main_count:
        return False
    if _ITEM_TYPES.intersection(types) - {"published", "buy_button"}:
        return is_paged and main_count >= _MANY_CARDS and listed_length > own_length
    # A blog's archive may show whole posts.
    if is_archive or "CollectionPage" in types or (is_paged and main_count >= 3 and listed_length * 2 > own_length):
        return True
    if "product" in looks_like:
        return False
    if sum(bool(prices_in(facts.surroundings)) for facts in places.facts.values()) >= _MANY_CARDS:
        return True
    if looks_like or "Article" in types or "published" in types:
        return listed_length > 3 * own_length
    if places.cards and (own_length < 300 or len(places.cards) >= _MANY_CARDS):
        return listed_length * 3 > own_length
    return main_count >= 2 and listed_length > own_length * (1 if own_length < 1000 else 2)
