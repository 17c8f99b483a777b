"""Find the rules of a page's style sheets that draw on its cells, and apply the cascade to them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Document, Element
from turbohtml.convert import SelectorSyntaxError, css_specificity
from turbohtml.cssom import StyleDeclaration, StyleSheet

from crawlproject.page.links import base_url_of
from crawlproject.page.restoring.marks import COMPUTED_STYLE
from crawlproject.records.content import Source
from crawlproject.scope.area import registrable_domain
from crawlproject.urls import page_url, split

# An element's properties, and those of its `before` and `after`, by those names. Its own have the name "self".
Style = dict[str, dict[str, str]]

# A shorthand is filed under the longhand that matters here.
_PROPERTIES = {
    **{name: name for name in ("content", "color", "background-color", "display", "visibility", "opacity")},
    **{name: name for name in ("transform", "rotate", "width", "height")},
    **dict.fromkeys(("font", "font-family"), "font-family"),
    **dict.fromkeys(("background", "background-image"), "background-image"),
    **dict.fromkeys(("mask", "mask-image", "-webkit-mask", "-webkit-mask-image"), "mask-image"),
}
_BORDER = re.compile(r"border(?:-(?:top|right|bottom|left))?(?:-width)?")
_STRING = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_TOKEN = re.compile(rf"/\*.*?(?:\*/|\Z)|{_STRING}|\\.|[{{}}]|@(?:layer|supports|media)\b[^{{}};@]*+\{{", re.DOTALL)
_SELECTOR = re.compile(r"(?:\\.|\[[^\]]*+\]|\((?:[^()]|\([^()]*+\))*+\)|[^,])++")
_PSEUDO_ELEMENT = re.compile(r"::?(before|after)$", re.IGNORECASE)
_ARGUMENTS = re.compile(r"\[[^\]]*+\]|\(.*\)")
_CLASS = re.compile(r"\.((?:\\.|[\w-])++)")
_VARIABLE = re.compile(r"var\(\s*+(--[\w-]++)\s*+(?:,([^()]*+))?\)")
_WIDTH = re.compile(r"\((?:(min|max)-width\s*+:|width\s*+([<>])=?)\s*+(\d++(?:\.\d++)?)(px|r?em)\s*+\)")
_SCREEN_WIDTH = 1280
_MOST_SHEETS = 20
_LONGEST_SHEET = 2_000_000
_LONGEST_SELECTOR = 500
_LONGEST_VALUE = 20_000
# Each is a search of the page. With more, no rule is read.
_MOST_SELECTORS = 1000


class StyleRule(NamedTuple):
    selector: str
    box: str
    # Those that the element itself must have.
    classes: frozenset[str]
    # Each property, its value, and whether it is important.
    declarations: list[tuple[str, str, bool]]


class Sheets:
    """The rules of a page's inline and linked style sheets.

    `missing` has the site's linked sheets that are not among the source's attachments.
    """

    def __init__(self, document: Document, source: Source) -> None:
        self._document = document
        self._is_rendered = source.is_rendered
        self.rules: list[StyleRule] = []
        self.missing: list[str] = []
        base_url, linked = base_url_of(document, source.url), 0
        for sheet in () if source.is_rendered else document.select("style,link[rel~=stylesheet i][href]"):
            if not _is_for_screen(sheet.attr("media") or "") or sheet.matches("[rel~=alternate i],[disabled]"):
                continue
            if sheet.tag == "style":
                self.rules += _rules_in(sheet.text)
            elif (url := _on_site(base_url, sheet.attr("href") or "", source.url)) and linked < _MOST_SHEETS:
                linked += 1
                if url in source.attachments:
                    self.rules += _rules_in(source.attachments[url] or "")
                elif url not in self.missing:
                    self.missing.append(url)

    def styles_of(self, elements: set[Element]) -> dict[Element, Style]:
        if self._is_rendered:
            return {each: _computed_style(text) for each in elements if (text := each.attr(COMPUTED_STYLE))}
        root = self._document.root
        elements = elements | {root} if root else elements
        classes = {name for element in elements for name in (element.attr("class") or "").split()}
        rules = [rule for rule in self.rules if rule.classes <= classes]
        matches = {rule.selector: None for rule in rules}
        found = {each: self._match(each, elements) for each in matches} if len(matches) <= _MOST_SELECTORS else {}
        ranked = [(found[rule.selector], rule) for rule in rules if rule.selector in found]
        ranked.sort(key=lambda pair: pair[0][0])
        for element in elements:
            if text := element.attr("style"):
                ranked.append(
                    (((), [element]), StyleRule("", "self", frozenset(), _declared(StyleDeclaration.parse(text))))
                )
        styles: defaultdict[Element, Style] = defaultdict(dict)
        for wants_important in (False, True):
            for (_, matched), rule in ranked:
                values = {name: value for name, value, important in rule.declarations if important == wants_important}
                for element in matched if values else ():
                    box = styles[element].setdefault(rule.box, {})
                    # The order tells which of two overlapping properties wins.
                    for name, value in values.items():
                        box.pop(name, None)
                        box[name] = value
        variables = styles[root].get("self", {}) if root else {}
        return {element: _with_variables(style, variables) for element, style in styles.items()}

    def _match(self, selector: str, elements: set[Element]) -> tuple[tuple[int, ...], list[Element]]:
        """Its specificity, and those of the elements that it matches."""
        try:
            return css_specificity(selector)[0], [each for each in self._document.select(selector) if each in elements]
        except SelectorSyntaxError:
            return (), []


def _on_site(base_url: str, href: str, address: str) -> str | None:
    url, page = page_url(base_url, href), page_url(address, "")
    if not (url and page):
        return None
    hosts = {re.sub(r":\d+$", "", split(each).authority) for each in (url, page)}
    return url if len(hosts) == 1 or len(set(map(registrable_domain, hosts))) == 1 else None


def _computed_style(text: str) -> Style:
    return {
        rule.selector_text: {name: value for name, value, _ in _declared(rule.style)} for rule in StyleSheet(text).rules
    }


def _with_variables(style: Style, inherited: dict[str, str]) -> Style:
    """Fill in the CSS variables of the element and of the root, where icon libraries and Tailwind set theirs."""
    own = style.get("self", {})

    def filled(value: str, box: dict[str, str]) -> str:
        def value_of(use: re.Match[str]) -> str:
            return box.get(use[1]) or own.get(use[1]) or inherited.get(use[1]) or use[2] or "unknown"

        for _ in range(2):
            value = _VARIABLE.sub(value_of, value, count=4)
        return value

    return {
        name: {key: filled(value, box) for key, value in box.items() if not key.startswith("--")}
        for name, box in style.items()
    }


@lru_cache(maxsize=_MOST_SHEETS)  # A site's pages share their sheets.
def _rules_in(css: str) -> list[StyleRule]:
    rules = []
    for rule in StyleSheet("".join(_unnested(css))).rules if len(css) <= _LONGEST_SHEET else ():
        if declarations := _declared(rule.style):
            for selector in _SELECTOR.findall(rule.selector_text[: 20 * _LONGEST_SELECTOR]):
                if len(selector := selector.strip()) <= _LONGEST_SELECTOR:
                    rules.append(_rule(selector, declarations))
    return rules


def _rule(selector: str, declarations: list[tuple[str, str, bool]]) -> StyleRule:
    box = "self"
    if pseudo := _PSEUDO_ELEMENT.search(selector):
        box, selector = pseudo[1].lower(), selector[: pseudo.start()]
        selector += "*" if selector[-1:] in " >+~" else ""
    subject = re.split(r"(?<!\\)[\s>+~]", selector if "\\" in selector else _ARGUMENTS.sub("", selector))[-1]
    classes = _CLASS.findall(re.split(r"(?<!\\)[(\[]", subject)[0]) if ")" not in subject.replace("\\)", "") else ()
    return StyleRule(selector, box, frozenset(re.sub(r"\\(.)", r"\1", name) for name in classes), declarations)


def _declared(style: StyleDeclaration) -> list[tuple[str, str, bool]]:
    return [
        (_PROPERTIES.get(name, name), style[name][:_LONGEST_VALUE], style.important(name))
        for name in style
        if name in _PROPERTIES or name.startswith("--") or _BORDER.fullmatch(name)
    ]


def _unnested(css: str) -> Iterator[str]:
    """The sheet without the `@layer`, `@supports` and `@media` around the rules that hold. The parser skips those."""
    # For each open brace, whether it was taken out.
    removed: list[bool] = []
    copied = 0
    for token in _TOKEN.finditer(css):
        text, is_removed = token[0], False
        if text[0] in "@{":
            is_condition_met = _is_for_screen(text[6:-1]) if text.startswith("@media") else " not " not in text
            removed.append(is_removed := text[0] == "@" and is_condition_met)
        elif text == "}" and removed:
            is_removed = removed.pop()
        if is_removed:
            yield css[copied : token.start()]
            copied = token.end()
    yield css[copied:]


def _is_for_screen(queries: str) -> bool:
    """Whether a media query holds on a desktop's screen. One that asks for anything but its width does not hold."""

    def if_unmet(limit: re.Match[str]) -> str:
        is_wider = float(limit[3]) * (1 if limit[4] == "px" else 16) <= _SCREEN_WIDTH
        return "" if is_wider == ((limit[1] or limit[2]) in ("min", ">")) else " unmet "

    return any(
        set(_WIDTH.sub(if_unmet, query).split()) <= {"only", "all", "screen", "and"}
        for query in queries.lower().split(",")
    )
