"""Words as they are compared: without case, accents or English and Russian endings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import Stemmer

from crawlproject.text.words import unaccented

Phrase = tuple[str, ...]

# Kana and Han are written without spaces, so each character is a word. A version number is one word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_SPACED = rf"[a-z]+\d\d?[a-z]\b|\d+(?:\.\d+)*|[^\W\d_{_UNSPACED}]+"
_WORD = re.compile(f"[{_UNSPACED}]|{_SPACED}")
_TERM = re.compile(f"[{_UNSPACED}\uac00-\ud7af]+|{_SPACED}")
_SIGN = re.compile(r"(?<=\b[Cc])\+\+|(?<=\b[CcFf])#|(?<=[a-z])\+(?![\w+])")
_SPELLED_SIGNS = {"++": "pp ", "#": "sharp ", "+": "-plus"}
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_TITLE_SEPARATOR = re.compile(r"\s+[|·»–—-]\s+")
_SHORTEST_TYPO = 6
_english, _russian = Stemmer.Stemmer("english"), Stemmer.Stemmer("russian")


def spell_signs(text: str) -> str:
    """C++, C# and Disney+ as addresses write them, so that none is taken for the name without its sign."""
    return _SIGN.sub(lambda sign: _SPELLED_SIGNS[sign[0]], text)


def spelled_words(text: str) -> list[str]:
    return _WORD.findall(unaccented(spell_signs(text).casefold()))


def spelled_terms(text: str) -> list[str]:
    """The words by which texts are matched. In Chinese, Japanese and Korean, each pair of characters is one."""
    found = _TERM.findall(unaccented(_CAMEL_HUMP.sub(" ", spell_signs(text)).casefold()))
    if text.isascii():
        return found
    return [term for word in found for term in (_pairs(word) if word[0] >= "\u3040" else [word])]


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return str((_russian if "\u0400" <= word[:1] <= "\u04ff" else _english).stemWord(word))


@lru_cache(maxsize=20_000)
def words(text: str) -> Phrase:
    return tuple(map(stem, spelled_words(text)))


def own_part(title: str) -> str:
    """A page's title without the site's name."""
    return _TITLE_SEPARATOR.split(title)[0]


def is_unspaced(word: str) -> bool:
    return "\u3040" <= word[0] <= "\u9fff"


def is_typo(typed: str, word: str) -> bool:
    """Whether a letter past the first two is missing, added, wrong, or swapped with the next."""
    if min(len(typed), len(word)) < _SHORTEST_TYPO or typed[:2] != word[:2] or abs(len(typed) - len(word)) > 1:
        return False
    at = next((at for at, (one, other) in enumerate(zip(typed, word, strict=False)) if one != other), len(word))
    one, other = typed[at:], word[at:]
    is_swap = one[:2] == other[1::-1] and one[2:] == other[2:]
    return is_swap or one[1:] == other or one == other[1:] or (one[1:] == other[1:] and len(word) > _SHORTEST_TYPO + 1)


class Phrases:
    """A list of words and phrases. Unless told otherwise, they are matched by their stems."""

    def __init__(self, texts: Iterable[str], is_stemmed: bool = True) -> None:
        self.texts = [text.strip() for text in texts if words(text)]
        self._by_first_word: dict[str, list[Phrase]] = {}
        phrases = (words(text) if is_stemmed else tuple(spelled_words(text)) for text in self.texts)
        for phrase in sorted(dict.fromkeys(phrases), key=len, reverse=True):
            self._by_first_word.setdefault(phrase[0], []).append(phrase)

    def length_at(self, text: Sequence[str], start: int) -> int:
        """The number of words in the longest phrase that begins there."""
        for phrase in self._by_first_word.get(text[start], ()):
            if tuple(text[start : start + len(phrase)]) == phrase:
                return len(phrase)
        return 0

    def occur_in(self, text: str) -> bool:
        found = words(text)
        return any(self.length_at(found, start) for start in range(len(found)))

    def has(self, text: str) -> bool:
        """Whether the whole text is one of the phrases."""
        found = words(text)
        return bool(found) and self.length_at(found, 0) == len(found)
