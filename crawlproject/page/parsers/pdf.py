"""Read the text layer of a PDF, line by line, with what is known of each line's place and font."""

from __future__ import annotations

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]
from turbohtml import escape

from crawlproject.page.parsers.pdf_layout import lines_to_html
from crawlproject.page.parsers.pdf_line import Line, LinePiece
from crawlproject.page.parsers.pdf_tables import may_have_table
from crawlproject.records.errors import PageError

MAX_PAGES = 10_000
MAX_CHARACTERS = 32 * 1024 * 1024

# PDFium is not thread-safe, even across documents.
_LOCK = threading.Lock()
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_WORD = re.compile(r"\S+")
# As a share of the font's size. The spaces of justified text stay under it.
_LEAST_COLUMN_GAP = 0.9
_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_MONOSPACED = re.compile(
    rb"mono(?!type)|nimbusmon|courier|consol|menlo|typewriter|(?:cm|sf|cmsl|t1x|tx)tt", re.IGNORECASE
)
_BOLD = re.compile(rb"bold|black|heavy|-medi|(?:cm|sf)bx", re.IGNORECASE)


def pdf_to_html(body: bytes) -> str:
    try:
        with _LOCK, closing(pdfium.PdfDocument(body)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise PageError("too_large", f"the PDF has {len(pdf):,} pages; the limit is {MAX_PAGES:,}")
            head = _head(pdf)
            pages = list(_read_pages(pdf))
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise PageError("pdf_encrypted", "the PDF needs a password") from error
        raise PageError("pdf_damaged", f"the PDF is damaged or cut short: {error}") from error
    if not any(pages):
        raise PageError("pdf_no_text", "the PDF has no text layer; a scan needs OCR first")
    return f"<head>{head}</head><body>{lines_to_html(pages)}"


def _head(pdf: pdfium.PdfDocument) -> str:
    def field(key: str) -> str:
        try:
            return escape(pdf.get_metadata_value(key))
        except UnicodeDecodeError:
            return ""

    metas = {"author": field("Author"), "description": field("Subject")}
    for key, name in (("CreationDate", "date"), ("ModDate", "last-modified")):
        if date := _PDF_DATE.match(field(key)):
            metas[name] = "-".join(date.groups())
    return f"<title>{field('Title')}</title>" + "".join(f'<meta name="{k}" content="{v}">' for k, v in metas.items())


def _read_pages(pdf: pdfium.PdfDocument) -> Iterator[list[Line]]:
    characters = 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
            characters += text_page.count_chars()
            if characters > MAX_CHARACTERS:
                raise PageError("too_large", f"the PDF holds more than {MAX_CHARACTERS:,} characters")
            yield _read_lines(text_page, _read_links(pdf, page, text_page))


def _read_lines(text_page: pdfium.PdfTextPage, links: list[tuple[int, str, str]]) -> list[Line]:
    text = text_page.get_text_range(errors="replace")
    # PDFium counts UTF-16 units.
    position = units = 0
    links.sort(reverse=True)
    lines, sources = [], []
    for match in _LINE.finditer(text):
        units += _utf16_length(text[position : match.start()])
        first = raw.FPDFText_GetCharIndexFromTextIndex(text_page, units)
        units += _utf16_length(match[0])
        last = raw.FPDFText_GetCharIndexFromTextIndex(text_page, units - 1)
        position = match.end()
        line_links = []
        while links and links[-1][0] <= last:
            line_links.append(links.pop()[1:])
        lines.append(_line(text_page, match[0], first, last, line_links))
        sources.append((match[0], first, last))
    if not may_have_table(lines):
        return lines
    return [
        line._replace(pieces=_pieces(text_page, *source, line.size))
        for line, source in zip(lines, sources, strict=True)
    ]


def _pieces(text_page: pdfium.PdfTextPage, text: str, first: int, last: int, size: float) -> tuple[LinePiece, ...]:
    if last - first + 1 != len(text):
        return ()
    pieces = []
    box = raw.FS_RECTF()
    start = 0
    left = right = _origin(text_page, first)[0]
    for word in _WORD.finditer(text):
        word_left = _origin(text_page, first + word.start())[0]
        if word_left - right > _LEAST_COLUMN_GAP * size:
            pieces.append(LinePiece(_rejoined(text[start : word.start()].rstrip()), left, right))
            start, left = word.start(), word_left
        raw.FPDFText_GetLooseCharBox(text_page, first + word.end() - 1, box)
        right = max(right, word_left, box.right)
    return (*pieces, LinePiece(_rejoined(text[start:]), left, right))


def _rejoined(text: str) -> str:
    """PDFium joins a word that a line break split, and marks the place."""
    return text.replace("\ufffe", "").replace("\x02", "")


def _utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _line(text_page: pdfium.PdfTextPage, text: str, first: int, last: int, links: list[tuple[str, str]]) -> Line:
    left, top = _origin(text_page, first)
    right, bottom = _origin(text_page, last)
    fonts = _font_name(text_page, first), _font_name(text_page, last)
    sizes = sorted(_font_size(text_page, index) for index in (first, (first + last) // 2, last))
    return Line(
        text=_rejoined(text),
        left=left,
        right=right,
        first_baseline=top,
        last_baseline=bottom,
        size=round(sizes[1], 1),
        is_bold=all(_BOLD.search(font) for font in fonts),
        is_monospaced=all(_MONOSPACED.search(font) for font in fonts),
        links=links,
    )


def _origin(text_page: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text_page, index, x, y)
    return (x.value, y.value) if math.isfinite(x.value + y.value) else (0.0, 0.0)


def _font_size(text_page: pdfium.PdfTextPage, index: int) -> float:
    # Many writers set a font of size 1 and scale it.
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    size: float = abs(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    return max(size, 1.0) if math.isfinite(size) else 1.0


def _font_name(text_page: pdfium.PdfTextPage, index: int) -> bytes:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text_page, index, name, len(name), None)
    return name.value


def _read_links(
    pdf: pdfium.PdfDocument, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage
) -> list[tuple[int, str, str]]:
    """For each link to a URL: the index of a character in it, its text and the URL."""
    links = []
    position, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        url = ctypes.create_string_buffer(4096)
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetURIPath(pdf, action, url, len(url)) and raw.FPDFLink_GetAnnotRect(link, box):
            left, right = sorted((box.left, box.right))
            bottom, top = sorted((box.bottom, box.top))
            index = text_page.get_index((left + right) / 2, (bottom + top) / 2, right - left, top - bottom)
            if index is not None and url.value:
                # The box is narrowed because it often grazes the lines above and below.
                margin = (top - bottom) / 3
                label = text_page.get_text_bounded(left + 1, bottom + margin, right - 1, top - margin)
                links.append((index, label.strip(), url.value.decode(errors="replace")))
    return links
