"""Links that the crawl knows of, and their kinds."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field
from typing import Literal

from crawlproject.discover.clues import Clue
from crawlproject.discover.facts import LinkFacts, Place

# A language model's word on a kind of link: wanted, left to its words, leading on, or of no use.
Verdict = Literal["wanted", "some", "path", "skip"]
_EXAMPLES = 6


@dataclass(slots=True, eq=False)
class Kind:
    """Links of one URL shape at one spot of a template."""

    shape: str
    place: Place
    count: int = 0
    returned: int = 0
    examples: list[tuple[str, str]] = field(default_factory=list)
    verdict: Verdict | None = None
    # Of those opened on the off chance: how many led to something, and how many since then did not.
    fruitful: int = 0
    fruitless: int = 0
    _unopened: list[tuple[float, int, Lead]] = field(default_factory=list)
    _offers: int = 0

    def add(self, url: str, text: str) -> None:
        self.count += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append((url, text[:80]))

    def offer(self, lead: Lead, interest: float) -> None:
        self._offers += 1
        heapq.heappush(self._unopened, (-interest, self._offers, lead))

    def best(self) -> tuple[float, Lead] | None:
        while self._unopened:
            negated, _, lead = self._unopened[0]
            if lead.kind is self and not lead.is_opened:
                return -negated, lead
            heapq.heappop(self._unopened)
        return None


@dataclass(slots=True, eq=False)
class Lead:
    key: str
    url: str
    link: LinkFacts
    kind: Kind
    # One for each wish, the unwanted ones last.
    clues: list[Clue]
    found_on: Lead | None = None
    # The further pages of its listing.
    sequels: list[Lead] = field(default_factory=list)
    # Whether it is inside the scope, and if not, whether a page inside lists it.
    is_inside: bool = True
    may_be_invited: bool = False
    # A subcategory of the listing that the crawl started on counts as inside, wherever its address lies.
    is_adopted: bool = False
    # The listing that the crawl started on has it as an entry or a further page.
    is_in_focus: bool = False
    is_opened: bool = False
    is_read: bool = False
    is_returned: bool = False
    is_gamble: bool = False
    # It was read, and is a page of a listing that has several.
    is_catalogue: bool = False
    # Its clues are from before the instruction was read anew.
    is_stale: bool = False
