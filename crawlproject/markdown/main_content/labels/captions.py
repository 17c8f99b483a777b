"""The label of a tab or a listing shares the fate of what it names, whatever selection made of its one or two words."""

from __future__ import annotations

from turbohtml import Element

from crawlproject.page.tree import element_just_after


def pair_captions(captions: list[Element]) -> list[tuple[Element, Element]]:
    """Each caption that stands before what it names, with that."""
    pairs = ((caption, element_just_after(caption)) for caption in captions)
    return [(caption, named) for caption, named in pairs if named and named.text.strip()]


def restore_captions(captions: list[tuple[Element, Element]], content: Element) -> None:
    for caption, named in captions:
        if content not in caption.ancestors and content in named.ancestors:
            named.insert_before(caption)
