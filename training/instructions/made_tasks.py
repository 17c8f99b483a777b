"""Tasks that are made by rule. They teach the plain cases, of which the worded tasks have few."""

from __future__ import annotations

import random
import re
from collections import Counter

from benchmarks.instructions.simulation import Simulation
from benchmarks.instructions.sites import Site, Task
from crawlproject.focus.instructions.queries import Query
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.site.outline.nodes import sample_of
from tests.support.generated_sites import SITES
from training.instructions.outlines import OutlineReader

_NOUNS = {
    "product": ("products", "product pages", "individual product pages"),
    "post": ("articles", "posts", "each post"),
    "job": ("jobs", "job postings", "individual vacancies"),
    "recipe": ("recipes", "recipe pages"),
    "event": ("events", "event pages"),
    "thread": ("forum threads", "every thread"),
}


def own_label_tasks(simulation: Simulation, start: str) -> list[Task]:
    """People who know a site ask for a folder or a page by the name that its menu has."""
    reader = OutlineReader(simulation, start)
    matcher, known = Matcher(Query(), reader.outline), reader.outline.site.members
    in_menu = [node for node in known if node.link.place == "menu" and matcher.may_open(node)]
    reader.read_all()
    uses = Counter(label.lower() for node in known if matcher.may_open(node) for label in node.labels[:1])
    folders, pages = [], []
    for node in in_menu:
        if node.page is None or node.is_front or not node.labels or uses[node.labels[0].lower()] > 1:
            continue
        members = [
            each for section in node.headed if section.source == "folder" for each in section.members if each.page
        ]
        right = frozenset(
            simulation.file_at(each.url) for each in members if each.kind != "listing" and each is not node
        )
        either = frozenset(simulation.file_at(each.url) for each in members) - right
        if len(right) > 2:
            folders.append(Task(node.labels[:1], "own label", start, right, either, 0))
        elif all(each.source == "page" for each in node.headed) and node.page.title == node.labels[0]:
            pages.append(
                Task(node.labels[:1], "own label", start, frozenset([simulation.file_at(node.url)]), frozenset(), 0)
            )
    return [*sample_of(folders, 3), *sample_of(pages, 2)]


def generated_tasks(site: Site) -> list[Task]:
    """Each kind of item of a generated site, some of its categories, and its plain pages."""
    source, chance = SITES[site.source["generated"]], random.Random(site.name)
    kinds = Counter(part["kind"] for part in source["parts"])

    def task(instruction: str, label: str) -> Task:
        right = frozenset(path for path, body in site.files.items() if re.search(f"<!--{label}-->", body.decode()))
        return Task([instruction], "made", "", right, frozenset(), 0)

    tasks = [
        Task([title], "made", "", frozenset([path[1:]]), frozenset(), 0)
        for path, title in list(source["plain"].items())[:2]
    ]
    tasks.append(task("The home page", "front"))
    for part in source["parts"]:
        nouns = _NOUNS.get(kind := part["kind"], ()) if kinds[part["kind"]] == 1 else ()
        tasks += [task(noun, f"{kind} [^>]*") for noun in nouns]
        if len(part["groups"]) > 1:
            first, second = chance.sample(part["groups"], 2)
            tasks += [
                task(first, f"{kind} {re.escape(first)}"),
                task(f"{first} and {second}", f"{kind} ({re.escape(first)}|{re.escape(second)})"),
            ]
            tasks += [task(f"{second} {noun}", f"{kind} {re.escape(second)}") for noun in nouns[:1]]
    return [each for each in tasks if each.right]


def unanswerable_tasks(site: Site, corpus: list[Site]) -> list[Task]:
    """Topics and categories of sites of other kinds."""
    kind = site.source.get("kind", "docs" if "manual" in site.source else "")
    others = (task for each in corpus if each.source.get("kind") not in (None, kind) for task in each.source["tasks"])
    pool = [text for task in others if task["sort"] in ("topic", "category") for text in task["instructions"]]
    start, count = site.source["tasks"][0].get("start", ""), 3 if "kind" in site.source else 1
    return [
        Task([text], "nothing", start, frozenset(), frozenset(), 0)
        for text in random.Random(site.name).sample(pool, count)
    ]
