"""Decide whether a suspect's answer is its own, by one test after another."""

from __future__ import annotations

from crawlproject.crawling.walls.checks import Steps
from crawlproject.crawling.walls.evidence import MANY, WallEvidence, wall
from crawlproject.crawling.walls.groups import compare_with_group
from crawlproject.crawling.walls.lone_pages import check_again, check_lost_links, check_start_page
from crawlproject.crawling.walls.missing import compare_with_probe
from crawlproject.crawling.walls.suspects import Suspect, WallVerdict
from crawlproject.records.visits import PARTIAL
from crawlproject.urls import is_sign_in_url

# A redesign changes every page, and should not triple the requests.
_MOST_CHANGES_CHECKED = 50
_LONGEST_SIGN_IN_TEXT = 500


class Review:
    def __init__(self, evidence: WallEvidence) -> None:
        self._evidence = evidence
        self._changes_checked = 0

    def verdict_on(self, suspect: Suspect) -> Steps[WallVerdict | None]:
        """None for a real page, or a plain duplicate of one."""
        answer, earlier = suspect.answer, suspect.earlier
        if suspect.is_unchanged:
            return (yield from compare_with_probe(self._evidence, suspect))
        if earlier and answer.reason == PARTIAL != earlier.reason:
            return WallVerdict("partial_page", (suspect.page and suspect.page.detail) or "")
        is_sign_in_page = self._is_sign_in_page(suspect)
        if earlier and is_sign_in_page and suspect.has_lost_identity and not earlier.asks_to_sign_in:
            return wall(answer, "it used to be a page of its own, and now asks to sign in")
        self._changes_checked += suspect.has_lost_identity
        tests = [compare_with_probe, compare_with_group, check_start_page]
        if self._changes_checked <= _MOST_CHANGES_CHECKED:
            tests += [check_lost_links, check_again]
        for test in tests:
            if verdict := (yield from test(self._evidence, suspect)):
                return verdict
        if not is_sign_in_page:
            return None
        if not suspect.is_start:
            return WallVerdict("sign_in_required", "a sign-in page")
        has_little_else = len(self._evidence.stats.others_than(suspect)) < MANY
        if answer.is_temporary and has_little_else and not is_sign_in_url(suspect.url):
            return wall(answer, "it asks to sign in")
        return None

    def _is_sign_in_page(self, suspect: Suspect) -> bool:
        """A form alone is not enough where the site has one on every page, or the page has more to say."""
        answer, signature = suspect.answer, suspect.answer.signature
        if answer.place is not None or signature is None:
            return answer.asks_to_sign_in
        if is_sign_in_url(suspect.url) and answer.is_short and signature.form in ("password", "name"):
            return True
        is_bare = signature.length < _LONGEST_SIGN_IN_TEXT
        return answer.asks_to_sign_in and is_bare and not self._evidence.stats.has_sign_in_box
