"""Keys for matching labels to fields, and the words for yes, no and in stock."""

from __future__ import annotations

import re
from functools import lru_cache

from crawlproject.text.phrases import phrase
from crawlproject.text.words import singular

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


def singular_words(text: str) -> set[str]:
    return set(map(singular, phrase(text).split()))


@lru_cache(maxsize=8192)
def key_of(words: str) -> str:
    """What is left of a phrase when number and spacing do not matter."""
    words = f"number{words[2:]}" if words.startswith("no of ") else words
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
