"""The health of a job's fields, in words."""

from __future__ import annotations

from typing import Any

from crawlproject.records.jobs import Job
from crawlproject.text.formatting import counted

_MOST_NOTES = 5
_PROBLEMS = {
    "lost": "it is null on {pages:,} of the {of_pages} that had it{section}",
    "constant": "it varied, and is now {value} on {pages:,} of {of_pages}{section}",
    "required": "it is required, and none of {of_pages} has it",
    "selector": "its selector found nothing on {of_pages}",
    "prepared": "its prepared rule found nothing on {of_pages}",
}


def field_lines(job: Job, most: int | None = None) -> list[str]:
    """A line for each field. Where there are more than `most`, the broken ones come first."""
    fields, broken = job.progress.fields, job.progress.broken_fields
    names = list(fields)
    if most is not None and len(names) > most:
        names = sorted(names, key=lambda name: name not in broken)[:most]
    lines = []
    for name in names:
        field = fields[name]
        distinct = f"{'about ' * field['distinct_is_estimate']}{field['distinct']:,} distinct"
        sources = ", ".join(f"{kind} {count:,}" for kind, count in field["sources"].items())
        facts = [f"{percentage(field['fill_rate'])} filled ({field['filled']:,} of {field['total']:,})", distinct]
        facts += [f"from {sources}"] * bool(sources) + ["BROKEN"] * (name in broken)
        lines.append(f"  {name}: {'; '.join(facts)}")
    if len(names) < len(fields):
        lines.append(f"  and {len(fields) - len(names):,} more: crawlproject report {job.id}")
    return lines


def percentage(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def field_notes(job: Job) -> list[str]:
    """What broke, with examples, and what to do."""
    progress = job.progress
    notes = [_broken_note(name, problem) for name, problem in list(progress.broken_fields.items())[:_MOST_NOTES]]
    labelled = [(name, field["labels"]) for name, field in progress.fields.items() if field["labels"]]
    notes += [
        f"{name} is mostly null. Pages without it have these labels, which can be field names: {', '.join(labels)}."
        for name, labels in labelled[:_MOST_NOTES]
    ]
    for site, fields in progress.stale_sites.items():
        cause = f": its rules for {', '.join(fields)} no longer work" if fields else ""
        notes.append(f"The prepared site {site} is stale{cause}. To learn it again: crawlproject prepare {site} URL")
    if progress.broken_fields and job.status == "completed":
        left_out = " The pages that show it gave no row, and none was removed." if job.has_collapsed_fields else ""
        notes.append(
            f"Later jobs will not compare with this one.{left_out} If the site has changed its layout, correct the "
            f"schema, selectors or prepared rules. If the data is right: crawlproject resume {job.id} --accept-removals"
        )
    return notes


def _broken_note(name: str, problem: dict[str, Any]) -> str:
    examples = problem["examples"]
    cause = _PROBLEMS[problem["kind"]].format(
        pages=problem["pages"],
        of_pages=counted(problem["of_pages"], "page"),
        section=f" in {problem['section']}" if problem["section"] else "",
        value=examples[0].get("after") if examples else None,
    )
    shown = "; ".join(each["url"] + (f" (was {each['before']})" if "before" in each else "") for each in examples)
    return f"The field {name} is broken: {cause}." + (f" For example: {shown}" if shown else "")
