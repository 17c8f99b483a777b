"""There is no Docker engine here, so the files are checked and their commands run natively."""

import json
import re
import subprocess

import psutil
import yaml
from dockerfile_parse import DockerfileParser

from crawlproject.records.jobs import Outputs, Submission
from crawlproject.service.launch import create_job
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from tests.deployment.conftest import PROGRAMS
from tests.support.product import ROOT, path_of, read_rows, wait_until
from tests.support.server import Server
from tests.support.shapes import Gate, tree

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


def dockerfile():
    return DockerfileParser(str(ROOT))


def test_the_compose_file_fits_its_specification():
    command = [PROGRAMS / "check-jsonschema", "--builtin-schema", "vendor.compose-spec", ROOT / "compose.yaml"]
    assert subprocess.run(command).returncode == 0
    published = [port for service in SERVICES.values() for port in service.get("ports", ())]
    assert published == ["127.0.0.1:8080:8080"]


def test_every_documented_setting_is_passed_on_from_the_env_file():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    documented = set(
        re.findall(r"\b(?:CRAWLPROJECT_[A-Z_]*[A-Z]|[A-Z]+_PROXY|SSL_CERT_[A-Z]+|[A-Z]+_CA_BUNDLE)\b", manual)
    )
    assert {"CRAWLPROJECT_LLM_URL", "CRAWLPROJECT_API_KEY", "CRAWLPROJECT_ALLOW_NET", "HTTPS_PROXY"} < documented
    layout = {"CRAWLPROJECT_HOME", "CRAWLPROJECT_DATABASE_URL", "CRAWLPROJECT_NODES"}
    for service in (each for each in SERVICES.values() if "build" in each):
        passed = set(documented) if service.get("env_file") == ".env" else set()
        for name, value in service["environment"].items():
            (passed.add if value is None or f"${{{name}" in value else passed.discard)(name)
        assert documented - passed <= layout
    assert "/.env" in (ROOT / ".gitignore").read_text().split()


def test_the_dockerfile_copies_what_exists_and_installs_what_is_pinned():
    steps = [(step["instruction"], step["value"]) for step in dockerfile().structure]
    last = dict(steps)
    assert set(last) <= {"COMMENT", "FROM", "RUN", "WORKDIR", "COPY", "USER", "ENV", "EXPOSE", "ENTRYPOINT", "CMD"}
    assert last["USER"] != "root"
    assert json.loads(last["CMD"]) == SERVICES["server"]["command"]
    in_context = (ROOT / ".dockerignore").read_text().split()
    for kind, value in steps:
        if kind == "COPY":
            for source in value.split()[:-1]:
                assert (ROOT / source).exists()
                assert f"!{source.split('/')[0]}" in in_context
        elif kind == "RUN":
            assert subprocess.run(["sh", "-n", "-c", value]).returncode == 0
            for pin in re.findall(r"\S+==\S+", value):
                assert pin in (ROOT / "requirements-dev.txt").read_text()


def test_the_composed_services_run_a_job_through_the_loss_of_a_node(
    product, serve, postgres, start_scrapyd, monkeypatch
):
    shared = {
        "CRAWLPROJECT_DATABASE_URL": postgres.new_database(),
        "CRAWLPROJECT_SECRET_KEY": "the same on every machine",
        "PGPASSWORD": "unused",
    }
    assert {*shared, "CRAWLPROJECT_HOME"} == set(SERVICES["node1"]["environment"])
    product.environment |= shared | {"CRAWLPROJECT_LEASE_SECONDS": "3"}
    settings = {"SCRAPY_SETTINGS_MODULE": dockerfile().envs["SCRAPY_SETTINGS_MODULE"]}
    nodes = [
        start_scrapyd(
            product.environment | settings | {"CRAWLPROJECT_HOME": str(product.folder / name)},
            SERVICES[name]["command"],
        )
        for name in ("node1", "node2")
    ]
    for node in nodes:
        node.wait_until_up()
    product.environment["CRAWLPROJECT_NODES"] = ",".join(node.url for node in nodes)
    server = Server(product, *SERVICES["server"]["command"][2:], "--host", "127.0.0.1")
    routes, gate = tree(60), Gate()
    held = list(routes)[30]
    site = serve(routes | {held: gate.before(routes[held])})
    options = ["--cron", "@yearly", "--name", "site", "--workers", 2, "--cookies", "session=hush", "-o", "site.jsonl"]
    product.run("schedule", "add", site.url(), *options)
    try:
        job_id = server.api.post("/schedules/site/run").json()["id"]
        wait_until(lambda: gate.held and all(node.get("daemonstatus")["running"] == 1 for node in nodes), 90)
        leader = psutil.Process(nodes[0].process.pid)
        for process in [leader, *leader.children(recursive=True)]:
            process.kill()
        gate.open()
        assert server.wait(job_id)["complete"]
        assert [path_of(page["url"]) for page in server.pages(job_id)] == list(routes)
        wait_until((product.folder / "site.jsonl").exists)
        # What an earlier server queued, which allowed other networks.
        monkeypatch.setenv("CRAWLPROJECT_DATABASE_URL", shared["CRAWLPROJECT_DATABASE_URL"])
        with Database(product.home) as database:
            spec, served = JobSpec.parse({"url": serve(tree(1)).url()}), Submission(queue="server", is_remote=True)
            older = create_job(database, spec, Outputs(), ["10.0.0.0/8"], served)
            assert server.wait(older.id)["complete"]
            assert JobStore(database).find(older.id).allowed_networks == ["127.0.0.0/8"]
    finally:
        server.close()
    assert len(read_rows(product.folder / "site.jsonl")) == 60
    assert all(hit.headers["cookie"] == "session=hush" for hit in site.hits)
    assert not any("hush" in (node.folder / "log").read_text() for node in nodes)
