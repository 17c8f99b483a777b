"""The limit on a process's open files, of which each connection is one."""

from __future__ import annotations

import errno
import os
import resource
from contextlib import ExitStack, suppress
from typing import NamedTuple

from crawlproject.records.errors import PageError

OUT_OF_FILES = "too_many_open_files"
# macOS refuses more, whatever its hard limit says.
_WANTED = 10_240
# For the store, the outputs, the parser workers and the browser.
_RESERVE = 24
# A look-up, its wake-up pipe and a connection, or the three ends of a connection through the gateway.
_PER_REQUEST = 4


class Budget(NamedTuple):
    requests: int
    idle_connections: int


def raise_limit() -> int:
    """As far as the hard limit allows. Returns the limit that then holds."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
    if soft == resource.RLIM_INFINITY:
        return 2**20
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def budget() -> Budget:
    """What fits beside the files that are open now."""
    spare = raise_limit() - _RESERVE
    with suppress(OSError):
        spare -= len(os.listdir("/dev/fd"))  # noqa: PTH208
    idle = max(1, min(256, spare // 5))
    return Budget(max(1, (spare - idle) // _PER_REQUEST), idle)


def shortage(error: BaseException | None = None) -> PageError | None:
    """For a request that has just failed. A look-up that lacks a file only says that the name was not found."""
    if not _is_shortage(error) and _has_room():
        return None
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return PageError(OUT_OF_FILES, f"this process ran out of its {limit} open files; raise the limit with ulimit -n")


def _is_shortage(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)


def _has_room() -> bool:
    with ExitStack() as opened:
        try:
            for _ in range(2 * _PER_REQUEST):
                opened.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        except OSError as error:
            return not _is_shortage(error)
    return True
