"""The job of a form as a `scrapy crawl` line, as curl and as Python."""

from __future__ import annotations

import json
import shlex
from typing import Any

from crawlproject.server.http.access import PREFIX
from crawlproject.spec.credentials import parse_headers
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.steps.login import with_placeholders

_NEXT_LINE = " \\\n  "


def snippets_for(typed: dict[str, Any], origin: str) -> dict[str, str]:
    """Raises InvalidParameterError."""
    spec = JobSpec.parse(typed)
    checked = spec.given()
    parameters = {name: checked.get(name, value) for name, value in typed.items()}
    # These are shorter as they were typed than as they were checked.
    for name in typed.keys() & {"schema", "selectors", "examples"}:
        is_json = isinstance(typed[name], str) and typed[name].startswith(("{", "["))
        parameters[name] = json.loads(typed[name]) if is_json else typed[name]
    if "headers" in typed:
        parameters["headers"] = parse_headers(typed["headers"])
    if spec.login:
        parameters["login"] = with_placeholders(spec.login)
    return {"scrapy": _scrapy(parameters), "curl": _curl(parameters, origin), "python": _python(parameters, spec)}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _scrapy(parameters: dict[str, Any]) -> str:
    texts = {name: value if isinstance(value, str) else _json(value) for name, value in parameters.items()}
    arguments = [f"-a {name}={shlex.quote(text)}" for name, text in texts.items()]
    return _NEXT_LINE.join(["scrapy crawl site", *arguments, "-O pages.jsonl"])


def _curl(parameters: dict[str, Any], origin: str) -> str:
    body = ",\n".join(f"    {_json(name)}: {_json(value)}" for name, value in parameters.items())
    create = [
        'JOB=$(curl -fsS -H "$KEY" "$JOBS"',
        "-H 'Content-Type: application/json'",
        "-d " + shlex.quote(f"{{\n{body}\n  }}") + """ | cut -d '"' -f 4)""",
    ]
    return "\n".join(
        [
            f"JOBS={shlex.quote(f'{origin}{PREFIX}/jobs')}",
            'KEY="Authorization: Bearer $CRAWLPROJECT_API_KEY"',
            _NEXT_LINE.join(create),
            # The stream of events ends when the job does, however long that takes, and its last says how.
            'curl -fsS -H "$KEY" "$JOBS/$JOB/events" | tail -n 2',
            'curl -fsS -H "$KEY" "$JOBS/$JOB/download" -o pages.jsonl',
        ]
    )


def _python(parameters: dict[str, Any], spec: JobSpec) -> str:
    arguments = "".join(f"    {name}={value!r},\n" for name, value in parameters.items())
    return f"import crawlproject\n\npages = crawlproject.crawl(\n{arguments})\n{_printing(spec)}"


def _printing(spec: JobSpec) -> str:
    if spec.merge:
        return "print(pages.merged())"
    if spec.rows == "chunks":
        return "for chunk in pages:\n    print(chunk.anchor_url, chunk.text)"
    name = "record" if spec.rows == "records" else "page"
    return f"for {name} in pages:\n    print({name}.url, {name}.{'data' if spec.extracts else 'title'})"
