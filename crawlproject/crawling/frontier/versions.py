"""Folders that hold another version of the pages beside them, as /docs/2.x/ does of /docs/.

A folder's name only raises the question. It is answered by a few of its pages, each compared with its twin: the page
at the same address without the folder.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from crawlproject.crawling.frontier.page_text import MAX_REMEMBERED_PAGES, PageText
from crawlproject.crawling.frontier.url_states import Entry, UrlStates
from crawlproject.records.jobs import Skip, UrlState
from crawlproject.scope.editions import version_folder
from crawlproject.scope.rules import LinkRules
from crawlproject.urls import split

# Pages opened at a time in a folder that is in doubt.
_SAMPLE = 4
# Revisions with different headings that prove a version, and how many must do where a folder has no more to offer.
_ENOUGH_REVISIONS = 3
_FEWEST_REVISIONS = 2
# A folder is cleared when the other pages lead by so many, or when so many pages have not proved it a version.
_CLEARING_LEAD = 4
_MOST_COMPARISONS = 24
_FOLDER_ENDING = re.compile(r"/(?:index\.html?)?$")
_FOLDER_ENDINGS = ("", "/", "/index.html", "/index.htm")


@dataclass(slots=True, eq=False)
class _Folder:
    parent: str
    name: str
    is_open: bool = True
    # Set once it has proved to be another version.
    skip: Skip | None = None
    # The twin's address for each of its URLs that has joined the crawl.
    twins: set[str] = field(default_factory=set)
    # The heading of each page that is a revision of its twin, and the number of pages that are not.
    revisions: list[str] = field(default_factory=list)
    others: int = 0
    # By key: the pages that wait for the verdict, and the links that do.
    held: dict[str, Entry] = field(default_factory=dict)
    put_off: dict[str, Entry] = field(default_factory=dict)
    sampled: int = 0


class VersionFolders:
    """Holds a folder's pages only while they look like revisions, so that any other folder is crawled as usual."""

    def __init__(self, rules: LinkRules, url_states: UrlStates) -> None:
        self._rules = rules
        self._url_states = url_states
        self._folders: dict[tuple[str, str], _Folder] = {}
        self._texts: dict[str, PageText] = {}
        # The held pages whose twins have not been read yet, by the twin's address.
        self._uncompared: dict[str, list[tuple[_Folder, Entry, PageText]]] = {}
        self._due: list[_Folder] = []
        self._verdicts: list[tuple[str, Skip | None]] = []
        self._released: list[Entry] = []

    def may_refuse(self, key: str) -> bool:
        """By the address alone."""
        return version_folder(split(key).path, self._rules.start.path) is not None

    def refusal(self, entry: Entry) -> Skip | None:
        place = self._place_of(entry)
        return place[0].skip if place else None

    def puts_off(self, entry: Entry) -> bool:
        """Whether a link that has been admitted must wait for the verdict on its folder."""
        if (place := self._place_of(entry)) is None or not place[0].is_open:
            return False
        folder, twin = place
        folder.twins.add(twin)
        if not folder.held:
            return False
        if folder.sampled < _SAMPLE and (twin in self._texts or "waiting" in self._states_at(twin)):
            folder.sampled += 1
            return False
        folder.put_off[entry.key] = entry
        return True

    def holds(self, page: Entry, text: PageText | None) -> bool:
        """Takes note of a page that was read. If it is held, `take_verdicts` will name it."""
        if text is not None and len(self._texts) < MAX_REMEMBERED_PAGES:
            self._texts.setdefault(_address(page.key), text)
        if (place := self._place_of(page)) is None:
            return False
        folder, twin = place
        if folder.skip is not None:
            self._verdicts.append((page.key, folder.skip))
            return True
        if not folder.is_open or text is None:
            return False
        folder.twins.add(twin)
        if twin in self._texts:
            if not self._compare(folder, text, self._texts[twin]):
                return False
        elif "waiting" in self._states_at(twin):
            self._uncompared.setdefault(twin, []).append((folder, page, text))
        else:
            return False
        folder.held[page.key] = page
        return True

    def review(self, settled_keys: Iterable[str]) -> None:
        """Call it when the URLs with these keys are settled and their links admitted."""
        for key in settled_keys if self._uncompared else ():
            self._compare_with(_address(key))
        while self._due:
            self._judge(self._due.pop(0), _ENOUGH_REVISIONS)

    def sample_or_decide(self) -> None:
        """Nothing else is left to fetch, so each folder in doubt gets a further sample or its verdict."""
        for twin in list(self._uncompared):
            self._compare_with(twin)
        for folder in self._in_doubt():
            self._judge(folder, _ENOUGH_REVISIONS)
            comparable = [entry for entry in folder.put_off.values() if self._twin_of(entry.key, folder) in self._texts]
            self._released += [folder.put_off.pop(entry.key) for entry in comparable[:_SAMPLE]]
            if not comparable:
                self._judge(folder, _FEWEST_REVISIONS)
                self._release(folder)

    def give_up(self) -> None:
        """No further page will be read."""
        self._uncompared.clear()
        for folder in self._in_doubt():
            self._judge(folder, _FEWEST_REVISIONS)
            self._release(folder)

    def take_verdicts(self) -> list[tuple[str, Skip | None]]:
        """The key of each page that is no longer held, and why it is skipped, if it is."""
        verdicts, self._verdicts = self._verdicts, []
        return verdicts

    def take_released(self) -> list[Entry]:
        released, self._released = self._released, []
        return released

    def _in_doubt(self) -> list[_Folder]:
        return [folder for folder in self._folders.values() if folder.held or folder.put_off]

    def _place_of(self, entry: Entry) -> tuple[_Folder, str] | None:
        """The version-named folder that the entry is in, and the address of its twin."""
        url = split(entry.key)
        found = version_folder(url.path, self._rules.start.path)
        if found is None or entry.request is not None or not self._rules.area.is_start_site(url):
            return None
        parent, name = url.origin + found[0], found[1]
        if (folder := self._folders.get((parent, name))) is None:
            folder = self._folders[parent, name] = _Folder(parent, name)
        if self._rules.is_asked_for(entry.url):
            # The folder's other pages may be the only way to more that `keep` asks for.
            folder.is_open = False
            return None
        return folder, self._twin_of(entry.key, folder)

    def _twin_of(self, key: str, folder: _Folder) -> str:
        return _address(folder.parent + key[len(folder.parent) + 1 + len(folder.name) :])

    def _states_at(self, address: str) -> set[UrlState | None]:
        path, mark, query = address.partition("?")
        return {self._url_states.state(f"{path}{ending}{mark}{query}") for ending in _FOLDER_ENDINGS}

    def _compare_with(self, twin: str) -> None:
        for folder, page, text in self._uncompared.pop(twin, ()):
            if page.key in folder.held and not (twin in self._texts and self._compare(folder, text, self._texts[twin])):
                del folder.held[page.key]
                self._verdicts.append((page.key, None))
                if not folder.held:
                    self._release(folder)

    def _compare(self, folder: _Folder, text: PageText, twin: PageText) -> bool:
        self._due.append(folder)
        if is_revision := text.is_revision_of(twin):
            folder.revisions.append(text.headline)
        else:
            folder.others += 1
        return is_revision

    def _judge(self, folder: _Folder, revisions_needed: int) -> None:
        if not folder.is_open:
            return
        revisions = len(folder.revisions)
        needed = max(_FEWEST_REVISIONS, min(revisions_needed, len(folder.twins)))
        if len(set(folder.revisions)) >= needed and revisions > folder.others and self._is_mirrored(folder):
            parent = split(f"{folder.parent}/").path
            detail = f"{parent}{folder.name}/ is another version of the pages in {parent}"
            folder.skip = Skip("other_version_or_language", detail=detail)
        elif folder.others < revisions + _CLEARING_LEAD and revisions + folder.others < _MOST_COMPARISONS:
            return
        folder.is_open = False
        folder.twins.clear()
        self._release(folder)

    def _is_mirrored(self, folder: _Folder) -> bool:
        """Whether most of the folder's known URLs have a twin. A section of its own may share a few pages."""
        count = sum(twin in self._texts or "waiting" in self._states_at(twin) for twin in folder.twins)
        return 2 * count > len(folder.twins)

    def _release(self, folder: _Folder) -> None:
        self._verdicts += [(key, folder.skip) for key in folder.held]
        for entry in folder.put_off.values():
            if folder.skip is None:
                self._released.append(entry)
            # A redirect may have led to it in the meantime.
            elif self._url_states.state(entry.key) == "waiting" and entry.key not in folder.held:
                self._url_states.skip(entry, folder.skip)
        folder.held.clear()
        folder.put_off.clear()


def _address(key: str) -> str:
    """The same for /a, /a/ and /a/index.html."""
    path, mark, query = key.partition("?")
    return f"{_FOLDER_ENDING.sub('', path)}{mark}{query}"
