"""Which of an outline's many sections are worth showing to a person, and the pages of each."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from crawlproject.scope.editions import names_edition
from crawlproject.site.outline.keep_patterns import ending_of
from crawlproject.site.outline.nodes import Node, Section, Source
from crawlproject.site.outline.outline import SiteOutline

# Of two sections with nearly the same pages, the one whose source comes first here is shown.
_SHOWN: tuple[Source, ...] = ("folder", "listing", "menu", "prefix", "heading")
_MOST_SECTIONS, _MOST_OF_A_SOURCE, _MOST_TEMPLATES = 40, 25, 12
_FEWEST, _FEWEST_OF_A_PREFIX = 3, 5
_NEARLY_ALL = 0.85
_CHAPTER = re.compile(r"(?:ch|ap)\w\d?")


class Group(NamedTuple):
    section: Section
    pages: dict[Node, None]


class Overview:
    """Unless `allows` says otherwise, it keeps to the start page's edition. Other editions are one folder each."""

    def __init__(self, outline: SiteOutline, allows: Callable[[Node], bool] | None = None) -> None:
        self._outline = outline
        reached = (node for node in outline.site.members if node.is_inside or (node.is_invited and node.link.is_main))
        self._known = _one_for_each_address(reached)
        allows = allows or (lambda node: outline.editions.admits(node, (), ()))
        self.pages = dict.fromkeys(filter(allows, self._known))
        # The first pages of the listings whose entries are not all known.
        self._unfinished = {node.first_page for node in self._known if node.first_page and node.page is None}
        # A template's hubs are read first, and say little of its other pages.
        kinds: dict[object, Counter[str]] = defaultdict(Counter)
        for node in (node for node in self._known if node.page):
            is_hub = any(entry.template is node.template for entry in node.entries) and node.kind == "listing"
            kinds[node.template, node.address.is_folder][node.kind] += not is_hub
        self._kinds = {family: counts.most_common(1)[0][0] for family, counts in kinds.items()}

    def kind_of(self, group: Group) -> str | None:
        """That of most of its pages. One that was not read is taken to be like the others of its template."""
        entries = [node for node in group.pages if node is not group.section.head and node.first_page is None]
        kinds = (node.kind or self._kinds.get((node.template, node.address.is_folder)) for node in entries)
        return next((kind for kind, _ in Counter(filter(None, kinds)).most_common(1)), None)

    def has_unread_pages(self, group: Group) -> bool:
        return group.section.nests and not self._unfinished.isdisjoint(group.pages)

    def sections(self) -> list[Group]:
        """The largest first."""
        shown: list[Group] = []
        for source in _SHOWN:
            groups = (self._group(each) for each in self._of(source) if self._is_meaningful(each))
            shown += self._distinct([each for each in groups if self._is_a_part(each)], shown, _MOST_OF_A_SOURCE)
        return _largest_first(shown)[:_MOST_SECTIONS]

    def templates(self, sections: list[Group]) -> list[Group]:
        """/a/ and /b.html are of two templates. One of plain pages that only repeats a section is left out."""
        groups = []
        for section in self._of("template"):
            by_ending: dict[str, dict[Node, None]] = defaultdict(dict)
            for node in self._group(section).pages:
                by_ending[ending_of(node)][node] = None
            groups += [Group(section, pages) for pages in by_ending.values() if _size(pages) >= _FEWEST]
        shown: list[Group] = []
        for group in _largest_first(groups):
            # Such as /blog/2024/* within /blog/*/*.
            if len(shown) < _MOST_TEMPLATES and not any(group.pages.keys() <= each.pages.keys() for each in shown):
                shown.append(group)
        return [
            group
            for group in shown
            if self.kind_of(group) not in (None, "page") or not any(_are_alike(group, each) for each in sections)
        ]

    def other_editions(self) -> list[Group]:
        folders: dict[tuple[str, ...], dict[Node, None]] = defaultdict(dict)
        own = {(node.address.origin, *node.address.segments[:depth]) for node in self.pages for depth in range(1, 5)}
        for node in (node for node in self._known if node not in self.pages):
            path = (node.address.origin, *node.address.segments)
            ends = (end for end in range(2, len(path) + 1) if names_edition(path[end - 1]) and path[:end] not in own)
            if end := next(ends, None):
                folders[path[:end]][node] = None
        groups = [Group(Section("folder", path), pages) for path, pages in folders.items()]
        return _largest_first(groups)

    def _of(self, source: Source) -> Iterator[Section]:
        return (each for each in self._outline.sections.values() if each.source == source and len(each.members) > 1)

    def _group(self, section: Section) -> Group:
        if section.source == "prefix" and (head := self._outline.sections.get(("page", section.path))):
            section = replace(section, head=head.head, members=head.members | section.members)
        pages = {node: None for node in section.extent() if node in self.pages}
        if section.source == "listing" and (first := section.head) and first.page and not first.page.has_cards:
            # The first page that is read has its sidebar's links among its contents.
            near = {node: None for node in pages if node.address.segments[:1] == first.address.segments[:1]}
            pages = near if len(near) >= _NEARLY_ALL * len(pages) else pages
        return Group(section, pages)

    def _is_meaningful(self, section: Section) -> bool:
        head, path = section.head, section.path
        if section.source == "folder":
            # A year is a section, and each of its months and days is not. /item?id=1 is of a template, in no folder.
            is_script = all(
                len(node.address.segments) - node.address.query_length == len(path) - 1 for node in section.members
            )
            return not is_script and not (len(path) > 2 and path[-1].isdigit() and path[-2].isdigit())
        if section.source == "prefix":
            # Names that begin with "the" have nothing in common. Those that begin like asyncio.html have.
            return ("page", path) in self._outline.sections or _CHAPTER.fullmatch(path[-1]) is not None
        if section.source == "listing":
            # An index of terms lists pages that are no parts of it.
            return (
                head is not None
                and not head.is_front
                and (section.is_nested or bool(head.page and head.page.has_cards))
            )
        caption = section.own_names[0]
        elsewhere = sum(node in self._known and node not in self.pages for node in section.members)
        if not any(map(str.isalpha, caption)) or names_edition(caption) or 3 * elsewhere >= len(section.members):
            # Such as a menu of versions or languages.
            return False
        start = self._outline.start
        return section.source == "menu" or bool(
            start and start.key == path[0] and start.page and not start.page.has_cards
        )

    def _is_a_part(self, group: Group) -> bool:
        """Neither next to nothing nor the whole site."""
        source, count = group.section.source, len(group.pages)
        most = len(self.pages) - 1 if source == "folder" else _NEARLY_ALL * len(self.pages)
        return count < most and _size(group.pages) >= (_FEWEST_OF_A_PREFIX if source == "prefix" else _FEWEST)

    def _distinct(self, groups: list[Group], shown: list[Group], most: int) -> list[Group]:
        chosen: list[Group] = []
        for group in _largest_first(groups):
            if len(chosen) < most and not any(_are_alike(group, other) for other in (*shown, *chosen)):
                chosen.append(group)
        return chosen


def _one_for_each_address(nodes: Iterator[Node]) -> dict[Node, None]:
    """/docs/ and /docs/index.html are one page. The spelling that was read stands for it."""
    pages: dict[object, Node] = {}
    for node in nodes:
        if pages.setdefault(node.address, node).page is None and node.page is not None:
            pages[node.address] = node
    return dict.fromkeys(pages.values())


def _size(pages: dict[Node, None]) -> int:
    """A listing's later pages add nothing to it."""
    return sum(not node.is_later_page for node in pages)


def _largest_first(groups: list[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -len(group.pages))


def _are_alike(one: Group, other: Group) -> bool:
    """Their own pages aside."""
    smaller, larger = sorted((one.pages, other.pages), key=len)
    if len(smaller) + 2 < _NEARLY_ALL * len(larger):
        return False
    heads = {one.section.head, other.section.head}
    return len((smaller.keys() & larger.keys()) - heads) >= _NEARLY_ALL * len((smaller.keys() | larger.keys()) - heads)
