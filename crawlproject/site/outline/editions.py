"""The languages and versions of a site, and which of them a crawl keeps to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from crawlproject.scope.editions import folder_language, names_edition
from crawlproject.site.outline.nodes import Node

Path = tuple[str, ...]

_DEEPEST_EDITION = 4
_CURRENT = ("stable", "latest", "current")
_FIGURES = re.compile(r"\d+")


def language_code(declared: str | None) -> str | None:
    """A page's language, spelled as that of a folder is."""
    code = (declared or "")[:2].lower()
    return folder_language(code) or code or None


class Editions:
    """A folder that is named like a version is one only if another has a page of the same name."""

    def __init__(self) -> None:
        self._start: Path = ()
        self.start_language: str | None = None
        self.languages: set[str] = set()
        self._paths: set[Path] = set()
        # By the path above them: the version folders, and the first of these in which each path below them was seen.
        self._folders: dict[Path, dict[str, Node]] = defaultdict(dict)
        self._first_seen: dict[tuple[Path, Path], str] = {}
        # The paths above true versions, and whether the pages are also there without a version.
        self._versioned: dict[Path, bool] = {}

    def start_at(self, start: Node) -> None:
        self._start = start.address.segments
        self.start_language = self._language_of(start) or language_code(start.language)
        self.languages |= {self.start_language} if self.start_language else set()

    def note(self, node: Node) -> None:
        path = node.address.segments
        self._paths.add(path)
        self.languages |= {language} if (language := self._language_of(node)) else set()
        if (index := _version_index(path)) is None:
            twins = (path[:depth] for depth in range(len(path)) if (path[:depth], path[depth:]) in self._first_seen)
            self._versioned |= dict.fromkeys(twins, True)
            return
        above, folder, below = path[:index], path[index], path[index + 1 :]
        self._folders[above].setdefault(folder, node)
        if below and (*above, *below) in self._paths:
            self._versioned[above] = True
        elif below and self._first_seen.setdefault((above, below), folder) != folder:
            self._versioned.setdefault(above, False)

    def has_version(self, version: str) -> bool:
        return any(is_version(folder, version) for folder in self.versions())

    def versions(self) -> list[str]:
        """The names of their folders. A folder beside the start page's own version needs no twin."""
        index = _version_index(self._start)
        places = [*self._versioned, *([] if index is None else [self._start[:index]])]
        return [folder for above in places for folder in self._folders[above]]

    def admits(self, node: Node, languages: Iterable[str], versions: Iterable[str] | None) -> bool:
        """With no language or version named, those of the start page are meant. None for `versions` admits all."""
        return self._is_in_language(node, set(languages)) and (versions is None or self._is_in_version(node, versions))

    def _language_of(self, node: Node) -> str | None:
        """Deeper than the start page, /it/ is more likely a department."""
        path = node.address.segments
        named = (*path[: min(len(self._start) + 1, _DEEPEST_EDITION)], *node.address.name.split(".")[1:])
        return next(filter(None, map(folder_language, named)), None)

    def _is_in_language(self, node: Node, asked: set[str]) -> bool:
        own = self._language_of(node)
        if not asked:
            is_department = node.page is not None and language_code(node.language) == self.start_language
            return own in (None, self.start_language) or self.start_language is None or (is_department and own == "it")
        if own is None and asked.isdisjoint(self.languages):
            own = language_code(node.language) if node.page else None
            return own is None or own in asked
        return (own or self.start_language) in asked

    def _is_in_version(self, node: Node, versions: Iterable[str]) -> bool:
        path = node.address.segments
        index = _version_index(path)
        if asked := [version for version in versions if self.has_version(version)]:
            return index is not None and any(is_version(path[index], version) for version in asked)
        if index is None or not (path[:index] in self._versioned or index == _version_index(self._start)):
            return True
        return path[index] == self._current(path[:index])

    def _current(self, above: Path) -> str:
        folders = self._folders[above]
        if self._start[: len(above)] == above and (own := self._start[len(above) :][:1]) and own[0] in folders:
            return own[0]
        if self._versioned.get(above):
            return ""
        # A link that says "Docs" leads to the current version, and one that says "1.2" need not.
        plain = (folder for folder, node in folders.items() if node.labels and not _FIGURES.search(node.labels[0]))
        newest = max(folders, key=lambda folder: list(map(int, _FIGURES.findall(folder))))
        return next((name for name in _CURRENT if name in folders), None) or next(
            (folder for folder in plain if _FIGURES.search(folder)), newest
        )


def version_folder(node: Node) -> str:
    index = _version_index(node.address.segments)
    return "" if index is None else node.address.segments[index]


def is_version(folder: str, version: str) -> bool:
    """Version 2 is in "2.x" and "v2.1", and version 2.1 is in "2.1.0" and "2.x"."""
    if not (own := _FIGURES.findall(folder)) or not (asked := _FIGURES.findall(version)):
        return folder == version
    return own[: len(asked)] == asked or (folder.endswith("x") and asked[: len(own)] == own)


@lru_cache(maxsize=50_000)
def _version_index(path: Path) -> int | None:
    names = enumerate(path[:_DEEPEST_EDITION])
    return next((index for index, name in names if names_edition(name) and not folder_language(name)), None)
