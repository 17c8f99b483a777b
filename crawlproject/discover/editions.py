"""Keep an instruction's crawl to one language and version of a site that has several."""

from __future__ import annotations

from collections.abc import Container

from crawlproject.model.urls import split
from crawlproject.scope.editions import folder_language, names_edition


def language_code(declared: str | None) -> str | None:
    """A page's language, spelled as that of a folder is."""
    code = (declared or "")[:2].lower()
    return folder_language(code) or code or None


def is_other_edition(url: str, start_url: str, language: str | None, known: Container[str]) -> bool:
    """Whether the URL enters a folder of another language, or is a known page's copy in a folder of a version."""
    parts = split(url)
    folders = parts.path.split("/")
    own_folders = split(start_url).path.split("/")
    for index, folder in enumerate(folders[:4]):
        if folder in own_folders or not names_edition(folder):
            continue
        if theirs := folder_language(folder):
            if language and theirs != language and index < len(own_folders):
                return True
        elif index < len(folders) - 1:
            twin = parts.origin + "/".join(folders[:index] + folders[index + 1 :]).rstrip("/")
            if twin.count("/") > index + 1 and (twin in known or twin + "/" in known):
                return True
    return False
