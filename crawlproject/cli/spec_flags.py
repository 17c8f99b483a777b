"""A flag for each job parameter, derived from the spec."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from crawlproject.cli.parser import Parser
from crawlproject.spec.arguments import LIST_PARAMETERS
from crawlproject.spec.job_spec import JobSpec

_METAVARS = {
    "urls": "FILE|URL",
    "formats": "NAMES",
    "delay": "SECONDS",
    "max_seconds": "SECONDS",
    "keep_elements": "SELECTOR|FILE",
    "remove_elements": "SELECTOR|FILE",
    "wait_for": "SELECTOR",
    "proxy_country": "CODE",
    "cookies": "COOKIES|FILE",
    "headers": "HEADER",
    "schema": "FIELDS|JSON|FILE|auto",
    "selectors": "JSON|FILE",
    "examples": "JSON|FILE",
    "actions": "JSON|FILE",
    "login": "JSON|FILE",
    "prompt": "TEXT",
    "instruction": "TEXT",
    "webhook": "URL|JSON",
    "idempotency_key": "KEY",
    "since": "JOB|last",
    "cache": "AGE",
}
_TRUTH_VALUES = ("true", "false")


def _add_spec_flags(parser: Parser, names: Iterable[str], with_defaults: bool) -> None:
    """The values stay text. The spec checks them, so that errors read the same everywhere."""
    group = parser.add_argument_group("job parameters")
    for name in names:
        if name == "url":
            continue
        field = JobSpec.model_fields[name]
        flag = "--" + name.replace("_", "-")
        default = ",".join(field.default) if isinstance(field.default, list | dict) else field.default
        shown = f" Default: {str(default).lower()}." if with_defaults and default not in (None, "") else ""
        options: dict[str, Any] = {"dest": name, "default": argparse.SUPPRESS, "help": f"{field.description}{shown}"}
        if field.annotation is bool:
            options["action"] = argparse.BooleanOptionalAction
        elif get_origin(field.annotation) is Literal:
            options["metavar"] = "|".join(get_args(field.annotation))
        elif name in LIST_PARAMETERS or name == "headers":
            options |= {"action": "append", "metavar": _METAVARS.get(name, "PATTERN")}
        else:
            options["metavar"] = _METAVARS.get(name, "N")
        group.add_argument(flag, **options)


def read_with_spec_flags(
    parser: Parser, arguments: list[str], names: Iterable[str], with_defaults: bool = True
) -> tuple[argparse.Namespace, dict[str, Any]]:
    """Adds a flag for each of these job parameters. Returns all options, and the job parameters and file among them."""
    _add_spec_flags(parser, names, with_defaults)
    options = parser.read(_with_switches_folded(arguments))
    given = {name: value for name, value in vars(options).items() if name in JobSpec.model_fields and value is not None}
    return options, given | ({"job": file} if (file := vars(options).get("job_file")) else {})


def _with_switches_folded(arguments: list[str]) -> list[str]:
    """`--robots false` and `--robots=false` mean `--no-robots`, as `-a robots=false` does."""
    switches = {
        f"--{name.replace('_', '-')}" for name, field in JobSpec.model_fields.items() if field.annotation is bool
    }
    folded: list[str] = []
    for argument in arguments:
        flag, _, value = argument.partition("=")
        if folded and folded[-1] in switches and argument.lower() in _TRUTH_VALUES:
            flag, value = folded.pop(), argument
        if flag in switches and value.lower() in _TRUTH_VALUES:
            argument = flag if value.lower() == "true" else f"--no-{flag[2:]}"
        folded.append(argument)
    return folded
