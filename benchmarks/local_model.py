"""Run each use of a language model against a real one, on a few pages of the book shop, and count the right values.

llama.cpp's server runs the model on one thread, in a network namespace that has only loopback. It comes from the
package xllamacpp, which may be in another environment. llama.cpp's convert_hf_to_gguf.py makes the model's file.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.conditions import ROOT, clean_environment, require_isolation
from benchmarks.extraction import Row, read_rows
from benchmarks.manuals import PORT, nginx_serving

ORIGIN = f"http://127.0.0.1:{PORT}"
SERVER = """
import sys, xllamacpp
options = xllamacpp.CommonParams()
options.model.path, options.n_ctx, options.n_parallel = sys.argv[1], int(sys.argv[2]), 1
options.cpuparams.n_threads = options.cpuparams_batch.n_threads = 1
server = xllamacpp.Server(options)
print(server.listening_address, flush=True)
sys.stdin.read()
"""
# Worded so that only a model can fill them: the field's name, its type, what it means, and its key in the truth.
UNLABELLED = {
    "called": ("string", "What this work is called", "title"),
    "pounds": ("number", "How many pounds one pays for it", "price"),
    "hexadecimal": ("string", "The 16 letters and digits that stand for it", "upc"),
}
SCHEMA = {
    "type": "object",
    "properties": {name: {"type": kind, "description": meaning} for name, (kind, meaning, _) in UNLABELLED.items()},
}


class Case(NamedTuple):
    context: int
    flags: list[str]


CASES = {
    "prompt": Case(4096, ["--prompt", "The title and price of the book, and a one-line summary"]),
    "schema": Case(4096, ["--schema", json.dumps(SCHEMA)]),
    "small context": Case(1024, ["--schema", json.dumps(SCHEMA)]),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.local_model", description=__doc__)
    parser.add_argument("site", type=Path, help="the unpacked shop")
    parser.add_argument("truth", type=Path)
    parser.add_argument("model", type=Path, help="a GGUF file")
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has xllamacpp")
    parser.add_argument("--pages", type=int, default=4)
    parser.add_argument("--case", choices=CASES, action="append")
    parser.add_argument("--keep", type=Path, help="a folder for the jobs, which have the model's answers")
    options = parser.parse_args()
    os.environ["PATH"] += f"{os.pathsep}/usr/sbin"
    require_isolation()
    books = {f"{ORIGIN}/{book['path']}": book for book in read_rows(options.truth)[: options.pages]}
    print(
        "| Case | Right | Wrong | Null | Pages with an error | Calls | Tokens in, out |\n|---|---|---|---|---|---|---|"
    )
    with nginx_serving(options.site.resolve()), tempfile.TemporaryDirectory() as folder:
        for name in options.case or CASES:
            with model_server(options.python, options.model, CASES[name].context) as url:
                cells = crawl(books, CASES[name].flags, url, str(options.keep or folder))
            print(f"| {' | '.join(map(str, [name, *cells]))} |", flush=True)


@contextmanager
def model_server(python: str, model: Path, context: int) -> Iterator[str]:
    command = [python, "-c", SERVER, str(model), str(context)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def crawl(books: dict[str, Row], flags: list[str], model_url: str, home: str) -> list[object]:
    settings = {"URL": model_url, "MODEL": "local", "TIMEOUT": "3600"}
    environment = clean_environment(home) | {f"CRAWLPROJECT_LLM_{name}": value for name, value in settings.items()}

    def run(*arguments: str) -> bytes:
        command = [sys.executable, "-m", "crawlproject", *arguments]
        return subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=False).stdout

    rows = [json.loads(line) for line in run("crawl", *(f"--urls={url}" for url in books), *flags).splitlines()]
    usage = json.loads(run("report", "last", "--json"))["model_usage"]
    verdicts = Counter(verdict for row in rows for verdict in verdicts_on(row["data"] or {}, books[row["url"]]))
    errors = sum("extraction_error" in row for row in rows)
    tokens = f"{usage['prompt_tokens']:,}, {usage['completion_tokens']:,}"
    return [verdicts["right"], verdicts["wrong"], verdicts["null"], errors, usage["calls"], tokens]


def verdicts_on(data: Row, book: Row) -> Iterator[str]:
    """A field that the truth lacks, such as a summary, is not judged."""
    for name, value in data.items():
        if (key := UNLABELLED[name][2] if name in UNLABELLED else name) in ("title", "price", "upc"):
            yield "null" if value is None else "right" if value == book[key] else "wrong"


if __name__ == "__main__":
    main()
