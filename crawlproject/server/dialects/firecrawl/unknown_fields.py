"""Fields that we do not know are ignored with a warning, so that a newer SDK keeps working."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic import BaseModel, Field

from crawlproject.server.dialects.options import CamelOptions

_MOST_NAMED = 20


class LenientOptions(CamelOptions):
    # Only the names are kept, as a value may be a secret.
    unknown: tuple[str, ...] = Field(default=(), exclude=True)

    @classmethod
    def _with_unknown_handled(cls, given: dict[str, Any]) -> dict[str, Any]:
        known = {field.alias for field in cls.model_fields.values() if not field.exclude}
        unknown = [name for name in given if name not in known]
        return {name: value for name, value in given.items() if name in known} | {"unknown": unknown}

    @property
    def warning(self) -> str | None:
        """About the unknown fields here and in the options within."""
        names = ", ".join(islice(_unknown_in(self, ""), _MOST_NAMED))
        return f"These fields are not known, and were ignored: {names}." if names else None


def _unknown_in(value: object, path: str) -> Iterator[str]:
    if isinstance(value, LenientOptions):
        yield from (path + name[:80] for name in value.unknown)
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            yield from _unknown_in(getattr(value, name), f"{path}{field.alias}.")
    elif isinstance(value, dict | list | tuple):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(member, BaseModel):
                yield from _unknown_in(member, f"{path}{str(key)[:80]}.")
