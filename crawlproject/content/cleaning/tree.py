"""Small edits and questions that the cleaning steps share.

A step may meet an element that an earlier one has detached, so edits that need a parent check for it.
"""

from __future__ import annotations

from collections.abc import Iterable

from turbohtml import Element, Node, Text

from crawlproject.content.tags import HEADINGS

# Elements of our own. No page can forge them, because a parsed tag name starts with a letter.
VERBATIM = "_verbatim"  # written as its `markdown` attribute says
FOOTNOTE = "_footnote"  # the body of the footnote that its `label` attribute names
SUPERSCRIPT = "_sup"
SUBSCRIPT = "_sub"

BLOCKS = (
    *HEADINGS,
    *("address", "article", "aside", "blockquote", "dd", "details", "div", "dl", "dt", "figcaption", "figure"),
    *("footer", "header", "hr", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "ul"),
)
ANY_BLOCK = ",".join(BLOCKS)
ANY_CODE = "pre,code,kbd,samp,tt"


def verbatim(markdown: str, text: str) -> Element:
    """Markup of our own making, which is not to be escaped. `text` stands for it in plain text."""
    return Element(VERBATIM, {"markdown": markdown}, [Text(text)])


def replace(node: Node, *nodes: Node) -> None:
    if node.parent is not None:
        node.replace_with(*nodes)


def unwrap(element: Element) -> None:
    if element.parent is not None:
        element.unwrap()


def child_elements(element: Node) -> list[Element]:
    return [child for child in element if type(child) is Element]


def first_visible(nodes: Iterable[Node]) -> Node | None:
    """The first element, or text that is more than white space."""
    for node in nodes:
        if type(node) is Element or (type(node) is Text and node.data.strip()):
            return node
    return None


def first_text(element: Element) -> Text | None:
    """The first text within that is more than white space."""
    return next((node for node in element.descendants if type(node) is Text and node.data.strip()), None)


def next_element(node: Node) -> Element | None:
    """The element that follows with no text between."""
    sibling = first_visible(node.next_siblings)
    return sibling if type(sibling) is Element else None


def previous_element(node: Node) -> Element | None:
    sibling = first_visible(node.previous_siblings)
    return sibling if type(sibling) is Element else None


def prose_nodes(root: Element, signs: str) -> list[Text]:
    """The text nodes that hold one of the signs, outside code and markup of our own."""
    condition = " or ".join(f"contains(., '{sign}')" for sign in signs)
    return [
        node
        for parent in root.xpath_iter(f"descendant-or-self::*[text()[{condition}]]")
        if type(parent) is Element and parent.closest(f"{ANY_CODE},{VERBATIM}") is None
        for node in parent
        if type(node) is Text and any(map(node.data.__contains__, signs))
    ]


def first_number(numbered_list: Element) -> int | None:
    """The list's `start`, if it has one that Markdown can say."""
    start = numbered_list.attr("start") or ""
    return int(start) if start.strip().isdecimal() and len(start) < 10 else None


def first_number_or(numbered_list: Element, default: int) -> int:
    return default if (start := first_number(numbered_list)) is None else start


def is_blank(element: Element) -> bool:
    return not element.text.strip() and element.select_one("img") is None


def bold_line(label: str) -> Element:
    return Element("p", None, [Element("strong", None, [Text(label)])])


def embolden(element: Element) -> None:
    """Make a label stand out, unless it is a heading or more than a line."""
    if element.tag not in HEADINGS and element.select_one(ANY_BLOCK) is None:
        element.strip_tags("b,strong,em:has(code)").wrap_children(Element("strong"))
