"""An outline as people, agents and language models get it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from crawlproject.site.outline.keep_patterns import ending_of, keep_patterns
from crawlproject.site.outline.nodes import Node, Section, sample_of
from crawlproject.site.outline.outline import SiteOutline
from crawlproject.site.outline.overview import Group, Overview
from crawlproject.text.formatting import one_line

_MOST_EDITIONS = 12
_SAMPLES = 3
_LONGEST_NAME, _LONGEST_PATH = 80, 200
_ENDS_IN_FOLDER = re.compile(r"/(?:index\.\w+)?$")


def describe_outline(outline: SiteOutline) -> dict[str, Any]:
    """The sections, templates and other editions that are worth showing, each with the `keep` that chooses it."""
    overview = Overview(outline)
    sections, editions = overview.sections(), overview.other_editions()
    edition_folders = [each.section.path for each in editions]

    def described(group: Group) -> dict[str, Any]:
        section, pages = group
        name = _shown_name(group)
        return {
            "name": name,
            "other_names": _other_names(section, name),
            "source": section.source,
            "url": section.head.url if section.head else None,
            "pages": len(pages),
            "kind": overview.kind_of(group),
            "samples": _titles(group),
            "keep": keep_patterns(section, pages, overview.has_unread_pages(group), edition_folders),
        }

    return {
        "pages_known": len(overview.pages),
        "pages_read": sum(node.page is not None for node in overview.pages),
        "sections": list(map(described, sections)),
        "templates": list(map(described, overview.templates(sections))),
        "other_editions": list(map(described, editions[:_MOST_EDITIONS])),
    }


def describe_section(section: Section, allows: Callable[[Node], bool]) -> dict[str, Any]:
    """`pages` counts those that are known so far, and `kind` is None until one has been read."""
    pages = list(filter(allows, section.extent()))
    others = [node for node in pages if node is not section.head and node.first_page is None]
    kinds = Counter(node.kind for node in others or pages if node.page)
    named = [node for node in others if node.labels] or others
    return {
        "name": name_of(section),
        "other_names": [name for name in section.names if name and name != name_of(section)][:_SAMPLES],
        "source": section.source,
        "url": section.head.url if section.head else None,
        "pages": len(pages),
        "kind": kinds.most_common(1)[0][0] if kinds else None,
        "samples": [node.names[0][:80] for node in sample_of(named, _SAMPLES)],
    }


def name_of(section: Section) -> str:
    if section.source in ("folder", "template", "prefix"):
        return "/" + "/".join(section.path[1:]) + {"folder": "/", "prefix": "*"}.get(section.source, "")
    if section.source in ("site", "cards"):
        return "the whole site" if section.source == "site" else "the entries of listings"
    return next(filter(None, section.names), "the front page")[:80]


def _shown_name(group: Group) -> str:
    section, page = group.section, next(iter(group.pages))
    if section.source not in ("folder", "template", "prefix"):
        return _tidy(name_of(section)) if section.own_names or not section.head else _title(section.head)
    name, in_path = name_of(section), len(page.address.segments) - page.address.query_length
    if page.address.query_length and len(section.path) - 1 > in_path:
        name = f"/{'/'.join(section.path[1 : in_path + 1])}?{'&'.join(section.path[in_path + 1 :])}"
    elif section.source == "template" and (ending_of(page) != "/" or _ENDS_IN_FOLDER.search(page.url)):
        name += ending_of(page)
    return name[:_LONGEST_PATH]


def _other_names(section: Section, name: str) -> list[str]:
    """Those that say more than its name does."""
    names: dict[str, str] = {}
    for label in section.head.labels if section.head and not section.head.is_front else ():
        if (letters := _letters(label)) and letters not in _letters(name):
            names.setdefault(letters, _tidy(label))
    return list(names.values())[:_SAMPLES]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _titles(group: Group) -> list[str]:
    others = [node for node in group.pages if node is not group.section.head and node.first_page is None]
    named = [node for node in others if node.labels] or others
    return list(dict.fromkeys(map(_title, sample_of(named, _SAMPLES))))


def _title(node: Node) -> str:
    """Its own title if that names it alone, or else a link's text, or else the end of its address."""
    own = node.page.title if node.page and node.page.title in node.labels else None
    return _tidy(own or next(filter(_letters, node.labels), None) or node.address.name or "/")


def _tidy(text: str) -> str:
    """Without the sign of a heading's own link."""
    text = one_line(text).rstrip("¶\u200b ").removesuffix(" #")
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"
