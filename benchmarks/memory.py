"""The memory of a process together with its descendants, those in their own sessions too."""

from __future__ import annotations

import time
from contextlib import suppress
from subprocess import Popen
from typing import NamedTuple

import psutil


class Memory(NamedTuple):
    rss: int = 0
    pss: int = 0


def memory_of(pid: int, with_pss: bool = True) -> Memory:
    """PSS is slow to read."""
    rss = pss = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for member in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                memory = member.memory_full_info() if with_pss else member.memory_info()
                rss += memory.rss
                pss += getattr(memory, "pss", 0)
    return Memory(rss, pss)


def peak_memory(process: Popen[bytes], pause: float = 0.01, with_pss: bool = True) -> Memory:
    """Returns when the process has ended."""
    peak = Memory()
    while process.poll() is None:
        peak = Memory(*map(max, peak, memory_of(process.pid, with_pss)))
        time.sleep(pause)
    return peak
