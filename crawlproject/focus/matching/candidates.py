"""The sections of an outline that a query may mean."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest
from math import log
from statistics import fmean
from typing import NamedTuple

from crawlproject.focus.matching.constraints import may_choose_from, may_filter, may_take_whole
from crawlproject.focus.matching.eligibility import overreaching
from crawlproject.focus.matching.listing_families import listing_families
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.matching.page_features import Contrast
from crawlproject.focus.matching.scorer import Features
from crawlproject.focus.matching.section_features import SiteView, pages_of
from crawlproject.focus.matching.start_listing import start_listing
from crawlproject.site.outline.nodes import Node, Section, sample_of
from crawlproject.text.stems import spelled_words

_COMPARED = (
    "covers",
    "name covers",
    "near the subject",
    "pages are near",
    "pages",
    "forecast: F1",
    "forecast: best chance",
)
_BY_NAME, _BY_PAGES, _BY_SIZE, _SINGLE_PAGES = 16, 8, 6, 6
_LONGEST_FILE_NAME = 5


class SectionCandidate(NamedTuple):
    """A whole section, or with `is_filtered` those of its pages that match the rest of the query."""

    section: Section
    is_filtered: bool
    # The concepts that the section stands for.
    accounted: int
    features: Features
    # A section with the same pages, whose contents page belongs to this one too.
    twin: Section | None = None


def groups_of(matcher: Matcher) -> list[Section]:
    """The sections of several pages that the query's language and version allow."""
    groups = (each for each in matcher.sections if len(each.members) > 1 and each.source != "page")
    groups = (each for each in groups if each.source != "prefix" or not _is_named_by_headlines(each))
    allowed = (
        each for each in groups if any(map(matcher.may_open, sample_of(each.members, 6))) or each.source == "site"
    )
    # A sidebar's group may stand under another heading on each page. Its copies would outvote other sections.
    distinct: dict[object, Section] = {}
    for each in allowed:
        distinct.setdefault((*each.own_names, frozenset(each.members)) if each.source == "menu" else each, each)
    return list(distinct.values())


def _is_named_by_headlines(section: Section) -> bool:
    """Posts whose addresses begin with the same word have nothing else in common."""
    return fmean(len(spelled_words(node.address.name)) for node in sample_of(section.members, 8)) > _LONGEST_FILE_NAME


def shortlist(matcher: Matcher) -> list[Section]:
    """The best named sections and pages, the sections that hold the best named pages, and the largest."""
    groups = groups_of(matcher)
    pages = (each for each in matcher.sections if each.source == "page" and each.head)
    singles = nlargest(
        40,
        (each for each in pages if each.head and matcher.may_open(each.head)),
        key=lambda each: matcher.interest(each),
    )
    holding: Counter[Section] = Counter()
    for single in singles:
        for section in single.head.sections if single.head else ():
            holding[section] += matcher.interest(single) ** 2 / len(section.members) ** 0.4
    start = matcher.outline.start
    chosen = [
        matcher.outline.site,
        *(each for each in (start.headed if start else ()) if each.source == "listing"),
        *nlargest(_BY_NAME, groups, key=lambda each: matcher.interest(each) + 0.04 * log(len(each.members))),
        *nlargest(_BY_PAGES, groups, key=holding.__getitem__),
        *nlargest(_BY_SIZE, groups, key=lambda each: len(each.members) * (3 if each.kind in matcher.item_kinds else 1)),
        *nlargest(_BY_SIZE, (each for each in groups if each.source == "folder"), key=lambda each: len(each.members)),
        *singles[:_SINGLE_PAGES],
    ]
    return list(dict.fromkeys(chosen))


