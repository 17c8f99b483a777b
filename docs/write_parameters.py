"""Write parameters.md from the job spec: `python docs/write_parameters.py`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.json_schema import parameters_schema
from crawlproject.spec.parameter_groups import ONE_PAGE_PARAMETERS

PAGE = Path(__file__).with_name("parameters.md")
INTRODUCTION = """# Parameters

<!-- Written by write_parameters.py from the job spec. -->

A parameter has the same name everywhere: `--max-items 50` in a command, `-a max_items=50` in Scrapy, and `max_items` in
Python, REST and MCP. Those marked * also apply to a scrape.

On a command line, a list is JSON or a repeated `--flag`. `urls`, `keep_elements`, `remove_elements`, `schema`,
`selectors`, `examples`, `actions`, `cookies` and `login` may name a file there. `--job FILE` or `-a job=FILE` reads
parameters from JSON, YAML or TOML, and other arguments override it.

| Name and default | Meaning |
|---|---|
"""


def values_of(shape: dict[str, Any]) -> str:
    """A sentence with the choices or the range, where the default and the description do not show them."""
    if choices := shape.get("enum"):
        others = [f"`{choice}`" for choice in choices if choice != shape.get("default")]
        return f" Also takes {', '.join(others[:-1])}{' or ' * (len(others) > 1)}{others[-1]}."
    if shape.get("maximum", 10**9) < 10**9:
        return f" From {shape['minimum']:,} to {shape['maximum']:,}."
    return ""


def default_of(shape: dict[str, Any]) -> str:
    default = shape.get("default")
    text = ",".join(default) if isinstance(default, list | dict) else str(default).lower()
    return "" if default is None or not text else f"={text}"


def page() -> str:
    rows = []
    for name, shape in parameters_schema(JobSpec.model_fields)["properties"].items():
        mark = "*" if name in ONE_PAGE_PARAMETERS else ""
        rows.append(f"| `{name}{default_of(shape)}`{mark} | {shape['description']}{values_of(shape)} |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
