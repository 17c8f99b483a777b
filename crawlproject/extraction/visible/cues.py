"""Values that pages mark in a customary way, with no label."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from turbohtml import Element

from crawlproject.content.tags import ANY_HEADING
from crawlproject.extraction.dates import read_date
from crawlproject.extraction.elements import HIDDEN, image_address, lines_of, names_of, short_text, text_of
from crawlproject.extraction.facts import Fact, element_fact
from crawlproject.extraction.values import typed_value
from crawlproject.extraction.visible.region import Region
from crawlproject.extraction.wording import phrase, says_in_stock

_BUY = re.compile(
    r"add to (?:shopping |my )?(?:cart|bag|basket|trolley)|buy (?:it )?now|in den (?:warenkorb|einkaufswagen)"
    r"|ajouter au panier|(?:anadir|agregar) al? (?:la )?(?:carr|cesta|bolsa)|aggiungi al carrello|adicionar ao carrinho"
    r"|in (?:de )?winkelwagen|do koszyka|do kosik[ua]"
    r"|v kosarico|kosarba|adauga in cos|i (?:varukorg|kurv|handlekurv)"
    r"|ostoskoriin|sepete ekle|в корзину|カートに|加入购物车"
)
_NOT_STATUS = re.compile(
    r"\b(?:notify|email|when|if|also|colou?rs?|sizes?|options?|shipping|delivery|pickup|financ\w+)\b"
)
_STARS = re.compile(r" (?:stars?|rating) (?:rating )?(one|two|three|four|five|[1-5](?: 5)?) ")
_OUT_OF = re.compile(r"(?<![\d/.,])(\d(?:[.,]\d\d?)?) ?(?:(?:/|out of|von|sur|de|su) ?(?:5|10)(?![\d/])|stars?\b|★)")
_NOT_A_PICTURE = re.compile(r"logo|icon|sprite|pixel|badge|spacer|flag|\.svg", re.I)
_COPYRIGHT = re.compile(
    r"(?:Copyright )?© ?[\d, –-]{0,14}([^\W\d][^|©]{1,50}?)(?: \d{4})?(?:[.,]? All rights|\. | [|–-] |\.?$)"
)
_PHONE = r"(?<![\w+])\+\d{1,3}(?:[ .-]\(?\d{1,5}\)?){3,5}(?!\d)|\(\d{3}\) \d{3}-\d{4}"
_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{2,63}"
_NEAR_HEADING = 80


def _by_heading(region: Region) -> Iterator[tuple[str, Element]]:
    start = region.heading_index
    for run in region.runs[start : start + _NEAR_HEADING]:
        if len(run.text) <= 60 and region.is_own(run.element):
            yield run.text, run.element


def stock(region: Region) -> Iterator[Fact]:
    buy_buttons = []
    for text, element in _by_heading(region):
        if says_in_stock(text) is not None and not _NOT_STATUS.search(phrase(text)):
            is_status = (
                len(text) < 30 and not text.endswith(":") and not element.closest(f"{ANY_HEADING}, th, dt, label, a")
            )
            if (is_status or re.search("stock|availab", names_of(element))) and not _is_unmarked(region, element):
                yield element_fact(text, element)
        elif _BUY.search(phrase(text)):
            buy_buttons.append(element)
    for button in buy_buttons or region.select("button, input[type=submit]")[:30]:
        is_buy = _BUY.search(phrase(button.attr("value") or short_text(button, 60) or ""))
        if is_buy and not button.closest("[disabled], .disabled") and not _is_unmarked(region, button):
            yield element_fact("InStock", button)


def _is_unmarked(region: Region, element: Element) -> bool:
    """Hidden until a script shows it, or true of only one of several offers."""
    return bool(element.closest(HIDDEN) or (region.layout and region.layout.is_among_offers(element)))


def rating(region: Region) -> Iterator[Fact]:
    for element in region.select("[class*=rating i], [class*=star i], [data-rating]")[:12]:
        said = " ".join(filter(None, (element.attr("aria-label"), element.attr("title"), short_text(element, 60))))
        if value := element.attr("data-rating"):
            yield element_fact(value, element)
        elif match := _OUT_OF.search(said):
            yield element_fact(match[1], element)
        elif match := _STARS.search(names_of(element)):
            yield element_fact(typed_value(match[1].replace(" ", "."), {"type": "number"}, None), element)
        elif "★" in said and len(said) <= 10 and not any(map(str.isdigit, said)):
            yield element_fact(said.count("★"), element)
    for text, element in _by_heading(region):
        if match := _OUT_OF.match(text):
            yield element_fact(match[1], element)


def image(region: Region) -> Iterator[Fact]:
    pictures = [
        (address, picture)
        for picture in region.select("img")
        if (address := image_address(picture)) and not _NOT_A_PICTURE.search(address[-60:] + names_of(picture))
    ]
    if pictures:
        nearest = region.distance(pictures[0][1])
        yield element_fact(
            [address for address, picture in pictures if region.distance(picture) == nearest], pictures[0][1]
        )


def date(region: Region) -> Iterator[Fact]:
    for time in region.select("time")[:3]:
        yield element_fact(time.attr("datetime") or text_of(time), time)
    for index, (text, element) in enumerate(_by_heading(region)):
        if index < 10 and re.search(r"\d{4}", text) and read_date(text, region.locale.language):
            yield element_fact(text, element)


def breadcrumbs(region: Region) -> Iterator[Fact]:
    trail = region.root.select_one("[class*=breadcrumb i]:has(a), [id*=breadcrumb i], [aria-label*=breadcrumb i]")
    if trail is not None and short_text(trail, 500):
        crumbs = [text_of(crumb).strip("/>›»| ") for crumb in trail.select("li") or trail.select("a")]
        yield element_fact([crumb for crumb in crumbs if crumb], trail)


def links_or_headings(region: Region, wanted: str) -> Iterator[Fact]:
    if wanted == "link":
        yield Fact([link.attr("href") for link in region.root.select("a[href]:not([href^='#'])")], "element: a")
    else:
        headings = filter(region.is_own, region.root.select(ANY_HEADING))
        yield Fact([text_of(heading).rstrip("¶ ") for heading in headings], "element: headings")


def _addressed(scheme: str) -> Callable[[Region], Iterator[Fact]]:
    def links(region: Region) -> Iterator[Fact]:
        found = region.root.select(f"a[href^='{scheme}:' i]")
        if found := region.nearest_first(found) or found:
            yield element_fact(
                [unquote((a.attr("href") or "")[len(scheme) + 1 :].partition("?")[0]) for a in found], found[0]
            )

    return links


def _written(pattern: str, first: Callable[[Region], Iterator[Fact]]) -> Callable[[Region], Iterator[Fact]]:
    def matches(region: Region) -> Iterator[Fact]:
        yield from first(region)
        for run in region.runs:
            if (match := re.search(pattern, run.text[:500])) and not run.element.closest("pre, code"):
                yield element_fact(match[0], run.element)

    return matches


def copyright_holder(region: Region) -> Iterator[Fact]:
    for run in region.runs[-40:]:
        if match := _COPYRIGHT.match(run.text):
            yield element_fact(match[1], run.element)


def _address(region: Region) -> Iterator[Fact]:
    for element in region.select("address")[:1]:
        yield element_fact(", ".join(line.rstrip(",") for line in lines_of(element)), element)


def _tags(region: Region) -> Iterator[Fact]:
    if links := region.select("a[rel~=tag]"):
        yield element_fact([text_of(link) for link in links], links[0])


CUES: dict[str, Callable[[Region], Iterator[Fact]]] = {
    "availability": stock,
    "sold_out": stock,
    "rating": rating,
    "image": image,
    "date": date,
    "start": date,
    "published": date,
    "phone": _written(_PHONE, _addressed("tel")),
    "email": _written(_EMAIL, _addressed("mailto")),
    "address": _address,
    "tags": _tags,
}
