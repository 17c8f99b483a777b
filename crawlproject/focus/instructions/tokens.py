"""Split an instruction into words and phrases, each with its role."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from crawlproject.focus.instructions.price_limits import PriceRange, split_at_limits
from crawlproject.focus.instructions.spans import ValueRange, split_at_spans
from crawlproject.text.lexicon import BROADER, GRAMMAR, ITEMS, LANGUAGES, LISTINGS, SYNONYMS, WORDS
from crawlproject.text.stems import Phrases, is_unspaced, spell_signs, spelled_terms, spelled_words, stem

_VOCABULARY: list[tuple[str, str, Phrases]] = [
    *(("item", name, kind.nouns) for name, kind in ITEMS.items()),
    *(("listing", name, phrases) for name, phrases in LISTINGS.items()),
    *(("language", name, phrases) for name, phrases in LANGUAGES.items()),
    *(("word", name, own) for name, (own, _) in BROADER.items()),
    *(("word", name, phrases) for name, phrases in SYNONYMS.items()),
]
_SITE_NAME = re.compile(r"\b(?:https?://[\w.:-]*\w|(?:www\.)?[a-z\d.-]+\.(?:com|org|net)\b)(?:/(?![\w/-]))?")
# How many pages there are to be is for `max_items` to say.
_COUNT = re.compile(
    r"\b(?:(?:top|first|last|latest|newest) \d{1,3}(?![.\d])|\d{1,3} (?:latest|newest|most recent))\b|^\s*\d\d?[.)]\s",
    re.IGNORECASE | re.MULTILINE,
)
_PIECE = re.compile(
    r"(?P<path>(?<![\w/:.])/[\w./-]*[\w/])"
    r"|(?P<version>(?<![\w.])(?:[vV]?\d+(?:\.(?:\d+|x))+|[vV]\d+)(?!\w))"
    # Names, whatever their words would mean on their own: no-bake, e-bikes, R&D, IT, C++.
    r"|(?P<name>\b(?:[Nn]o|[a-zA-Z])-[^\W\d]{3,}|\b[Nn]on[- ](?:fiction|profit)|\b\w&\w\b"
    r"|(?<=[a-z] )\b[A-HJ-Z]\b(?!['’&])|\bIT\b(?! [A-Z]{2})|\b(?:OS|US)\b)"
    r"|(?P<end>(?<!\b\w\.\w)[.;!?](?:\s|$)|[\n。；！？؟])|(?P<open>[(（：]|:(?![A-Za-z]))|(?P<close>[)）])|(?P<either>[,、，،&+/・])"
)
# The later parts of a compound, as in "kit-plus", do not split a sentence.
_JOINED = re.compile(r"(?<=\w-)\w+")
_HIRAGANA = re.compile("[\u3040-\u309f]+")


class Token(NamedTuple):
    """`role` is a list of the lexicon's grammar, a group of `_PIECE`, a role in `_VOCABULARY`, "span" or "price"."""

    role: str
    text: str = ""
    # Of the kind of item, listing, language or set of synonyms.
    name: str = ""
    span: ValueRange | None = None
    prices: PriceRange | None = None


def split_into_tokens(instruction: str) -> list[Token]:
    tokens: list[Token] = []
    for piece in _split_at_conditions(_COUNT.sub(" ", _SITE_NAME.sub(" ", spell_signs(instruction)))):
        if not isinstance(piece, str):
            tokens.append(Token("span", span=piece) if isinstance(piece, ValueRange) else Token("price", prices=piece))
            continue
        start = 0
        for mark in _PIECE.finditer(piece):
            tokens += [*_tokens(piece[start : mark.start()]), Token(mark.lastgroup or "", mark[0].strip())]
            start = mark.end()
        tokens += _tokens(piece[start:])
    return tokens


def _split_at_conditions(text: str) -> Iterator[str | ValueRange | PriceRange]:
    # "Upgrading from 1.x to 2.x" is about both versions, and no condition.
    is_range = not (SYNONYMS["migration"].occur_in(text) or WORDS["moving"].occur_in(text))
    for piece in split_at_limits(text):
        for part in split_at_spans(piece, "date") if isinstance(piece, str) else [piece]:
            yield from split_at_spans(part, "version") if is_range and isinstance(part, str) else [part]


def _tokens(text: str) -> Iterator[Token]:
    spelled, joined = spelled_words(text), spelled_words(" ".join(_JOINED.findall(text)))
    stems = [stem(word) for word in spelled]
    start, run = 0, ""
    while start <= len(stems):
        token, length = _token_at(spelled, stems, start) if start < len(stems) else (None, 1)
        start += length
        if token and token.text in joined and token.role in ("either", "except", "asking", "example"):
            token = Token("word", token.text)
        if token and token.role == "word" and not token.name and is_unspaced(token.text):
            run += token.text
            continue
        # Japanese writes its grammar in hiragana.
        yield from (Token("word", term) for term in spelled_terms(_HIRAGANA.sub(" ", run)))
        yield from [token] if token else ()
        run = ""


def _token_at(spelled: list[str], stems: list[str], start: int) -> tuple[Token, int]:
    """The longest token that begins there, and its number of words. Grammar wins a tie."""
    matches = [
        *((phrases.length_at(spelled, start), role, "") for role, phrases in GRAMMAR.items()),
        *((phrases.length_at(stems, start), role, name) for role, name, phrases in _VOCABULARY),
    ]
    length, role, name = max(
        (match for match in matches if match[0]), key=lambda match: match[0], default=(1, "word", "")
    )
    if role == "item" and length > 1 and spelled[start + length - 1] in ("list", "lists"):
        # "Job lists" have the stems of "job listings".
        length = 1
    # "Books" are items, and "booking" is not.
    if (
        role == "item"
        and spelled[start + length - 1].endswith(("ing", "ed"))
        and spelled[start] not in ("job", "opening", "posting")
    ):
        role, name = "word", ""
    return Token(role, ("" if is_unspaced(spelled[start]) else " ").join(spelled[start : start + length]), name), length
