"""A word without its accents, or in the singular."""

from __future__ import annotations

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_IRREGULAR = {"cookies": "cookie", "movies": "movie", "addresses": "address", "inches": "inch"}


def unaccented(text: str) -> str:
    """Without accents, and with forms such as "²" and full-width letters made plain."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
