"""The vocabulary of concepts.toml."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from crawlproject.extraction.wording import key_of
from crawlproject.text.phrases import phrase


@dataclass(frozen=True, slots=True)
class FieldConcept:
    """A common field, such as a price or an author: its names, and where markup declares it."""

    name: str = ""
    keys: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    metas: tuple[str, ...] = ()
    form: str = ""
    counted: str = ""
    also: tuple[str, ...] = ()
    looks: re.Pattern[str] | None = None
    is_matched_whole: bool = False


def _concept(name: str, entry: dict[str, Any]) -> FieldConcept:
    return FieldConcept(
        name,
        tuple(dict.fromkeys(key_of(phrase(synonym)) for synonym in entry["names"].split(",") if synonym)),
        tuple(entry.get("paths", "").split()),
        tuple(entry.get("metas", "").split()),
        entry.get("form", ""),
        entry.get("counted", ""),
        tuple(key_of(phrase(synonym)) for synonym in entry["also"].split(",")) if "also" in entry else (),
        re.compile(looks.replace("\n", "")) if (looks := entry.get("looks") or entry.get("matches")) else None,
        "matches" in entry,
    )


UNKNOWN = FieldConcept()
_ENTRIES = tomllib.loads((files(__package__) / "concepts.toml").read_text(encoding="utf-8"))
_OTHERS = [_concept("", {"names": line}).keys for line in _ENTRIES.pop("others")["names"].strip().splitlines()]
SHAPES = {name: _concept("", {"names": "", "looks": looks}) for name, looks in _ENTRIES.pop("shapes").items()}
SYNONYMS = {key: keys for keys in reversed(_OTHERS) for key in keys}
CONCEPTS = {name: _concept(name, entry) for name, entry in _ENTRIES.items()}
# Where two concepts share a name, a field of that name means the earlier.
BY_KEY = {key: concept for concept in reversed(CONCEPTS.values()) for key in concept.keys}
