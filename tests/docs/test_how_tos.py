"""The tutorial and the how-tos, run as they are written."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.actions.private_sites import PASSWORD, USERNAME, Wiki
from tests.mcp_server.agent import Agent, by_stdio
from tests.support.product import ROOT, read_rows
from tests.support.sites import Answer

TYPES = {".html": "text/html", ".txt": "text/plain"}


def blocks_of(name, replacements):
    # The README's later blocks install it, or have a test of their own.
    text = (ROOT / name).read_text().partition("With Python 3.11")[0]
    for old, new in replacements.items():
        text = text.replace(old, new)
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def follow(product, name, replacements):
    """Writes each `yaml` block to the file that it names, and runs each `sh` block.

    A `text` block has lines that the command before it prints, in which "…" stands for anything.
    """
    environment = product.environment | {"PATH": f"{Path(sys.executable).parent}:{product.environment['PATH']}"}
    options = {"cwd": product.folder, "env": environment, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    for language, block in blocks_of(name, replacements):
        if language == "yaml":
            (product.folder / block.split()[1]).write_text(block)
        elif language == "sh":
            done = subprocess.run(["sh", "-ec", block], encoding="utf-8", **options)
            assert done.returncode == 0, done.stdout
        elif language == "text":
            for line in block.splitlines():
                pattern = ".*".join(map(re.escape, line.split("…")))
                assert re.search(f"^{pattern}$", done.stdout, re.MULTILINE), f"{line}\nis not in\n{done.stdout}"


@pytest.fixture
def sample(serve, tmp_path):
    """What to put in the place of the sample site's address and folder."""
    folder = shutil.copytree(ROOT / "examples/sample_site", tmp_path / "windowsill")

    def read(hit):
        file = folder / (hit.path[1:] + "index.html" * hit.path.endswith("/"))
        return Answer(file.read_bytes(), content_type=TYPES.get(file.suffix)) if file.is_file() else None

    return {"http://127.0.0.1:8000": serve({}, read).origin, "/tmp/windowsill": str(folder)}


def test_the_opening_of_the_readme(product, sample):
    follow(product, "README.md", sample)
    assert len(read_rows(product.folder / "pages.jsonl")) == 11


def test_the_tutorial(product, sample):
    follow(product, "docs/tutorial.md", sample)
    assert len(read_rows(product.folder / "pages.jsonl")) == 11


def test_watching_prices(product, sample):
    follow(product, "docs/watch-prices.md", sample)
    # The page of the example itself changes, as it will one day.
    basil = product.folder / "windowsill/herbs/basil.html"
    basil.write_text(basil.read_text().replace("2.40", "2.55"))
    basil.with_name("basil-print.html").write_text(basil.read_text())
    changed = product.crawl(None, "--job=prices.yaml", "--since=last", "--changes-only")
    assert changed.status == 0, changed.stderr
    assert [row["diff"]["fields"] for row in changed.rows] == [{"data.price": {"before": 2.4, "after": 2.55}}]


def test_syncing_a_private_wiki(product, serve):
    wiki = Wiki(serve)
    account = {"username: reader": f"username: {USERNAME}", "correct horse": PASSWORD}
    places = {"https://wiki.example/login": wiki.login["url"], "https://wiki.example": wiki.site.origin}
    follow(product, "docs/private-wiki.md", account | places)
    assert len(list((product.folder / "wiki").rglob("*.md"))) == len(wiki.paths)


def test_giving_an_agent_docs(product, sample):
    follow(product, "docs/agent-docs.md", sample)
    job = {"JOB": product.report()["id"]}
    _, call = [json.loads(block) for language, block in blocks_of("docs/agent-docs.md", job) if language == "json"]
    with Agent(by_stdio(product)) as agent:
        assert "/guides/watering.html" in agent.call("crawl_search", **call)["hits"][0]["url"]
