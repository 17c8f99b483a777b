"""Who the crawler is to each origin: the signed-in user to the one that was typed, and a stranger to all others."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from crawlproject.model.urls import split
from crawlproject.net.cookies import CookieJar

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec


@dataclass(frozen=True, slots=True, eq=False)
class Identity:
    jar: CookieJar = field(default_factory=CookieJar)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    # Empty for the stranger.
    origins: frozenset[str] = frozenset()


class Identities:
    """Each has its own jar, because cookies by themselves ignore ports and can be widened to a whole domain."""

    def __init__(self, spec: JobSpec) -> None:
        self._stranger = self._user = Identity()
        if spec.has_credentials:
            start = spec.start_urls[0]
            self._user = Identity(headers=spec.headers, origins=spec.typed_origins)
            is_secure = split(start).scheme == "https"
            for host in {split(origin + "/").host.strip("[]") for origin in self._user.origins}:
                self._user.jar.add(
                    cookie._replace(domain=host, secure=is_secure or cookie.name.startswith(("__Host-", "__Secure-")))
                    for cookie in spec.cookies
                )

    def at(self, url: str) -> Identity:
        return self._user if self._user.origins and split(url).origin in self._user.origins else self._stranger
