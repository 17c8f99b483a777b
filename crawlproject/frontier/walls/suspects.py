"""The pages whose answers may not be their own, and the groups of them that gave the same answer."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from crawlproject.frontier.ledger import Entry
from crawlproject.frontier.walls.answers import Answer
from crawlproject.frontier.walls.probes import Probe
from crawlproject.model.urls import name_of

# A group is judged by its first members, so that judging it again for each new one costs little.
_SAMPLE = 20


class Verdict(NamedTuple):
    # wall, soft_404, sign_in_required, partial_page, or unchecked for a page that a stop left in doubt.
    reason: str
    detail: str


@dataclass(slots=True, eq=False)
class Suspect:
    # The URL that was asked for, and the record that has its content. They differ after a redirect.
    entry: Entry
    page: Entry | None
    answer: Answer
    # What the URL gave in an earlier job, if the answer has replaced that.
    earlier: Answer | None
    visit_keys: list[str]
    probe: Probe
    group: Group
    # How many URLs had been settled before it, how many items there were, and how many URLs had been seen.
    position: int
    items_before: int
    known_before: int
    verdict: Verdict | None = None

    @property
    def is_start(self) -> bool:
        return self.entry.role == "start"

    @property
    def has_lost_identity(self) -> bool:
        """It was a page of its own, and now leads elsewhere for a time, or is short and has another headline."""
        if self.earlier is None:
            return False
        if self.answer.is_temporary and self.answer.place != self.earlier.place:
            return True
        return self.answer.is_short and self.answer.headline != self.earlier.headline


@dataclass(slots=True, eq=False)
class Group:
    """URLs that gave the same answer."""

    members: list[Suspect] = field(default_factory=list)
    # The first members with a name of their own, and the first that had another answer of their own before.
    named: dict[str, Suspect] = field(default_factory=dict)
    replaced: dict[object, Suspect] = field(default_factory=dict)
    patterns: Counter[str] = field(default_factory=Counter)
    # The answer is a real page's, which the members only duplicate.
    has_original: bool = False
    # It holds for every member that is found later too.
    wall: Verdict | None = None
    is_missing_page: bool = False

    def add(self, suspect: Suspect) -> None:
        self.members.append(suspect)
        self.patterns[suspect.probe.pattern] += 1
        if len(self.named) < _SAMPLE:
            self.named.setdefault(name_of(suspect.entry.key.partition("?")[0]) + _identifier(suspect), suspect)
        if (earlier := suspect.earlier) and len(self.replaced) < _SAMPLE:
            self.replaced.setdefault(earlier.fingerprint or earlier.place, suspect)


def _identifier(suspect: Suspect) -> str:
    """A query with one value is taken to name a page, as in ?id=7. More are taken for filters of the same page."""
    query = suspect.entry.key.partition("?")[2]
    return "" if "&" in query else query
