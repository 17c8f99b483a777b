"""Tell the user which sections an instruction chose and passed over, and what was seen where it found nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from crawlproject.focus.policy.crawl_policy import CrawlPolicy
from crawlproject.focus.policy.selection import Selection
from crawlproject.records.jobs import Progress
from crawlproject.site.outline.description import describe_section, name_of
from crawlproject.site.outline.nodes import Node
from crawlproject.site.outline.outline import SiteOutline

_PASSED_OVER = 4
_KINDS_REPORTED, _KINDS_NAMED = 30, 6
_EXAMPLES = 6
_VERSIONS_NAMED = 8


def report_outcome(policy: CrawlPolicy, progress: Progress, is_finished: bool) -> None:
    progress.kinds = _kinds_of_link(policy.outline)[:_KINDS_REPORTED]
    progress.sections = [section for each in policy.harvests for section in _sections(each.selection)]
    progress.notes += [*policy.notes, *_missing_versions(policy)]
    failing = [each.selection.matcher.query.describe() for each in policy.harvests if not each.found]
    if not is_finished or not failing or not progress.returned + progress.navigation:
        return
    if progress.returned:
        progress.notes += [f"Nothing was found for: {'. '.join(failing)}."] * (len(policy.queries) > 1)
        return
    seen = "".join(f"\n  {_line(kind)}" for kind in progress.kinds[:_KINDS_NAMED])
    progress.notes.append(
        "Could not tell which pages the instruction means: none that was read matches it. Use the site's own words, or "
        f"choose from `crawlproject outline` with keep. Kinds of link seen:{seen or ' none'}"
    )


def _missing_versions(policy: CrawlPolicy) -> Iterator[str]:
    """The pages without a version may be of the one that was asked for, so they are returned, but not silently."""
    editions = policy.outline.editions
    known = ", ".join(list(dict.fromkeys(editions.versions()))[:_VERSIONS_NAMED])
    returned = [node for node in policy.outline.site.members if node.is_returned] if known else []
    for version in dict.fromkeys(each for query in policy.queries for each in query.versions or ()):
        is_named = any(version.removesuffix(".x") in name for node in returned for name in node.names)
        if returned and not is_named and not editions.has_version(version):
            yield f"The site shows no version {version}, so the pages are of its current one. Its versions: {known}."


def _sections(selection: Selection) -> Iterator[dict[str, Any]]:
    """Each section once, with the chance of its likelier candidate."""
    named: set[str] = set()
    for is_chosen, choices in ((True, selection.choices), (False, selection.passed_over[:_PASSED_OVER])):
        for candidate, chance in choices:
            if (name := name_of(candidate.section)) not in named:
                named.add(name)
                described = describe_section(candidate.section, selection.matcher.may_open)
                yield described | {"chosen": is_chosen, "in_part": candidate.is_filtered, "chance": round(chance, 2)}


def _kinds_of_link(outline: SiteOutline) -> list[dict[str, Any]]:
    kinds: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for node in outline.site.members:
        if node.template and node.link.place != "unknown":
            kinds[name_of(node.template), node.link.place].append(node)
    described: list[dict[str, Any]] = [
        {
            "shape": shape,
            "place": place,
            "links": len(nodes),
            "returned": sum(node.is_returned for node in nodes),
            "examples": [{"url": node.url, "text": node.link.text[:80]} for node in nodes[:_EXAMPLES]],
        }
        for (shape, place), nodes in kinds.items()
    ]
    return sorted(described, key=lambda kind: (-kind["returned"], -kind["links"]))


def _line(kind: dict[str, Any]) -> str:
    examples = ", ".join(f'"{each["text"]}"' if each["text"] else each["url"] for each in kind["examples"][:3])
    return f"{kind['links']:,} {kind['place']} links to {kind['shape']}, such as {examples}"
