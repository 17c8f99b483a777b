"""One scrapyd node, through its own API."""

from __future__ import annotations

import logging
import os
import time
from typing import Any, Literal

import httpx2

logger = logging.getLogger(__name__)

_PROJECT = "crawlproject"
_QUESTION_SECONDS = 2
# Its first schedule.json loads the project to list the spiders.
_START_SECONDS = 30
_REST_SECONDS = 5

ProcessState = Literal["pending", "running", "finished", "unknown"]


class ScrapydNode:
    """A client of one scrapyd node.

    One that fails is left alone for a while. Its answers are None, or `unknown`, until then.
    """

    def __init__(self, url: str) -> None:
        self._client = httpx2.Client(base_url=url, trust_env=False)
        self.name = str(self._client.base_url.copy_with(userinfo=b""))
        self._rests_until = 0.0
        self._has_failed = False
        self._refuses_jobs_until = 0.0
        self.close = self._client.close

    def load(self) -> int | None:
        status = self._call("GET", "daemonstatus.json", _QUESTION_SECONDS)
        return None if status is None else int(status.get("pending", 0) + status.get("running", 0))

    def is_usable(self) -> bool:
        """Whether it answers, and has not just refused a job, as it does without the project."""
        return time.monotonic() >= self._refuses_jobs_until and self.load() is not None

    def start(self, job_id: str, arguments: dict[str, str]) -> str | None:
        """Returns the process's name on the node. scrapyd logs the arguments, so they must hold no secret."""
        name = f"{job_id}-{os.urandom(3).hex()}"
        form = {"project": _PROJECT, "spider": "site", "jobid": name, "setting": "CRAWLPROJECT_ASSISTANTS_ARE_PLACED=1"}
        is_started = self._call("POST", "schedule.json", _START_SECONDS, data=form | arguments) is not None
        # A job that waits is offered again after each rest.
        self._refuses_jobs_until = 0 if is_started else time.monotonic() + 2 * _REST_SECONDS
        return name if is_started else None

    def state_of(self, name: str) -> ProcessState:
        status = self._call("GET", "status.json", _QUESTION_SECONDS, params={"project": _PROJECT, "job": name})
        state: ProcessState = (status or {}).get("currstate") or "unknown"
        return state

    def _call(self, method: str, path: str, seconds: float, **request: Any) -> dict[str, Any] | None:
        if time.monotonic() < self._rests_until:
            return None
        try:
            answer = dict(self._client.request(method, path, timeout=seconds, **request).raise_for_status().json())
            if answer.get("status") != "ok":
                raise ValueError(str(answer.get("message")).strip().rpartition("\n")[2])
        except (httpx2.HTTPError, ValueError, TypeError) as error:
            cause = f"HTTP {error.response.status_code}" if isinstance(error, httpx2.HTTPStatusError) else error
            if not self._has_failed:
                logger.warning("The node %s cannot be used for now: %s", self.name, cause)
            self._has_failed, self._rests_until = True, time.monotonic() + _REST_SECONDS
            return None
        self._has_failed &= method == "GET"
        return answer
