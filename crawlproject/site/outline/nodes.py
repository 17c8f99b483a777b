"""The pages and sections of an outline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from crawlproject.site.outline.addresses import Address
from crawlproject.site.outline.facts import LinkFacts, PageFacts
from crawlproject.text.lexicon import ITEMS

# What shows that pages belong together. A heading is one over links in a page's content, "cards" are the entries at one
# spot of any listing, and a template is the pages of one shape of address and one layout.
Source = Literal["site", "folder", "prefix", "menu", "heading", "listing", "cards", "template", "page"]

_DEEPEST_NESTING = 5
_SAMPLE = 24


@dataclass(slots=True, eq=False)
class Node:
    """A page that the crawl has heard of. `page` is set once it has been read."""

    key: str
    url: str
    address: Address
    # Of the links to it, the one whose place says most.
    link: LinkFacts
    found_on: Node | None
    # Whether it is inside the job's scope, and if not, whether a page inside lists it.
    is_inside: bool
    is_invited: bool = False
    # The front page of the site, or a start page that all of the scope lies under.
    is_front: bool = False
    labels: list[str] = field(default_factory=list)
    # What other pages say of it in passing: links in sentences, and the passages that a table of contents names.
    mentions: list[str] = field(default_factory=list)
    sections: dict[Section, None] = field(default_factory=dict)
    headed: list[Section] = field(default_factory=list)
    template: Section | None = None
    # For a further page of a listing, the first.
    first_page: Node | None = None
    has_later_pages: bool = False
    # For a listing, a few of its entries.
    entries: list[Node] = field(default_factory=list)
    page: PageFacts | None = None
    language: str | None = None
    is_opened: bool = False
    # It is on its way to be read, for the first time or again.
    is_queued: bool = False
    # It was opened as the listing of a category or an exception.
    is_lead: bool = False
    is_returned: bool = False

    @property
    def names(self) -> list[str]:
        return [*self.labels, self.address.name]

    @property
    def kind(self) -> str:
        """Such as "listing", "product" or "page". It is "" until the page has been read."""
        if (page := self.page) is None:
            return ""
        if page.is_listing:
            return "listing"
        declared = [name for name, kind in ITEMS.items() if not kind.types.isdisjoint(page.types)]
        # Jobs, recipes and products are often posted with a blog's markup.
        return min([*declared, *page.looks_like], key="article".__eq__, default="page")

    @property
    def is_leaf(self) -> bool:
        return not any(each.source in ("folder", "listing") for each in self.headed)

    @property
    def is_view(self) -> bool:
        """Whether it is the listing that it was found on with another filter or order, or a later page of that."""
        if self.first_page:
            return self.first_page.is_view
        listing = self.found_on
        if listing is None or not self.address.query_length or self.link.is_main:
            return False
        return listing.kind == "listing" and listing.url.partition("?")[0] == self.url.partition("?")[0]

    @property
    def seems_an_item(self) -> bool:
        """Whether it is an entry among products, posts or the like. Those seldom lead to new pages."""
        family = self.template
        is_of_items = family is not None and family.kinds.total() > 1 and family.kind not in ("page", "listing")
        return is_of_items and self.link.is_main and self.is_leaf

    @property
    def is_later_page(self) -> bool:
        """Whether a pager or its address says so."""
        return self.first_page is not None or self.address.first_page is not None

    def enclosing(self) -> dict[Section, None]:
        """Its sections, and those that hold a contents page or listing which it belongs to."""
        found, level = dict(self.sections), list(self.sections)
        for _ in range(_DEEPEST_NESTING):
            heads = {section.head: None for section in level if section.is_nested and section.head}
            outer = {each: None for head in heads for each in head.sections if each not in found and each.nests}
            if not (level := list(outer)):
                break
            found |= outer
        return found


@dataclass(slots=True, eq=False)
class Section:
    """Pages that belong together. `head` is its own page: a listing, a contents page or a folder's front page."""

    source: Source
    # With the source, this is the same in every crawl of the site.
    path: tuple[str, ...]
    own_names: list[str] = field(default_factory=list)
    head: Node | None = None
    members: dict[Node, None] = field(default_factory=dict)
    # Whether its members also belong wherever its head does.
    is_nested: bool = False
    # Of its members that were read.
    kinds: Counter[str] = field(default_factory=Counter)

    @property
    def nests(self) -> bool:
        return self.source in ("menu", "heading", "listing")

    @property
    def names(self) -> list[str]:
        """A caption in a menu often just links to its first entry, whose names are not the section's."""
        head = self.head
        if head is None or (self.source != "page" and head.is_front):
            return self.own_names
        if self.source == "menu" and head.is_leaf and not all(map(self._is_caption, head.labels)):
            return self.own_names
        return [*self.own_names, *head.names]

    @property
    def kind(self) -> str:
        return self.kinds.most_common(1)[0][0] if self.kinds else ""

    def _is_caption(self, label: str) -> bool:
        """With or without a number or the like."""
        return any(label in name for name in self.own_names)

    def add(self, node: Node) -> bool:
        if is_new := node not in self.members:
            self.members[node] = node.sections[self] = None
            self.kinds.update([node.kind] if node.page else ())
        return is_new

    def remove(self, node: Node) -> None:
        del self.members[node], node.sections[self]
        self.kinds -= Counter([node.kind])

    def set_head(self, node: Node) -> None:
        if self.head is None:
            self.head = node
            node.headed.append(self)
            self.add(node)

    def extent(self) -> dict[Node, None]:
        """Its members at any depth."""
        if not self.nests:
            return self.members
        found, level = dict(self.members), list(self.members)
        for _ in range(_DEEPEST_NESTING):
            inner = (each for node in level for each in node.headed if each.is_nested)
            if not (level := list({node: None for each in inner for node in each.members if node not in found})):
                break
            found |= dict.fromkeys(level)
        return found


def sample_of(nodes: dict[Node, None] | list[Node], size: int = _SAMPLE) -> Iterator[Node]:
    """Evenly spread."""
    return islice(islice(nodes, 0, None, max(1, len(nodes) // size)), size)
