"""Markdown cut into pieces for a search index or a model."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple, TypedDict
from urllib.parse import quote

from turbohtml import Document, Element

from crawlproject.markdown.cleaning.blocks.headings import heading_anchor
from crawlproject.markdown.cleaning.edits import FOOTNOTE
from crawlproject.markdown.joining import GAP, Piece, join_small
from crawlproject.markdown.plain_text import plain_text
from crawlproject.markdown.splitting import MarkdownBlock, read_blocks, split_to_size
from crawlproject.page.tags import HEADINGS
from crawlproject.records.content import PAGE_ATTRIBUTE, Chunk, ContentOptions, MarkdownSection, text_hash
from crawlproject.text.formatting import one_line
from crawlproject.urls import fragment_of, route_of

# Every chunk of a section repeats its headings and its anchor.
MAX_HEADING_LENGTH = 500
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_TARGETS = re.compile(r"(?<!\\)\]\((?:<[^>]*+>|(?>(?:\\.|[^()\\]|\([^()]*+\))*))\)")
_IMAGES = re.compile(r"!\[(?>(?:\\.|[^\]\\\[])*)\]")
_SIGNS = re.compile(r"</?(?:su[bp]|em|strong|code)>|[\W_]")


class Heading(NamedTuple):
    text: str
    anchor: str | None


class Division(NamedTuple):
    """A page's Markdown before and after its small sections are joined."""

    sections: list[MarkdownSection]
    chunks: list[Chunk]


class _Section(NamedTuple):
    path: list[Heading]
    blocks: list[MarkdownBlock]
    page: int | None


class OutlineEntry(TypedDict):
    heading: str
    level: int
    anchor: str | None
    # Where the section starts in the Markdown, and its length with its subsections.
    offset: int
    chars: int


class _KnownHeadings:
    """Finds the tree's heading for each one in the Markdown. They must come in order."""

    def __init__(self, headings: Iterable[Heading]) -> None:
        self._by_letters: defaultdict[str, deque[Heading]] = defaultdict(deque)
        for heading in headings:
            self._by_letters[_SIGNS.sub("", heading.text)].append(heading)

    def take(self, markdown: str) -> Heading:
        same = self._by_letters.get(_letters_of(markdown))
        return same.popleft() if same else Heading(markdown, None)


def section_headings(root: Element | Document) -> list[Element]:
    """The headings of a cleaned tree that start sections. One within a quote or a list belongs to that."""
    return [each for each in root.iter_elements(HEADINGS) if each.closest(f"blockquote,li,{FOOTNOTE}") is None]


def list_headings(root: Element, anchors: dict[Element, str | None]) -> list[Heading]:
    return [Heading(one_line(heading.to_text()), anchors.get(heading)) for heading in section_headings(root)]


def routed_anchor(heading: Element, url: str) -> str | None:
    """The fragment by which an app's own link leads to the heading, as docsify's "/config?id=alias" does."""
    route = fragment_of(url).partition("?")[0]
    for link in heading.select('a[href^="#"]'):
        href = link.attr("href") or ""
        if route_of(href) and re.split(r"(?<=.)[?#]", href)[0] in (route or "#/", route or "#!/"):
            return href[1:]
    return None


def write_pages(root: Element, write: Callable[[Element, str], str]) -> dict[int, str]:
    """The Markdown of each page of a PDF, by its number. Consumes the tree. `write` takes a box and its text."""
    boxes: dict[int, Element] = {}
    for block in root.select(f"[{PAGE_ATTRIBUTE}]"):
        box = boxes.setdefault(int(block.attr(PAGE_ATTRIBUTE) or 0), Element("div"))
        if block.tag == "li":
            items = box.select_one(":scope > ul:last-child")
            if items is None:
                box.append(items := Element("ul"))
            box = items
        box.append(block)
    return {number: write(box, box.text) for number, box in boxes.items()}


def divide(
    markdown: str,
    headings: Iterable[Heading],
    url: str,
    size: int,
    pages: dict[int, str] | None = None,
    is_routed: bool = False,
) -> Division:
    """With `pages`, which hold the same Markdown, no chunk's text runs over the end of a page.

    In an app that `is_routed` by the fragment, an anchor must be a whole route, as any other would leave the view.
    """
    address = url.partition("#")[0]
    page_url = url if is_routed else address
    pieces: list[Piece] = []
    sections: list[MarkdownSection] = []
    for section in _sections(pages.items() if pages else [(None, markdown)], headings):
        anchors = (heading.anchor for heading in reversed(section.path) if heading.anchor)
        anchor = next((anchor for anchor in anchors if len(anchor) <= MAX_HEADING_LENGTH), None)
        anchor = f"page={section.page}" if section.page else anchor
        section_url = f"{address}#{quote(anchor, safe='/?:@!$&()*+,;=' + '#%' * is_routed)}" if anchor else page_url
        opening = _HEADING.match(section.blocks[0].text)
        level = len(opening[1]) if opening and sections and sections[-1].get("page") == section.page else None
        for text, has_body in split_to_size(section.blocks, size):
            pieces.append(Piece(text, has_body, level))
            level = None
            path = [heading.text[:MAX_HEADING_LENGTH] for heading in section.path]
            sections.append({"text": text, "headings": path, "url": section_url or None, "chunk_id": ""})
            if section.page:
                sections[-1]["page"] = section.page
    return Division(sections, _chunks_of(sections, join_small(pieces, size), page_url))


