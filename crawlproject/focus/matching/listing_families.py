"""The families of pages that a query for listings may mean, such as a site's tags or its months."""

from __future__ import annotations

from crawlproject.focus.matching.constraints import may_be_one_page
from crawlproject.focus.matching.evidence import is_addressed_as_listing
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.site.outline.nodes import Section, sample_of
from crawlproject.text.lexicon import LISTINGS


def listing_families(matcher: Matcher, groups: list[Section]) -> list[Section]:
    """Those that are named by the query's word for listings, else by its other words, else are addressed so."""
    if not matcher.wants_listings or may_be_one_page(matcher):
        return []
    families = [each for each in groups if each.source in ("folder", "template")]
    for words in (matcher.wanted & matcher.mask(kind="listing"), matcher.wanted):
        if named := [each for each in families if matcher.of_section(each)[0].concepts & words]:
            return named
    addresses = {each: [node.address for node in sample_of(each.members, 8)] for each in families}
    templates = (each for each in families if each.source == "template")
    dated = [each for each in templates if all(address.is_dated_archive for address in addresses[each])]
    if dated and any(LISTINGS["archive"].has(each.text) for each in matcher.concepts):
        # The months, and not their days.
        return [min(dated, key=lambda each: (len(each.path), -len(each.members)))]
    if any(matcher.of_section(each)[1] & matcher.wanted for each in groups):
        return []
    return [each for each in families if all(map(is_addressed_as_listing, addresses[each]))]
