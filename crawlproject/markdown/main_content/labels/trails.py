"""Breadcrumbs and links to the previous and next page, known by their shape where only utility classes name them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable

from turbohtml import Element, Text

from crawlproject.markdown.main_content.profile.repeats import FEWEST_PAGES
from crawlproject.page.tags import ANY_HEADING
from crawlproject.page.tree import child_elements, element_just_before, first_visible, lineage

_LEVELS_SEARCHED = 3
_LONGEST = 300
_SEPARATORS = ("›", "»", ">", "/")
_DIRECTION = re.compile(r"\b(?:previous|next) page\b", re.IGNORECASE)


def find_trails(body: Element, known: Collection[str] = ()) -> list[Element]:
    """Those that stand just before the title, or last in a box around it.

    A trail of one item has no shape. `known` has the classes of the site's other trails, which it shares.
    """
    title = body.select_one("h1")
    found = []
    for box in lineage(title, _LEVELS_SEARCHED + 1):
        if (before := element_just_before(box)) and (_is_breadcrumb(before) or _is_known(before, known)):
            found.append(before)
        last = first_visible(reversed(box.children[-2:])) if box != title else None
        if type(last) is Element and (_is_pager(last) or _is_known(last, known)):
            found.append(last)
    return found


def learn_trails(bodies: Iterable[Element]) -> list[str]:
    """The classes of the trails that several pages have."""
    counts = Counter(name for each in bodies for name in {trail.attr("class") for trail in find_trails(each)})
    return sorted(name for name, count in counts.items() if name and count >= FEWEST_PAGES)


def _is_known(box: Element, known: Collection[str]) -> bool:
    is_alike = bool(known) and box.attr("class") in known
    return is_alike and len(box.text) <= _LONGEST and box.select_one(f"{ANY_HEADING},pre,table") is None


def _is_breadcrumb(box: Element) -> bool:
    """A link, and then items with a sign before each."""
    if box.tag != "div" or not 3 <= len(box) <= 30:
        return False
    parts = [node for node in box if type(node) is Element or (type(node) is Text and node.data.strip())]
    items, signs = parts[::2], parts[1::2]
    if not signs or len(items) == len(signs) or not all(map(_is_separator, signs)):
        return False
    opens_with_link = type(first := items[0]) is Element and (first.tag == "a" or first.select_one("a"))
    return bool(opens_with_link) and len(box.text) <= _LONGEST and box.select_one(ANY_HEADING) is None


def _is_separator(node: Element | Text) -> bool:
    return (type(node) is Element and node.tag == "svg") or node.text.strip() in _SEPARATORS


def _is_pager(box: Element) -> bool:
    """Links alone, which name their directions or point left and right."""
    links = child_elements(box) if box.tag == "div" and len(box) <= 5 else []
    if not 0 < len(links) <= 2 or not all(link.tag == "a" and link.select_one("svg") for link in links):
        return False
    if any(type(node) is Text and node.data.strip() for node in box) or any(
        "//" in (a.attr("href") or "") for a in links
    ):
        return False
    if all(_DIRECTION.search(" ".join(link.stripped_strings)) for link in links):
        return True
    if len(links) == 1:
        return False
    if links[0].select_one("svg[class*=left]") and links[1].select_one("svg[class*=right]"):
        return True
    outer = first_visible(links[0]), first_visible(reversed(links[1].children))
    return all(type(node) is Element and node.tag == "svg" for node in outer)
