"""The word lists in lexicon.toml."""

from __future__ import annotations

import tomllib
from importlib.resources import files
from typing import NamedTuple

from crawlproject.text.stems import Phrases


class ItemKind(NamedTuple):
    """How instructions name a kind of item, how sites mark it, and its types in structured data."""

    nouns: Phrases
    signs: Phrases
    types: frozenset[str]


def _phrases(*lists: str) -> Phrases:
    return Phrases(",".join(lists).split(","))


_TABLES = tomllib.loads((files(__package__) / "lexicon.toml").read_text(encoding="utf-8"))

GRAMMAR = {name: Phrases(text.split(","), is_stemmed=False) for name, text in _TABLES["grammar"].items()}
FALSE_FRIENDS, ENGLISH = (frozenset(_phrases(text).texts) for text in _TABLES["false_friends"].values())
WORDS = {name: _phrases(text) for name, text in _TABLES["words"].items()}
LISTINGS = {name: _phrases(text) for name, text in _TABLES["listings"].items()}
LANGUAGES = {name: _phrases(text) for name, text in _TABLES["languages"].items()}
MONTHS = {name: number for number, text in enumerate(_TABLES["months"].values(), 1) for name in text.split(", ")}
SYNONYMS = {name: _phrases(text) for name, text in _TABLES["synonyms"].items()}
# The words for each, and all that they take in.
BROADER = {
    name: (_phrases(own), _phrases(own, *map(_TABLES["synonyms"].get, narrower)))
    for name, (own, *narrower) in _TABLES["broader"].items()
}
ITEMS = {
    name: ItemKind(
        _phrases(kind["nouns"]),
        _phrases(kind["nouns"], kind["signs"]),
        frozenset(kind["types"].replace(",", " ").split()),
    )
    for name, kind in _TABLES["items"].items()
}
# The words that say nothing in a title or a link's text.
STOP_WORDS = frozenset(
    text
    for name in ("filler", "pronoun", "either", "all", "page", "pages")
    for text in GRAMMAR[name].texts
    if " " not in text
)
