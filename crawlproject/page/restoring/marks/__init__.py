"""Write the ticks and crosses that a table draws as icons into its cells, as text."""

from __future__ import annotations

from turbohtml import Document

from crawlproject.page.restoring.marks.grids import find_grids
from crawlproject.records.content import Source

# What is drawn by a picture, by a font, or by a style sheet on an empty element.
_DRAWN = "svg,:empty:not(br,wbr,a),mat-icon,md-icon,[class*=material-],.google-symbols"
SYMBOL_FONT = "[style*=wingdings i],[face*=wingdings i]"
_HAS_ICON = f":is(:empty:is([class],[title],[aria-label]),:has({_DRAWN},{SYMBOL_FONT}))"
# A picture that a mark stands for. It stays in the tree for selectors, and is no content.
REPLACED_PICTURE = "data-crawlproject-mark"
# A browser's snapshot gives an empty element this, with what the page's style sheets draw in it.
COMPUTED_STYLE = "data-crawlproject-style"


def write_marks(document: Document, source: Source) -> tuple[str, ...]:
    """Returns the addresses of the style sheets that may explain further icons."""
    # A selector that names one tag is answered from an index, and a short one is compiled sooner.
    cells = document.select("td" + _HAS_ICON) if document.select_one("td") else []
    if document.select_one("div:is([role$=cell],[role=row])"):
        cells += document.select("[role$=cell]:not(td)" + _HAS_ICON)
    grids = find_grids(document)
    if not (cells or grids):
        return ()
    from crawlproject.page.restoring.marks.tables import mark_cells

    return mark_cells(document, source, cells, grids)
