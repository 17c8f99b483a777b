"""Names, labels and short phrases, made comparable."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
# Thai, Chinese and Japanese put no spaces between words, so each character counts as one.
_TERM = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^ \u0e00-\u0e7f\u3040-\u9fff]+")
_LONGEST = 300
_SAME_AS = {
    "including": "incl",
    "inc": "incl",
    "excluding": "excl",
    "vat": "tax",
    "qty": "quantity",
    "num": "number",
    "pct": "percent",
    "percentage": "percent",
    "dept": "department",
}
_IRREGULAR = {"cookies": "cookie", "movies": "movie", "addresses": "address", "inches": "inch"}

_SOLD_OUT = re.compile(
    r"out ?of ?stock|sold ?out|unavailable|discontinued|\b(?:not|no longer|no) (?:\w+ )?(?:available|in stock|stock)"
    r"|back in stock|\b0 (?:in stock|available|left)|nicht (?:\w+ )?(?:auf lager|verfugbar|lieferbar|vorratig)"
    r"|ausverkauft|vergriffen|rupture|epuise|indisponi|\b(?:non?|nao|plus|pas) (?:disponi|en stock)|agotado|sin stock"
    r"|esgotado|esaurito|uitverkocht|niet (?:op voorraad|leverbaar)|niedostepn|brak w|slut i lager|ikke pa lager"
    r"|udsolgt|utsolgt|vyprodano|neni skladem|stokta yok|tukendi"
    r"|нет в наличии|немає в наявності|在庫切れ|在庫なし|売り切れ|缺货|售罄|품절"
)
_IN_STOCK = re.compile(
    r"\bin ?stock|\bavailable\b|limited ?availability|low stock|only \d+ left|online only|in store only|auf lager"
    r"|lieferbar|verfugbar|vorratig|e[nm] (?:stock|estoque)|disponi(?:ble|bile|vel)|op voorraad|dostepny|w magazynie"
    r"|\b(?:i|pa) lager|skladem|stokta|в наличии|в наявності|在庫あり|有货|现货"
)
_NOT_YET = re.compile(r"pre ?order|pre ?sale|back ?order|^(?!in stock\b).*(?:available|coming) soon")
_FROM = re.compile(r"(?:available (?:from|on)|(?:verfugbar|lieferbar) ab|disponible (?:le|a partir))\b.*\d")
_DAY = re.compile(
    r"\d[./-]\d\d?[./-]|\d/\d|\b20\d\d\b|\d(?:st|nd|rd|th)\b|\bKW"
    r"|\b(?:jan|ene|f[eé][bv]|m[aä]r(?!k)|a[pvb]r|ma[iy]|ju[nli]|aug|ao[uû]|ago|sep|o[ck]t|nov|d[eéi][cz])",
    re.I,
)
_YES = frozenset(("true", "yes", "y", "1", "on", "ja", "oui", "si", "sim", "tak", "да", "はい", "是", "included"))
_NO = frozenset(
    ("false", "no", "n", "0", "off", "none", "nein", "non", "nao", "nee", "nej", "nie", "нет", "なし", "否")
)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def one_line(text: str) -> str:
    return " ".join(text.split())


def phrase(text: str) -> str:
    """Lower-case words without accents: "priceCurrency", "price_currency" and "Price currency:" are the same."""
    return _phrase(text[:_LONGEST])


@lru_cache(maxsize=8192)
def _phrase(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(_WORD.findall(_HUMPS.sub(" ", text).casefold()))


def singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def singular_words(text: str) -> set[str]:
    return set(map(singular, phrase(text).split()))


@lru_cache(maxsize=8192)
def key_of(words: str) -> str:
    """What is left of a phrase when number and spacing do not matter."""
    return "".join(_SAME_AS.get(word) or singular(word) for word in words.split() if word not in ("of", "the"))


def says_in_stock(text: str) -> bool | None:
    words = phrase(text)
    if _SOLD_OUT.search(words) or _NOT_YET.search(words):
        return False
    is_from_a_day = _FROM.search(words) and _DAY.search(text, 0, _LONGEST)
    return True if _IN_STOCK.search(words) and not is_from_a_day else None


def says_yes(text: str) -> bool | None:
    if text[:1] in ("✓", "✔", "✅", "✗", "✘", "❌"):
        return text[0] in "✓✔✅"
    words = phrase(text)
    first = phrase(re.split(r"[,(;]| [-–—] ", text[:_LONGEST], maxsplit=1)[0])
    if first in _NO or words.startswith(("not included", "not allowed", "not permitted")):
        return False
    return True if first in _YES or first in ("allowed", "permitted") else says_in_stock(text)


def likeness(one: str, other: str) -> float:
    """From 0 to 1: how many of their words two names share."""
    ones, others = set(_TERM.findall(phrase(one))), set(_TERM.findall(phrase(other)))
    return 2 * len(ones & others) / (len(ones) + len(others)) if ones and others else 0.0
