"""Split a sentence of an instruction into words and phrases, each with its role."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import Literal, NamedTuple, get_args

from crawlproject.discover.lexicon import ITEMS, LANGUAGES, LISTINGS, SECTIONS, WORDS
from crawlproject.discover.words import Phrases, is_unspaced, spelled_words, stem

# These have a list each in the lexicon's `words`.
_GrammarRole = Literal[
    "example", "except", "either", "route", "about", "about_after", "individual", "all", "page", "filler", "padding"
]
Role = _GrammarRole | Literal["section", "item", "listing", "language", "on", "term"]

_GRAMMAR: tuple[Role, ...] = get_args(_GrammarRole)
# Of two phrases of one length, the earlier wins.
_VOCABULARY: list[tuple[Role, str, Phrases]] = [
    *((role, role, WORDS[role]) for role in _GRAMMAR),
    *(("section", name, phrases) for name, phrases in SECTIONS.items()),
    *(("item", name, kind.nouns) for name, kind in ITEMS.items()),
    *(("listing", name, phrases) for name, phrases in LISTINGS.items()),
    *(("language", name, phrases) for name, phrases in LANGUAGES.items()),
]
_SPELLINGS = {
    role: {" ".join(spelled_words(text)) for text in WORDS[role].texts} for role in _GRAMMAR if role != "page"
}
_NUMBER_ENDING = re.compile(r"(?:ies|es|[sey])\b")
_ITEM_NOUNS = {
    _NUMBER_ENDING.sub("", " ".join(spelled_words(text))) for kind in ITEMS.values() for text in kind.nouns.texts
}
_YEAR = r"(?:19|20)\d\d\b"
_BEFORE = "(?:before|vor|avant)"
_YEARS = re.compile(
    rf"(?:between|zwischen|entre) (?P<start>{_YEAR}) \w+ (?P<end>{_YEAR})"
    rf"|(?P<first>{_YEAR}) (?:(?:to|through|until|bis|a) )?(?P<last>{_YEAR})"
    rf"|(?:(?:since|seit|ab|depuis|desde) (?P<since>{_YEAR})|(?:after|nach|apres) (?P<after>{_YEAR}))"
    rf"(?: (?:\w+ )?{_BEFORE} (?P<and_before>{_YEAR}))?"
    rf"|{_BEFORE} (?P<before>{_YEAR})"
)
_WORDS_OF_A_SPAN = 5
_EARLIEST_YEAR, _LATEST_YEAR = 1970, 2049
# How many pages there are to be is for `max_items` to say.
_COUNT = re.compile(r"\b(?:(?:top|first|last|latest|newest) \d{1,3}|\d{1,3} (?:latest|newest|most recent))\b", re.I)


class Token(NamedTuple):
    role: Role
    # Of the section, kind of item, listing or language.
    name: str
    text: str
    years: range = range(0)


def read_tokens(sentence: str) -> list[Token]:
    tokens = list(_tokens(spelled_words(re.sub("[,、，&]", " and ", _COUNT.sub(" ", sentence)))))
    return [token._replace(role=_role_in_context(tokens, index)) for index, token in enumerate(tokens)]


def _tokens(spelled: list[str]) -> Iterator[Token]:
    stems = [stem(word) for word in spelled]
    start, unknown = 0, ""
    while start < len(stems):
        token, length = _token_at(spelled, stems, start)
        start += length
        if token.role == "term" and is_unspaced(token.text):
            unknown += token.text
            continue
        if unknown:
            yield Token("term", "", unknown)
            unknown = ""
        if token.text == "how to" and start < len(stems) and not _is_noun(spelled[start]):
            token = token._replace(role="about")
        yield token
    if unknown:
        yield Token("term", "", unknown)


def _token_at(spelled: list[str], stems: list[str], start: int) -> tuple[Token, int]:
    """With its number of words."""
    if span := _YEARS.match(" ".join(spelled[start : start + _WORDS_OF_A_SPAN])):
        return Token("term", "", span[0], _years(span)), len(span[0].split())
    matches = ((phrases.length_at(stems, start), role, name) for role, name, phrases in _VOCABULARY)
    length, role, name = max(
        (match for match in matches if match[0] and _is_spelled_so(match[1], spelled[start : start + match[0]])),
        key=lambda match: match[0],
        default=(1, "term", ""),
    )
    return Token(role, name, ("" if is_unspaced(spelled[start]) else " ").join(spelled[start : start + length])), length


def _years(span: re.Match[str]) -> range:
    years = {name: int(year) for name, year in span.groupdict().items() if year}
    first = years.get("start") or years.get("first") or years.get("since") or years.get("after", _EARLIEST_YEAR - 1) + 1
    stop = years.get("before") or years.get("and_before") or (years.get("end") or years.get("last", _LATEST_YEAR)) + 1
    return range(first, stop)


def _is_spelled_so(role: Role, spelled: list[str]) -> bool:
    """Endings count: "get" is filler and "getting started" is not; "books" are items and "booking" is not."""
    text = " ".join(spelled)
    if role == "item":
        return _NUMBER_ENDING.sub("", text) in _ITEM_NOUNS
    return role not in _SPELLINGS or text in _SPELLINGS[role]


def _is_noun(word: str) -> bool:
    """As in "how-to pages", and unlike "how to install"."""
    return any(
        phrases.has(word) for phrases in (WORDS["page"], WORDS["vague"], WORDS["either"], ITEMS["article"].nouns)
    )


def _role_in_context(tokens: list[Token], index: int) -> Role:
    token = tokens[index]
    if token.text == "on":
        return "on"
    if token.role == "except" and index and (tokens[index - 1].role == "about" or tokens[index - 1].text == "how to"):
        # As in "how to avoid deadlocks".
        return "term"
    if token.role == "language" and not _is_language_of_pages(tokens[:index]):
        return "term"
    if token.text == "every" and any(later.role == "term" for later in tokens[index + 1 : index + 2]):
        return "individual"
    roles = [other.role for other in tokens]
    is_outlet = (
        WORDS["outlet"].has(token.text) and bool({"item", "route"}.intersection(roles)) and "about" not in roles[:index]
    )
    return "filler" if is_outlet or _is_request(tokens, index) or _is_field_of_each(tokens[index:]) else token.role


def _is_language_of_pages(before: list[Token]) -> bool:
    """Not in "pages about French cooking", and not in "except the German pages"."""
    telling = [token for token in before if token.role not in ("filler", "padding", "page", "all")]
    follows_on = bool(before) and before[-1].text == "on"
    return not follows_on and not (telling and telling[-1].role in ("about", "except"))


def _is_field_of_each(tokens: list[Token]) -> bool:
    """Whether the first token is a field, as in "the title and price of each book"."""
    rest = list(dropwhile(lambda token: WORDS["field"].has(token.text) or token.role == "either", tokens))
    is_of_each = len(rest) > 2 and rest[0].text in ("of", "for", "from") and _means_all(rest[1])
    return is_of_each and WORDS["field"].has(tokens[0].text)


def _means_all(token: Token) -> bool:
    return token.role == "all" or token.text == "each"


def _is_request(tokens: list[Token], index: int) -> bool:
    """In any spaced language, a word that opens a clause before "all" or "each" is a verb: "Gather all recipes"."""
    token, following = tokens[index], tokens[index + 1 : index + 2]
    opens_clause = index == 0 or tokens[index - 1].role in ("either", "except", "filler")
    is_before_all = any(map(_means_all, following))
    is_known = token.role != "term" or bool(token.years)
    is_in_topic = any(earlier.role == "about" or earlier.text == "on" for earlier in tokens[:index])
    return opens_clause and is_before_all and not (is_known or is_in_topic or is_unspaced(token.text))
