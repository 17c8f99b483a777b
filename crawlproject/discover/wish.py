"""One sort of page that an instruction names."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from crawlproject.discover.prices import PriceRange
from crawlproject.discover.terms import Term
from crawlproject.discover.words import Phrases


@dataclass(slots=True)
class Wish:
    """One sort of page: of a kind, under a name or on a topic. With none of these, any page."""

    item: str | None = None
    nouns: list[str] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    is_topic: bool = False
    is_individual: bool = False
    # As "films" and "film pages" are, and "the film page" is not.
    is_plural: bool = False
    wants_listings: bool = False
    prices: PriceRange | None = None
    declared_type: str = ""
    # Such as "for sale", which only narrows the wish on a site with a section of that name.
    offer: str = ""
    # Whether it will do that a table of contents has the terms for a passage of the page.
    takes_passages: bool = False

    @property
    def is_everything(self) -> bool:
        return not (self.item or self.terms or self.wants_listings)

    def narrowed_by(self, other: Wish) -> Wish:
        item, prices, is_topic = self.item or other.item, other.prices or self.prices, self.is_topic or other.is_topic
        return replace(self, item=item, terms=[*self.terms, *other.terms], prices=prices, is_topic=is_topic)

    def describe(self) -> str:
        if self.is_everything:
            return "all pages"
        what = "listing pages" if self.wants_listings else f"individual {self.item} pages" if self.item else "pages"
        what += "".join(f' in "{term.text}"' for term in self.terms if term.is_place)
        if self.wording:
            what += f' {"about" if self.is_topic else "named or filed under"} "{self.wording}"'
        return f"{what} {self.prices.describe()}" if self.prices else what

    @property
    def wording(self) -> str:
        return " ".join(term.text for term in self.terms if not term.is_place)


def plain_term(text: str) -> Term:
    return Term(text, Phrases([text]))
