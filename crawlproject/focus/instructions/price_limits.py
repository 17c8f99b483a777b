"""An instruction's limits on prices, such as "under $20" and "between 10 and 20 euros"."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from crawlproject.values.money import Money, find_money
from crawlproject.values.numerals import DIGITS, SCALE, low_end, read_digits, scaled


class _Bound(NamedTuple):
    pattern: str
    holds: Callable[[float, float], bool]
    opposite: str


_BOUNDS = {
    "below": _Bound(
        "under|below|(?:less|cheaper|lower) than|unter|onder|moins de|menos de|inferior a", operator.lt, "at least"
    ),
    "above": _Bound(
        "over|above|(?:more|more expensive|higher|greater) than|über|boven|plus de|m[áa]i?s de|superior a",
        operator.gt,
        "at most",
    ),
    "at most": _Bound(r"at most|up to|bis(?: zu)?|max(?:imum)?|(?:or|and) (?:less|under|below)", operator.le, "above"),
    "at least": _Bound(r"at least|mindestens|min(?:imum)?|(?:or|and) (?:more|over|above|up)", operator.ge, "below"),
}
_BOUND = "|".join(bound.pattern for bound in _BOUNDS.values())
_COSTS = (
    r"(?:that |which |with an? |whose )?(?:cost(?:s|ing)?|priced?(?: at| is| of)?|pay(?:s|ing)?|salary(?: is| of)?)"
    r"|(?:que |qui )?(?:cuest[ae]n?|cust[ae]m?|co[uû]t(?:e|ent|ant))"
)
_COSTING = rf"(?:(?:{_COSTS})\s+)?"
_NEGATION = r"(?:but )?(?:not?|nothing|except|excluding|skip|nicht|pas)\s+(?:(?:those|the ones|any|anything)\s+)?"
_PERIOD = r"(?:(?:\s*/\s*|\s+(?:per|an?|pro)\s+)(?:hour|day|night|week|month|year|annum|monat|jahr)\b)?"
# The patterns see a text in which each amount of money is blanked out with this private-use character.
_MASK = "\ue000"
_PRICE = f"(?P<price>{_MASK}+)"
_BARE_AMOUNT = rf"(?<!\d)(?P<digits>{DIGITS})(?P<scale>(?-i:{SCALE}))?"
_LOWEST = f"(?:(?P<lowest>{_MASK}+)|{_BARE_AMOUNT})"
_LIMITS = [
    re.compile(rf"(?<![\w{_MASK}]){_COSTING}{pattern}{_PERIOD}", re.IGNORECASE)
    for pattern in (
        rf"(?:between|zwischen|entre)\s+{_LOWEST}\s+(?:and|und|et|y)\s+{_PRICE}",
        rf"{_LOWEST}\s*(?:to|bis|[-–])\s*{_PRICE}",
        rf"(?P<negation>{_NEGATION})?{_COSTING}(?P<bound>(?!or |and )(?:{_BOUND}))\s+{_PRICE}",
        rf"{_PRICE}\s+(?=or |and )(?P<bound>{_BOUND})\b",
        rf"(?:(?:{_COSTS})\s+|(?=cheaper|more expensive))(?P<bound>{_BOUND})\s+{_BARE_AMOUNT}",
    )
]
# "iPhone 15 - $500" is no range.
_MODEL_AND_PRICE = re.compile(r"\d+ [-–] \D")


class PriceRange(NamedTuple):
    """The prices that an instruction allows."""

    # By the name of their bound.
    limits: dict[str, float]

    def admits(self, price: float) -> bool:
        return all(_BOUNDS[bound].holds(price, limit) for bound, limit in self.limits.items())

    def within(self, other: PriceRange | None) -> PriceRange:
        return PriceRange(other.limits | self.limits) if other else self

    def describe(self) -> str:
        return "priced " + " and ".join(f"{bound} {limit:.15g}" for bound, limit in self.limits.items())


def split_at_limits(text: str) -> Iterator[str | PriceRange]:
    """The text's limits on prices, and what stands between them."""
    masked = text.replace(_MASK, " ")
    amounts = {money.start: money for money in find_money(text, is_typed=True)}
    for money in amounts.values():
        masked = masked[: money.start] + _MASK * (money.end - money.start) + masked[money.end :]
    done = start = 0
    while found := [limit for pattern in _LIMITS if (limit := pattern.search(masked, start))]:
        limit = min(found, key=re.Match.start)
        start = limit.start() + 1
        if not _MODEL_AND_PRICE.match(text, limit.start()) and (prices := _range(limit, amounts)):
            yield text[done : limit.start()]
            yield prices
            done = start = limit.end()
    yield text[done:]


def _range(limit: re.Match[str], amounts: dict[int, Money]) -> PriceRange | None:
    """None if its figures are no number, as those of a version are not."""
    parts = limit.groupdict("")
    if "lowest" in parts:
        high = amounts[limit.start("price")]
        low = amounts[limit.start("lowest")].amount if parts["lowest"] else _bare_amount(limit)
        if low is None:
            return None
        return PriceRange({"at least": low_end(low, high.amount, high.scale), "at most": high.amount})
    if (amount := amounts[limit.start("price")].amount if "price" in parts else _bare_amount(limit)) is None:
        return None
    name = next(name for name, bound in _BOUNDS.items() if re.fullmatch(bound.pattern, parts["bound"], re.I))
    return PriceRange({_BOUNDS[name].opposite if parts.get("negation") else name: amount})


def _bare_amount(limit: re.Match[str]) -> float | None:
    number = read_digits(limit["digits"], None, "$")
    return None if number is None else scaled(number, limit["scale"])
