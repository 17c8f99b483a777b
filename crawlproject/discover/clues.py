"""What is known of a link and of the page that it stands on, as far as one wish goes."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from crawlproject.discover.facts import PageFacts
from crawlproject.discover.terms import NOTHING, Finding


class Promise(IntEnum):
    NONE = 0
    # Worth a visit unless the site turns out to have a section of that very name.
    LOOSE = 1
    SURE = 2


class Clue(NamedTuple):
    """What the links to a page have said about it. It only ever grows."""

    named: Finding = NOTHING
    # By its folders and the headings over its links; and by the pages that list it.
    filed: Finding = NOTHING
    inherited: Finding = NOTHING
    # Words near a link, which make a page worth a look and no more.
    hinted: Finding = NOTHING
    support: float = 0
    # The next page of a list that names the kind, or shows items of it.
    continues_list: bool = False
    is_priced_out: bool = False
    is_priced_in: bool = False
    is_card: bool = False
    # The listings that have it as an entry.
    shelves: frozenset[str] = frozenset()

    def plus(self, other: Clue) -> Clue:
        return Clue(
            self.named.plus(other.named),
            self.filed.plus(other.filed),
            self.inherited.plus(other.inherited),
            self.hinted.plus(other.hinted),
            max(self.support, other.support),
            self.continues_list or other.continues_list,
            self.is_priced_out or other.is_priced_out,
            self.is_priced_in or other.is_priced_in,
            self.is_card or other.is_card,
            self.shelves | other.shelves,
        )

    @property
    def finding(self) -> Finding:
        return self.named.plus(self.filed).plus(self.inherited)


class Source(NamedTuple):
    """A page that has been read, as its links' context."""

    page: PageFacts = PageFacts()
    is_wanted: bool = False
    finding: Finding = NOTHING
    members: frozenset[str] = frozenset()
    names_kind: bool = False
    lists_items: bool = False
    is_item: bool = False
    # For a listing, what all its pages have in common.
    shelf: str = ""
