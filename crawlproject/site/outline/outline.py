"""Build a site's outline from its pages and sitemaps, as they are read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Literal

from crawlproject.scope.editions import names_edition
from crawlproject.site.outline.addresses import differ_in_cursor, differ_in_page_number, is_front_page, read_address
from crawlproject.site.outline.editions import Editions
from crawlproject.site.outline.facts import PLACE_RANKS, LinkFacts, LinkGroup, PageFacts
from crawlproject.site.outline.labels import Labels
from crawlproject.site.outline.listings import RepeatedBlocks, entries_of
from crawlproject.site.outline.nodes import Node, Section, Source, sample_of
from crawlproject.site.templates import PageStructure
from crawlproject.text.lexicon import WORDS
from crawlproject.text.stems import words

# Where a URL lies: in the scope, outside only its folder, or out of reach.
ScopePosition = Literal["inside", "beside", "barred"]

_PREFIX = re.compile(r"[^\W_]{2,}(?=[-_.]\w)|(?:ch|ap)\w\d?(?=s\d)")
_PAGED = re.compile(r"pag|seite|offset|[?&](?:p|start)=")
_MOST_SECTIONS = 32
_MOST_MENTIONS = 60
_ENTRIES_KEPT = 8
_LONG_LIST = 20
_PAGES_THAT_SHOW_A_LAYOUT = 5


class SiteOutline:
    """Each method that takes in a page or a sitemap returns the nodes that are new or better known."""

    def __init__(self, key_of: Callable[[str], str], locate: Callable[[str], ScopePosition]) -> None:
        self._key_of = key_of
        self._locate = locate
        self.nodes: dict[str, Node] = {}
        self.sections: dict[tuple[Source, tuple[str, ...]], Section] = {}
        self.start: Node | None = None
        self.site = self._section("site", ())
        self.editions = Editions()
        self._by_url: dict[str, Node | None] = {}
        self._blocks = RepeatedBlocks()
        self._seen_groups: set[int] = set()
        self._labels = Labels()
        self._layouts: dict[Section, list[PageStructure]] = {}
        self._changed: dict[Node, None] = {}

    def find(self, url: str) -> Node | None:
        return self.nodes.get(self._key_of(url))

    def arrive(self, key: str, url: str, is_start: bool) -> Node:
        """The node of a page that was linked as `key`, and may have been redirected to `url`."""
        if is_start and self.start is None:
            self.start = Node(key, url, read_address(url), LinkFacts(), None, True)
            self._file(self.start)
        node = self.nodes.get(key) or self._file(Node(key, url, read_address(url), LinkFacts(), None, True))
        if (final_key := self._key_of(url)) != key and (other := self.nodes.get(final_key)) is not node:
            node.url, node.address = url, read_address(url)
            for section in [each for each in node.sections if each.source == "template"]:
                section.remove(node)
            self._file(node, final_key)
            if other is not None:
                other.is_opened = True
                for section in list(other.sections):
                    section.remove(other)
                    section.add(node)
        node.is_opened = True
        return node

    def add_page(self, node: Node, page: PageFacts, links: dict[str, LinkFacts], language: str | None) -> list[Node]:
        if page.is_listing and node.first_page is None and node is not self.start:
            self._find_first_page(node)
        page, links = self._blocks.in_context(node, page, links)
        node.page, node.language = page._replace(groups=(), parts=()), language
        if node is self.start:
            self.editions.start_at(node)
            own = node.address.segments
            reachable = (read_address(url).segments for url in links if self._locate(url) != "barred")
            node.is_front |= all(segments[: len(own)] == own for segments in reachable)
            # The folder that holds the whole site names no part of it.
            for section in self.sections.values() if node.is_front else ():
                section.own_names.clear()
        for section in node.sections:
            section.kinds[node.kind] += 1
        for title in (page.title, page.name) if node.first_page is None else ():
            self._labels.add(node, title, is_title=True)
        self._check_layout(node, page)
        targets = [self._take_link(node, url, link) for url, link in links.items()]
        known = {target: link for target, link in zip(targets, links.values(), strict=True) if target}
        self._take_listing(node, page, known)
        self._take_parent(node, page, known)
        # As a conference's schedule has, among much other text.
        has_long_list = sum(link.is_main for link in known.values()) >= _LONG_LIST
        for group in page.groups:
            self._take_group(node, group, targets, known, has_long_list)
        return self._take_changes()

    def add_sitemap(self, urls: Iterable[str]) -> list[Node]:
        for url in urls:
            self._take_link(None, url, LinkFacts("sitemap"))
        return self._take_changes()

    def add_redirect(self, key: str, url: str) -> list[Node]:
        """The link `key` has led to a page that was read before, which joins the link's sections.

        A redirect to the front page only says that the link is dead.
        """
        link, node = self.nodes[key], self.find(url)
        if node is not None and node.page is not None and not node.is_front and link.page is None:
            for section in (each for each in link.sections if each.source != "template"):
                self._join(section, node)
        return self._take_changes()

    def _take_changes(self) -> list[Node]:
        changed, self._changed = self._changed, {}
        return list(changed)

    def _section(self, source: Source, path: tuple[str, ...], *names: str) -> Section:
        if (section := self.sections.get((source, path))) is None:
            shared = self.start.address.segments if self.start and self.start.is_front else ()
            section = self.sections[source, path] = Section(
                source, path, [name for name in names if name not in shared]
            )
        return section

    def _join(self, section: Section, node: Node) -> None:
        # A page that every other lists belongs to none of them.
        is_doubtful = section.source in ("heading", "listing") and len(node.sections) >= _MOST_SECTIONS
        if not is_doubtful and section.add(node):
            self._changed[node] = None

    def _file(self, node: Node, key: str | None = None) -> Node:
        """Put the node in the sections that its address shows."""
        self.nodes[key or node.key] = node
        origin, segments = node.address.origin, node.address.segments
        node.is_front = is_front_page(node.url)
        self._join(self.site, node)
        self.editions.note(node)
        for depth in range(1, len(segments)):
            folder = self._section("folder", (origin, *segments[:depth]), segments[depth - 1].rpartition("=")[2])
            self._join(folder, node)
            if folder.head is None and (head := self.sections.get(("page", folder.path))) and head.head:
                folder.set_head(head.head)
        self._section("page", (origin, *segments)).set_head(node)
        if own := self.sections.get(("folder", (origin, *segments))):
            own.set_head(node)
        if not node.address.query_length and (prefix := _PREFIX.match(node.address.name)):
            self._join(self._section("prefix", (origin, *segments[:-1], prefix[0]), prefix[0]), node)
        # The first folder below the start's tells templates apart. So may the deeper ones.
        for literal in (len(segments), self._literal_depth(segments)):
            shape = node.address.shape(literal)
            names = [name.rpartition("=")[2] for name in shape if not name.endswith("*") and not names_edition(name)]
            node.template = self._section("template", (origin, *shape), *names[-1:])
            self._join(node.template, node)
        return node

    def _literal_depth(self, segments: tuple[str, ...]) -> int:
        own = self.start.address.segments if self.start else ()
        shared = (
            index
            for index, name in enumerate(segments)
            if name not in own[index : index + 1] and not names_edition(name)
        )
        return next(shared, len(segments)) + 1

    def _check_layout(self, node: Node, page: PageFacts) -> None:
        """A page leaves the template that its address suggests if it is unlike the pages that were read before."""
        structure = PageStructure(frozenset(page.parts), "")
        for section in [each for each in node.sections if each.source == "template" and page.parts]:
            layouts = self._layouts.setdefault(section, [])
            if len(layouts) < _PAGES_THAT_SHOW_A_LAYOUT:
                layouts.append(structure)
            elif not any(map(structure.is_near, layouts)):
                section.remove(node)

    def _take_link(self, parent: Node | None, url: str, link: LinkFacts) -> Node | None:
        if url not in self._by_url:
            key, position = self._key_of(url), self._locate(url)
            node = self.nodes.get(key)
            if node is None and position != "barred":
                node = self._file(Node(key, url, read_address(url), link, parent, position == "inside"))
            self._by_url[url] = node
        if (node := self._by_url[url]) is None or (node := self.nodes[self._key_of(node.url)]) is parent:
            return node
        if node.is_returned or parent is None:
            return node
        is_changed = False
        if link.place == "paging":
            is_changed = self._take_pager(parent, node)
        elif link.place != "prose":
            is_changed = self._labels.add(node, link.text)
        mentions = [link.text] if link.place == "prose" and link.text else link.passages
        if mentions and len(node.mentions) < _MOST_MENTIONS and mentions[0] not in node.mentions:
            node.mentions += mentions
            is_changed = True
        if PLACE_RANKS[link.place] > PLACE_RANKS[node.link.place] and (link.place != "paging" or node.first_page):
            node.link, is_changed = link, True
        if not (node.is_inside or node.is_invited) and link.place != "prose" and self._may_invite(parent, link):
            node.is_invited = is_changed = True
        if is_changed:
            self._changed[node] = None
        return node

    def _may_invite(self, parent: Node, link: LinkFacts) -> bool:
        """A page outside the scope brings in others only as a listing does."""
        is_listed = parent.kind == "listing" and (link.is_main or link.place == "paging")
        return parent.is_inside or (is_listed and parent.link.place != "menu")

    def _take_pager(self, parent: Node, node: Node) -> bool:
        first = parent.first_page or parent
        is_later = node.page is None and node.first_page is None and len(node.url) > len(first.url) - len("index.html")
        is_sibling = differ_in_page_number(node.url, parent.url) or differ_in_cursor(node.url, parent.url)
        if (
            is_later
            and node is not first
            and not node.link.is_main
            and (parent.kind == "listing" or (is_sibling and _PAGED.search(node.url)))
        ):
            node.first_page, first.has_later_pages = first, True
        return node.first_page is first

    def _find_first_page(self, node: Node) -> None:
        """A sitemap or a link may lead to a listing's later page before its pager does."""
        segments = node.address.first_page
        first = None if segments is None else self.sections.get(("page", (node.address.origin, *segments)))
        if first and first.head:
            node.first_page, first.head.has_later_pages = first.head, True

    def _take_listing(self, node: Node, page: PageFacts, links: dict[Node, LinkFacts]) -> None:
        first = node.first_page or node
        entries, is_nested = entries_of(node, page, links)
        if not entries:
            return
        node.entries = list(sample_of(entries, _ENTRIES_KEPT))
        listing = self._listing_of(first, is_nested and not first.is_front)
        for entry in entries:
            self._join(listing, entry)
            if page.has_cards and links[entry].is_main:
                self._join(self._section("cards", (links[entry].spot,)), entry)

    def _listing_of(self, head: Node, is_nested: bool) -> Section:
        listing = self._section("listing", (head.key, "parts" if is_nested else "links"))
        listing.is_nested = is_nested
        listing.set_head(head)
        return listing

    def _take_parent(self, node: Node, page: PageFacts, links: dict[Node, LinkFacts]) -> None:
        """Where a page names its parent, that counts, and not who else lists the page."""
        crumbs = [target for target, link in links.items() if "crumb" in link.markup and target is not node]
        parent = self.find(page.up) if page.up else next(reversed(crumbs), None)
        if parent is None or parent is node or parent is self.start or parent.is_front:
            return
        for section in [each for each in node.sections if page.up and each.source == "listing"]:
            head = section.head
            if head and head not in (node, parent) and head.page and not head.page.has_cards:
                section.remove(node)
        self._join(self._listing_of(parent, is_nested=True), node)

    def _take_group(
        self,
        node: Node,
        group: LinkGroup,
        targets: list[Node | None],
        links: dict[Node, LinkFacts],
        has_long_list: bool,
    ) -> None:
        members = [target for number in group.links if (target := targets[number])]
        head = None if group.head is None else targets[group.head]
        path = (*(() if group.is_menu else (node.key,)), *group.captions[-2:])
        if (signature := hash((*group.captions[-2:], *members))) in self._seen_groups or (
            head and links[head].place == "card"
        ):
            return
        self._seen_groups.add(signature)
        if _is_no_caption(node, group, head, len(members) / max(1, len(links))):
            return
        if not group.is_menu:
            lists_pages = node.entries or node is self.start or has_long_list
            members = [member for member in members if lists_pages and links[member].place != "prose"]
        # A caption over nearly all of a page's links is no part's name.
        if len(members) + bool(head) < 2 or (len(members) > 0.8 * len(links) and len(group.captions) == 1):
            return
        section = self._section("menu" if group.is_menu else "heading", path, group.captions[-1])
        if head is not None and not head.is_front and len(head.sections) < 2 * _MOST_SECTIONS:
            section.set_head(head)
            section.is_nested = True
        for member in members:
            self._join(section, member)


def _is_no_caption(page: Node, group: LinkGroup, head: Node | None, share_of_links: float) -> bool:
    """Whether the links merely follow a text: "Next topic: Modules", or the page's own entry or contents in a menu."""
    caption = group.captions[-1]
    if head is None and page.page and caption == page.page.title:
        return share_of_links > 0.4
    is_onward = head is not None and WORDS["next"].length_at(words(caption) or ("",), 0) > 0
    return group.is_menu and (is_onward or any(" " in label and f" {label}" in caption for label in page.labels))
