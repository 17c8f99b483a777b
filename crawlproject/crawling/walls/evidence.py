"""The questions that every test of a suspect asks of the site."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.url_states import UrlStates
from crawlproject.crawling.walls.answers import Answer
from crawlproject.crawling.walls.checks import Checks, Steps
from crawlproject.crawling.walls.site_stats import SiteStats
from crawlproject.crawling.walls.suspects import Suspect, WallVerdict
from crawlproject.scope.rules import LinkRules

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

# Counts of URLs with one answer. The first is enough where they are most of their kind.
FEW, MANY = 3, 5
HAS_SPREAD = "so does a page that was whole a moment ago"
_CONTROLS = 3


@dataclass(frozen=True, slots=True)
class WallEvidence:
    """A control is a page that is known to have content of its own, requested again to see if it still has."""

    spec: JobSpec
    rules: LinkRules
    url_states: UrlStates
    stats: SiteStats
    checks: Checks

    def again(self, suspect: Suspect) -> Steps[Answer]:
        return self.checks.ask(suspect.url, f"again {suspect.entry.key}")

    def control(self, suspect: Suspect, url: str) -> Steps[Answer]:
        return self.checks.ask(url, f"{suspect.entry.key} {url}")

    def is_any_alive(self, suspect: Suspect, controls: Sequence[str]) -> Steps[bool]:
        for url in controls:
            answer = yield from self.control(suspect, url)
            if answer.signature is not None and not suspect.answer.resembles(answer):
                return True
        return False

    def has_spread(self, suspect: Suspect) -> Steps[bool]:
        """Whether a page that gave its own content in this run gives the suspect's answer now."""
        controls = self.stats.siblings_of(suspect) or self.stats.others_than(suspect)
        return bool(controls) and suspect.answer.is_like((yield from self.control(suspect, controls[0])))

    def has_varying_numbers(self, suspect: Suspect) -> Steps[bool]:
        """A number that differs between two requests for one URL is a reference, and no content."""
        first = next(iter(suspect.group.named.values()), suspect)
        before, after = first.answer.signature, (yield from self.again(first)).signature
        return before is not None and (after is None or after.exact != before.exact)

    def differs_by_chance(self, suspect: Suspect, other: Answer) -> Steps[bool]:
        """Whether most of the words that set the two apart are others again at the next request."""
        own, theirs = suspect.answer.words - other.words, other.words - suspect.answer.words
        if not own or not theirs:
            return own == theirs
        again = yield from self.again(suspect)
        return 2 * len(own & again.words) < len(own) or not again.is_near(suspect.answer)

    def are_same(self, members: Sequence[Suspect]) -> Steps[bool]:
        """Members of one group are one page, unless the little in which they differ is what they have to say."""
        [(wording, count)] = Counter(member.answer.wording for member in members).most_common(1)
        if count == len(members) or members[0].answer.place:
            return (yield from self._are_same_but_for_numbers(members))
        alike = [member for member in members if member.answer.wording == wording]
        if count > 1 and (yield from self._are_same_but_for_numbers(alike)):
            return True
        first, last = members[0], members[-1]
        return _were_different(first, last) and (yield from self.differs_by_chance(first, last.answer))

    def _are_same_but_for_numbers(self, members: Sequence[Suspect]) -> Steps[bool]:
        now = [member.answer.signature for member in members if member.answer.signature]
        before = [member.earlier.signature for member in members if member.earlier and member.earlier.signature]
        has_one_headline = len({signature.headline for signature in now}) <= 1
        if len({signature.exact for signature in now}) <= 1:
            return has_one_headline or all(member.earlier for member in members)
        if not has_one_headline and not (before and all(member.has_lost_identity for member in members)):
            return False
        were_different = len({(signature.wording, signature.headline) for signature in before}) > 1
        return (has_one_headline and were_different) or (yield from self.has_varying_numbers(members[0]))


def _were_different(one: Suspect, other: Suspect) -> bool:
    """In more than their headings, unless they have lost those too."""
    if not (one.earlier and one.earlier.signature and other.earlier and other.earlier.signature):
        return False
    if one.answer.headline == other.answer.headline and one.earlier.headline != other.earlier.headline:
        return True
    return not one.earlier.is_short or one.earlier.signature.words != other.earlier.signature.words


def wall(answer: Answer, evidence: str) -> WallVerdict:
    what = f"it redirects to {answer.place}" if answer.place else "it shows a notice in the place of the page"
    return WallVerdict("wall", f"{what}; {evidence}")


def some_of(urls: Sequence[str]) -> list[str]:
    """The first, the last and one between."""
    return list(dict.fromkeys(urls[index * (len(urls) - 1) // (_CONTROLS - 1)] for index in range(_CONTROLS) if urls))
