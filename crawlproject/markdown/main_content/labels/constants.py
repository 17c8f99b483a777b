"""The labels that a site shows as constant slots: the same text in the same kind of element, from page to page.

Constant text is a label only above the title, or if it is there to be clicked. "In stock", "Parameters" and "Note" are
neither.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import TypedDict

from turbohtml import Element, Text

from crawlproject.markdown.main_content.labels.edges import closing_lines, opening_lines
from crawlproject.markdown.main_content.labels.plain import LONGEST_BANNER, LONGEST_LINE, PAGE_SOURCES, as_plain_label
from crawlproject.markdown.main_content.profile.repeats import FEWEST_PAGES, on_most_pages
from crawlproject.page.tags import ANY_HEADING
from crawlproject.page.tree import first_visible
from crawlproject.text.formatting import one_line

_LONGEST_CONTROL = 30
# A control that shows a state, opens a panel or fills a cell says something, as does a link to a file.
_TELLING = f"[disabled],[aria-expanded],[aria-controls],[role=tab],td *,th *,:is({ANY_HEADING}) *"
_FIRST_CLASS = re.compile(r"\s*([A-Za-z_][\w-]*)(?:\s|$)", re.ASCII)
_VERSION_NUMBER = re.compile(r"(?<!\d)\d++(?:\.[\dx]++)+")
_VERSION_WORD = re.compile(r"\bv(?:ersi|\W?\d)", re.IGNORECASE)
_FILE = re.compile(r"\.(?!html?$|php$|aspx?$)\w{2,4}$")
_ORIGIN = re.compile(r"\A(?:\w+:)?//[^/]*")


class SiteLabels(TypedDict):
    """A site's labels, each as `_mark` writes it: lines before and after the text, and links or buttons anywhere."""

    opening: list[str]
    closing: list[str]
    controls: list[str]


def learn_labels(contents: Sequence[Element]) -> SiteLabels:
    """`contents` has what selection kept of each sample page."""
    distinct = list({content.text: content for content in contents}.values())
    openings, closings, plain = [], [], set()
    for content in distinct:
        lines, is_above_title = opening_lines(content)
        openings.append({_mark(line) for line in lines if _may_be_label(line, is_above_title)})
        lines = closing_lines(content)
        closings.append({_mark(line) for line in lines if _may_be_label(line, is_above_title=False)})
        plain |= {_mark(line) for line in lines if as_plain_label(line)}
    closing = sorted(plain.union(on_most_pages(closings)))
    return {"opening": on_most_pages(openings), "closing": closing, "controls": _constant_controls(distinct)}


def find_labels(content: Element, labels: SiteLabels | None, fits_sample: bool) -> list[Element]:
    """`fits_sample` says that the page is built like those that `labels` were learned from."""
    lines, is_above_title = opening_lines(content)
    found = _labels_among(lines, labels["opening"] if labels else (), is_above_title)
    # Where such pages end without a label, looking for one would only cost time.
    if not (labels and fits_sample) or labels["closing"]:
        found += _labels_among(closing_lines(content), labels["closing"] if labels else (), is_above_title=False)
    if labels and (marks := labels["controls"]):
        controls = content.select(",".join({mark.partition("\n")[0]: None for mark in marks}))
        found += [
            control
            for control in controls
            if _mark(control) in marks and _stands_apart(control) and _leads_to_no_page(control)
        ]
    return found


def _slot(element: Element) -> str:
    """In CSS. The first class says what an element is, and the others mostly how it looks."""
    name = _FIRST_CLASS.match(element.attr("class") or "")
    return f"{element.tag}.{name[1]}" if name else element.tag


def _mark(element: Element) -> str:
    """A crawl's first pages are all of one version, so its number is left out."""
    return f"{_slot(element)}\n{_VERSION_NUMBER.sub('#', one_line(element.text))}"


def _labels_among(lines: list[Element], marks: Collection[str], is_above_title: bool) -> list[Element]:
    found = []
    for line in lines:
        if marks and _mark(line) in marks and _may_be_label(line, is_above_title):
            found.append(line)
        elif label := as_plain_label(line):
            found.append(label)
    return found


def _may_be_label(line: Element, is_above_title: bool) -> bool:
    """Whether the line is a label if the site's pages all have it."""
    text = line.text.strip()
    if len(text) > (LONGEST_BANNER if is_above_title else LONGEST_LINE) or not _is_no_value(text):
        return False
    controls = [each for each in line.iter_elements(("a", "button"), include_self=True) if not _tells(each)]
    return is_above_title or 2 * sum(len(control.text.strip()) for control in controls) > len(text)


def _is_no_value(text: str) -> bool:
    """A price or a date varies, though it may look the same once its numbers are left out."""
    return not _VERSION_NUMBER.search(text) or bool(_VERSION_WORD.search(text))


def _tells(control: Element) -> bool:
    path = _ORIGIN.sub("", control.attr("href") or "").partition("#")[0].partition("?")[0]
    is_download = _FILE.search(path) and not path.endswith(PAGE_SOURCES)
    return control.matches(_TELLING) or bool(is_download)


def _constant_controls(contents: Sequence[Element]) -> list[str]:
    """Buttons that always say the same, and links that do so for item after item on most pages."""
    marks_by_slot: defaultdict[tuple[str, str | None], set[str]] = defaultdict(set)
    pages: list[Counter[str]] = []
    for content in contents:
        marks: Counter[str] = Counter()
        pages.append(marks)
        for control in content.select("a[class],button[class]"):
            if len(known := marks_by_slot[control.tag, control.attr("class")]) < 2 and (text := control.text.strip()):
                known.add(mark := _mark(control))
                if len(text) <= _LONGEST_CONTROL and _is_no_value(text) and _stands_apart(control):
                    marks[mark] += 1
    constant = {mark for marks in marks_by_slot.values() if len(marks) == 1 for mark in marks}
    common = on_most_pages([{mark for mark, count in marks.items() if count > 1} for marks in pages])
    buttons = [mark for mark in constant if mark.startswith("button")]
    return sorted(
        constant.intersection(common)
        | {mark for mark in buttons if sum(mark in marks for marks in pages) >= FEWEST_PAGES}
    )


def _leads_to_no_page(control: Element) -> bool:
    """A link to a whole page, such as "View job", may be the only way to its item."""
    href = control.attr("href")
    return not href or "#" in href or href.startswith("javascript:")


def _stands_apart(control: Element) -> bool:
    """Whether it is neither a part of a sentence nor all that an item of a list has."""
    for side in (control.previous_siblings, control.next_siblings):
        if type(beside := first_visible(side)) is Text and any(map(str.isalnum, beside.data)):
            return False
    item = control.closest("li,dt,dd")
    return not _tells(control) and not (item and item.text.strip() == control.text.strip())
