"""The patterns of `include`, `exclude` and `keep`. All match in linear time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from crawlproject.text.surrogates import SURROGATE
from crawlproject.urls import WEB_SCHEMES, resolve, split

# In `keep`, this turns a pattern into an exception.
NOT = "not:"

_GLOB_TOKEN = re.compile(r"/\*\*/|/\*\*?$|\*\*?|[^*/]+|/")
_SUBTREE = "(?:/[^?]*)?"
_GLOB_MEANINGS = {"/**/": "/(?:[^?]*/)?", "/*": _SUBTREE, "/**": _SUBTREE, "**": "[^?]*", "*": "[^/?]*"}
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_ORIGIN = re.compile(r"https?://[^/?]*", re.IGNORECASE)


class Pattern:
    """Raises ValueError if the text is not a valid pattern."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._matches = _compile(text)

    def matches(self, url: str) -> bool:
        if self._matches(url):
            return True
        # People type "/café/", and copy "/caf%C3%A9/". Sites write escapes in either case.
        return "%" in url and (self._matches(url := _upper_escapes(url)) or self._matches(_decoded(url)))


class PatternSet:
    """One parameter's patterns. Remembers which of them never matched."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._patterns = [Pattern(text) for text in texts]
        self._used: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def first_match(self, url: str) -> str | None:
        matching = [pattern.text for pattern in self._patterns if pattern.matches(url)]
        self._used.update(matching)
        return matching[0] if matching else None

    def unused(self) -> list[str]:
        return [pattern.text for pattern in self._patterns if pattern.text not in self._used]


class KeepPatterns:
    """The `keep` parameter: patterns that ask for pages, and exceptions, which win."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._asking = PatternSet(without_exceptions(texts))
        self._excepting = PatternSet(text.removeprefix(NOT) for text in texts if text.startswith(NOT))

    def __bool__(self) -> bool:
        return bool(self._asking or self._excepting)

    def asks_for(self, url: str) -> bool:
        return bool(self._asking and self._asking.first_match(url)) and not self.excepts(url)

    def excepts(self, url: str) -> bool:
        return bool(self._excepting and self._excepting.first_match(url))

    def admits(self, url: str) -> bool:
        """With exceptions alone, every other page is admitted."""
        return self.asks_for(url) if self._asking else not self.excepts(url)

    def unused(self) -> list[str]:
        return self._asking.unused() + [NOT + text for text in self._excepting.unused()]


def without_exceptions(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if not text.startswith(NOT)]


def _upper_escapes(text: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[0].upper(), text)


def _decoded(url: str) -> str:
    return unquote(url.replace("%3F", "%253F").replace("%2F", "%252F"))


def _path_and_query(url: str) -> str:
    return url[url.index("/", len("https://")) :]


def _compile(text: str) -> Callable[[str], bool]:
    if SURROGATE.search(text):
        raise ValueError("it is not UTF-8 text")
    if text.startswith("re:"):
        return _searcher(text.removeprefix("re:"))
    if text.startswith("path-re:"):
        search = _searcher(text.removeprefix("path-re:"))
        return lambda url: search(_path_and_query(url).partition("?")[0])
    text = _upper_escapes(_with_normal_origin(text))
    is_whole_url = text.startswith(WEB_SCHEMES)
    if "*" not in text:
        return (lambda url: url.startswith(text)) if is_whole_url else (lambda url: text in _path_and_query(url))
    path, has_query, query = re.sub(r"\*{3,}", "**", text).partition("?")
    glob = "".join(_GLOB_MEANINGS.get(token) or re.escape(token) for token in _GLOB_TOKEN.findall(path)) + "/?"
    # A query has no segments, so there a star stands for anything.
    glob += r"\?" + ".*".join(map(re.escape, query.split("*"))) + "$" if has_query else r"(?:\?|$)"
    if is_whole_url:
        return _searcher(f"^{glob}")
    search = _searcher(f"^{glob}" if text.startswith("/") else f"^(?:[^?]*/)?{glob}")
    return lambda url: search(_path_and_query(url))


def _with_normal_origin(text: str) -> str:
    """Spell the scheme, host and port as the URLs of a crawl have them."""
    if (origin := _ORIGIN.match(text)) is None:
        return text
    rest = text[origin.end() :]
    # Without a path it may be only the start of a host's name.
    url = resolve("about:blank", origin[0]) if rest and "*" not in origin[0] else None
    return (split(url).origin if url else origin[0].lower()) + rest


def _searcher(expression: str) -> Callable[[str], bool]:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(expression, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"{cause} (the syntax is RE2, which has no look-around or back-references)") from None
    return lambda text: compiled.search(text) is not None
