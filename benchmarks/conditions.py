"""The conditions that every timed run has: only loopback, warm bytecode and none of the user's settings."""

from __future__ import annotations

import compileall
import os
import sys
import sysconfig
from pathlib import Path

from tests.support.isolation import isolate

ROOT = Path(__file__).parents[1]


def compile_bytecode() -> None:
    """Start-up triples without bytecode, and PYTHONDONTWRITEBYTECODE may keep the untimed run from writing it."""
    for folder in (ROOT / "crawlproject", ROOT / "benchmarks", sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)


def require_isolation() -> None:
    if not isolate():
        sys.exit("Cannot create a network namespace: allow unprivileged user namespaces, or run as root.")


def clean_environment(home: str) -> dict[str, str]:
    """The user's proxies are out of reach here, and their crawlproject settings would change what is measured."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("CRAWLPROJECT_") and not name.lower().endswith("_proxy")
    }
    return inherited | {"CRAWLPROJECT_HOME": home}
