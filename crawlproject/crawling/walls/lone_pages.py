"""Tests for a page that no other URL of the run gives away, as when it is the only way to them."""

from __future__ import annotations

from collections.abc import Sequence

from crawlproject.crawling.walls.checks import Steps
from crawlproject.crawling.walls.evidence import FEW, HAS_SPREAD, MANY, WallEvidence, some_of, wall
from crawlproject.crawling.walls.probes import probe_beside
from crawlproject.crawling.walls.suspects import Suspect, WallVerdict
from crawlproject.urls import split

# A wall links to little more than a status page and the terms.
_FEW_LINKS = 2
# With more text than this and no link, it is more likely a site of one page.
_LONGEST_BARE_WALL = 600


def check_start_page(evidence: WallEvidence, suspect: Suspect) -> Steps[WallVerdict | None]:
    """A start page that leads to nothing but itself, on a site that gives the same for any URL."""
    answer, signature = suspect.answer, suspect.answer.signature
    if not suspect.is_start or evidence.spec.depth == 0 or signature is None or answer.is_rendered:
        return None
    links, named = _links_on_site(evidence, suspect, answer.links), list(suspect.group.named.values())
    is_gate = len(links) < MANY and (signature.form == "choice" or (answer.is_short and bool(signature.form)))
    if not (len(named) >= FEW or is_gate or (signature.length < _LONGEST_BARE_WALL and not links)):
        return None
    if len(evidence.stats.others_than(suspect)) >= (MANY if is_gate else 1):
        return None
    if len(named) >= FEW and answer.is_notice and (yield from evidence.are_same(named)):
        return wall(answer, "so does every page that it links to")
    if evidence.stats.has_real_404s or answer.is_named:
        return None
    probed = yield from evidence.checks.probe(probe_beside(suspect.url))
    if probed and answer.resembles(probed):
        return wall(answer, "so does an address that cannot exist, and the site showed nothing else")
    return None


def check_lost_links(evidence: WallEvidence, suspect: Suspect) -> Steps[WallVerdict | None]:
    """A page that lost its content and its links together. The pages that it used to lead to show why."""
    answer, earlier = suspect.answer, suspect.earlier
    if earlier is None or evidence.spec.depth == 0 or not evidence.spec.follows_links:
        return None
    before, now = (_links_on_site(evidence, suspect, each.links) for each in (earlier, answer))
    led_to = before.values() if before or not suspect.is_start else evidence.checks.earlier_pages("")
    # The scope follows a start page that redirects, which may leave out all that it links to.
    states = (None, "skipped") if suspect.is_start and answer.is_temporary else (None,)
    lost = [url for url in led_to if _is_lost(evidence, url, states)]
    is_dead_end = suspect.has_lost_identity and len(now.keys() - before.keys()) <= _FEW_LINKS
    is_cut_off = suspect.is_start and 2 * len(lost) > len(before) and len(evidence.stats.others_than(suspect)) < MANY
    if not lost or not (is_dead_end or is_cut_off):
        return None
    is_all_gone = True
    for url in some_of(lost):
        control = yield from evidence.control(suspect, url)
        is_sent_here = control.place == suspect.entry.key.partition("?")[0]
        is_sent_away = control.is_temporary and (is_sent_here or (answer.is_temporary and suspect.has_lost_identity))
        is_same = answer.is_like(control) or (suspect.has_lost_text and answer.is_near(control))
        if is_same or is_sent_away or control.reason == "credentials_expired":
            return wall(answer, "it lost its content and its links, and so did the pages that it led to")
        is_all_gone &= control.is_gone or (control.place is not None and not control.is_temporary)
    # A wall may keep the menu that every page has, but not the links that this page was the first to show.
    has_own_links = any(evidence.url_states.number(key) >= suspect.position.seen for key in now.keys() & before.keys())
    if is_dead_end and answer.is_notice and not (has_own_links or answer.is_named) and not is_all_gone:
        return wall(answer, "it lost its content and its links, though the pages that it led to are not gone")
    return None


def check_again(evidence: WallEvidence, suspect: Suspect) -> Steps[WallVerdict | None]:
    """For a page that is alone in losing its identity: the wall may have lifted, or have come up just now."""
    answer, earlier = suspect.answer, suspect.earlier
    if earlier is None or not suspect.has_lost_identity:
        return None
    again = yield from evidence.again(suspect)
    is_as_before = again.place == earlier.place and (again.place or again.headline == earlier.headline)
    # Some pages have another headline at each request, and those are pages every time.
    is_no_page = again.signature is None and answer.place is None
    if not answer.resembles(again) and (is_as_before or is_no_page or not again.replaces(earlier)):
        return wall(answer, "a moment later it gave another answer")
    return wall(answer, HAS_SPREAD) if (yield from evidence.has_spread(suspect)) else None


def _links_on_site(evidence: WallEvidence, suspect: Suspect, links: Sequence[str]) -> dict[str, str]:
    """By key, less those that lead back to the page itself."""
    site, own = split(suspect.url).site, {suspect.entry.key, suspect.page and suspect.page.key}
    keyed = {evidence.rules.key(url): url for url in links if split(url).site == site}
    return {key: url for key, url in keyed.items() if key not in own}


def _is_lost(evidence: WallEvidence, url: str, states: tuple[str | None, ...]) -> bool:
    """Whether an earlier job read it, and nothing has linked to it in this one."""
    key = evidence.rules.key(url)
    return evidence.url_states.state(key) in states and evidence.checks.earlier_answer(url, key, None) is not None
