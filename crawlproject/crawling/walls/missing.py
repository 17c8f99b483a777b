"""An answer that the site also gives for a URL that cannot exist is a soft 404, or else a wall."""

from __future__ import annotations

from crawlproject.crawling.walls.answers import Answer
from crawlproject.crawling.walls.checks import Steps
from crawlproject.crawling.walls.evidence import FEW, HAS_SPREAD, WallEvidence, some_of, wall
from crawlproject.crawling.walls.probes import probe_for, site_probe
from crawlproject.crawling.walls.suspects import Suspect, WallVerdict

_MISSING = WallVerdict("soft_404", "the site gives the same answer for an address that cannot exist")
_LONGEST_BARE_NOTICE = 300


def compare_with_probe(evidence: WallEvidence, suspect: Suspect) -> Steps[WallVerdict | None]:
    if not may_be_missing(evidence, suspect):
        return None
    probed = yield from evidence.checks.probe(suspect.probe)
    if probed is None or not (yield from _is_same(evidence, suspect, probed)):
        return None
    if suspect.earlier:
        return (yield from _judge_known_page(evidence, suspect, probed))
    return _MISSING if suspect.group.is_missing_page else (yield from _judge_new_page(evidence, suspect))


def may_be_missing(evidence: WallEvidence, suspect: Suspect) -> bool:
    answer = suspect.answer
    # An app's router may show its first view for any address.
    if answer.asks_to_sign_in or (suspect.is_start and (evidence.spec.depth != 0 or answer.is_rendered)):
        return False
    if suspect.earlier:
        return answer.is_short or answer.place is not None
    is_duplicate = suspect.group.has_original and not (suspect.is_start or suspect.is_unchanged)
    return answer.is_short and not answer.is_named and (suspect.group.is_missing_page or not is_duplicate)


def _is_same(evidence: WallEvidence, suspect: Suspect, probed: Answer) -> Steps[bool]:
    answer = suspect.answer
    if not answer.is_like(probed):
        is_near = answer.resembles(probed)
        return is_near and (suspect.has_lost_identity or (yield from evidence.differs_by_chance(suspect, probed)))
    if answer.signature is None or probed.signature is None or suspect.has_lost_identity:
        return True
    if answer.headline != probed.headline:
        return False
    return answer.signature.exact == probed.signature.exact or (yield from evidence.has_varying_numbers(suspect))


def _judge_new_page(evidence: WallEvidence, suspect: Suspect) -> Steps[WallVerdict | None]:
    answer, group, stats = suspect.answer, suspect.group, evidence.stats
    if "?" in suspect.url and answer.signature and answer.signature.length > _LONGEST_BARE_NOTICE:
        # A script may show its first item for an unknown id.
        anywhere = yield from evidence.checks.probe(site_probe(suspect.url))
        if not (anywhere and answer.resembles(anywhere)):
            return None
    if not (controls := stats.siblings_of(suspect)):
        if len(group.named) >= FEW and 2 * group.size > stats.url_count:
            return wall(answer, "so do most of the site's URLs, and one that cannot exist")
        # The parts of the URL that the probe changed may be ones that the site ignores.
        anywhere = yield from evidence.checks.probe(site_probe(suspect.url))
        if len(group.named) < FEW and not (anywhere and answer.resembles(anywhere)):
            return None
        controls = stats.others_than(suspect)
    if controls and not (yield from evidence.is_any_alive(suspect, controls[:1])):
        return wall(answer, HAS_SPREAD)
    group.is_missing_page = True
    return _MISSING


def _judge_known_page(evidence: WallEvidence, suspect: Suspect, probed: Answer) -> Steps[WallVerdict]:
    """It is gone only if that is how the site always says so, or if the rest of its part of the site works."""
    answer, stats = suspect.answer, evidence.stats
    usual = evidence.checks.earlier_probe(suspect.probe)
    if usual is not None and not usual.is_like(probed) and (usual.headline or "") != probed.headline:
        return wall(answer, "so does an address that cannot exist, which used to get another answer")
    # A session that has expired may lead to the same place as a missing page.
    if usual is None or answer.place is not None:
        controls = stats.siblings_of(suspect)[:1] or some_of(_earlier_siblings(evidence, suspect))
        if not (yield from evidence.is_any_alive(suspect, controls or stats.others_than(suspect)[:1])):
            return wall(answer, "so do an address that cannot exist, and pages that were whole before")
    elif not stats.others_than(suspect):
        inner_pages = _earlier_inner_pages(evidence, "")
        if len(inner_pages) > 1 and not (yield from evidence.is_any_alive(suspect, some_of(inner_pages))):
            return wall(answer, "so does every other page of the site")
    if not answer.resembles((yield from evidence.again(suspect))):
        return wall(answer, "a moment later it gave another answer")
    return _MISSING


def _earlier_siblings(evidence: WallEvidence, suspect: Suspect) -> list[str]:
    pattern, folder = suspect.probe.pattern, evidence.rules.area.folder
    members = {member.url for member in suspect.group.named.values()}
    urls = _earlier_inner_pages(evidence, pattern.partition("*")[0].partition("?")[0])
    return [url for url in urls if url not in members and probe_for(url, folder).pattern == pattern]


def _earlier_inner_pages(evidence: WallEvidence, prefix: str) -> list[str]:
    """The start page is no control, as it often works when nothing else does."""
    start = evidence.rules.start
    homes = (evidence.spec.url, start.origin + start.path, start.origin + "/")
    return [url for url in evidence.checks.earlier_pages(prefix) if url not in homes]
