"""The private networks that a job may reach when a server runs it."""

from __future__ import annotations

from collections.abc import Sequence
from ipaddress import ip_network
from itertools import product

from crawlproject.model.jobs import Job


def served_networks(job: Job, allowed: Sequence[str]) -> list[str]:
    """`allowed` is what the server allows now. A job from the command line gets no more than it asked for."""
    if job.submission.is_remote:
        return list(allowed)
    # Of two networks that overlap, one lies within the other.
    shared = (
        max(asked, granted, key=lambda network: network.prefixlen)
        for asked, granted in product(map(ip_network, job.allowed_networks), map(ip_network, allowed))
        if asked.version == granted.version and asked.overlaps(granted)
    )
    return list(dict.fromkeys(map(str, shared)))
