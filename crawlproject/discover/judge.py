"""All of an instruction's wishes, held against a link or a page together."""

from __future__ import annotations

import math

from crawlproject.discover.clues import Clue, Promise, Source
from crawlproject.discover.editions import opens_edition
from crawlproject.discover.exploration import general_interest
from crawlproject.discover.facts import LinkFacts, PageFacts
from crawlproject.discover.item_evidence import ENOUGH
from crawlproject.discover.leads import Lead
from crawlproject.discover.matcher import Matcher
from crawlproject.discover.terms import NOTHING, Finding
from crawlproject.discover.wishes import Wishes

# Pages opened in vain before giving up: with nothing found yet, and at most after something was.
_FIRST_PATIENCE = 60
_MOST_PATIENCE = 40
_UNTIL_A_LISTING = 8
_TELLING_INTEREST = 2.0


class Judge:
    def __init__(self, wishes: Wishes, site_name: str, has_keywords: bool = False) -> None:
        self.wishes = wishes
        self.wanted = [Matcher(wish, site_name) for wish in wishes.wanted]
        self._unwanted = [Matcher(wish) for wish in wishes.unwanted]
        self._has_keywords = has_keywords
        # A front page's items do not show their category, so the listings of what is ruled out have to tell.
        self._checks_exceptions = False

    def clues(self, url: str, link: LinkFacts, sources: list[Source] | None = None) -> list[Clue]:
        matchers = self.wanted + self._unwanted
        sources = sources or [Source()] * len(matchers)
        return [matcher.clue(url, link, source) for matcher, source in zip(matchers, sources, strict=True)]

    def no_clues(self) -> list[Clue]:
        return [Clue()] * (len(self.wanted) + len(self._unwanted))

    def promise(self, lead: Lead) -> Promise:
        if not lead.is_opened and opens_edition(lead.url, self.wishes.languages):
            return Promise.SURE
        if self._checks_exceptions and self._lists_exceptions(lead):
            return Promise.SURE
        if lead.kind.verdict == "skip" or self.is_ruled_out(lead):
            return Promise.NONE
        promises = [(matcher.promise(clue), matcher) for matcher, clue in self._advised(lead)]
        best = max(
            promise if promise is Promise.SURE or not matcher.has_section else Promise.NONE
            for promise, matcher in promises
        )
        must_wait = self._checks_exceptions and not any(clue.shelves for clue in lead.clues)
        return min(best, Promise.LOOSE) if must_wait else best

    def interest(self, lead: Lead) -> float:
        own = max(matcher.interest(lead.url, clue) for matcher, clue in self._advised(lead))
        return own + general_interest(lead, self.wishes.wanted)

    def is_item(self, lead: Lead) -> bool:
        return any(clue.support >= ENOUGH for _, clue in self._advised(lead))

    def untried_shelves(self, lead: Lead) -> frozenset[str]:
        """The listings that a link with bare support stands in, unless one has proved to list items."""
        clues = [clue for _, clue in self._advised(lead)]
        is_bare = all(clue.support <= ENOUGH for clue in clues) and not self.is_vouched_for(lead)
        return frozenset[str]().union(*(clue.shelves for clue in clues if is_bare))

    def is_vouched_for(self, lead: Lead) -> bool:
        return any(matcher.items.vouches_for(clue.shelves) for matcher, clue in self._advised(lead))

    def read(
        self, lead: Lead, page: PageFacts, links: dict[str, LinkFacts], is_start: bool
    ) -> tuple[bool, list[Source]]:
        clued = [*self._advised(lead), *zip(self._unwanted, lead.clues[len(self.wanted) :], strict=True)]
        sources = [matcher.read(lead.url, page, links, clue, is_start) for matcher, clue in clued]
        if is_start and any(source.lists_items and not source.shelf for source in sources[: len(self.wanted)]):
            self._checks_exceptions = any(map(self._cuts_into_items, self._unwanted))
        granting = [matcher for matcher, source in zip(self.wanted, sources, strict=False) if source.is_wanted]
        is_unwanted = any(
            source.is_wanted
            or (matcher.required and matcher.required <= source.finding.exact and not matcher.wish.prices)
            for matcher, source in zip(self._unwanted, sources[len(self.wanted) :], strict=True)
        )
        if page.is_listing and lead.link.place == "paging" and lead.found_on and not lead.found_on.is_returned:
            # A listing that is not wanted has no wanted second page.
            is_unwanted = is_unwanted or not any(wish.is_everything for wish in self.wishes.wanted)
        if is_unwanted or lead.kind.verdict == "path" or self._continues_wanted_listing(lead):
            return False, sources
        for matcher in granting:
            matcher.found += 1
        return bool(granting), sources

    @property
    def seeks_items(self) -> bool:
        return any(matcher.wish.item and not matcher.has_section for matcher in self.wanted)

    @property
    def seeks_kinds(self) -> bool:
        """Whether what one link of a kind leads to says something about the others."""
        return self.seeks_items or any(wish.wants_listings and not wish.terms for wish in self.wishes.wanted)

    @property
    def patience(self) -> int:
        """More pages may be opened in vain for a larger result, of which they are a small share."""
        return max(map(_patience, self.wanted))

    @property
    def least_interest(self) -> float:
        """A topic's further pages are found through indexes and mentions, not by chance."""
        is_under_way = all(matcher.found and matcher.wish.is_topic and not matcher.wish.item for matcher in self.wanted)
        return _TELLING_INTEREST if is_under_way else -math.inf

    def is_ruled_out(self, lead: Lead) -> bool:
        if self._continues_wanted_listing(lead):
            return True
        clues = lead.clues[len(self.wanted) :]
        return any(
            matcher.required <= clue.finding.terms and (not matcher.wish.item or clue.support >= ENOUGH)
            for matcher, clue in zip(self._unwanted, clues, strict=True)
            if (matcher.required or matcher.wish.item) and (clue.is_priced_in or not matcher.wish.prices)
        )

    def _cuts_into_items(self, exception: Matcher) -> bool:
        kinds = {wish.item for wish in self.wishes.wanted}
        return bool(exception.required) and exception.wish.item in (None, *kinds)

    def _lists_exceptions(self, lead: Lead) -> bool:
        return not self.is_item(lead) and any(
            matcher.required <= (clue.finding if lead.link.place == "paging" else clue.named).exact
            for matcher, clue in zip(self._unwanted, lead.clues[len(self.wanted) :], strict=True)
            if self._cuts_into_items(matcher)
        )

    def _continues_wanted_listing(self, lead: Lead) -> bool:
        """The second page of a category is no further category."""
        is_sequel = lead.link.place == "paging" and lead.found_on is not None and lead.found_on.is_returned
        return is_sequel and all(wish.wants_listings for wish in self.wishes.wanted)

    def _advised(self, lead: Lead) -> list[tuple[Matcher, Clue]]:
        """The wanted wishes' clues, with what a language model has said of the link's kind."""
        clued = list(zip(self.wanted, lead.clues, strict=False))
        if lead.kind.verdict != "wanted":
            return clued
        advised = []
        for matcher, clue in clued:
            # With the model's keywords, each page still has to show one of them.
            filed = NOTHING if self._has_keywords else Finding.exactly(matcher.required)
            advised.append((matcher, clue.plus(Clue(filed=filed, support=2 * ENOUGH))))
        return advised


def _patience(matcher: Matcher) -> int:
    if not matcher.found:
        return 0 if matcher.has_section and matcher.wish.item else _FIRST_PATIENCE
    if matcher.wish.item and not (matcher.items.knows_a_shelf or matcher.has_section):
        # What a front page features is seldom all there is.
        return _UNTIL_A_LISTING
    if matcher.wish.wants_listings:
        return min(3 + matcher.found // 12, _MOST_PATIENCE)
    if (matcher.has_section or matcher.has_exact_page) and not matcher.wish.is_topic:
        return 0
    if matcher.wish.is_topic and not matcher.wish.item:
        return min((1 if matcher.has_read_index else 8) + matcher.found // 6, _MOST_PATIENCE)
    return min(1 + matcher.found // 10 if matcher.has_section else 3 + matcher.found // 12, _MOST_PATIENCE)
