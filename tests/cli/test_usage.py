import re
import subprocess
import sys

import pytest

import crawlproject

HELP_OF_EACH = """
import contextlib, sys
from crawlproject.cli.main import main
for command in sys.argv[1:]:
    sys.argv[1:] = [command, "--help"]
    with contextlib.suppress(SystemExit):
        main()
"""


def test_each_command_has_help(product):
    commands = re.findall(r"(?m)^    (\w+)", product.run("--help").stdout)
    assert {"crawl", "schedule", "setup"} < set(commands)
    helps = subprocess.check_output([sys.executable, "-c", HELP_OF_EACH, *commands], env=product.environment, text=True)
    assert re.findall(r"usage: crawlproject (\w+)", helps) == commands


def test_a_host_that_is_no_name_is_refused_in_one_line(product):
    done = product.run("serve", "--host", "é..a", "--port", 0)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "no host name" in done.stderr


def test_schedule_alone_lists_also_as_json(product):
    assert product.run("schedule", "--json").stdout == "[]\n"


def test_the_version_is_the_package_s(product):
    assert product.run("--version").stdout == f"crawlproject {crawlproject.__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["crawl"], "url: missing"),
        (["crwal"], "did you mean crawl?"),
        (["https://site.test/"], "crawlproject crawl https://site.test/"),
        (["show"], "JOB"),
        (["show", "last"], "there are no jobs"),
        (["resume", "abc"], "there is no job 'abc'"),
        (["jobs", "--limit", "9" * 30], "--limit"),
        (["jobs", "--limit", "-5"], "--limit"),
        (["scrape", "http://127.0.0.1:1/", "--base-url", "https://site.test/"], "--base-url is for a file"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(product, arguments, words):
    done = product.run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-o", "out.docx"], "out.docx"),
        (["-o", "folder.jsonl"], "it is a folder"),
        (["-o", ""], "output"),
        (["-o", "caf\udce9.jsonl"], "UTF-8"),
        (["--allow-net", "everything"], "allow-net"),
        (["--robots=maybe"], "--robots"),
        (["second"], "'second' was not expected"),
    ],
)
def test_a_bad_option_fetches_nothing(serve, product, arguments, words):
    site = serve()
    (product.folder / "folder.jsonl").mkdir()
    done = product.run("crawl", site.url(), *arguments)
    assert (done.returncode, done.stderr.count("\n"), site.paths) == (2, 1, [])
    assert words in done.stderr
