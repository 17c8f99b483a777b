"""What an element says, read without changing the tree."""

from __future__ import annotations

import re
from collections.abc import Iterator

from turbohtml import Document, Element, Node, Text

from crawlproject.extraction.wording import one_line, phrase, word_set

Scope = Document | Element

UNSEEN_TAGS = frozenset(("script", "style", "noscript", "template", "svg", "head", "iframe"))
HIDDEN = "[hidden], [style*='display:none'], [style*='display: none'], .hidden, .d-none, .hide"
_BLOCKS = word_set(
    "p div br li ul ol dl dt dd tr td th table h1 h2 h3 h4 h5 h6 section article header footer blockquote pre "
    "summary figcaption address"
)
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa")
_IMAGE_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "src")


def lines_of(element: Node) -> list[str]:
    """The text, one line for each block."""
    if len(children := element.children) == 1 and type(children[0]) is Text:
        return [line] if (line := one_line(children[0].data)) else []
    pieces: list[str] = []
    pending: list[Node | None] = [element]
    while pending:
        node = pending.pop()
        if node is None:
            pieces.append("\0")
        elif isinstance(node, Text):
            pieces.append(node.data)
        elif isinstance(node, Element) and (node is element or node.tag not in UNSEEN_TAGS):
            if node.tag in _BLOCKS:
                pieces.append("\0")
                pending.append(None)
            elif node.tag in ("span", "a") and _starts_new_word(node):
                pieces.append(" ")
            pending.extend(reversed(node.children))
    return [line for line in map(one_line, "".join(pieces).split("\0")) if line]


def _starts_new_word(element: Element) -> bool:
    """Style sheets part <span>Brand</span><span>Model</span>, though no space does."""
    first = element.children[:1]
    is_capital = bool(first) and isinstance(first[0], Text) and first[0].data[:2].istitle()
    before = element.previous_sibling
    last = before.children[-1:] if is_capital and isinstance(before, Element) else ()
    return any(isinstance(node, Text) and node.data[-1:].isalnum() for node in last)


def text_of(element: Node) -> str:
    return " ".join(lines_of(element))


def short_text(element: Node, longest: int) -> str | None:
    """The text if it is short. The cost is bounded, however much the element holds."""
    length = 0
    for count, node in enumerate(element.descendants):
        length += len(node.data.strip()) if isinstance(node, Text) else 0
        if length > longest or count > longest:
            return None
    return text_of(element)


def names_of(element: Element) -> str:
    """The words that the page's author calls the element by, with a space at each end."""
    return f" {phrase(' '.join(filter(None, map(element.attr, _NAMING_ATTRIBUTES))))} "


def parent_of(node: Node) -> Element | None:
    parent = node.parent
    return parent if isinstance(parent, Element) else None


def lineage(element: Element | None, most: int) -> Iterator[Element]:
    """The element and its nearest ancestors, below the body."""
    while element is not None and most and element.tag not in ("body", "html"):
        yield element
        element, most = parent_of(element), most - 1


def next_element(node: Node) -> Element | None:
    return next((sibling for sibling in node.next_siblings if isinstance(sibling, Element)), None)


def image_address(image: Element) -> str | None:
    addresses = [*map(image.attr, _IMAGE_ATTRIBUTES), (image.attr("srcset") or "").strip().partition(" ")[0]]
    return next((address for address in addresses if address and not address.startswith("data:")), None)


def address_of(link_or_image: Element) -> str | None:
    return image_address(link_or_image) if link_or_image.tag == "img" else link_or_image.attr("href")


def place_of(element: Element) -> str:
    """A short description for people, in CSS."""
    names = (
        [f"#{element.attr('id')}"] if element.attr("id") else [f".{n}" for n in (element.attr("class") or "").split()]
    )
    return element.tag + "".join(name for name in names[:2] if re.fullmatch(r"[#.][\w-]{1,40}", name))
