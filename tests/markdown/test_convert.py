import subprocess
import sys
from pathlib import Path

import pytest

from crawlproject.markdown.conversion import convert_page
from crawlproject.markdown.convert import convert
from crawlproject.page.parsing import parse_page
from crawlproject.records.content import ContentOptions, Source
from crawlproject.records.errors import InvalidParameterError, PageError
from tests.support.repetitive_inputs import pages

PAGE = "<meta charset=latin1><title>T</title><h1>Café</h1><p>See <a href=a>this</a>.</p>"


def test_a_page_becomes_every_format():
    result = convert(PAGE, url="https://site.test/")
    assert result.markdown == "# Café\n\nSee [this](https://site.test/a)."
    assert (result.title, result.text, result.links) == ("T", "Café\n\nSee this.", ["https://site.test/a"])
    assert [chunk["text"] for chunk in result.chunks] == [result.markdown]


def test_without_a_url_links_stay_relative():
    result = convert(PAGE)
    assert result.markdown.endswith("[this](a).")
    assert (result.links, result.chunks[0]["url"]) == ([], None)


@pytest.mark.parametrize("html", ["", b"", " \n", "<frameset><frame src=a></frameset>", "<!-- open"])
def test_an_empty_page_is_empty(html):
    result = convert(html)
    assert (result.markdown, result.text, result.chunks, result.metadata["word_count"]) == ("", "", [], 0)


@pytest.mark.parametrize("formats", [(), ("links",), ("text", "html"), ("chunks",)])
def test_a_row_has_the_formats_that_were_asked_for(formats):
    page = parse_page(Source("https://site.test/", PAGE.encode(), "text/html"))
    assert list(convert_page(page, ContentOptions(formats), [])) == ["title", "metadata", *formats]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"html": Path("a.html")}, "html: pass the page itself"),
        ({"url": "site.test/a"}, "url: 'site.test/a' is not an absolute URL"),
        ({"formats": ["pdf"]}, "formats: 'pdf' is unknown"),
        ({"content_type": None}, "content_type: None is not a string"),
        ({"main_content": "no"}, "main_content: "),
        ({"markdown_engine": "x"}, "markdown_engine: "),
        ({"chunk_size": 0}, "chunk_size: "),
        ({"chunksize": 9}, "did you mean chunk_size?"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(InvalidParameterError, match=message):
        convert(**{"html": PAGE, **arguments})


def test_bytes_that_are_no_page_are_refused():
    with pytest.raises(PageError, match="not_a_page"):
        convert(b"\x89PNG\r\n\x1a\n")


def test_nesting_past_the_parsers_limit_keeps_its_text():
    assert convert("<div>" * 5000 + "deep").markdown == "deep"
    with pytest.raises(PageError, match="too_deep"):
        convert("<div>" * 5000 + "deep", main_content=False, markdown_engine="markdownify")


REPETITIVE = pages(4000)


@pytest.mark.parametrize("html", REPETITIVE.values(), ids=REPETITIVE)
def test_the_output_stays_in_proportion(html):
    result = convert(html, "https://site.test/", main_content=False, formats=["markdown", "text", "chunks"])
    assert len(result.markdown) + len(result.text) < 50 * len(html)


def test_converting_html_loads_no_heavy_library():
    script = (
        "import sys; from crawlproject.markdown.convert import convert; convert('<p>a'); "
        "print(*{'bs4', 'markdown_it', 'pydantic', 'pypdfium2', 'scrapy', 'yaml'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
