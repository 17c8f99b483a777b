"""Read a vendor's options, and word what is wrong with them in that vendor's names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from crawlproject.model.errors import InvalidParameterError

UNKNOWN_OPTION = "is not an option of this call"
# What pydantic adds to the place of an error, to say which member of a union it tried.
_UNION_MEMBER = re.compile(r"int|str|.*\]")


class Options(BaseModel):
    """An option that is null or empty counts as left out."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, allow_inf_nan=False)

    # The vendor's options that we cannot honour, and why. One that is off or empty asks for nothing, and passes.
    REFUSED: ClassVar[Mapping[str, str]] = {}
    # Those that cannot be turned off, and why.
    ALWAYS_ON: ClassVar[Mapping[str, str]] = {}
    # Those that cannot change a result here.
    WITHOUT_EFFECT: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _sort_out(cls, given: object) -> object:
        if not isinstance(given, Mapping):
            raise ValueError("should be an object")
        for name, why in cls.REFUSED.items():
            if given.get(name) and given[name] not in ("false", "False", "0"):
                raise ValueError(f"{name}: is not supported; {why}")
        given = without_blanks(given)
        for name, why in cls.ALWAYS_ON.items():
            if given.get(name, True) is not True:
                raise ValueError(f"{name}: can only be true; {why}")
        left_out = (*cls.REFUSED, *cls.ALWAYS_ON, *cls.WITHOUT_EFFECT)
        return cls._with_unknown_handled({name: value for name, value in given.items() if name not in left_out})

    @classmethod
    def _with_unknown_handled(cls, given: dict[str, Any]) -> dict[str, Any]:
        """What is still there and is no field is refused."""
        return given

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Raises InvalidParameterError, in one line that starts with the option's name."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            # Of a union's members, the one that was meant gets the furthest.
            problem = max(error.errors(), key=lambda problem: len(problem["loc"]))
        plain = {"extra_forbidden": UNKNOWN_OPTION, "missing": "missing"}.get(problem["type"])
        message = plain or problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
        name = ".".join(str(part)[:80] for part in problem["loc"] if not _UNION_MEMBER.fullmatch(str(part)))
        raise InvalidParameterError(f"{name}: {message}" if name else message)


class CamelOptions(Options):
    model_config = ConfigDict(alias_generator=to_camel)


@contextmanager
def named_as(vendor_names: Mapping[str, str]) -> Iterator[None]:
    """An error about one of our parameters names the vendor's option for it instead."""
    try:
        yield
    except InvalidParameterError as error:
        ours, colon, rest = str(error).partition(":")
        error.args = (vendor_names.get(ours, ours) + colon + rest,)
        raise


def without_nulls(document: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in document.items() if value is not None}


def without_blanks(options: Mapping[str, Any]) -> dict[str, Any]:
    """Clients send null, or an empty text, list or object, for what is not set."""
    return {name: value for name, value in options.items() if value not in (None, "", [], {})}
