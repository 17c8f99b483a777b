"""Prices on a page, and an instruction's limits on them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_CURRENCY = r"(?:[$£€¥₹₽₩₺円元]|\b(?:USD|EUR|GBP|CHF|kr|zł|Kč|руб|dollars?|pounds?|euros?)\b)"
_SCALES = {"k": 1e3, "m": 1e6, "million": 1e6}
# Digits go in threes, or as in India: 1,29,999.
_WHOLE = r"(?<!\d)(?:\d{1,3}(?:,\d\d){0,3}(?:[.,'’ \xa0\u202f]\d{3}){1,3}(?!\d)|\d{1,9})"
_AMOUNT = rf"{_WHOLE}(?:[.,]\d{{1,2}})?(?:(?ai:k|m| million)\b)?"
_AMOUNT_PARTS = re.compile(r"(.*?)(?:[.,](\d{1,2}))? ?([a-z]*)")
_PRICE = rf"(?:{_CURRENCY}\s?(?P<before>{_AMOUNT})|(?P<after>{_AMOUNT})(?:[.,][-–])?\s?{_CURRENCY})"
_ANY_PRICE = re.compile(_PRICE)


class _Bound(NamedTuple):
    pattern: str
    holds: Callable[[float, float], bool]
    opposite: str


_BOUNDS = {
    "below": _Bound("under|below|less than|cheaper than|unter|moins de|menos de", operator.lt, "at least"),
    "above": _Bound("over|above|more than|more expensive than|über|plus de|más de", operator.gt, "at most"),
    "at most": _Bound(r"at most|up to|bis(?: zu)?|max(?:imum)?|(?:or|and) (?:less|under|below)", operator.le, "above"),
    "at least": _Bound(r"at least|mindestens|min(?:imum)?|(?:or|and) (?:more|over|above|up)", operator.ge, "below"),
}
_BOUND = "|".join(bound.pattern for bound in _BOUNDS.values())
_COSTS = (
    r"(?:that |which |with an? |whose )?(?:cost(?:s|ing)?|priced?(?: at| is| of)?|pay(?:s|ing)?|salary(?: is| of)?)"
)
_COSTING = rf"(?:{_COSTS}\s+)?"
_NEGATION = r"(?:but )?(?:not?|nothing|except|excluding|skip|nicht|pas)\s+(?:(?:those|the ones|any|anything)\s+)?"
_PERIOD = r"(?:(?:\s*/\s*|\s+(?:per|an?|pro)\s+)(?:hour|day|night|week|month|year|annum|monat|jahr)\b)?"
_LIMITS = [
    re.compile(rf"(?<!\w){_COSTING}{pattern}{_PERIOD}", re.IGNORECASE)
    for pattern in (
        rf"(?:between|zwischen|entre)\s+{_CURRENCY}?\s?(?P<lowest>{_AMOUNT})\s?{_CURRENCY}?\s+(?:and|und|et|y)\s+{_PRICE}",
        # "iPhone 15 - $500" is no range.
        rf"(?!\d+ [-–] {_CURRENCY}){_CURRENCY}?\s?(?P<lowest>{_AMOUNT})\s?{_CURRENCY}?\s*(?:to|bis|[-–])\s*{_PRICE}",
        rf"(?P<negation>{_NEGATION})?{_COSTING}(?P<bound>(?!or |and )(?:{_BOUND}))\s+{_PRICE}",
        rf"{_PRICE}\s+(?=or |and )(?P<bound>{_BOUND})\b",
        rf"(?:{_COSTS}\s+|(?=cheaper|more expensive))(?P<bound>{_BOUND})\s+(?P<before>{_AMOUNT})",
    )
]


class PriceRange(NamedTuple):
    # By the name of their bound.
    limits: dict[str, float]

    def admits(self, price: float) -> bool:
        return all(_BOUNDS[bound].holds(price, limit) for bound, limit in self.limits.items())

    def within(self, other: PriceRange | None) -> PriceRange:
        return PriceRange(other.limits | self.limits) if other else self

    def describe(self) -> str:
        return "priced " + " and ".join(f"{bound} {limit:.15g}" for bound, limit in self.limits.items())


def prices_in(text: str) -> list[float]:
    """A space may group a price's digits or end the number beside it, so "12 299 €" gives 12299 and then 299."""
    amounts: list[str] = []
    for before, after in _ANY_PRICE.findall(text):
        groups = re.split(r" (?=\d)", before or after)
        amounts += dict.fromkeys([before or after, groups[0] if before else groups[-1]])
    return list(map(_number, amounts))


def split_at_limits(text: str) -> Iterator[str | PriceRange]:
    """The text's limits on prices, and what stands between them."""
    while limit := min(filter(None, (pattern.search(text) for pattern in _LIMITS)), key=re.Match.start, default=None):
        yield text[: limit.start()]
        yield _range(limit.groupdict(""))
        text = text[limit.end() :]
    yield text


def _range(limit: dict[str, str]) -> PriceRange:
    amount = _number(limit["before"] or limit["after"])
    if "lowest" in limit:
        scale = re.sub(r".*\d", "", limit["before"] or limit["after"])
        # "200 to 300k" shares its scale, and "500 to 2k" does not.
        lowest = _number(limit["lowest"] + scale * limit["lowest"][-1].isdigit())
        return PriceRange({"at least": lowest if lowest <= amount else _number(limit["lowest"]), "at most": amount})
    name = next(name for name, bound in _BOUNDS.items() if re.fullmatch(bound.pattern, limit["bound"], re.I))
    return PriceRange({_BOUNDS[name].opposite if limit.get("negation") else name: amount})


def _number(amount: str) -> float:
    parts = _AMOUNT_PARTS.fullmatch(amount.lower())
    assert parts is not None
    whole, cents, scale = parts.groups("")
    return round(float(re.sub(r"\D", "", whole) + "." + cents) * _SCALES.get(scale, 1), 2)
