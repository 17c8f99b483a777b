"""Prices on a page, and an instruction's limits on them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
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
    "above": _Bound("over|above|more than|über|plus de", operator.gt, "at most"),
    "at most": _Bound("at most|up to|bis zu", operator.le, "above"),
    "at least": _Bound("at least|mindestens", operator.ge, "below"),
}
_COSTING = r"(?:(?:that |which )?(?:cost(?:s|ing)?|priced)\s+)?"
_NEGATION = r"(?:but )?(?:not?|nothing|except|excluding|skip|nicht|pas)\s+(?:(?:those|the ones|any|anything)\s+)?"
_LIMIT = re.compile(
    rf"\b{_COSTING}(?P<negation>{_NEGATION})?{_COSTING}"
    rf"(?P<bound>{'|'.join(bound.pattern for bound in _BOUNDS.values())})\s+{_PRICE}",
    re.IGNORECASE,
)
_SPAN = re.compile(
    rf"\b{_COSTING}(?:between|from|zwischen|entre)\s+{_CURRENCY}?\s?(?P<lowest>{_AMOUNT})\s?{_CURRENCY}?"
    rf"\s+(?:and|to|und|et|y)\s+{_PRICE}",
    re.IGNORECASE,
)


class PriceRange(NamedTuple):
    # By the name of their bound.
    limits: dict[str, float]

    def admits(self, price: float) -> bool:
        return all(_BOUNDS[bound].holds(price, limit) for bound, limit in self.limits.items())

    def describe(self) -> str:
        return "priced " + " and ".join(f"{bound} {limit:.15g}" for bound, limit in self.limits.items())


def prices_in(text: str) -> list[float]:
    """A space may group a price's digits or end the number beside it, so "12 299 €" gives 12299 and then 299."""
    amounts: list[str] = []
    for before, after in _ANY_PRICE.findall(text):
        groups = re.split(r" (?=\d)", before or after)
        amounts += dict.fromkeys([before or after, groups[0] if before else groups[-1]])
    return list(map(_number, amounts))


def take_price_range(instruction: str) -> tuple[str, PriceRange | None]:
    """The instruction without its limits, and those."""
    limits: dict[str, float] = {}
    for span in _SPAN.finditer(instruction):
        limits |= {"at least": _number(span["lowest"]), "at most": _number(span["before"] or span["after"])}
    instruction = _SPAN.sub(" ", instruction)
    for limit in _LIMIT.finditer(instruction):
        name = next(name for name, bound in _BOUNDS.items() if re.fullmatch(bound.pattern, limit["bound"], re.I))
        limits[_BOUNDS[name].opposite if limit["negation"] else name] = _number(limit["before"] or limit["after"])
    return _LIMIT.sub(" ", instruction), PriceRange(limits) if limits else None


def _number(amount: str) -> float:
    parts = _AMOUNT_PARTS.fullmatch(amount.lower())
    assert parts is not None
    whole, cents, scale = parts.groups("")
    return round(float(re.sub(r"\D", "", whole) + "." + cents) * _SCALES.get(scale, 1), 2)
