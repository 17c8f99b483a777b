"""Rewrite a page's content, in place, as the small part of HTML that Markdown can say.

The Markdown writer is C and does the bulk. Python touches only the elements that it would get wrong.
"""

from __future__ import annotations

from typing import NamedTuple

from turbohtml import Document, Element, PlainText

from crawlproject.markdown.cleaning.blocks import (
    admonitions,
    code,
    definitions,
    frames,
    grids,
    headings,
    lists,
    panels,
    tables,
)
from crawlproject.markdown.cleaning.index import ElementIndex
from crawlproject.markdown.cleaning.inline import anchors, conventions, footnotes, formulas, media, prose
from crawlproject.markdown.options import precomputed

_PLAIN = precomputed(PlainText(bullet="- "))


class PageContext(NamedTuple):
    """What cleaning needs to know from outside the content."""

    base_url: str
    typesets_tex: bool


def settle_labels(document: Document) -> None:
    """Join tabs and code blocks to their labels, and the cells of a grid, before selection can part them."""
    grids.make_grid_tables(document)
    panels.label_tab_panels(document)
    frames.clean_code_frames(document)


def clean(root: Element, context: PageContext) -> str:
    """Returns the plain text. Early steps read classes, ids and fragment links that later ones discard."""
    found = ElementIndex(root)
    prose.drop_unseen(found)
    code.clean_code_blocks(found)
    formulas.clean_formulas(found, context.typesets_tex)
    conventions.apply_conventions(found)
    lists.clean_lists(found)
    footnotes.clean_footnotes(found)
    admonitions.clean_admonitions(found)
    panels.clean_labels(found)
    media.resolve_media(found, context.base_url)
    headings.clean_headings(found)
    anchors.resolve_links(found, context.base_url)
    anchors.move_links_into_blocks(found)
    definitions.clean_definition_lists(found)
    prose.clean_prose(found)
    tables.clean_tables(found)
    text = root.to_text(_PLAIN)
    prose.escape_dollars(root, text)
    return text
