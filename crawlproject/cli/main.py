"""The `crawlproject` command. A subcommand's code loads only when it is the one that runs."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import NoReturn

from crawlproject.cli.parser import Parser
from crawlproject.project import export_settings
from crawlproject.records.errors import CrawlProjectError, InvalidParameterError, exit_status_for
from crawlproject.text.terminal import printable
from crawlproject.version import __version__

# Name: the module that has a function of that name, and its help.
_COMMANDS = {
    "crawl": ("crawling", "Crawl a site and write its pages as JSON lines."),
    "scrape": ("scraping", "Print one page or local file as Markdown."),
    "map": ("crawling", "List a site's pages, one URL a line."),
    "outline": ("outlining", "Show a site's sections and templates, and the keep patterns that choose them."),
    "search": ("searching", "Find the sections of a job's pages that answer a question."),
    "jobs": ("jobs", "List jobs, the newest first."),
    "show": ("jobs", "Show a job's status and counts."),
    "report": ("jobs", "List every URL that a job left out, with the reason."),
    "why": ("jobs", "Say what became of one URL in a job."),
    "stop": ("jobs", "Stop a job, keeping its results."),
    "resume": ("crawling", "Go on with a job, and write its output again in full."),
    "export": ("jobs", "Write a job's pages to a file or folder."),
    "extract": ("extracting", "Extract data from a job's stored pages, as a new job that fetches nothing."),
    "prepare": ("extracting", "Learn and store a site's extractors from a few example pages."),
    "delete": ("jobs", "Delete a job and its stored pages."),
    "backup": ("maintenance", "Write the whole store, with its keys, to one file. The store may be in use."),
    "restore": ("maintenance", "Fill an empty store from a backup, on SQLite or PostgreSQL."),
    "prune": ("maintenance", "Delete the jobs that are past retention, and compact old recrawls."),
    "schedule": ("scheduling", "Add, edit, list and remove jobs that run by the clock."),
    "webhooks": ("webhooks", "Show a job's webhook deliveries, send them again, or print the signing secret."),
    "serve": ("serving", "Run the REST API, the dashboard, MCP over HTTP and the schedules."),
    "mcp": ("serving", "Run the MCP server on standard input and output."),
    "setup": ("setup", "Fetch the optional browser and embedding model ahead of need."),
}


def main() -> NoReturn:
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except (CrawlProjectError, KeyboardInterrupt, OSError) as error:
        status = _report(error)
    sys.exit(status)


def _report(error: BaseException) -> int:
    """Returns the exit status."""
    if isinstance(error, OSError):
        # Standard output may be what failed, and Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error.__cause__ or error, BrokenPipeError):
        return 0  # The reader has what it wants.
    print(f"error: {printable(str(error)) or 'interrupted'}", file=sys.stderr)
    return exit_status_for(error)


def _run(arguments: list[str]) -> int:
    if arguments and arguments[0] in _COMMANDS:
        name = arguments[0]
        module, description = _COMMANDS[name]
        from crawlproject.crawling.parsers.memory import collect_seldom

        collect_seldom()
        export_settings()
        command = getattr(import_module(f"crawlproject.cli.{module}"), f"{name}_command")
        return int(command(Parser(prog=f"crawlproject {name}", description=description), arguments[1:]))
    parser = Parser(prog="crawlproject", description="Turn a site into clean Markdown.")
    if arguments and not arguments[0].startswith("-"):
        raise InvalidParameterError(f"{arguments[0][:200]!r} is not a command; {_command_meant(arguments[0])}")
    parser.add_argument("--version", action="version", version=f"crawlproject {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (_, description) in _COMMANDS.items():
        commands.add_parser(name, help=description)
    parser.parse_args(arguments)
    parser.print_help()
    return 2


def _command_meant(typed: str) -> str:
    from difflib import get_close_matches

    if "." in typed or "://" in typed:
        return f"to crawl it, run: crawlproject crawl {typed[:200]}"
    nearest = get_close_matches(typed.lower(), _COMMANDS, n=1)
    return f"did you mean {nearest[0]}?" if nearest else f"the commands are {', '.join(_COMMANDS)}"
