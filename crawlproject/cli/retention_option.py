"""The --retention-days option, which `serve` and `prune` share."""

from __future__ import annotations

import argparse
import os

from crawlproject.cli.parser import Parser

_DAY_SECONDS = 86_400


def add_retention_option(parser: Parser, otherwise: str) -> None:
    parser.add_argument(
        "--retention-days",
        type=float,
        metavar="N",
        default=os.environ.get("CRAWLPROJECT_RETENTION_DAYS") or None,
        help=f"delete jobs this long after they end (default: CRAWLPROJECT_RETENTION_DAYS, or else {otherwise})",
    )


def retention_seconds(parser: Parser, options: argparse.Namespace) -> float | None:
    if options.retention_days is None:
        return None
    if not options.retention_days > 0:
        parser.error("--retention-days must be more than 0")
    return float(options.retention_days * _DAY_SECONDS)
