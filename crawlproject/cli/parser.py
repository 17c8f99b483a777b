"""An argument parser whose errors are one line, and the options that several commands share."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from crawlproject.records.errors import InvalidParameterError


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InvalidParameterError(f"{message}; see {self.prog} --help")

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        options, unknown = self.parse_known_args(arguments)
        if unknown:
            from difflib import get_close_matches

            flag = unknown[0].partition("=")[0]
            flags = [name for action in self._actions for name in action.option_strings]
            if flag.startswith("-") and (nearest := get_close_matches(flag.replace("_", "-"), flags, n=1)):
                raise InvalidParameterError(f"{flag} is not an option; did you mean {nearest[0]}?")
            self.error(f"{flag!r} was not expected")
        return options

    def add_start(self) -> None:
        self.add_argument("url", nargs="?", metavar="URL", help="the start page; example.com means https")
        self.add_job_file()

    def add_job_file(self) -> None:
        self.add_argument(
            "--job", dest="job_file", metavar="FILE", help="read parameters from a JSON, YAML or TOML file"
        )

    def add_job_name(self) -> None:
        self.add_argument("job", metavar="JOB", help="an id, a unique prefix of one, or 'last'")

    def add_json_switch(self) -> None:
        self.add_argument("--json", action="store_true", help="print JSON")

    def add_quiet_switch(self) -> None:
        self.add_argument("-q", "--quiet", action="store_true", help="print nothing on standard error but a failure")

    def add_allow_net(self, meaning: str = "let links and redirects reach this private network") -> None:
        help_text = f"{meaning}; may be repeated"
        self.add_argument("--allow-net", action="append", default=[], metavar="CIDR", help=help_text)

    def add_output(self, help_text: str) -> None:
        self.add_argument("-o", "--output", metavar="FILE|DIR", help=help_text)
        self.add_argument(
            "--format", metavar="NAME", help="the export format, where the name of the output does not imply it"
        )
