"""URLs that give the same answer are behind a wall if they had different content before, or if they are many."""

from __future__ import annotations

from crawlproject.crawling.walls.checks import Steps
from crawlproject.crawling.walls.evidence import FEW, HAS_SPREAD, MANY, WallEvidence, wall
from crawlproject.crawling.walls.suspects import Suspect, SuspectGroup, WallVerdict


def compare_with_group(evidence: WallEvidence, suspect: Suspect) -> Steps[WallVerdict | None]:
    group, answer = suspect.group, suspect.answer
    replaced = [member for member in group.replaced.values() if suspect.earlier and not member.verdict]
    named = list(group.named.values())
    is_moved = answer.place is not None and not answer.is_temporary
    # Pages do get merged for good, and long ones get copied.
    needed = FEW if is_moved or not (answer.place or answer.is_short) else 2
    is_enough = len(replaced) >= needed and (not is_moved or _is_large(evidence, group))
    if is_enough and (yield from evidence.are_same(replaced)):
        return wall(answer, "so do other URLs that had different content before")
    leads_to_notice = answer.is_temporary and answer.is_short and suspect.page is not None
    if suspect.is_start or is_moved or (len(named) < 2 and not leads_to_notice):
        return None
    if _is_too_common(evidence, suspect) and (yield from evidence.are_same(named)):
        return wall(answer, "so do many other URLs")
    # A wall that comes up late in a crawl has few pages left to show itself on.
    if not group.was_controlled and (answer.place or not group.has_original):
        group.was_controlled = True
        if (yield from evidence.has_spread(suspect)):
            return wall(answer, HAS_SPREAD)
    return None


def _is_too_common(evidence: WallEvidence, suspect: Suspect) -> bool:
    group, answer = suspect.group, suspect.answer
    share_of_site = group.size / (evidence.stats.url_count + evidence.url_states.waiting)
    # Most sites have a few pages for members, and a few links that only lead back.
    if answer.place and evidence.spec.is_signed_in_at(suspect.url):
        return len(group.named) >= FEW and share_of_site > 1 / 5
    if answer.asks_to_sign_in:
        return len(group.named) >= FEW and share_of_site > (1 / 5 if len(group.named) >= MANY else 1 / 2)
    if group.has_original:
        return answer.place is not None and len(group.named) >= MANY and share_of_site > 1 / 2
    return _is_large(evidence, group) and (answer.is_short or len(group.named) >= MANY)


def _is_large(evidence: WallEvidence, group: SuspectGroup) -> bool:
    """Beside the URLs that have the patterns of its members."""
    share = group.size / max(1, sum(evidence.stats.urls_by_pattern[pattern] for pattern in group.patterns))
    return (len(group.named) >= FEW and share > 1 / 2) or (len(group.named) >= MANY and share >= 1 / 5)
