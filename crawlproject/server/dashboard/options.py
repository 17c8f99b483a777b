"""The job parameters that the new-crawl form has folded away."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, get_args

from crawlproject.model.parameter_types import FORMATS
from crawlproject.model.spec import JobSpec

# The choice that leaves a parameter out, where its default means something else when it is given.
_UNSAID = {"sitemap": "auto"}


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    label: str
    # `lines` is a list with an entry on each line, and `ticks` is a list with a box for each choice.
    control: Literal["number", "text", "long_text", "lines", "choice", "tick", "ticks"]
    example: str = ""
    # Where the parameter's own description speaks of the command line.
    own_hint: str = ""

    @property
    def hint(self) -> str:
        return self.own_hint or JobSpec.model_fields[self.name].description or ""

    @property
    def default(self) -> Any:
        return _UNSAID.get(self.name, JobSpec.model_fields[self.name].default)

    @property
    def choices(self) -> tuple[str, ...]:
        values = FORMATS if self.name == "formats" else get_args(JobSpec.model_fields[self.name].annotation)
        return (self.default, *values) if self.name in _UNSAID else values


OPTION_GROUPS = {
    "Where to go": (
        Option("include", "Include", "lines", "/docs/*", "Fetch only what matches. One pattern a line."),
        Option("exclude", "Exclude", "lines", "/docs/archive/*"),
        Option("keep", "Keep", "lines", "/products/*"),
        Option("scope", "Scope", "choice"),
        Option("sitemap", "Sitemaps", "choice", own_hint="auto reads them unless a depth or breadth is set."),
        Option("subdomains", "Subdomains too", "tick"),
        Option("ignore_query", "Ignore queries", "tick"),
    ),
    "Limits": (
        Option("max_pages", "Most pages fetched", "number", own_hint="Pages that only lead to others count too."),
        Option("max_items", "Most pages returned", "number", own_hint="Counted after duplicates are removed."),
        Option("depth", "Depth", "number"),
        Option("breadth", "Breadth", "number"),
        Option("max_seconds", "Most seconds", "number"),
        Option("concurrency", "Concurrency", "number"),
        Option("delay", "Delay", "number"),
        Option("workers", "Workers", "number"),
        Option("max_model_calls", "Most model calls", "number"),
    ),
    "Output": (
        Option("formats", "Formats", "ticks", own_hint="With none ticked, the result is a list of URLs and titles."),
        Option("selectors", "Selectors", "long_text", '{"title": "h1"}'),
        Option("prompt", "Prompt", "long_text", own_hint="Words for the language model, beside a schema."),
        Option("markdown_engine", "Markdown writer", "choice"),
        Option("chunk_size", "Chunk size", "number"),
        Option("since", "Compare with", "text", "last"),
        Option("webhook", "Webhook", "text", "https://example.com/hook", "Where the job’s events are posted."),
        Option("main_content", "Main content only", "tick"),
        Option("merge", "Merge the data", "tick"),
        Option("changes_only", "Only what changed", "tick", own_hint="Leave the unchanged pages out of the rows."),
        Option("accept_removals", "Accept mass removals", "tick"),
    ),
    "Fetching": (
        Option("render", "Browser", "choice"),
        Option("proxy", "Proxies", "choice"),
        Option("proxy_country", "Proxy country", "text", "de"),
        Option("wait_ms", "Extra wait", "number"),
        Option("wait_for", "Wait for", "text", "#results"),
        Option("cache", "Reuse stored pages", "text", "12h"),
        Option("cookies", "Cookies", "long_text", "name=value", "Sent to the start origin only. Stored encrypted."),
        Option("headers", "Headers", "lines", "Name: value", "One a line. Sent and stored as cookies are."),
        Option("robots", "Obey robots.txt", "tick", own_hint="Its crawl delay too."),
        Option("stealth", "Stealth", "tick"),
    ),
}
OPTIONS = [option for group in OPTION_GROUPS.values() for option in group]
