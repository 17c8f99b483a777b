"""Choices that the query's words rule out, however the scorer would rate them."""

from __future__ import annotations

from functools import reduce
from operator import or_
from statistics import fmean

from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.matching.page_features import SURELY_THE_SUBJECT
from crawlproject.focus.matching.scorer import Features
from crawlproject.site.outline.nodes import Node, Section
from crawlproject.text.lexicon import WORDS


def may_choose_from(matcher: Matcher, section: Section, pages: list[Node], accounted: int, features: Features) -> bool:
    if section.source == "page" and (matcher.in_any_text or not may_be_one_page(matcher)):
        return False
    if section.source == "page" and matcher.is_plain and not matcher.required:
        is_topic = matcher.mask(is_topic=True) and "page" not in matcher.query.cues
        if is_topic or features["covers, of those seen"] < 0.7:
            return False
    if _is_teaser(matcher, section):
        return False
    is_in_the_part = features["covers its part"] or section.source == "page"
    return bool(is_in_the_part) and not _lacks_the_kind(matcher, pages, accounted)


def may_be_one_page(matcher: Matcher) -> bool:
    """In "the page with the changes in each version", "each" does not speak of pages."""
    cues = matcher.query.cues
    if matcher.wants_listings:
        return "page" in cues and "pages" not in cues
    return "each" not in cues or ("page" in cues and matcher.query.versions is None)


def _is_teaser(matcher: Matcher, section: Section) -> bool:
    """ "Recent posts" are not the posts, unless the query says so too."""
    has_word = WORDS["teaser"].occur_in
    is_asked = "latest" in matcher.query.cues or any(has_word(each.text) for each in matcher.concepts)
    return section.head is None and section.nests and any(map(has_word, section.names)) and not is_asked


def may_filter(matcher: Matcher, accounted: int) -> bool:
    """Whether any word is left that could tell a section's pages apart."""
    telling = (matcher.subject & matcher.wanted or matcher.subject) | matcher.mask(kind="version")
    telling |= matcher.wanted if len(matcher.alternatives) > 1 else 0
    # In "talks and tutorials", all of a section that is called Talks is wanted.
    named = (each for each in matcher.alternatives if not each & ~(accounted & matcher.subject))
    is_named = matcher.is_plain and not matcher.mask(is_topic=True) and any(named)
    return bool(telling & ~accounted & ~matcher.spent) and not is_named


def may_take_whole(matcher: Matcher, pages: list[Node], accounted: int, features: Features) -> bool:
    """A topic's pages may lie anywhere. And in "engineering jobs", the one word that says which must count."""
    subject = matcher.subject & matcher.wanted & ~matcher.spent
    is_topic = matcher.is_plain and subject and not subject & ~matcher.mask(is_topic=True) and not matcher.wants_items
    if matcher.required:
        return not matcher.in_any_text and features["near the subject"] * 50 >= SURELY_THE_SUBJECT
    if is_topic and features["site: pages named"] and features["holds the named pages"] < 0.7:
        return False
    left = subject & ~accounted
    is_one_thing = subject == left or len(matcher.alternatives) == 1
    if left.bit_count() != 1 or not is_one_thing or not matcher.wanted & ~left & ~matcher.spent:
        return True
    evidence = map(matcher.known_evidence, pages)
    return not 0.1 < fmean(bool((each.named | each.exactly_filed) & left) for each in evidence) < 0.6


def _lacks_the_kind(matcher: Matcher, pages: list[Node], accounted: int) -> bool:
    """Products are not taken for want of jobs. Articles and products need no sign of their own."""
    kinds = matcher.item_kinds - {"listing", "documentation"}
    named = reduce(or_, (matcher.mask(kind=kind) for kind in kinds), 0)
    if not kinds or matcher.wanted & matcher.subject & ~matcher.required or named & accounted:
        return False
    read = {node.kind for node in pages if node.page}
    has_sign = any((each.named | each.filed) & named for each in map(matcher.known_evidence, pages))
    return bool(read) and not has_sign and not (kinds & {"article", "product"} and read <= {"page", "listing"})