def candidates_for(matcher: Matcher) -> list[SectionCandidate]:
    matcher.refresh()
    matcher.overreaching = overreaching(matcher)
    if matcher.wants_any_page:
        return [SectionCandidate(matcher.outline.site, False, 0, {})]
    view = SiteView(matcher, sections := shortlist(matcher))
    sections = (own := start_listing(matcher)) or sections
    # On a start listing, a lone word that the site never uses may mean its entries.
    may_mean_entries = own and not matcher.item_kinds and not view.unknown_words & matcher.mask(is_topic=True)
    # What listings are said to be "by", as a colour or a brand, is in the name of none.
    may_describe = matcher.wants_listings and not view.unknown_words & matcher.mask(is_topic=True)
    matcher.required = matcher.in_any_text or (0 if may_mean_entries or may_describe else view.unknown_words)
    sections = listing_families(matcher, groups_of(matcher)) or sections
    if not matcher.wanted & ~matcher.spent & ~matcher.mask(kind="documentation") & ~matcher.mask(is_vague=True):
        sections = [each for each in sections if each.source != "page"]
    by_pages: dict[frozenset[Node], list[tuple[Section, list[Node]]]] = defaultdict(list)
    for section in sections:
        if pages := pages_of(matcher, section):
            by_pages[frozenset(pages) - {section.head} or frozenset(pages)].append((section, pages))
    candidates = [each for alike in by_pages.values() for each in _candidates(matcher, view, alike)]
    if matcher.is_plain and not matcher.wants_listings:
        complete = [
            each for each in candidates if each.features["holds every alternative"] or _is_one_of_several(matcher, each)
        ]
        asked = matcher.wanted & ~matcher.mask(kind="documentation")
        candidates = complete or [each for each in candidates if each.accounted & asked]
    candidates = _the_category(matcher, candidates) or _the_widest(matcher, candidates) or candidates
    for name in _COMPARED:
        best = max((each.features.get(name, 0) for each in candidates), default=0)
        for each in candidates:
            each.features[f"{name}, against the best"] = each.features.get(name, 0) - best
    return candidates


def _is_one_of_several(matcher: Matcher, candidate: SectionCandidate) -> bool:
    """Whether the first alternative names it. The others may only describe that, as in "staff and guests"."""
    hit, first = matcher.of_section(candidate.section)[0], matcher.alternatives[:1]
    is_named = any(hit.concepts & each & matcher.subject for each in first) and hit.explained > 0.99
    return (
        len(matcher.alternatives) > 1 and is_named and not candidate.is_filtered and candidate.section.source != "page"
    )


def _the_category(matcher: Matcher, candidates: list[SectionCandidate]) -> list[SectionCandidate]:
    """Where a listing is called Mystery, "mystery books" need not be looked for in the sections that are not."""
    subject = matcher.subject & matcher.wanted & ~matcher.spent
    if not subject or subject & matcher.mask(is_topic=True):
        return []
    hits = ((each, matcher.of_section(each.section)[0]) for each in candidates if not each.is_filtered)
    named = [(each, hit) for each, hit in hits if not subject & ~hit.concepts and hit.explained > 0.99]
    heads = (
        each.section.head for each, hit in named if each.section.source == "listing" and not subject & ~hit.literal
    )
    has_listing = any(head and head.page and head.page.has_cards for head in heads)
    return [each for each, _ in named if each.section.source != "page"] if has_listing else []


def _the_widest(matcher: Matcher, candidates: list[SectionCandidate]) -> list[SectionCandidate]:
    """Names cannot tell which pages mention a word, so only the query's other words may narrow the search."""
    if not matcher.in_any_text:
        return []
    others = matcher.wanted & ~matcher.in_any_text & ~matcher.spent & ~matcher.mask(kind="documentation")
    named = [each for each in candidates if each.accounted & others and not each.accounted & matcher.in_any_text]
    return named or [each for each in candidates if each.section.source == "site"]


def _candidates(
    matcher: Matcher, view: SiteView, alike: list[tuple[Section, list[Node]]]
) -> Iterator[SectionCandidate]:
    """Sections with the same pages so far may yet turn out to differ."""
    by_name = sorted((section for section, _ in alike), key=matcher.interest, reverse=True)
    accounted = view.accounted_for(by_name[0])
    contrast = Contrast(matcher, Counter(map(matcher.known_evidence, alike[0][1])), accounted)
    is_filterable = may_filter(matcher, accounted)
    if matcher.wants_listings and not matcher.required:
        is_filterable &= contrast.summary["share with a word"] > 0
    forecast = contrast.forecast() if is_filterable else {}
    headed = next((each for each in by_name if each.head and each.source in ("folder", "listing")), None)
    for section, pages in alike:
        features = view.describe(section, by_name, pages, contrast) | forecast
        if not may_choose_from(matcher, section, pages, accounted, features):
            continue
        if may_take_whole(matcher, pages, accounted, features):
            yield SectionCandidate(section, False, accounted, features, None if section.source == "page" else headed)
        if is_filterable and section.source != "page":
            yield SectionCandidate(section, True, accounted, features | {"filtered": 1})
