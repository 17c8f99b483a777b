import gzip

import pytest

from crawlproject.page import listings
from crawlproject.page.listings import MAX_LISTING_BYTES, Listing, is_feed_or_sitemap, read_listing
from crawlproject.records.content import Source
from crawlproject.records.errors import PageError

SITE = "https://example.com"
NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def source(body, path="/sitemap.xml", content_type=""):
    return Source(SITE + path, body if isinstance(body, bytes) else body.encode(), content_type)


def paths(*arguments):
    return [url.removeprefix(SITE) for url in read_listing(source(*arguments)).pages]


def entries(*locations):
    return "".join(f"<url><loc>{location}</loc></url>" for location in locations)


def sitemap(*locations):
    return f"<urlset {NAMESPACE}>{entries(*locations)}</urlset>"


def test_pages_are_absolute_distinct_and_in_file_order():
    assert paths(sitemap(f"{SITE}/b#top", f"\n {SITE}/é \n", "/c", f"{SITE}/b")) == ["/b", "/%C3%A9", "/c"]


def test_bad_entries_are_passed_over():
    bad = ["None", "", "undefined", "http://", "ftp://example.com/a", "javascript:void(0)", "/" + "x" * 9000]
    assert paths(sitemap(*bad, "/a")) == ["/a"]


def test_an_index_names_listings():
    body = f"<sitemapindex><sitemap><loc>{SITE}/a.xml.gz</loc><lastmod>2020-01-01</lastmod></sitemap></sitemapindex>"
    assert read_listing(source(body)) == Listing([], [f"{SITE}/a.xml.gz"])


def test_an_empty_sitemap_is_still_a_listing():
    assert read_listing(source("<urlset/>")) == Listing([], [])


@pytest.mark.parametrize("declaration", ['xmlns:image="urn:image"', ""])
def test_images_are_not_pages(declaration):
    entry = "<url><image:image><image:loc>/a.png</image:loc></image:image><loc>/a</loc></url>"
    assert paths(f"<urlset {NAMESPACE} {declaration}>{entry}</urlset>") == ["/a"]


@pytest.mark.parametrize("written", ["&amp;", "&", "&#38;", "&#x26;", "<![CDATA[&]]>"])
def test_an_ampersand_survives_however_it_is_written(written):
    assert paths(sitemap(f"/?a=1{written}copy=2", "/?b&amp;c")) == ["/?a=1&copy=2", "/?b&c"]


@pytest.mark.parametrize(
    "damage",
    [
        b"<url><title>\x0b\x00</title></url>",
        b"<url><title>caf\xe9 &nbsp; & co</title></url>",
        b"<url><title>a < b</title></url>",
        b"<url><title>a<br>b</title></url>",
        b"<url><title a=b>c</title></url>",
        b"<url>",
        b"</url>",
        b"</urlset><urlset>",
        b"<!-- a -- b -->",
    ],
)
def test_entries_around_damage_are_kept(damage):
    body = b"<urlset>" + entries("/a").encode() + damage + entries("/b?c&amp;d").encode() + b"</urlset>junk"
    assert paths(body) == ["/a", "/b?c&d"]


def test_a_truncated_file_gives_its_whole_entries():
    assert paths(f"<urlset>{entries('/a')}<url><loc>/b</loc><lastmod>20") == ["/a", "/b"]
    assert paths(f"<urlset>{entries('/a')}<url><loc>/half") == ["/a"]


