"""Digests that are equal for two copies of a notice, though each shows its own address and reference number."""

from __future__ import annotations

import re
import string
from itertools import filterfalse, islice
from urllib.parse import quote, unquote

from turbohtml import Document
from xxhash import xxh3_64_hexdigest

from crawlproject.content.fingerprint import SHORT_TEXT, link_targets
from crawlproject.content.visible_text import printed_length
from crawlproject.model.urls import name_of, split
from crawlproject.model.visits import LONGEST_NOTICE, FormKind, Signature

# Few walls are longer, and most pages are. Such a text only loses its hexadecimal digits, which is far quicker.
_LONGEST_MASKED_TEXT = 4000
_HEXADECIMAL = string.hexdigits.encode()
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ASCII = bytes(range(128))
_CODE_BYTES = (string.ascii_letters + string.digits + "-").encode()
# Whatever cannot be part of a code becomes a space.
_TO_TOKENS = bytes(byte if byte in _CODE_BYTES else ord(" ") for byte in range(256))
_SHORTEST_SLUG = 6
_MOST_WORDS = 1000
_TYPED_FIELDS = ("text", "email", "tel", "number", "search", "url")
_BESIDE_CONTENT = "nav, header, footer, aside, dialog, [hidden]"


def signature_of(document: Document, url: str, text: str, length: int) -> Signature:
    """`text` is the page's without menus and footers, and `length` counts the part of it that is outside links."""
    title_element, heading = document.select_one("head > title"), document.select_one("h1")
    title = title_element.text if title_element else ""
    headline = (heading.text.strip() if heading else "") or title.strip()
    name = unquote(name_of(url))
    text = text.replace(title, "", 1)
    is_named = _is_named(headline, url, name)
    if length >= _LONGEST_MASKED_TEXT:
        body = text.encode(errors="replace")
        return Signature(
            _digest(body), _digest(body.translate(None, _HEXADECIMAL)), _digest(headline), length, is_named
        )
    text = _without_address(document, text, url, name)
    if printed_length(text) < SHORT_TEXT:
        text = " ".join([text, *link_targets(document)])
    sources = (image.attr("data-src") or image.attr("src") or "" for image in document.iter_elements(("img",)))
    # Relative addresses and cache breakers differ from URL to URL.
    pictures = " ".join(source.partition("?")[0].rpartition("/")[2] for source in sources)
    body, pictured = text.encode(errors="replace"), _digest(pictures).encode()
    exact, wording = _digest(body + pictured), _digest(_masked(body) + pictured)
    words = _words(f"{text.replace(headline, ' ', 1)} {pictures}") if length < LONGEST_NOTICE else ""
    return Signature(exact, wording, _digest(headline), length, is_named, form_kind(document), words)


def form_kind(document: Document) -> FormKind | None:
    """A form that changes a password or opens an account has more than one field for it."""
    controls = [field for field in document.iter_elements(("input", "button")) if not field.closest(_BESIDE_CONTENT)]
    kinds = [(field.attr("type") or "text").lower() if field.tag == "input" else "button" for field in controls]
    if kinds.count("password") == 1 and controls[kinds.index("password")].attr("autocomplete") != "new-password":
        return "password"
    typed = [field for field, kind in zip(controls, kinds, strict=True) if kind in _TYPED_FIELDS]
    if len(typed) == 1 and "password" not in kinds and document.select_one("textarea") is None:
        purpose = " ".join(typed[0].attr(name) or "" for name in ("type", "name", "autocomplete")).lower()
        if "email" in purpose or "user" in purpose:
            return "name"
    if not typed and any(control.closest("form") for control in controls):
        return "choice"
    return "other" if controls else None


def _is_named(headline: str, url: str, name: str) -> bool:
    """A home page has no name in its URL. It goes by that of its site, with at most one more word."""
    said = _WORD.findall(headline.lower())
    if words := set(_WORD.findall(name.lower())):
        return words.issubset(said)
    return len(said) <= 2 and not {"home", *split(url).site.split(".")[:-1]}.isdisjoint(said)


def _without_address(document: Document, text: str, url: str, name: str) -> str:
    parts = split(url)
    path = url.removeprefix(parts.origin)
    # A name that is a plain word may well be part of the text.
    slug = name if len(name) >= _SHORTEST_SLUG and "-" in name else ""
    for address in (url, quote(url, safe=""), path, quote(path, safe=""), unquote(path), parts.path, slug):
        # Where a menu shows it, the copies at other URLs show it too.
        if len(address) > 1 and address in text and not any(address in link.text for link in document.select("a")):
            text = text.replace(address, "")
    return text


def _words(text: str) -> str:
    return " ".join(islice(dict.fromkeys(text.encode(errors="replace").decode().split()), _MOST_WORDS))


def _masked(body: bytes) -> bytes:
    """Without numbers, and without what may be a code: a word with a digit or a hyphen in it, or one in capitals."""
    words = filterfalse(bytes.isupper, filter(bytes.isalpha, body.translate(_TO_TOKENS).split()))
    return b" ".join(words) + body.translate(None, _ASCII)


def _digest(value: str | bytes) -> str:
    return xxh3_64_hexdigest(value if isinstance(value, bytes) else value.encode(errors="replace"))
