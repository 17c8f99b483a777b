"""Call a function in a process of its own, where it costs a server no memory and a crash costs only the call."""

from __future__ import annotations

import asyncio
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from crawlproject.records.errors import CrawlFailedError, CrawlProjectError
from crawlproject.subprocesses import child_environment

_Result = TypeVar("_Result")


async def call_in_process(home: Path, activity: str, function: Callable[..., _Result], *arguments: Any) -> _Result:
    """An error of ours is raised again here. Cancelling this ends the process."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=child_environment(CRAWLPROJECT_HOME=home),
        # Ctrl-C is the server's to handle.
        start_new_session=True,
    )
    try:
        answer, _ = await process.communicate(pickle.dumps((function, arguments)))
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        raise CrawlFailedError("worker_crashed", f"{activity} ended with status {process.returncode}")
    if isinstance(result := pickle.loads(answer), CrawlProjectError):
        raise result
    return cast("_Result", result)


def main() -> None:
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        answer = pickle.dumps(function(*arguments))
    except CrawlProjectError as error:
        answer = pickle.dumps(error)
    sys.stdout.buffer.write(answer)


if __name__ == "__main__":
    main()
