"""Which of a chosen section's pages can be results at all: not its navigation, and not the query's exceptions."""

from __future__ import annotations

from statistics import fmean

from crawlproject.focus.matching.evidence import Evidence
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.site.outline.addresses import is_source_view
from crawlproject.site.outline.nodes import Node, Section, sample_of

# The similarity at which a section's name is taken to mean an exception whose words the site lacks.
_SAME_MEANING = 56
_PAGES_COMPARED = 1500
_MOST_OF_THEM = 0.7


def is_eligible(matcher: Matcher, section: Section, node: Node, evidence: Evidence) -> bool:
    """For a page that has not been read, whether it may be."""
    if "source view" in evidence.traits and not matcher.wants_any_page:
        starts_on_one = matcher.outline.start is not None and is_source_view(matcher.outline.start.url)
        if not starts_on_one and not matcher.labels.in_any(["source code"]) & matcher.wanted:
            return False
    return section.source == "page" or (
        _has_wanted_role(matcher, section, node, evidence.traits) and not is_excepted(matcher, evidence)
    )


def _has_wanted_role(matcher: Matcher, section: Section, node: Node, traits: frozenset[str]) -> bool:
    """A section's own contents page belongs to it, unless items are asked for. A feed of posts or products does not."""
    seems_listing = not traits.isdisjoint(("among listings", "addressed as a listing"))
    if matcher.wants_listings:
        is_listing = seems_listing or not traits.isdisjoint(("a listing", "has a pager", "later page"))
        is_listing |= "unread" in traits and "among items" not in traits
        # The entries of a listing are not always recognised.
        is_listing |= not section.nests and bool(matcher.of_section(section)[1]) and "of another kind" not in traits
        return (
            is_listing
            and "front page" not in traits
            and ("later page" not in traits or "pagination" in matcher.query.cues)
        )
    if matcher.wants_any_page:
        return True
    if "later page" in traits or ("front page" in traits and (matcher.wants_items or section.source != "site")):
        return False
    if _is_no_such_item(matcher, section, node, traits):
        return False
    if "unread" in traits:
        is_beside_items = section.source != "template" and matcher.wants_items and not node.link.is_main
        return not ("among listings" in traits and (is_beside_items or "addressed as a listing" in traits))
    is_archive = "addressed as a listing" in traits or ("heads a folder" in traits and node.address.name.isdigit())
    if (
        matcher.wants_items
        and is_archive
        and traits.isdisjoint(("a card", "of the kind"))
        and node.link.place != "sitemap"
    ):
        return "an entry" in traits and "heads a folder" not in traits and "a listing" not in traits
    if "a listing" not in traits or ("among items" in traits and not traits & {"has a pager", "heads a folder"}):
        # Its links may stand in a sentence, and so make no list.
        only_leads_on = "short" in traits and traits.isdisjoint(("of the kind", "a card"))
        is_head = node is section.head and not traits.isdisjoint(("heads a folder", "lists cards"))
        return not (matcher.wants_items and (is_head or ("heads a folder" in traits and only_leads_on)))
    is_feed = "lists cards" in traits and not traits.isdisjoint(
        ("has a pager", "addressed as a listing", "lists dates or prices")
    )
    return not ((matcher.wants_items or is_feed) and (node is section.head or _lists_members(node, section)))


def _is_no_such_item(matcher: Matcher, section: Section, node: Node, traits: frozenset[str]) -> bool:
    """A section may also hold pages such as "About", and unless it is named after the kind, other kinds."""
    if not matcher.item_kinds - {"documentation"} or "of the kind" in traits:
        return False
    if "a collection" in traits or ("housekeeping" in traits and len(matcher.alternatives) == 1):
        return True
    if matcher.of_section(section)[1]:
        return False
    if matcher.has_marked_items and shows_no_sign(matcher, node):
        return True
    is_menu_page = "in a menu" in traits and (
        (len(node.address.segments) <= 1 and section.source in ("site", "template"))
        or fmean(each.link.is_main for each in sample_of(section.members, 12)) > 0.6
    )
    is_other = "of another kind" in traits and node.kind != "article" and len(matcher.alternatives) == 1
    return is_menu_page or (is_other and any(kind in section.kinds for kind in matcher.item_kinds))


def shows_no_sign(matcher: Matcher, node: Node) -> bool:
    """Whether only kinds of item are wanted, and nothing in the page, its template or its place says it is one."""
    kinds = matcher.marked_kinds
    if not kinds or node.page is None or node.kind in kinds or node.link.place == "card":
        return False
    is_listed = node.link.is_main and node.found_on is not None and node.found_on.kind == "listing"
    if is_listed or (node.template and any(node.template.kinds[kind] for kind in kinds)):
        return False
    evidence = matcher.evidence(node)
    return not (evidence.named | evidence.filed) & matcher.wanted


def _lists_members(node: Node, section: Section) -> bool:
    """A person's page that lists her papers is still one of the people."""
    inside = sum(section in (entry.enclosing() if section.nests else entry.sections) for entry in node.entries)
    return 2 * inside >= len(node.entries)


def is_excepted(matcher: Matcher, evidence: Evidence) -> bool:
    return any(
        _strictly_excepted(matcher, exception, evidence)
        if exception & matcher.overreaching
        else _loosely_excepted(matcher, exception, evidence)
        for exception in matcher.exceptions
    )


def overreaching(matcher: Matcher) -> int:
    """The exceptions that, read loosely, rule out most of the pages that best match the wanted words."""
    pages = sample_of(matcher.pages, _PAGES_COMPARED) if matcher.unwanted else ()
    evidence, subject = list(map(matcher.known_evidence, pages)), matcher.subject & matcher.wanted & ~matcher.spent
    weights = [matcher.weight((each.named | each.exactly_filed) & subject) for each in evidence]
    least = 0.8 * max(weights, default=0)
    best = [each for each, weight in zip(evidence, weights, strict=True) if weight >= least]
    found = 0
    for exception in matcher.exceptions:
        loosely = sum(_loosely_excepted(matcher, exception, each) for each in best)
        strictly = sum(_strictly_excepted(matcher, exception, each) for each in best)
        # "Everything except the blog" may well rule out most of a site, so there only the difference counts.
        sure = 0 if least else strictly
        is_doubtful = least or strictly or loosely == len(best)
        found |= exception if is_doubtful and loosely - sure > _MOST_OF_THEM * (len(best) - sure) else 0
    return found


def _strictly_excepted(matcher: Matcher, exception: int, evidence: Evidence) -> bool:
    """Beside a subject even a vague word counts, as "libraries" does in "Qt, not other GUI libraries"."""
    telling = exception if matcher.subject & matcher.wanted else exception & matcher.mask(is_vague=False) or exception
    return not telling & ~(evidence.named | evidence.exactly_filed)


def _loosely_excepted(matcher: Matcher, exception: int, evidence: Evidence) -> bool:
    """An exception's words that the site never uses do not count, as "generated" in "the generated API docs"."""
    if not exception & matcher.unwanted_seen:
        nearness = evidence.filed_nearness
        if nearness.unwanted >= max(_SAME_MEANING, nearness.subject + 8):
            return True
    exception &= ~matcher.on_every_page
    seen = exception & matcher.unwanted_seen
    seen = seen if matcher.weight(seen) >= 0.5 * matcher.weight(exception) else exception
    exact = seen & (evidence.exactly_named | evidence.exactly_filed) & ~matcher.mask(kind="documentation")
    is_found = not seen & ~(evidence.named | evidence.filed)
    return bool(seen) and (is_found or matcher.weight(exact) > 0.6 * matcher.weight(seen))
