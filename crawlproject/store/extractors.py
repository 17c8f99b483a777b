"""Prepared sites: one YAML file each, in the data folder."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from crawlproject.records.errors import InvalidParameterError, StorageError
from crawlproject.records.extraction import Extractors, Role
from crawlproject.store.output.replacing_file import ReplacingFile
from crawlproject.urls import WEB_SCHEMES, split, typed_url

_HEADING = "# Written by `crawlproject prepare`. Edit it freely: jobs that start afterwards use it as it then is.\n"
# The entry may also stand in braces, as in JSON.
_READY = re.compile(r"""((?:^\ufeff?|[{,]\s*)["']?status["']?[ \t]*:\s*["']?)ready\b""", re.MULTILINE)
_CAUSE = re.compile(r"^stale_because:.*\n?", re.MULTILINE)


class ExtractorFile:
    def __init__(self, home: Path, site: str) -> None:
        self.path = home / "extractors" / f"{site.replace(':', '_')}.yaml"

    def read(self) -> dict[str, Any] | None:
        """Raises InvalidParameterError for a file that was edited wrongly."""
        if not self.path.exists():
            return None
        from crawlproject.spec.extractors_file import checked_preparation
        from crawlproject.spec.user_files import read_document

        document = read_document("extractor", self.path)
        try:
            return checked_preparation(document)
        except ValueError as error:
            raise InvalidParameterError(f"extractor: {self.path}: {error}") from None

    def is_stale(self) -> bool:
        with suppress(InvalidParameterError):
            return (self.read() or {}).get("status") == "stale"
        return False

    def examples(self) -> dict[str, list[str]]:
        """The URLs that each role was learned from, as far as the file still says."""
        from crawlproject.spec.user_files import read_document

        found = {}
        with suppress(InvalidParameterError):
            for name, role in read_document("extractor", self.path)["roles"].items() if self.roles() else ():
                urls = role["examples"] if isinstance(role.get("examples"), list) else []
                found[str(name)] = [url for url in map(_web_url, urls) if url]
        return found

    def mark_stale(self, roles: dict[str, Role], cause: str) -> None:
        """Change the status and add the cause, unless the file has other roles by now. Raises StorageError.

        The text is edited rather than written anew, so that the user's comments and layout stay.
        """
        import orjson
        import yaml

        if self.roles() != roles or self.is_stale():
            return
        try:
            text = self.path.read_bytes().decode()
            wanted = yaml.safe_load(text) | {"status": "stale"}
        except (OSError, ValueError, yaml.YAMLError) as error:
            raise StorageError(f"cannot edit {self.path}: {error}") from None
        newline = "\r\n" if "\r\n" in text else "\n"
        for match in _READY.finditer(text):
            edited = f"{text[: match.end(1)]}stale{text[match.end() :]}"
            rest = _CAUSE.sub("", edited).removesuffix(newline)
            explained = f"{rest}{newline}stale_because: {orjson.dumps(cause).decode()}{newline}"
            for candidate, document in ((explained, wanted | {"stale_because": cause}), (edited, wanted)):
                with suppress(yaml.YAMLError):
                    if yaml.safe_load(candidate) == document:
                        with ReplacingFile(self.path) as output:
                            output.file.write(candidate.encode())
                        return
        raise StorageError(f"cannot find the line `status: ready` in {self.path}")

    def roles(self) -> dict[str, Role] | None:
        """None if the file is missing or was edited wrongly."""
        with suppress(InvalidParameterError):
            return (self.read() or {}).get("roles")
        return None

    def write(self, document: dict[str, Any]) -> None:
        import orjson
        import yaml

        # Through JSON, or YAML would write anchors for the parts that roles share.
        plain = orjson.loads(orjson.dumps(document))
        text = yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=sys.maxsize)
        with ReplacingFile(self.path) as output:
            output.file.write((_HEADING + text).encode())


def _web_url(value: object) -> str | None:
    with suppress(ValueError):
        return typed_url(value) if isinstance(value, str) else None
    return None


def ready_extractors(home: Path, urls: Iterable[str]) -> Extractors:
    """Those of a stale site too: some of its rules may work, and the site may be mended."""
    sites = {split(url).site for url in urls if url.startswith(WEB_SCHEMES)}
    documents = {site: ExtractorFile(home, site).read() for site in sites}
    return {
        site: found["roles"] for site, found in documents.items() if found and found["status"] in ("ready", "stale")
    }
