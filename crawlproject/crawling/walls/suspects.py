"""The pages whose answers may not be their own, and the groups of them that gave the same answer."""

from __future__ import annotations

from collections import Counter, OrderedDict, deque
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from crawlproject.crawling.frontier.url_states import Entry
from crawlproject.crawling.walls.answers import Answer
from crawlproject.crawling.walls.probes import NotFoundProbe, has_page_number
from crawlproject.urls import is_sign_in_url, name_of, split

# A group is judged by its first members, so that judging it again for each new one costs little.
_SAMPLE = 20
# The rows of earlier members have been published.
_MOST_MEMBERS = 1000
_MOST_REMEMBERED = 2000
_MOST_NOTICES = 8
_FEWEST_LOST_WORDS = 8

_Value = TypeVar("_Value")


class WallVerdict(NamedTuple):
    # wall, soft_404, sign_in_required, partial_page, or unchecked for a page that a stop left in doubt.
    reason: str
    detail: str


class Position(NamedTuple):
    """How far the crawl was before a URL was settled: the URLs judged, the items, and the URLs seen."""

    urls: int
    items: int
    seen: int


@dataclass(slots=True, eq=False)
class Suspect:
    """A URL whose answer may be a wall, a soft 404 or a sign-in form."""

    url: str
    # The record of the URL, and the record whose row stands or falls with it. They differ after a redirect.
    entry: Entry
    page: Entry | None
    answer: Answer
    # What the URL gave in an earlier job, if the answer has replaced that.
    earlier: Answer | None
    visit_keys: list[str]
    probe: NotFoundProbe
    group: SuspectGroup
    position: Position
    # It gave the same in an earlier job. It is then no member of its group, and no wall.
    is_unchanged: bool = False
    verdict: WallVerdict | None = None

    def forget_links(self) -> None:
        """Only its own review needs them, and its group may keep it for long."""
        self.answer = self.answer._replace(links=())
        self.earlier = self.earlier and self.earlier._replace(links=())

    @property
    def is_start(self) -> bool:
        return self.entry.role == "start"

    @property
    def is_own(self) -> bool:
        """Whether it is past suspicion. A wall does not carry the name of the page that it stands for."""
        answer, signature = self.answer, self.answer.signature
        if answer.place and not (answer.is_temporary or self.earlier or self.is_start):
            return True
        if answer.reason == "file_type":
            return self.earlier is None
        if signature is None or not signature.is_named or answer.asks_to_sign_in or answer.reason or self.is_start:
            return False
        if answer.place:
            return name_of(self.entry.key).rpartition("-")[2] == name_of(answer.place).rpartition("-")[2]
        if signature.form == "name" and is_sign_in_url(self.url):
            return False
        return self.earlier is None or (self.earlier.headline in (None, signature.headline) and not self.has_lost_text)

    @property
    def has_lost_text(self) -> bool:
        return has_lost_text(self.answer, self.earlier)

    @property
    def stands_for_page(self) -> bool:
        """Whether its URL looks like that of a page: no sign-in, no page number, no action on the page that has it."""
        if is_sign_in_url(self.url) or has_page_number(self.url):
            return False
        parent = self.entry.parent_url
        if parent is None or self.answer.place is None:
            return True
        path = split(parent).path
        has_parent_in_query = path != "/" and path in unquote(split(self.url).query)
        return not has_parent_in_query and name_of(parent) != name_of(self.url)

    @property
    def has_lost_identity(self) -> bool:
        """It was a page of its own, and now leads elsewhere for a time, or has another headline."""
        if self.earlier is None:
            return False
        if self.answer.is_temporary and self.answer.place != self.earlier.place:
            return True
        # A page that was stored in format 1 has no headline to compare with.
        is_comparable = self.earlier.signature is not None or self.answer.is_short
        return is_comparable and self.answer.headline != self.earlier.headline


@dataclass(slots=True, eq=False)
class SuspectGroup:
    """URLs that gave the same answer."""

    # How many members stand for a page.
    size: int = 0
    members: deque[Suspect] = field(default_factory=lambda: deque(maxlen=_MOST_MEMBERS))
    # The first members with a name of their own, and the first that had another answer of their own before.
    named: dict[str, Suspect] = field(default_factory=dict)
    replaced: dict[object, Suspect] = field(default_factory=dict)
    patterns: Counter[str] = field(default_factory=Counter)
    # The answer is a real page's, which the members only duplicate.
    has_original: bool = False
    # It holds for every member that is found later too.
    wall: WallVerdict | None = None
    is_missing_page: bool = False
    # A good page has been requested again to see whether it joins the group.
    was_controlled: bool = False

    def add(self, suspect: Suspect) -> None:
        self.members.append(suspect)
        if suspect.stands_for_page:
            self.size += 1
            self.patterns[suspect.probe.pattern] += 1
            if len(self.named) < _SAMPLE:
                self.named.setdefault(name_of(suspect.entry.key.partition("?")[0]) + _identifier(suspect), suspect)
        if (earlier := suspect.earlier) and len(self.replaced) < _SAMPLE:
            own = (earlier.wording, earlier.headline) if earlier.signature else earlier.fingerprint or earlier.place
            self.replaced.setdefault(own, suspect)


class Groups:
    """The most recent ones."""

    def __init__(self) -> None:
        self._groups: OrderedDict[str, SuspectGroup] = OrderedDict()
        # The answers that lately took the place of a page's text.
        self._notices: deque[tuple[Answer, SuspectGroup]] = deque(maxlen=_MOST_NOTICES)

    def of(self, answer: Answer, earlier: Answer | None, is_by_place: bool) -> SuspectGroup:
        """URLs that lead to a page of its own are grouped by that place, so that the page does not fall with them."""
        identity = (None if is_by_place else answer.wording) or answer.place or ""
        group = self._groups.get(identity)
        is_retitled = earlier is not None and answer.is_short and answer.headline != earlier.headline
        if group is None and answer.place is None and (is_retitled or has_lost_text(answer, earlier)):
            is_copy = answer.is_near if has_lost_text(answer, earlier) else answer.resembles
            group = next((group for notice, group in self._notices if is_copy(notice)), None)
            if group is None:
                self._notices.append((answer, group := SuspectGroup()))
        group = group or SuspectGroup()
        remember(self._groups, identity, group)
        return group


def has_lost_text(answer: Answer, earlier: Answer | None) -> bool:
    """Whether the page is short now, and words of its own have given way to others."""
    if earlier is None or earlier.signature is None or not answer.is_short:
        return False
    before, now = earlier.words, answer.words
    return not earlier.is_short or (len(before - now) >= _FEWEST_LOST_WORDS and len(now - before) > 1)


def remember(known: OrderedDict[str, _Value], key: str, value: _Value) -> None:
    known[key] = value
    known.move_to_end(key)
    if len(known) > _MOST_REMEMBERED:
        known.popitem(last=False)


def _identifier(suspect: Suspect) -> str:
    """A query with one value is taken to name a page, as in ?id=7. More are taken for filters of the same page."""
    query = suspect.entry.key.partition("?")[2]
    return "" if "&" in query else query
