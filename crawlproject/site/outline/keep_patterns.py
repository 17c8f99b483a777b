"""The `keep` patterns that choose a section's pages."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile

from crawlproject.site.outline.nodes import Node, Section
from crawlproject.urls import split

_MOST_LISTED = 100
_SPECIAL = re.compile(r"[.*+?^$()\[\]{}|\\]")
_UNPRINTABLE = re.compile(r"[\x00-\x20\x7f-\x9f]")
_PLAIN_PATH = re.compile(r"[\w/.%~@+-]*", re.ASCII)
_INDEX = re.compile(r"(?:/(?:index|default)\.\w+|/)$")
_FOLDER_ENDING = r"(/|/(index|default)\.\w+)?"
_NUMBER = re.compile(r"[0-9_-]+")


def keep_patterns(
    section: Section, pages: Collection[Node], has_unread_pages: bool, editions: Collection[tuple[str, ...]]
) -> list[str] | None:
    """None where no pattern tells its pages from others, and they are too many to name or not all known.

    `editions` are the folders of other versions and languages, which a pattern that matched them would bring in.
    """
    if section.source in ("folder", "prefix", "template") and (patterns := _by_address(section, pages, editions)):
        return patterns
    return None if has_unread_pages or len(pages) > _MOST_LISTED else _listed(pages)


def ending_of(node: Node) -> str:
    """Such as ".html". It is "/" for a page that stands for a folder."""
    return "/" if node.address.is_folder or node.address.query_length else f".{split(node.url).path.rpartition('.')[2]}"


def _by_address(section: Section, pages: Collection[Node], editions: Collection[tuple[str, ...]]) -> list[str] | None:
    """Spelled as the site spells its addresses. Such patterns also choose the pages that are not known yet."""
    depth = len(section.path) - 1
    # A section of pages that differ in their route or their query has no path of its own.
    in_path = [node for node in pages if "#" not in node.url and _path_length(node) >= depth]
    if len(in_path) < len(pages):
        return _by_query(section, pages)
    paths = [split(node.url).path.split("/")[1:] for node in in_path]
    if any("" in path[:-1] or len(path) < depth for path in paths):
        return None
    if section.source == "template":
        return [_template(section, paths, {ending_of(node) for node in pages}, editions)]
    if section.source == "prefix":
        name = _literal(_shared_start({path[depth - 1] for path in paths}))
        rest = "([-_.][^/]*)?" if name == section.path[-1] and not name[-1].isdigit() else "[^/]*"
        return [f"path-re:^{_folders(paths, depth - 1)}/{name}{rest}{_FOLDER_ENDING}$"] if name else None
    below = [path for node, path in zip(in_path, paths, strict=True) if _path_length(node) > depth]
    folders = dict.fromkeys("/" + "/".join(path[:depth]) for path in below)
    globs = [f"{each}/*" if _PLAIN_PATH.fullmatch(each) else f"path-re:^{_literal(each)}(/|$)" for each in folders]
    if inner := [path[-1] for path in editions if path[:-1] == section.path]:
        globs = [f"path-re:^{_literal(each)}($|/({_none_of(inner)}))" for each in folders]
    # Such as /guide.html beside /guide/.
    beside = [
        node for node in pages if not f"{split(node.url).path}/".startswith(tuple(f"{each}/" for each in folders))
    ]
    return globs + _listed(beside) if globs else None


def _by_query(section: Section, pages: Collection[Node]) -> list[str] | None:
    """For a template such as /item?id=*, whose pages have one path and the same parameters."""
    shapes = {(parts.path, re.sub("=[^&]*", "=*", parts.query)) for parts in (split(node.url) for node in pages)}
    if section.source != "template" or len(shapes) > 1 or any("#" in node.url for node in pages):
        return None
    [(path, query)] = shapes
    pairs = [split(node.url).query.split("&") for node in pages]
    columns = ({*column} for column in zip(*pairs, strict=True))
    texts = (
        _literal(min(each)) if len(each) == 1 else f"{_literal(min(each).partition('=')[0])}=[^&]*" for each in columns
    )
    return [rf"re:^[^/]+//[^/]+{_literal(path)}\?{'&'.join(texts)}$"] if query else None


def _path_length(node: Node) -> int:
    return len(node.address.segments) - node.address.query_length


def _template(
    section: Section, paths: list[list[str]], endings: set[str], editions: Collection[tuple[str, ...]]
) -> str:
    """A place where another edition's folder could stand has the names that are known there."""
    *folders, _ = section.path[1:]
    contested = {
        len(path) - 2
        for path in editions
        if all(own in ("*", name) for own, name in zip(section.path, path, strict=False))
    }
    expression = ""
    for index, folder in enumerate(folders):
        names = {path[index] for path in paths}
        if folder != "*" or index in contested:
            expression += f"/{_either(names)}"
        else:
            expression += "/[0-9_-]+" if all(map(_NUMBER.fullmatch, names)) else "/[^/]+"
    if endings != {"/"}:
        return f"path-re:^{expression}/[^/]+{_either(endings)}$"
    if len(folders) in contested and len(paths) <= _MOST_LISTED:
        return f"path-re:^{expression}/{_either({path[len(folders)] for path in paths})}{_FOLDER_ENDING}$"
    if all(path[len(folders) + 1 :] for path in paths):
        return rf"path-re:^{expression}/[^/]+/((index|default)\.\w+)?$"
    name = "[^/]+" if any("." in path[len(folders)] for path in paths) else "[^/.]+"
    return f"path-re:^{expression}/{name}{_FOLDER_ENDING}$"


def _none_of(editions: list[str]) -> str:
    """Matches the rest of a path unless it starts with such a folder. RE2 has no look-ahead to say that with."""
    following: dict[str, set[str]] = defaultdict(set)
    for start in (name[: name.index(".") + 1] if "." in name else f"{name}/" for name in editions):
        for length, character in enumerate(start):
            following[start[:length]].add(character)
    choices = []
    for start, characters in sorted(following.items()):
        other = f"[^{re.escape(''.join(sorted(characters)))}]"
        choices.append(_literal(start) + (other if "/" in characters else f"($|{other})"))
    return "|".join(choices)


def _folders(paths: list[list[str]], depth: int) -> str:
    return "".join(f"/{_either({path[index] for path in paths})}" for index in range(depth))


def _listed(pages: Collection[Node]) -> list[str]:
    """One pattern for the pages that their paths tell apart, and one for those that need a query or a route."""
    plain: dict[str, set[str]] = defaultdict(set)
    others = set()
    for node in pages:
        address = node.url.removeprefix(split(node.url).origin)
        if "?" in address or "#" in address:
            others.add(address)
        elif node.address.is_folder:
            plain[_FOLDER_ENDING].add(_INDEX.sub("", address))
        else:
            plain[_literal(ending_of(node))].add(address.removesuffix(ending_of(node)))
    patterns = [f"re:^[^/]+//[^/]+{_either(paths)}{ending}$" for ending, paths in sorted(plain.items())]
    return patterns + ([f"re:^[^/]+//[^/]+{_either(others)}$"] if others else [])


def _either(texts: set[str]) -> str:
    """The folders that they all start with are written once."""
    if len(texts) == 1:
        return _literal(min(texts))
    shared = _shared_start(texts)
    shared = shared[: shared.rfind("/") + 1]
    return f"{_literal(shared)}({'|'.join(_literal(text.removeprefix(shared)) for text in sorted(texts))})"


def _shared_start(texts: set[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _literal(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: rf"\x{ord(match[0]):02x}", _SPECIAL.sub(r"\\\g<0>", text))
