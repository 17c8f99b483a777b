"""Read a vendor's options as job parameters, and word what is wrong with them in that vendor's names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import JobKind, Submission
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.parameter_types import LARGEST_COUNT
from crawlproject.spec.patterns import Pattern

# What a job may fetch on top of the pages that it is to return, for those that fail or only lead on.
_SPARE_FETCHES = 10_000
UNKNOWN_OPTION = "is not an option of this call"
# What pydantic adds to the place of an error, to say which member of a union it tried.
_UNION_MEMBER = re.compile(r"int|str|.*\]")

_MOST_NAMED = 20


class Options(BaseModel):
    """The options of one call. One that is null or empty counts as left out, and an unknown one is refused."""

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


class JobOptions(Options):
    """The options of a call that starts a job."""

    # The compatible API's name, as it is stored with the job.
    API: ClassVar[str]
    # The vendor's name for each of our parameters that it calls something else.
    NAMES: ClassVar[Mapping[str, str]] = {}

    def parameters(self) -> dict[str, Any]:
        """Those that are None are left out."""
        raise NotImplementedError

    def annotations(self) -> dict[str, Any]:
        """What is stored with the job, to answer about it later."""
        return {}

    def spec(self, **more: Any) -> JobSpec:
        return JobSpec.parse(without_nulls(self.parameters() | more))

    def submission(self, kind: JobKind) -> Submission:
        return Submission(kind, dialect=self.API, annotations=self.annotations())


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


class LenientOptions(CamelOptions):
    """Ignores unknown fields with a warning, so that a newer SDK keeps working."""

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


def by_type(formats: object) -> dict[str, Any]:
    """The options of each format in a list, by its type."""
    if not isinstance(formats, list):
        raise ValueError("should be a list")
    found = {}
    for entry in formats or ["markdown"]:
        options = dict(entry) if isinstance(entry, dict) else {"type": entry}
        if not isinstance(name := options.pop("type", None), str):
            raise ValueError("each should be a name, or an object with a type")
        found[name.removesuffix("@fullPage")] = options
    return found


def url_regex(expression: str) -> str:
    """For the URLs in which the expression is found. Raises ValueError if it is not valid."""
    return _checked_regex("re:", expression)


def path_regex(expression: str) -> str:
    """For the URLs in whose path the expression is found. Raises ValueError if it is not valid."""
    return _checked_regex("path-re:", expression)


def _checked_regex(prefix: str, expression: str) -> str:
    try:
        return Pattern(prefix + expression).text
    except ValueError as error:
        raise ValueError(f"{expression[:200]!r} is not a valid regular expression: {error}") from None


def returning_at_most(pages: int) -> dict[str, int]:
    """The parameters for a vendor's limit that counts only the returned pages."""
    return {"max_items": pages, "max_pages": min(pages + _SPARE_FETCHES, LARGEST_COUNT)}
