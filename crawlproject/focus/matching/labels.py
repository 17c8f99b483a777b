"""Find a query's concepts in a site's titles, link texts and addresses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from crawlproject.focus.instructions.queries import Concept
from crawlproject.text.lexicon import STOP_WORDS
from crawlproject.text.stems import Phrase, is_typo, spelled_terms, stem

_NUMBERING = re.compile(r"^\W*(?:\w+\s+)?((?:\d+|[IVX]+|[A-Z])(?:\.\d+)*)\.?\s")
_SHORTEST_PART = 5


class Hit(NamedTuple):
    """Sets of concepts are integers with a bit for each."""

    concepts: int = 0
    # Those that are there in the query's own words.
    literal: int = 0
    # The share of the label's words that the concepts account for.
    explained: float = 0


NO_HIT = Hit()


@lru_cache(maxsize=100_000)
def _terms(text: str) -> tuple[Phrase, Phrase]:
    spelled = tuple(spelled_terms(text))
    return spelled, tuple(map(stem, spelled))


class LabelMatcher:
    """Finds a query's concepts in a label."""

    def __init__(self, concepts: Sequence[Concept]) -> None:
        self._concepts = concepts
        self._phrases: dict[str, list[tuple[Phrase, int, bool]]] = {}
        # The words that a label may spell otherwise, each with its stem and its concept.
        self._loose: list[tuple[str, str, int]] = []
        for number, concept in enumerate(concepts):
            if concept.numbering or concept.is_path:
                continue
            joined = "".join(spelled_terms(concept.text))
            for text in dict.fromkeys((concept.text, joined, *concept.synonyms)):
                if stems := _terms(text)[1]:
                    self._phrases.setdefault(stems[0], []).append((stems, 1 << number, text in (concept.text, joined)))
            self._loose += [(joined, stem(joined), 1 << number)] if joined.isalpha() and joined < "\u3040" else []
            self._loose += [(joined, joined, 1 << number)] if concept.kind == "version" else []
        for number, (first, second) in enumerate(pairwise(concepts)):
            # A label may join what the query writes apart, as in "frontend".
            joined = first.text + second.text
            if first.alternative == second.alternative and joined.isascii() and joined.isalpha():
                self._phrases.setdefault(stem(joined), []).append(((stem(joined),), 3 << number, True))
        self._numbered = {each.numbering: 1 << number for number, each in enumerate(concepts) if each.numbering}
        # The concepts whose synonyms do not count.
        self.literal_only = 0
        # Those that some name has just as the query does, so that neither a typo nor a part of the word is meant.
        self.spelled_right = 0
        self.hit = lru_cache(maxsize=100_000)(self._hit)
        self._resembled = lru_cache(maxsize=100_000)(self._concepts_like)

    def take_literally(self, concepts: int) -> None:
        if concepts & ~self.literal_only:
            self.literal_only |= concepts
            self.hit.cache_clear()

    def trust_spelling(self, concepts: int) -> None:
        if concepts & ~self.spelled_right:
            self.spelled_right |= concepts
            self.hit.cache_clear()
            self._resembled.cache_clear()

    def in_any(self, texts: Iterable[str]) -> int:
        found = 0
        for text in texts:
            found |= self.hit(text).concepts
        return found

    def in_words(self, spelled: Iterable[str]) -> int:
        """For words that stand in no order."""
        found = 0
        for word in spelled:
            for stems, bit, is_literal in self._phrases.get(stem(word), ()):
                found |= bit * (is_literal or len(stems) == 1)
        return found

    def in_path(self, path: str) -> int:
        own = f"{path}/".replace(".", "/")
        paths = ((number, each.text.rstrip("/")) for number, each in enumerate(self._concepts) if each.is_path)
        return sum(1 << number for number, text in paths if f"{text.replace('.', '/')}/" in own)

    def _hit(self, label: str) -> Hit:
        if self._numbered and (numbering := _NUMBERING.match(label)):
            bit = self._numbered.get(numbering[1], 0) or self._numbered.get(numbering[1].partition(".")[0], 0)
            if bit:
                return Hit(bit, bit, 1)
        spelled, stems = _terms(label)
        found = literal = 0
        explained: set[int] = set()
        for start, first in enumerate(stems):
            # A label may write apart what the query joins, as in "how-to".
            pair = stem("".join(spelled[start : start + 2]))
            for phrase, bit, is_literal in (*self._phrases.get(first, ()), *self._phrases.get(pair, ())):
                if (is_literal or not bit & self.literal_only) and phrase in (
                    stems[start : start + len(phrase)],
                    (pair,),
                ):
                    found, literal = found | bit, literal | bit * is_literal
                    explained.update(range(start, start + (len(phrase) if phrase[0] == first else 2)))
            if start not in explained and (bits := self._resembled(spelled[start])):
                found |= bits
                explained.add(start)
        if not found:
            return NO_HIT
        others = sum(
            word not in STOP_WORDS and not word[0].isdigit() for at, word in enumerate(spelled) if at not in explained
        )
        return Hit(found, literal, len(explained) / (len(explained) + others))

    def _concepts_like(self, word: str) -> int:
        found = 0
        for own, own_stem, bit in self._loose:
            is_guessed = not bit & self.spelled_right
            found |= bit * (_is_like(word, own_stem, is_guessed) or (is_guessed and is_typo(own, word)))
        return found


def _is_like(word: str, term: str, takes_parts: bool) -> bool:
    """Whether the word is a release of that version, a compound or a part of the term, or has another ending."""
    if term[0].isdigit():
        return word.startswith(f"{term}.")
    if len(term) < _SHORTEST_PART or len(own := stem(word)) < _SHORTEST_PART:
        return False
    longest = max(len(term), len(own))
    shared = max(_SHORTEST_PART + 1, longest - max(2, longest // 4))
    shorter, longer = sorted((own, term), key=len)
    is_compound = len(longer) >= len(shorter) + 4 and (longer.startswith(shorter) or longer.endswith(shorter))
    is_compound &= takes_parts or longer is own
    return own[:shared] == term[:shared] or is_compound or (term < "\u0400" and longer[:-2] in (shorter, shorter[:-1]))