def test_a_truncated_gzip_gives_its_start():
    wanted = [f"/{number}" for number in range(20_000)]
    packed = gzip.compress(sitemap(*wanted).encode())
    assert paths(packed) == wanted
    found = paths(packed[: len(packed) // 2])
    assert len(found) > 5000
    assert found == wanted[: len(found)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_a_declared_encoding_is_used(encoding):
    body = f'<?xml version="1.0" encoding="{encoding}"?>{sitemap("/é")}'.encode(encoding)
    assert paths(body) == ["/%C3%A9"]


@pytest.mark.parametrize("charset", ["nonsense", "hex", "idna", "undefined"])
def test_an_unknown_charset_counts_as_absent(charset):
    assert paths(sitemap("/é"), "/sitemap.xml", f"text/xml; charset={charset}") == ["/%C3%A9"]


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "entity").write_text("/from-a-file")
    doctype = f'<!DOCTYPE urlset [<!ENTITY a "/inline"><!ENTITY b SYSTEM "{(tmp_path / "entity").as_uri()}">]>'
    assert paths(f'\n<?xml version="1.0"?>{doctype}<!-- <html> -->{sitemap("&a;", "&b;", "/c")}') == ["/c"]


def test_a_text_sitemap_has_a_url_a_line():
    assert paths(f"\ufeff{SITE}/a\r\n\r\nNone\r# {SITE}/no\n  {SITE}/b?c&amp;d \n") == ["/a", "/b?c&amp;d"]


def test_rss_items_give_their_link_or_else_their_guid():
    body = f"""<rss xmlns:atom="http://www.w3.org/2005/Atom"><channel><link>{SITE}/</link>
        <image><url>{SITE}/logo.png</url></image>
        <item><guid>{SITE}/?p=1</guid><atom:link href="/self"/><link>{SITE}/a</link></item>
        <item><guid>{SITE}/b</guid><enclosure url="{SITE}/b.mp3"/></item>
        <item><guid>1234</guid></item></channel></rss>"""
    assert paths(body) == ["/a", "/b"]


def test_rss_1_is_read():
    body = '<r:RDF xmlns:r="urn:rdf" xmlns="http://purl.org/rss/1.0/"><item><link>/a</link></item></r:RDF>'
    assert paths(body) == ["/a"]


def test_atom_entries_give_their_alternate_links():
    body = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><link href="/"/>
        <entry><link rel="edit" href="edit"/><link href="a?b&amp;c"/><source><link href="/other"/></source></entry>
        <entry xml:base="2020/"><link rel="alternate" href="d"/></entry></feed>"""
    assert paths(body) == ["/blog/a?b&c", "/blog/2020/d"]


def test_llms_txt_gives_its_markdown_links():
    body = f"""# Site
> See [the top](#top), [mail](mailto:a@example.com), ![logo](logo.png) and `[code](no)`.

- [A [first] page](a.md): notes
- [B]({SITE}/b_(c) "title") and [D](<d e.md>)
- [![badge](badge.svg)](/f\\_g?h&amp;i)
- <{SITE}/j>
- {SITE}/k: notes
- [More](api/llms.txt)

```md
[example](no)
```
[reference]: ../l
"""
    assert paths(body, "/docs/llms.txt?v=1") == [
        *("/docs/a.md", "/b_(c)", "/docs/d%20e.md", "/f_g?h&i", "/j", "/k", "/l")
    ]
    assert read_listing(source(body, "/docs/llms.txt")).listings == [f"{SITE}/docs/api/llms.txt"]


@pytest.mark.parametrize("path", ["/sitemap.xml", "/llms.txt"])
@pytest.mark.parametrize(
    "body",
    [
        "",
        "Not found",
        '{"error": "https://example.com/missing"}',
        f"<!DOCTYPE html><title>Not found</title>\n{SITE}/a\n[a](/a)<urlset>",
        '<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>',
        "A sitemap starts with <urlset>.",
        bytes(range(256)),
        b"\x1f\x8b not gzip",
    ],
)
def test_other_bodies_are_no_listing(body, path):
    assert read_listing(source(body, path)) is None
    assert not is_feed_or_sitemap(source(body, path))


@pytest.mark.parametrize("root", ["<urlset>", "<s:sitemapindex xmlns:s='urn:s'>", "<rss version='2.0'>", "<feed>"])
def test_feeds_and_sitemaps_are_known_by_their_root(root):
    body = f'<?xml version="1.0"?>\n<?xml-stylesheet href="a.xsl"?><!-- note -->{root}'.encode()
    assert is_feed_or_sitemap(source(body, "/page"))
    assert is_feed_or_sitemap(source(gzip.compress(body), "/page"))


def test_a_gzip_that_unpacks_past_the_limit_is_refused():
    body = gzip.compress(b"<urlset>") + gzip.compress(b" " * (MAX_LISTING_BYTES // 10)) * 1000
    assert is_feed_or_sitemap(source(body))
    with pytest.raises(PageError, match=r"listing_too_large: .* bytes"):
        read_listing(source(body))


@pytest.mark.parametrize(("limit", "value"), [("MAX_ENTRIES", 2), ("MAX_ELEMENTS", 5)])
def test_count_limits_are_exact(monkeypatch, limit, value):
    monkeypatch.setattr(listings, limit, value)
    assert paths(sitemap("/a", "/b")) == ["/a", "/b"]
    with pytest.raises(PageError, match="listing_too_large"):
        paths(sitemap("/a", "/b", "/c"))
