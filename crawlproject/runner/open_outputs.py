"""The files that a run is writing. They take effect only if it ends well."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from crawlproject.model.errors import StorageError
from crawlproject.model.jobs import Job
from crawlproject.store.outputs import Output, open_output


class OpenOutputs:
    """Once the run `has_lapsed`, the files may be the next run's, and are neither replaced nor removed."""

    def __init__(self, job: Job, has_lapsed: Callable[[], bool], fail: Callable[[str, str], None]) -> None:
        self._job = job
        self._has_lapsed = has_lapsed
        self._fail = fail
        self._open: list[Output] = []

    def open(self, path: Path, appends: bool = False) -> Output:
        self._open.append(open_output(self._job, path, appends))
        return self._open[-1]

    def discard(self, output: Output) -> None:
        self._open.remove(output)
        if not self._has_lapsed():
            output.discard()

    def close(self, output: Output) -> None:
        if self._job.error_code or self._has_lapsed():
            self.discard(output)
            return
        self._open.remove(output)
        try:
            output.commit()
        except StorageError as error:
            self._fail("storage_error", str(error))

    def close_all(self) -> None:
        for output in list(self._open):
            self.close(output)
