"""The URLs that a job saw, as folders."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from os.path import commonprefix
from urllib.parse import unquote

from crawlproject.records.jobs import UrlState
from crawlproject.store.pages.browsing import Browsing, SeenUrl
from crawlproject.urls import split, without_query

# A folder's counts cover no more URLs than this, so that any job opens quickly.
MOST_URLS = 150_000
_ORIGIN = re.compile(r"https?://[^/]*/")
_SEGMENT = re.compile(r"[^/?#]*/")
_FOLDER = re.compile(f"{_ORIGIN.pattern}(?:{_SEGMENT.pattern})*")


@dataclass
class Folder:
    """The root's prefix is empty if it holds several origins."""

    prefix: str
    urls: list[SeenUrl]

    @cached_property
    def counts(self) -> Counter[UrlState]:
        return Counter(map(attrgetter("state"), self.urls))

    @property
    def is_cut_short(self) -> bool:
        return len(self.urls) >= MOST_URLS

    @property
    def folders(self) -> list[Folder]:
        """The largest first."""
        return self._entries[0]

    @property
    def pages(self) -> list[SeenUrl]:
        return self._entries[1]

    def name_of(self, url: str) -> str:
        return unquote(url.removeprefix(self.prefix)) or "(the folder’s own page)"

    def pattern(self, root: Folder) -> str:
        """What matches its pages. It names the site only if the root holds several."""
        if "*" in self.prefix:
            return f"re:^{re.escape(self.prefix)}"
        return f"{split(self.prefix).path}*" if root.prefix else f"{self.prefix}*"

    @cached_property
    def _entries(self) -> tuple[list[Folder], list[SeenUrl]]:
        next_part, start = (_SEGMENT if self.prefix else _ORIGIN).match, len(self.prefix)
        groups: dict[str, list[SeenUrl]] = defaultdict(list)
        pages: list[SeenUrl] = []
        for seen in self.urls:
            (groups[part[0]] if (part := next_part(seen.url, start)) else pages).append(seen)
        folders = []
        for name, urls in groups.items():
            # Many sites end every page's address with a slash.
            if self.prefix and len(urls) == 1 and urls[0].url == self.prefix + name:
                pages += urls
            else:
                folders.append(Folder(self.prefix + name, urls))
        return sorted(folders, key=lambda folder: (-len(folder.urls), folder.prefix)), sorted(pages)


def folder_at(browsing: Browsing, prefix: str, states: tuple[UrlState, ...]) -> Folder:
    return Folder(prefix, browsing.urls_under(prefix, states, MOST_URLS))


def root_folder(browsing: Browsing, states: tuple[UrlState, ...]) -> Folder:
    return folder_of(browsing.urls_under("", states, MOST_URLS))


def folder_of(urls: list[SeenUrl]) -> Folder:
    """The deepest folder that holds them all."""
    shared = _FOLDER.match(commonprefix([seen.url for seen in urls]))  # noqa: RUF071 (they are no file paths)
    return Folder(shared[0] if shared else "", urls)


def folders_apart(root: Folder, urls: Iterable[str]) -> list[Folder]:
    """The largest folders below the root that hold these URLs and none of its own."""
    taken = {prefix for seen in root.urls for prefix in _prefixes(seen.url)}
    below = (url for url in urls if url.startswith(root.prefix))
    apart = (next((prefix for prefix in _prefixes(url) if prefix not in taken), None) for url in below)
    return [Folder(prefix, []) for prefix in dict.fromkeys(apart) if prefix]


def _prefixes(url: str) -> Iterator[str]:
    """Each folder that it is in, from the top. The page itself counts as the last."""
    parts = split(without_query(url))
    return accumulate((f"{name}/" for name in parts.path.removesuffix("/").split("/")[1:]), initial=f"{parts.origin}/")


def trail_to(browsing: Browsing, parent_url: str | None, limit: int) -> list[str]:
    """The last pages on the way to a page that was found on `parent_url`, in the order of the clicks."""
    trail: list[str] = []
    while parent_url and parent_url not in trail and len(trail) < limit:
        trail.append(parent_url)
        parent_url = browsing.parent_of(parent_url)
    return trail[::-1]
