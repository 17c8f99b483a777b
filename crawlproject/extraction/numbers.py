"""Numbers and amounts of money, as any locale writes them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_CODES = (
    "USD EUR GBP JPY CNY CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF RON BGN RUB UAH TRY INR BRL MXN ARS CLP COP PEN ZAR "
    "KRW SGD HKD TWD THB MYR IDR PHP VND AED SAR QAR KWD BHD OMR ILS EGP NGN KES PKR BDT LKR KZT BYN RSD HRK ISK MAD"
)
CURRENCY_CODES = frozenset(_CODES.split())
# An empty code: the sign is shared by several currencies.
_SIGNS = {
    "US$": "USD",
    "US $": "USD",
    "CA$": "CAD",
    "C$": "CAD",
    "CDN$": "CAD",
    "AU$": "AUD",
    "AU $": "AUD",
    "A$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "NT$": "TWD",
    "S$": "SGD",
    "R$": "BRL",
    "MX$": "MXN",
    "$": "",
    "€": "EUR",
    "£": "GBP",
    "¥": "",
    "￥": "",
    "円": "JPY",
    "元": "CNY",
    "₹": "INR",
    "₽": "RUB",
    "₴": "UAH",
    "₩": "KRW",
    "원": "KRW",
    "₺": "TRY",
    "₪": "ILS",
    "₫": "VND",
    "฿": "THB",
    "₱": "PHP",
    "₦": "NGN",
    "₸": "KZT",
    "৳": "BDT",
}
_WORDS = {
    "zł": "PLN",
    "Kč": "CZK",
    "Ft": "HUF",
    "lei": "RON",
    "Lei": "RON",
    "лв": "BGN",
    "руб": "RUB",
    "р.": "RUB",
    "грн": "UAH",
    "TL": "TRY",
    "kr": "",
    "Kr": "",
    "Rs": "",
    "Rp": "IDR",
    "RM": "MYR",
    "Fr.": "CHF",
    "đ": "VND",
    "Euro": "EUR",
    "euro": "EUR",
    "euros": "EUR",
    "บาท": "THB",
    "ر.س": "SAR",
    "د.إ": "AED",
    "KSh": "KES",
}
_CURRENCIES = _SIGNS | _WORDS | {code: code for code in CURRENCY_CODES}
_LOCAL_CURRENCIES = {
    "$": {"ca": "CAD", "au": "AUD", "nz": "NZD", "mx": "MXN", "ar": "ARS", "cl": "CLP", "co": "COP", "sg": "SGD"},
    "¥": {"ja": "JPY", "jp": "JPY", "zh": "CNY", "cn": "CNY"},
    "kr": {"sv": "SEK", "se": "SEK", "da": "DKK", "dk": "DKK", "no": "NOK", "nb": "NOK", "nn": "NOK", "is": "ISK"},
    "rs": {"in": "INR", "hi": "INR", "pk": "PKR", "lk": "LKR"},
}
_POINT_LANGUAGES = frozenset(("", "en", "ja", "zh", "ko", "th", "he", "hi", "ar", "ms", "tl", "ga", "bn", "ta", "ur"))
_POINT_LOCALES = frozenset(("de-ch", "it-ch", "es-mx", "es-us", "es-pe"))
_THOUSANDTHS = ("KWD", "BHD", "OMR")

_NUMBER = (
    r"(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}){1,5}(?!\d)(?:[.,]\d{1,9})?"
    r"|\d{1,20}(?:[.,٫٬，．]\d{1,20}){0,6}|\.\d{1,9})"
)
_SCALES = {"k": 1e3, "m": 1e6, "million": 1e6, "mio": 1e6, "bn": 1e9, "billion": 1e9, "lakh": 1e5, "crore": 1e7}
_SCALES |= {
    "b": 1e9,
    "lpa": 1e5,
    "lac": 1e5,
    "cr": 1e7,
    "mln": 1e6,
    "млн": 1e6,
    "тыс": 1e3,
    "tys": 1e3,
    "mrd": 1e9,
    "trillion": 1e12,
}
_SCALES |= {"万": 1e4, "萬": 1e4, "만": 1e4, "億": 1e8, "亿": 1e8, "억": 1e8}
# Apart from its number, the letter is a scale only before a plural: "1.2 M followers", but not "18 K gold".
SPACED_SCALE = r"(?<!\d{4})\s[kKM](?= (?:de )?[^\W\d]{3,20}(?<![su])s\b)"
_SCALE = (
    rf"(?:[kKM]\b|(?<=\d)[mB]\b|\s[kKM](?=\s?[€$£])|{SPACED_SCALE}"
    r"|\s?(?:(?ai:(?:million|billion|trillion|lakh|lac|crore)s?|mio|mln|mrd|bn|tys)|Cr|LPA|млн|тыс)\b\.?"
    r"|[億亿억](?: ?\d[\d,]{0,4}[万萬만])?|[万萬만](?:\d[\d,]{0,4}(?=[円원元]))?)"
)


def _either(options: list[str]) -> str:
    return "|".join(map(re.escape, sorted(options, key=len, reverse=True)))


_CURRENCY = rf"(?:{_either([*_SIGNS])}|(?<![^\W\d])(?:{_either([*_WORDS, *CURRENCY_CODES])})(?![^\W\d]))"
CURRENCY = re.compile(_CURRENCY)
_MONEY = re.compile(
    rf"(?P<before>{_CURRENCY})\.??\s?(?P<number>{_NUMBER})(?P<scale>{_SCALE})?"
    rf"|(?<![\d.,])(?P<first>{_NUMBER})(?P<first_scale>{_SCALE})?(?:[.,:][-–]{{1,2}})?\s?(?P<after>{_CURRENCY})"
    r"(?P<cents>\d\d(?![\d.,]))?(?!\d)"
)
_ANY_NUMBER = re.compile(rf"(?P<minus>(?<![\w.])[-−])?(?P<number>{_NUMBER})(?P<scale>{_SCALE})?")
_EXPONENT = re.compile(r"-?\d{1,20}(?:\.\d{1,20})?[eE][-+]?\d{1,3}")
_FRACTION = re.compile(r"(?<![\d.,/])(?:(\d{1,5}) ?)??(?:(?<!\d)([1-7])[/⁄]([2348])(?![\d/])|([¼½¾⅓⅔⅛]))")
_BETWEEN_ENDS = re.compile(r"[-‐−–—~〜～]|\b(?:to|through|bis|à|a|até|tot|and|до)\b", re.I)
_NO_MONEY = re.compile(r" ?(?:%|\(k\)|(?:days|hours|hrs|weeks|months|tage|stunden|jours|mois)\b)", re.I)
_AT_LEAST = re.compile(r"\b(?:from|starting|min(?:imum)?|ab|partir|desde|vanaf|от)\b", re.I)
_AT_MOST = re.compile(r"\b(?:up ?to|max(?:imum)?|bis|jusqu|hasta|fino|до)\b", re.I)
_LONGEST_TEXT = 2000


class Money(NamedTuple):
    amount: float
    sign: str
    start: int
    end: int


def find_money(text: str, language: str | None) -> Iterator[Money]:
    """Each number that stands beside a currency."""
    for match in _MONEY.finditer(text, 0, _LONGEST_TEXT):
        sign = match["before"] or match["after"]
        amount = _magnitude(match["number"] or match["first"], language, sign)
        if amount is not None:
            amount = _scaled(amount, match["scale"] or match["first_scale"]) + int(match["cents"] or 0) / 100
            yield Money(round(amount, 9), sign, *match.span())


def read_number(text: str, language: str | None) -> float | None:
    """The first amount of money in the text, or else its first number."""
    if _EXPONENT.fullmatch(text):
        return number if math.isfinite(number := float(text)) else None
    if CURRENCY.search(text, 0, _LONGEST_TEXT) and (money := next(find_money(text, language), None)):
        return -money.amount if text[: money.start] in ("-", "−") else money.amount
    match = _ANY_NUMBER.search(text, 0, _LONGEST_TEXT)
    if match is None or (amount := _magnitude(match["number"], language, "")) is None:
        return None
    # Without a currency, "5m" is more often metres or minutes than millions, and "5B" a flat.
    amount = _scaled(amount, None if match["scale"] in ("m", "B") else match["scale"])
    return -amount if match["minus"] else amount


def read_range(text: str, language: str | None) -> tuple[float | None, float | None]:
    """The ends of a range of pay such as "$80-100k". One amount is both, unless it is "from" or "up to" it."""
    matches = _ends_in(text, language)
    ends = [
        _scaled(end, match["scale"])
        for match in matches
        if (end := _magnitude(match["number"], language, "$")) is not None
    ]
    if not ends:
        return None, None
    if len(ends) == 2:
        low, high = ends
        if low < 1000 and (in_shared_scale := _scaled(low, matches[1]["scale"])) <= high:
            low = in_shared_scale
        return low, max(low, high)
    lead = text[: matches[0].start()]
    is_open = _AT_LEAST.search(lead) or re.match(r"\+(?! ?\w)|円?[~〜～]", text[matches[0].end() :])
    return None if _AT_MOST.search(lead) else ends[0], None if is_open else ends[0]


def currency_code(text: str, places: tuple[str, ...] = ()) -> str | None:
    """The ISO 4217 code. `places` are language and country codes, which settle signs such as $ and kr."""
    if len(text) == 3 and text.isascii() and text.isalpha():
        return _CURRENCIES.get(text) or text.upper()
    match = CURRENCY.search(text, 0, _LONGEST_TEXT)
    if match is None:
        return None
    local = _LOCAL_CURRENCIES.get(match[0].lower().replace("￥", "¥"), {})
    fallback = "USD" if match[0] == "$" else None
    return _CURRENCIES[match[0]] or next(filter(None, map(local.get, places)), fallback)


def without_fractions(text: str) -> str:
    """With "1 1/2" and "1½" as 1.5, and never three decimals, which some locales take for thousands."""

    def decimal(match: re.Match[str]) -> str:
        part = unicodedata.numeric(match[4]) if match[4] else int(match[2]) / int(match[3])
        return re.sub(r"0{2,3}$", "", f"{int(match[1] or 0) + part:.4f}") if part < 1 else match[0]

    return _FRACTION.sub(decimal, text)


def _ends_in(text: str, language: str | None) -> list[re.Match[str]]:
    matches = [match for match in _ANY_NUMBER.finditer(text, 0, 200) if not _NO_MONEY.match(text, match.end())]
    money = next(find_money(text, language), None)
    # What stands before the first amount, such as a grade, is no end of the range.
    while money and len(matches) > 1 and matches[0].end() <= money.start:
        between = text[matches[0].end() : money.start].strip()
        # In any language, one word joins two like numbers that share the currency after them.
        length, next_length = (len(match["number"]) for match in matches[:2])
        is_alike = next_length - length in (0, 1) and (length > 2 or matches[1]["scale"])
        if _BETWEEN_ENDS.fullmatch(between) or (between.isalpha() and is_alike and matches[1].start() == money.start):
            return matches[:2]
        del matches[0]
    is_range = len(matches) > 1 and _BETWEEN_ENDS.search(text[matches[0].end() : matches[1].start("number")])
    return matches[: 2 if is_range else 1]


def _scaled(amount: float, scale: str | None) -> float:
    if not scale:
        return amount
    # 1億2000万 goes on after its first scale.
    word, rest = re.split(r"(?=\d|$)", scale.strip(), maxsplit=1)
    word = word.strip(". ").casefold()
    return round(amount * (_SCALES.get(word) or _SCALES[word[:-1]]) + (read_number(rest, None) or 0), 6)


def _magnitude(digits: str, language: str | None, sign: str) -> float | None:
    if not digits.isascii():
        digits = unicodedata.normalize("NFKC", digits).replace("٫", ".").replace("٬", ",").replace("’", "'")
    is_spaced = " " in digits or "'" in digits
    *groups, last = re.split(r"[.,]", digits := digits.replace(" ", "").replace("'", ""))
    if not groups:
        return float(last)
    marks = re.findall(r"[.,]", digits)
    if len(marks) > 1:
        if len(set(marks[:-1])) > 1 or any(len(group) not in (2, 3) for group in groups[1:]):
            return None  # A date, a version or an address.
        is_decimal = marks[-1] != marks[0]
        if not is_decimal and len(last) != 3:
            return None
    elif is_spaced or len(last) != 3 or len(groups[0]) > 3 or not groups[0].strip("0") or sign in _THOUSANDTHS:
        is_decimal = True
    else:
        # Prices have no thousandths, whatever the page says its language is.
        is_decimal = not sign and (marks[0] == ".") == _writes_point(language)
    return float("".join(groups) + ("." if is_decimal else "") + last)


def _writes_point(language: str | None) -> bool:
    locale = (language or "").lower()
    return locale in _POINT_LOCALES or locale.partition("-")[0] in _POINT_LANGUAGES
