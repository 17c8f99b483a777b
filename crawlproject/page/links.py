"""Find the links in a page and make them absolute."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice, repeat
from urllib.parse import quote_from_bytes

from turbohtml import Document, Element

from crawlproject.records.errors import PageError
from crawlproject.urls import WEB_SCHEMES, page_url, resolve, route_of, routed_url

# Each link repeats the address of its page, so a small page could make a huge list.
MAX_LINK_CHARACTERS = 64 * 2**20
# Each distinct link gets a verdict in the crawl's one frontier, where no other page moves meanwhile.
MAX_LINKS = 100_000
# The browser puts this on a link whose fragment it has found to be a view, though it looks like an anchor.
VIEW_MARK = "data-crawl-view"
_LINKS_IN_BATCH = 16
_FRAMES = ("frame", "iframe")
_PAGING_LINK = "link:is([rel~=next i], [rel~=prev i], [rel~=previous i])"
# References whose meaning depends on more of the base than its folder. Browsers trim leading controls and spaces.
_NEEDS_WHOLE_BASE = ("?", "http:", "https:", *map(chr, range(0x21)))
_URL_PADDING = "".join(map(chr, range(0x21)))
# The URL parser deals with ASCII itself. In ISO-2022-JP a "#" can be half of a character.
_LEFT_TO_THE_PARSER = bytes(range(0x80)).replace(b"#", b"")
# The Encoding Standard's encodings that Python has under another name, or has only a subset of under the same one.
_PYTHON_CODECS = {
    "Big5": "big5hkscs",
    "EUC-KR": "cp949",
    "ISO-8859-8-I": "iso8859-8",
    "Shift_JIS": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}
_UTF8_QUERY_ENCODINGS = frozenset({"UTF-8", "UTF-16BE", "UTF-16LE", "replacement", "x-user-defined"})


def find_hrefs(document: Document, base_url: str) -> dict[str, None]:
    """The distinct links as they are written. Raises PageError if they would be too long in full."""
    # A space at the end of a link is trimmed, but one before its fragment is part of the URL.
    hrefs = {href if " #" in href else href.partition("#")[0]: None for href in checked_hrefs(document, base_url)}
    hrefs.pop("", None)
    return hrefs


def checked_hrefs(document: Document, base_url: str) -> list[str]:
    """All links as they are written. Raises PageError if they would be too long in full."""
    hrefs: list[str] = []
    characters, written = 0, filter(None, _written_links(document))
    # In batches, as the parser may have repeated one huge link many times.
    while batch := list(islice(written, _LINKS_IN_BATCH)):
        if (characters := characters + len(base_url) * len(batch) + sum(map(len, batch))) > MAX_LINK_CHARACTERS:
            raise too_many_links()
        hrefs += batch
    return hrefs


def _written_links(document: Document) -> Iterator[str | None]:
    paging = document.select(_PAGING_LINK)
    # A selector of one tag is answered from an index, where several tags take a walk of the tree.
    if any(map(document.select_one, ("area", *_FRAMES))):
        links = chain(paging, document.iter_elements(("a", "area", *_FRAMES)))
        return (link.attr("src" if link.tag in _FRAMES else "href") for link in links)
    return map(Element.attr, paging + document.select("a"), repeat("href"))


def find_links(document: Document, base_url: str) -> list[str]:
    """Distinct http(s) URLs without their fragments, in page order after those of `<link rel=next>` and its kin."""
    hrefs = find_hrefs(document, base_url)
    if len(hrefs) > MAX_LINKS:
        raise PageError("too_large", f"the page has {len(hrefs):,} different links; the limit is {MAX_LINKS:,}")
    if document.select_one("meta[http-equiv=refresh i]") and (refresh := document.meta_refresh(base_url)):
        hrefs[refresh[1]] = None
    encoding = document.encoding
    if encoding and encoding not in _UTF8_QUERY_ENCODINGS:
        hrefs = {href if href.isascii() else _encode_query(href, encoding): None for href in hrefs}
    links = dict.fromkeys(_resolve_all(base_url, hrefs))
    return [link for link in links if link]


def too_many_links() -> PageError:
    return PageError("too_large", f"the page's links come to more than {MAX_LINK_CHARACTERS:,} characters")


def find_routes(document: Document, base_url: str) -> list[str]:
    """Links to the views of an app, which only a rendered page can be trusted to mean as pages."""
    hrefs = [href for anchor in document.select('a[href*="#"]') if _is_route(href := anchor.attr("href") or "")]
    if document.select_one("article.markdown-section"):
        # docsify spells a heading's anchor as a query of the route.
        hrefs = [href.partition("?id=")[0] for href in hrefs]
    urls = [routed_url(base_url, href) for href in hrefs]
    urls += [resolve(base_url, link.attr("href") or "") for link in document.select(f"a[{VIEW_MARK}]")]
    return [url for url in dict.fromkeys(urls) if url and url.startswith(WEB_SCHEMES)]


def _is_route(href: str) -> bool:
    return bool(route_of(href)) or href.endswith(("#/", "#!/"))


def _encode_query(href: str, encoding: str) -> str:
    """Browsers send the path in UTF-8 but the query in the page's own encoding, which is what its server expects."""
    path, mark, query = href.rstrip(_URL_PADDING).partition("#")[0].partition("?")
    encoded = query.encode(_PYTHON_CODECS.get(encoding, encoding), "crawlproject.query")
    # The empty fragment keeps a final space from being trimmed.
    return path + mark + quote_from_bytes(encoded, _LEFT_TO_THE_PARSER) + "#"


def _as_character_references(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(f"%26%23{ord(missing)}%3B" for missing in error.object[error.start : error.end]), error.end


codecs.register_error("crawlproject.query", _as_character_references)


def folder_of(base_url: str) -> str:
    """A base that resolves most links as this one does, and that the page's neighbours share."""
    folder = base_url.partition("#")[0].partition("?")[0].rpartition("/")[0] + "/"
    return folder if folder.startswith(WEB_SCHEMES) and folder.count("/") > 2 else base_url


def _resolve_all(base_url: str, hrefs: Iterable[str]) -> list[str | None]:
    folder = folder_of(base_url)
    return [
        _cached_page_url(folder, href)
        if href.startswith(WEB_SCHEMES) or not href.lower().startswith(_NEEDS_WHOLE_BASE)
        else page_url(base_url, href)
        for href in hrefs
    ]


# Pages of one folder repeat most of their links, and the Markdown needs each link again.
cached_resolve = lru_cache(maxsize=20_000)(resolve)


@lru_cache(maxsize=20_000)
def _cached_page_url(folder: str, href: str) -> str | None:
    url = cached_resolve(folder, href)
    # Only a URL with a fragment, a user name or another scheme needs more work.
    is_ready = url is not None and url.startswith(WEB_SCHEMES) and "@" not in url and "#" not in url
    return url if is_ready else page_url(folder, href)


def base_url_of(document: Document, url: str) -> str:
    base = document.select_one("base[href]")
    if base is None or base.closest("template, svg"):
        return url
    base_url = resolve(url or "about:blank", base.attr("href") or "")
    # Every link repeats the base, so a huge one would multiply the output.
    return base_url if base_url and base_url.startswith(WEB_SCHEMES) and len(base_url) <= 2048 else url
