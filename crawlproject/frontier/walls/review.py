"""Decide whether a suspect's answer is its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from crawlproject.frontier.ledger import Ledger
from crawlproject.frontier.walls.answers import Answer
from crawlproject.frontier.walls.checks import Checks, Steps
from crawlproject.frontier.walls.probes import probe_beside, probe_for, site_probe
from crawlproject.frontier.walls.survey import SiteSurvey
from crawlproject.frontier.walls.suspects import Group, Suspect, Verdict
from crawlproject.model.urls import is_sign_in_url, split
from crawlproject.model.visits import PARTIAL
from crawlproject.scope.rules import LinkRules

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

_CONTROLS = 3
# A redesign changes every page, and should not double the requests.
_MOST_CHANGES_CHECKED = 50
# So many URLs with one answer are a wall if they are most of their kind, and so many if they are a fifth of it.
_FEW, _MANY = 3, 5
# A wall links to little more than a status page and the terms.
_FEW_LINKS = 2
_LONGEST_SIGN_IN_TEXT = 500

_MISSING = Verdict("soft_404", "the site gives the same answer for an address that cannot exist")
_SIGN_IN = Verdict("sign_in_required", "a sign-in page")


class Review:
    def __init__(self, spec: JobSpec, rules: LinkRules, ledger: Ledger, survey: SiteSurvey, checks: Checks) -> None:
        self._spec = spec
        self._rules = rules
        self._ledger = ledger
        self._survey = survey
        self._checks = checks
        self._changes_checked = 0

    def verdict_on(self, suspect: Suspect) -> Steps[Verdict | None]:
        """None for a real page, or a plain duplicate of one."""
        answer, earlier = suspect.answer, suspect.earlier
        if earlier and answer.reason == PARTIAL != earlier.reason:
            return Verdict("partial_page", (suspect.page and suspect.page.detail) or "")
        if earlier and suspect.has_lost_identity and self._is_sign_in_page(answer) and not earlier.asks_to_sign_in:
            return _wall(answer, "it used to be a page of its own, and now asks to sign in")
        for test in (self._as_probe, self._as_group, self._as_start, self._as_dead_end, self._as_passing_fault):
            if verdict := (yield from test(suspect)):
                return verdict
        is_at_sign_in = is_sign_in_url(suspect.entry.url) and answer.signature and answer.signature.form == "name"
        if is_at_sign_in or self._is_sign_in_page(answer):
            if not suspect.is_start:
                return _SIGN_IN
            if answer.is_temporary and not is_sign_in_url(suspect.entry.url) and len(self._others(suspect)) < _MANY:
                return _wall(answer, "it asks to sign in")
        return None

    def _is_sign_in_page(self, answer: Answer) -> bool:
        if not answer.asks_to_sign_in or answer.place is not None:
            return answer.asks_to_sign_in
        is_bare = answer.signature is not None and answer.signature.length < _LONGEST_SIGN_IN_TEXT
        return is_bare and not self._survey.has_sign_in_box

    def _as_probe(self, suspect: Suspect) -> Steps[Verdict | None]:
        """An answer that the site also gives for a URL that cannot exist is a soft 404, or else a wall."""
        answer, group = suspect.answer, suspect.group
        if not self._may_be_missing(suspect):
            return None
        probed = yield from self._checks.probe(suspect.probe)
        if probed is None or not (yield from self._is_same(suspect, probed)):
            return None
        if answer.asks_to_sign_in:
            return None
        if suspect.earlier:
            return (yield from self._gone_or_walled(suspect, probed))
        if group.is_missing_page:
            return _MISSING
        controls = self._survey.siblings_of(suspect)
        if not controls:
            if len(group.named) >= _FEW and 2 * len(group.members) > self._survey.url_count:
                return _wall(answer, "so do most of the site's URLs, and one that cannot exist")
            # The parts of the URL that the probe changed may be ones that the site ignores.
            anywhere = yield from self._checks.probe(site_probe(suspect.entry.url))
            if len(group.named) < _FEW and not (anywhere and answer.is_like(anywhere)):
                return None
            controls = self._others(suspect)
        if controls and not (yield from self._is_any_alive(suspect, controls[:1])):
            return _wall(answer, "so does a page that was whole a moment ago")
        group.is_missing_page = True
        return _MISSING

    def _may_be_missing(self, suspect: Suspect) -> bool:
        answer = suspect.answer
        if suspect.is_start:
            is_rendered = answer.signature is not None and answer.signature.is_rendered
            if self._spec.depth != 0 or is_rendered:
                return False
        if suspect.earlier:
            return answer.is_short or answer.place is not None
        is_named = answer.signature is not None and answer.signature.is_named
        return answer.is_short and not is_named and (suspect.is_start or not suspect.group.has_original)

    def _gone_or_walled(self, suspect: Suspect, probed: Answer) -> Steps[Verdict]:
        """For a page that was there before. It is gone only if the rest of its part of the site works."""
        answer = suspect.answer
        usual = self._checks.earlier_probe(suspect.probe)
        is_usual = usual is not None and (usual.is_like(probed) or (usual.headline or "") == probed.headline)
        if usual is not None and not is_usual:
            return _wall(answer, "so does an address that cannot exist, which used to get another answer")
        # A session that has expired may lead to the same place as a missing page.
        if not is_usual or answer.place is not None:
            controls = self._survey.siblings_of(suspect)[:1] or _spread(self._earlier_siblings(suspect))
            if not (yield from self._is_any_alive(suspect, controls or self._others(suspect)[:1])):
                return _wall(answer, "so do an address that cannot exist, and pages that were whole before")
        if not answer.is_like((yield from self._again(suspect))):
            return _wall(answer, "a moment later it gave another")
        return _MISSING

    def _as_group(self, suspect: Suspect) -> Steps[Verdict | None]:
        group, answer = suspect.group, suspect.answer
        replaced, named = list(group.replaced.values()), list(group.named.values())
        # Pages do get merged, and long ones copied.
        if answer.place and not answer.is_temporary:
            is_enough = len(replaced) >= _FEW and self._is_large(group)
        else:
            is_enough = len(replaced) >= (2 if answer.place or answer.is_short else _FEW)
        if is_enough and (yield from self._are_same(replaced)):
            return _wall(answer, "so do other URLs that had different content before")
        if self._is_wall_at_first_sight(suspect) and (yield from self._are_same(named)):
            return _wall(answer, "so do many other URLs")
        return None

    def _is_wall_at_first_sight(self, suspect: Suspect) -> bool:
        group, answer = suspect.group, suspect.answer
        if suspect.is_start or len(group.named) < _FEW or (answer.place and not answer.is_temporary):
            return False
        if answer.place and self._spec.is_signed_in_at(suspect.entry.url):
            return True
        if answer.asks_to_sign_in:
            # Most sites have a few pages for members.
            return self._share(group) > 1 / 2
        if group.has_original or not answer.is_short:
            is_copy = group.has_original and answer.place is None
            return not is_copy and len(group.named) >= _MANY and 2 * len(group.members) > self._survey.url_count
        return self._is_large(group)

    def _as_start(self, suspect: Suspect) -> Steps[Verdict | None]:
        """A start page that leads to nothing but itself, on a site that gives the same for any URL."""
        answer, signature = suspect.answer, suspect.answer.signature
        if not suspect.is_start or self._spec.depth == 0 or signature is None or signature.is_rendered:
            return None
        links = self._links_on_site(suspect, answer.links)
        is_everywhere = len(suspect.group.named) >= _FEW
        is_gate = len(links) < _MANY and (signature.form == "choice" or (answer.is_short and bool(signature.form)))
        if not (is_everywhere or is_gate or (answer.is_short and not links)):
            return None
        if len(self._others(suspect)) >= (_MANY if is_gate else 1):
            return None
        if is_everywhere and answer.is_short and (yield from self._are_same(list(suspect.group.named.values()))):
            return _wall(answer, "so does every page that it links to")
        if self._survey.has_real_404s or (signature.is_named and answer.place is None):
            return None
        probed = yield from self._checks.probe(probe_beside(suspect.entry.url))
        if probed and answer.is_like(probed):
            return _wall(answer, "so does an address that cannot exist, and the site showed nothing else")
        return None

    def _as_dead_end(self, suspect: Suspect) -> Steps[Verdict | None]:
        """A page that lost its content and its links together. The pages that it led to show why."""
        answer, earlier = suspect.answer, suspect.earlier
        if earlier is None or self._spec.depth == 0 or not self._spec.follows_links:
            return None
        before, now = (self._links_on_site(suspect, each.links) for each in (earlier, answer))
        lost = [url for key, url in before.items() if key not in now and self._is_unseen_page(key, url)]
        if suspect.is_start and not before:
            lost = [url for url in self._checks.earlier_pages("") if self._is_unseen_page(self._rules.key(url), url)]
        gained = len(now.keys() - before.keys())
        is_dead_end = suspect.has_lost_identity and gained <= _FEW_LINKS
        is_cut_off = suspect.is_start and 2 * len(lost) > len(before) and len(self._others(suspect)) < _MANY
        if not lost or not (is_dead_end or is_cut_off) or not self._may_check_change(suspect):
            return None
        is_all_gone = True
        for url in _spread(lost):
            control = yield from self._checks.ask(url, f"{suspect.entry.key} {url}")
            is_sent_here = control.is_temporary and control.place == suspect.entry.key.partition("?")[0]
            if answer.is_like(control) or is_sent_here or control.reason == "credentials_expired":
                return _wall(answer, "it lost its content and its links, and so did the pages that it led to")
            is_all_gone &= control.is_gone or (control.place is not None and not control.is_temporary)
        has_lost_all = not any(self._is_found_here(key, suspect) for key in now.keys() & before.keys())
        if is_dead_end and has_lost_all and not is_all_gone:
            return _wall(answer, "it lost its content and its links, though the pages that it led to are not gone")
        return None

    def _as_passing_fault(self, suspect: Suspect) -> Steps[Verdict | None]:
        """For a page that is alone in its change: the wall may have lifted again, or have come up just now."""
        answer, earlier = suspect.answer, suspect.earlier
        if earlier is None or not suspect.has_lost_identity or not self._may_check_change(suspect):
            return None
        again = yield from self._again(suspect)
        if not answer.is_like(again) and again.fingerprint and not again.replaces(earlier):
            return _wall(answer, "a moment later it had its earlier content again")
        for url in (self._survey.siblings_of(suspect) or self._others(suspect))[:1]:
            if answer.is_like((yield from self._checks.ask(url, f"{suspect.entry.key} {url}"))):
                return _wall(answer, "so does a page that was whole a moment ago")
        return None

    def _is_same(self, suspect: Suspect, other: Answer) -> Steps[bool]:
        answer = suspect.answer
        if not answer.is_like(other):
            return False
        if answer.signature is None or other.signature is None or answer.signature.exact == other.signature.exact:
            return answer.place is not None or answer.headline == other.headline or suspect.has_lost_identity
        if suspect.has_lost_identity:
            return True
        return answer.headline == other.headline and (yield from self._has_varying_numbers(suspect))

    def _are_same(self, members: Sequence[Suspect]) -> Steps[bool]:
        """The members have one wording. Their numbers may be a reference that means nothing, or be their content."""
        signatures = [member.answer.signature for member in members if member.answer.signature]
        has_one_headline = len({signature.headline for signature in signatures}) <= 1
        is_retitled = all(member.has_lost_identity for member in members)
        if len({signature.exact for signature in signatures}) <= 1:
            return has_one_headline or is_retitled or all(member.earlier for member in members)
        earlier = [member.earlier.signature for member in members if member.earlier and member.earlier.signature]
        were_different = len({signature.wording for signature in earlier}) > 1
        if has_one_headline and (were_different or len({signature.headline for signature in earlier}) > 1):
            return True
        if not has_one_headline and not (is_retitled and earlier):
            return False
        return were_different or (yield from self._has_varying_numbers(members[0]))

    def _has_varying_numbers(self, suspect: Suspect) -> Steps[bool]:
        first = next(iter(suspect.group.named.values()))
        again, signature = (yield from self._again(first)), first.answer.signature
        return bool(signature and (again.signature is None or again.signature.exact != signature.exact))

    def _again(self, suspect: Suspect) -> Steps[Answer]:
        return self._checks.ask(suspect.entry.url, f"again {suspect.entry.key}")

    def _is_any_alive(self, suspect: Suspect, controls: Sequence[str]) -> Steps[bool]:
        for url in controls:
            control = yield from self._checks.ask(url, f"{suspect.entry.key} {url}")
            if control.signature is not None and not suspect.answer.is_like(control):
                return True
        return False

    def _may_check_change(self, suspect: Suspect) -> bool:
        self._changes_checked += 1
        return suspect.is_start or self._changes_checked <= _MOST_CHANGES_CHECKED

    def _others(self, suspect: Suspect) -> list[str]:
        return self._survey.others_than(suspect)

    def _share(self, group: Group) -> float:
        """Of the URLs that have the patterns of its members."""
        return len(group.members) / max(1, sum(self._survey.urls_by_pattern[pattern] for pattern in group.patterns))

    def _is_large(self, group: Group) -> bool:
        size, share = len(group.named), self._share(group)
        return (size >= _FEW and share > 1 / 2) or (size >= _MANY and share >= 1 / 5)

    def _earlier_siblings(self, suspect: Suspect) -> list[str]:
        pattern, members = suspect.probe.pattern, {member.entry.url for member in suspect.group.named.values()}
        urls = self._checks.earlier_pages(pattern.partition("*")[0].partition("?")[0])
        return [url for url in urls if url not in members and probe_for(url, self._rules.area.folder)[0] == pattern]

    def _links_on_site(self, suspect: Suspect, links: Sequence[str]) -> dict[str, str]:
        """By key, less those that lead back to the page itself."""
        site, own = split(suspect.entry.url).site, {suspect.entry.key, suspect.page and suspect.page.key}
        keyed = {self._rules.key(url): url for url in links if split(url).site == site}
        return {key: url for key, url in keyed.items() if key not in own}

    def _is_unseen_page(self, key: str, url: str) -> bool:
        return self._ledger.state(key) is None and self._checks.earlier_answer(url, key, None) is not None

    def _is_found_here(self, key: str, suspect: Suspect) -> bool:
        """Whether this page was the first to link to it. A wall may keep the menu that every page has."""
        return self._ledger.number(key) >= suspect.known_before


def _wall(answer: Answer, evidence: str) -> Verdict:
    what = f"it redirects to {answer.place}" if answer.place else "it shows a notice in the place of the page"
    return Verdict("wall", f"{what}; {evidence}")


def _spread(urls: Sequence[str]) -> list[str]:
    """The first, the last and one between."""
    return list(dict.fromkeys(urls[index * (len(urls) - 1) // (_CONTROLS - 1)] for index in range(_CONTROLS) if urls))
