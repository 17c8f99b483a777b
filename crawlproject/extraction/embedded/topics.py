"""Pick the embedded items that a page is about from those that it only mentions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from turbohtml import Element

from crawlproject.extraction.embedded.objects import Thing, follow
from crawlproject.extraction.values import listed
from crawlproject.text.phrases import word_overlap

_KINDS = {
    "recipe": "Recipe HowTo",
    "job": "JobPosting",
    "product": "Product ProductGroup ProductModel IndividualProduct Book Car Vehicle SoftwareApplication VideoGame",
    "event": "Event Festival EventSeries",
    "property": "RealEstateListing Residence Apartment House SingleFamilyResidence Accommodation VacationRental",
    "work": "Course Movie TVSeries MusicAlbum Dataset Service Offer AggregateOffer",
    "article": "Article BlogPosting DiscussionForumPosting SocialMediaPosting LiveBlogPosting Report",
    "page": "WebPage VideoObject CreativeWork",
    "incidental": "WebSite BreadcrumbList Breadcrumb ItemList ListItem ImageObject SiteNavigationElement WPHeader "
    "WPFooter WPSideBar SearchAction Review Comment AggregateRating Rating Question Answer Blog PostalAddress Brand",
}
_KIND_OF_TYPE = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_KIND_OF_ENDING = {"Event": "event", "Article": "article", "Page": "page", "Application": "product"}
_RANKS = ("recipe", "job", "product", "event", "property", "work", "article", "party")
_SAME_NAME = 0.6


def kind_of(thing: Thing) -> str:
    """Any type that is not listed is a "party": a business, a person or a place."""
    for name in thing["@type"]:
        endings = (kind for ending, kind in _KIND_OF_ENDING.items() if name.endswith(ending))
        if kind := _KIND_OF_TYPE.get(name) or next(endings, None):
            return kind
    return "party" if thing["@type"] else "incidental"


def name_of(thing: Thing) -> str:
    names = [name for key in ("headline", "title", "name") for name in follow(thing, key)]
    return next((name for name in names if isinstance(name, str)), "")


def with_main_entities(things: list[Thing]) -> list[Thing]:
    inner = [
        entity
        for thing in things
        for path in ("mainEntity", "itemOffered", "offers.itemOffered", "mainEntityOfPage", "blogPost")
        for entity in follow(thing, path)
    ]
    inner += [entity for thing in things if kind_of(thing) == "property" for entity in follow(thing, "about")]
    return things + [entity for entity in inner if isinstance(entity, dict) and name_of(entity)]


def main_things(
    things: list[Thing], headings: list[str], is_here: Callable[[str], bool], is_own: Callable[[Element], bool]
) -> list[Thing]:
    """Best first. `headings` are the page's heading and title; `is_here` knows its address."""
    main: list[Thing] = []
    for kind in _RANKS:
        candidates = [thing for thing in things if kind_of(thing) == kind]
        candidates = [thing for thing in candidates if "@element" not in thing or is_own(thing["@element"])]
        scores = [_similarity(thing, headings[:1] if kind == "party" else headings, is_here) for thing in candidates]
        best = max(scores, default=0.0)
        if best >= (0.9 if kind == "party" else _SAME_NAME):
            floor = max(best - 0.15, _SAME_NAME)
            chosen = [t for t, score in zip(candidates, scores, strict=True) if score >= floor or not name_of(t)]
            main += chosen if kind != "party" or not main else []
        elif kind != "party" and len({name_of(thing) for thing in candidates} - {""}) <= 1:
            main += [thing for thing in candidates if best > 0.2 or not _is_about_another(thing, headings, best)]
    return main


def _is_about_another(thing: Thing, headings: list[str], shared: float) -> bool:
    """For the only thing of its kind, whose name is unlike the page's. One heading alone is too little to go by."""
    has_own_page = any(map(_is_address, listed(thing.get("url"))))
    return bool(headings) and (has_own_page or (len(headings) > 1 and not shared and bool(name_of(thing))))


def _is_address(value: Any) -> bool:
    return isinstance(value, str) and "/" in value


def _similarity(thing: Thing, headings: list[str], is_here: Callable[[str], bool]) -> float:
    score = max((word_overlap(name_of(thing), heading) for heading in headings), default=0.0)
    addresses = [*follow(thing, "url"), *follow(thing, "offers.url")][:50]
    is_at_home = kind_of(thing) != "party" and any(is_here(url) for url in addresses if _is_address(url))
    return max(score, 0.9) if is_at_home else score
