"""Units that a field name asks for, such as the kg of `weight_kg`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from crawlproject.extraction.durations import read_minutes
from crawlproject.extraction.numbers import read_number, without_fractions
from crawlproject.extraction.wording import key_of, phrase


class Unit(NamedTuple):
    dimension: str
    size: float


def _units(dimension: str, sizes: dict[str, float]) -> dict[str, Unit]:
    return {name: Unit(dimension, size) for names, size in sizes.items() for name in names.split()}


UNITS = {
    **_units("mass", {"mg": 0.001, "g gram gramm grm г": 1, "kg kilo kilogram kilogramm kgm кг": 1000, "tonne": 1e6}),
    **_units("mass", {"oz ounce onz": 28.349523, "lb lbs pound lbr": 453.59237}),
    **_units("length", {"mm mmt millimeter millimetre мм": 1, "cm cmt centimeter centimetre см": 10}),
    **_units("length", {"m mtr meter metre м": 1e3, "km kmt kilometer kilometre км": 1e6}),
    **_units("length", {"inch inh zoll": 25.4, "ft feet foot": 304.8, "yd": 914.4, "mi mile smi": 1609344}),
    **_units("area", {"sqm m2 qm squaremeter squaremetre mtk м2": 1, "hectare": 1e4}),
    **_units("area", {"sqft ft2 squarefeet squarefoot ftk": 0.09290304, "acre": 4046.8564}),
    **_units("time", {"second sec": 1 / 60, "minute min": 1, "hour hr hrs": 60, "day": 1440, "week": 10080}),
}
# At the end of a field's name these are no units, as in `model_year`. Months and years have no fixed length.
_ON_PAGES = UNITS | _units("area", {"ha": 1e4}) | _units("calendar", {"month monat mois": 1, "year jahr jahre": 12})
# "5 ft 11 in" is one length, where "2 m (200 cm)" says the same twice.
_IN_TWO_PARTS = ((UNITS["ft"], UNITS["inch"]), (UNITS["lb"], UNITS["oz"]))
_INCHES = re.compile(r"""(?<=\d) ?(?:["″”]|''|in\b(?! [^\W\dx]))""")
_FEET = re.compile(r"(?<=\d)['′’](?!\d{3})")
_QUANTITY = re.compile(r"(\d[\d.,]*)\s?(?=([^\W\d].{0,20}))")
_LONGEST = 200


def in_unit(text: str, unit: str, language: str | None) -> float | None:
    """The quantity in `unit`. One that names no known unit is taken to be in it already."""
    wanted = UNITS[unit]
    if wanted.dimension == "time" and (minutes := read_minutes(text)) is not None:
        return round(minutes / wanted.size, 4)
    text = _FEET.sub(" ft ", _INCHES.sub(" inch ", without_fractions(text[:_LONGEST])))
    number = read_number(text, language)
    (_, given), *others = [*_quantities(text, language)] or [(None, None)]
    if number is None or given is None:
        return number
    if given.dimension != wanted.dimension:
        return None
    rest = sum((count or 0) * part.size for count, part in others[:1] if part and (given, part) in _IN_TWO_PARTS)
    return round((number * given.size + rest) / wanted.size, 4)


def _quantities(text: str, language: str | None) -> Iterator[tuple[float | None, Unit | None]]:
    """Each number that a word follows."""
    for match in _QUANTITY.finditer(text):
        words = phrase(match[2]).split()
        unit = _ON_PAGES.get(key_of(" ".join(words[:2]))) or _ON_PAGES.get(key_of(" ".join(words[:1])))
        yield read_number(match[1], language), unit
