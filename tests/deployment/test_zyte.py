import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
import yaml
from dockerfile_parse import DockerfileParser

from crawlproject.extensions.zyte import split_item
from tests.deployment.conftest import PROGRAMS
from tests.support.postgres import NOBODY, as_nobody
from tests.support.product import ROOT, path_of
from tests.support.shapes import tree
from tests.support.sites import page

LIMIT = 2**20


@pytest.fixture
def run_job(product):
    """As the contract for custom images has it: `nobody`, in a new folder that is HOME too, with the image's ENV."""

    def run(arguments, **settings):
        with TemporaryDirectory(dir="/tmp") as home:
            if as_nobody()[:1] == ["setpriv"]:
                os.chown(home, NOBODY, NOBODY)
            job = {"key": "1/2/3", "auth": "none", "spider": "site", "spider_args": arguments}
            environment = product.environment | DockerfileParser(str(ROOT)).envs
            environment |= {"HOME": home, "SHUB_FIFO_PATH": f"{home}/pipe", "SHUB_JOB_DATA": json.dumps(job)}
            environment["SHUB_SETTINGS"] = json.dumps({"project_settings": settings})
            command = [*as_nobody(reads_all=True), PROGRAMS / "start-crawl"]
            watch(psutil.Popen(command, cwd=home, env=environment))
            assert Path(home, "crawlproject").is_dir()
            lines = Path(home, "pipe").read_bytes().splitlines(keepends=True)
        assert max(map(len, lines)) <= LIMIT
        kinds = ("ITM", "LOG", "REQ", "FIN")
        return {kind: [json.loads(line[4:]) for line in lines if line[:3] == kind.encode()] for kind in kinds}

    return run


def warnings_in(messages):
    return [entry["message"] for entry in messages["LOG"] if entry["level"] >= 30]


def watch(process):
    """It listens on nothing, and fits in one unit's memory."""
    peak = 0
    while process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            assert not [connection for connection in process.net_connections() if connection.status == "LISTEN"]
            process.wait(0.05)
        except (psutil.NoSuchProcess, psutil.AccessDenied, psutil.TimeoutExpired):
            pass
    assert 0 < peak < 950 * 2**20


def test_the_entry_point_gets_the_items_and_the_close_reason(run_job, serve):
    assert yaml.safe_load((ROOT / "scrapinghub.yml").read_text()) == {"image": True}
    site = serve(tree(300))
    messages = run_job({"url": site.url(), "max_items": "200"})
    assert warnings_in(messages) == []
    assert len({item["url"] for item in messages["ITM"]}) == len(messages["ITM"]) == 200
    assert messages["ITM"][0]["markdown"].startswith("# Page /")
    assert messages["FIN"] == [{"outcome": "max_items"}]
    assert len(messages["REQ"]) == len(site.hits)


def test_a_page_over_the_limit_arrives_whole_in_parts_and_since_says_what_it_needs(run_job, serve):
    text = "".join(f"Глава{number}" for number in range(40_000))
    site = serve({"/": page("Long", body=f"<p>{text}</p>")})
    messages = run_job({"url": site.url(), "since": "last"})
    assert [(item["title"], item["_part"], item["_parts"]) for item in messages["ITM"]] == [
        ("Long", 1, 2),
        ("Long", 2, 2),
    ]
    assert "".join(item["markdown"] for item in messages["ITM"]) == f"# Long\n\n{text}"
    since, parts = warnings_in(messages)[:2]
    assert "set CRAWLPROJECT_DATABASE_URL" in since and "in 2 parts" in parts


def test_since_works_across_containers_that_share_a_database(run_job, serve, postgres):
    site, url = serve({"/": page("Home", "/a"), "/a": page("Before")}), postgres.new_database()
    run_job({"url": site.url(), "since": "last"}, CRAWLPROJECT_DATABASE_URL=url)
    site.routes["/a"] = page("After")
    items = run_job({"url": site.url(), "since": "last"}, CRAWLPROJECT_DATABASE_URL=url)["ITM"]
    assert [(path_of(item["url"]), item["change"]) for item in items] == [("/", "unchanged"), ("/a", "changed")]


def test_parts_hold_every_field_of_any_item():
    item = {"url": "u", "html": "a" * LIMIT + "😀" * 200_000, "links": ['"é"'] * 150_000, "text": "b" * 70_000}
    parts = split_item(item)
    assert max(len(json.dumps(part)) for part in parts) < LIMIT - 100
    joined = {name: "".join(part.get(name, "") for part in parts) for name in ("html", "text", "links_json")}
    assert {"url": parts[-1]["url"], "links": json.loads(joined.pop("links_json")), **joined} == item