def make_sections(
    markdown: str, headings: Iterable[Heading], url: str, size: int = ContentOptions().chunk_size
) -> list[MarkdownSection]:
    """Of any Markdown, such as a pipeline's. A heading that is not among `headings` has the anchor of its parent."""
    return divide(markdown.replace("\r\n", "\n"), headings, url, size, is_routed=bool(route_of(url))).sections


def match_headings(markdown: str, document: Document) -> list[Heading] | None:
    """The headings of Markdown that was made from the document, with their anchors, found without converting it again.

    None unless each is there just as often as in the Markdown, as otherwise an anchor could be another heading's.
    """
    elements: defaultdict[str, deque[Element]] = defaultdict(deque)
    for element in section_headings(document):
        elements[_SIGNS.sub("", element.text)].append(element)
    written = [match[2] for block in read_blocks(markdown) if (match := _heading_in(block))]
    letters = list(map(_letters_of, written))
    if any(len(elements[key]) != count for key, count in Counter(letters).items()):
        return None
    return [
        Heading(plain_text(text), heading_anchor(elements[key].popleft()))
        for text, key in zip(written, letters, strict=True)
    ]


def make_outline(markdown: str, headings: Iterable[Heading]) -> list[OutlineEntry]:
    known, end = _KnownHeadings(headings), 0
    entries: list[OutlineEntry] = []
    path: list[OutlineEntry] = []
    taken: set[str | None] = set()
    for block in read_blocks(markdown):
        start = end + len(block.gap)
        end = start + len(block.text)
        if match := _heading_in(block):
            (text, anchor), level = known.take(match[2]), len(match[1])
            # An anchor that a page has twice leads to the first.
            anchor = None if anchor in taken else anchor
            taken.add(anchor)
            entries.append(OutlineEntry(heading=text, level=level, anchor=anchor, offset=start, chars=0))
            path = [*(step for step in path if step["level"] < level), entries[-1]]
        for step in path:
            step["chars"] = end - step["offset"]
    return entries


def _heading_in(block: MarkdownBlock) -> re.Match[str] | None:
    return _HEADING.fullmatch(block.text) if block.kind == "heading" else None


def _letters_of(heading: str) -> str:
    return _SIGNS.sub("", _IMAGES.sub("", _TARGETS.sub("]", heading)))


def _chunks_of(sections: list[MarkdownSection], runs: list[range], page_url: str) -> list[Chunk]:
    """Gives each section its `chunk_id`. A bare heading that is in no chunk gets the next one's, or the last's."""
    seen: Counter[str] = Counter()
    chunks: list[Chunk] = []
    done = 0
    for run in runs:
        parts = sections[run.start : run.stop]
        text = GAP.join(part["text"] for part in parts)
        seen[text] += 1
        chunk_id = text_hash(f"{page_url}\n{seen[text]}\n{text}")
        headings, url = _shared_headings(parts), parts[0]["url"]
        chunks.append({"id": chunk_id, "text": text, "headings": headings, "url": url, "text_hash": text_hash(text)})
        if "page" in parts[0]:
            chunks[-1]["page"] = parts[0]["page"]
        for section in sections[done : None if run is runs[-1] else run.stop]:
            section["chunk_id"] = chunk_id
        done = run.stop
    return chunks


def _shared_headings(parts: list[MarkdownSection]) -> list[str]:
    steps = zip(*(part["headings"] for part in parts), strict=False)
    return [step[0] for step in takewhile(lambda step: len(set(step)) == 1, steps)]


def _sections(pages: Iterable[tuple[int | None, str]], headings: Iterable[Heading]) -> Iterator[_Section]:
    known = _KnownHeadings(headings)
    path: list[tuple[int, Heading]] = []
    blocks: list[MarkdownBlock] = []
    has_body = False
    page = None
    for block, block_page in _numbered_blocks(pages):
        match = _heading_in(block)
        level = len(match[1]) if match else 0
        # A heading with nothing of its own stays with its first subsection, or with the top of the next page.
        if (match or block_page != page) if has_body else (match and path and path[-1][0] >= level):
            yield _Section([heading for _, heading in path], blocks, page)
            blocks, has_body = [], False
        if match:
            path = [step for step in path if step[0] < level]
            path.append((level, known.take(match[2])))
        else:
            has_body = True
        blocks.append(block)
        page = block_page
    if blocks:
        yield _Section([heading for _, heading in path], blocks, page)


def _numbered_blocks(pages: Iterable[tuple[int | None, str]]) -> Iterator[tuple[MarkdownBlock, int | None]]:
    for number, markdown in pages:
        for block in read_blocks(markdown if number is None else f"\n\n{markdown}"):
            yield block, number
