"""Make the index entries of a page: one for each section, and one for its extracted data."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from crawlproject.markdown.plain_text import defined_terms, without_targets
from crawlproject.markdown.splitting import read_blocks, split_to_size
from crawlproject.records.search import Indexed, IndexEntry, SearchHit
from crawlproject.retrieval.terms import Analyzer, analyzer_for

if TYPE_CHECKING:
    from crawlproject.page.parsing import ParsedPage
    from crawlproject.records.content import ContentOptions, SiteProfile

# Put before a term of a heading or definition, and before a whole one. Both are letters to the databases.
NAME, WHOLE_NAME = "§", "¶"

_LONGEST_SECTION = 4000
_LONGEST_TITLE = 500
_MOST_WORDS_OF_A_NAME = 8


class RowFacts(NamedTuple):
    """What a page's row says of it. Where a pipeline has edited `markdown`, it stands in for the page's own."""

    url: str
    title: str | None
    data: Any
    markdown: str | None
    is_unedited: bool
    language: str


def entries_of_page(
    page: ParsedPage, facts: RowFacts, options: ContentOptions, profile: SiteProfile | None
) -> list[Indexed]:
    from crawlproject.markdown.chunks import make_sections, match_headings

    url, markdown = page.source.url, facts.markdown if facts.is_unedited else None
    is_plain = page.kind == "html" and not (page.source.is_rendered or page.wanted or "#" in url)
    # Converting it again would take a third of all the time.
    if markdown and is_plain and (headings := match_headings(markdown, page.document)) is not None:
        return _entries(facts, make_sections(markdown, headings, url, options.chunk_size))
    from crawlproject.markdown.conversion import convert_page

    content = convert_page(page, options, (), profile)
    sections = content["sections"]
    if facts.markdown is not None and not facts.is_unedited:
        sections = _sections_of(facts.markdown, facts.url, options.chunk_size, sections)
    return _entries(facts._replace(title=facts.title or content["title"]), sections)


def entries_of_row(facts: RowFacts, chunk_size: int) -> list[Indexed]:
    """For a page whose response cannot be read again. Its sections have no anchors."""
    return _entries(facts, _sections_of(facts.markdown or "", facts.url, chunk_size, []))


def index_terms(entry: IndexEntry) -> str:
    names = [entry.heading, *entry.definitions.splitlines(), *([entry.title] * (entry.order == 0))]
    words = [name.split() for name in names]
    return " ".join(
        [
            entry.text + entry.heading + entry.parents + entry.title + entry.address,
            *dict.fromkeys(NAME + word for name in words for word in name),
            *dict.fromkeys(map(whole_name, filter(None, words))),
        ]
    )


def whole_name(terms: list[str]) -> str:
    """Without its number, such as "4.2"."""
    start = next((at for at, term in enumerate(terms) if not term.isdigit()), 0)
    return WHOLE_NAME + "_".join(terms[start : start + _MOST_WORDS_OF_A_NAME])


def _sections_of(markdown: str, url: str, size: int, original: list[Any]) -> list[Any]:
    from crawlproject.markdown.chunks import Heading, make_sections

    anchored = {(section["headings"][-1], section["url"]): None for section in original if section["headings"]}
    headings = [Heading(text, unquote(at.partition("#")[2]) or None) for text, at in anchored]
    return make_sections(markdown, headings, url, size)


def _entries(facts: RowFacts, sections: list[Any]) -> list[Indexed]:
    analyzer = analyzer_for(facts.language)
    title = facts.title and facts.title[:_LONGEST_TITLE]
    title_terms = " " + analyzer.all_terms(title or "")
    address = " " + analyzer.all_terms(unquote(facts.url.split("/", 3)[-1][:_LONGEST_TITLE]))
    if data := "\n\n".join(_data_lines(facts.data)):
        sections = [*sections, {"text": data, "headings": [], "url": facts.url}]
    indexed: list[Indexed] = []
    for section in sections or [{"text": "", "headings": [], "url": facts.url}]:
        *parents, heading = section["headings"] or [""]
        for text in _pieces(section["text"]):
            hit = SearchHit(
                url=section["url"],
                title=title,
                headings=section["headings"],
                text=text,
                score=0,
                chunk_id=section.get("chunk_id"),
            )
            if "page" in section:
                hit["page"] = section["page"]
            shown = without_targets(text)
            entry = IndexEntry(
                hit,
                facts.url,
                order=len(indexed),
                text=" " + analyzer.all_terms(shown),
                heading=" " + analyzer.all_terms(heading),
                title=title_terms,
                parents=" " + analyzer.all_terms(" ".join(parents)),
                address=address,
                definitions=_definitions(shown, analyzer),
            )
            indexed.append(Indexed(entry.pack(), index_terms(entry)))
    return indexed


def _definitions(markdown: str, analyzer: Analyzer) -> str:
    """A signature's name is what comes before its brackets."""
    names = (line.partition("(")[0][:_LONGEST_TITLE] for line in defined_terms(markdown))
    return "\n".join(f" {analyzer.words(name)}" for name in names)


def _pieces(markdown: str) -> Iterator[str]:
    if len(markdown) <= _LONGEST_SECTION:
        return iter([markdown])
    return (text for text, _ in split_to_size(list(read_blocks(markdown)), _LONGEST_SECTION))


def _data_lines(data: object, name: str = "") -> Iterator[str]:
    if isinstance(data, dict):
        for key, part in data.items():
            yield from _data_lines(part, key)
    elif isinstance(data, list):
        for part in data:
            yield from _data_lines(part, name)
    elif data is not None:
        yield f"{name}: {data}" if name else str(data)
