"""The job parameters as controls of the form, in their groups."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, get_args

from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.parameter_groups import SECRET_PARAMETERS
from crawlproject.spec.parameter_types import FORMATS

# The controls that make up `login`. The first has its name, so that an error about it is shown there.
LOGIN_FIELDS = {"login": "url", "login_username": "username", "login_password": "password", "login_actions": "actions"}
# The choice that leaves a parameter out, where its default means something else when it is given.
_UNSET_CHOICES = {"sitemap": "auto"}


@dataclass(frozen=True, slots=True)
class Option:
    """A job parameter as a control of the form."""

    name: str
    label: str
    # `lines` is a list with an entry on each line, and `ticks` is a list with a box for each choice.
    control: Literal["number", "text", "password", "long_text", "lines", "choice", "tick", "ticks"]
    example: str = ""
    # Where the parameter's own description speaks of the command line.
    own_hint: str = ""

    @property
    def hint(self) -> str:
        return self.own_hint or JobSpec.model_fields[self.name].description or ""

    @property
    def is_secret(self) -> bool:
        return self.name in (*SECRET_PARAMETERS, *LOGIN_FIELDS, "webhook")

    @property
    def default(self) -> Any:
        if self.name in LOGIN_FIELDS:
            return None
        return _UNSET_CHOICES.get(self.name, JobSpec.model_fields[self.name].default)

    @property
    def choices(self) -> tuple[str, ...]:
        values = FORMATS if self.name == "formats" else get_args(JobSpec.model_fields[self.name].annotation)
        return (self.default, *values) if self.name in _UNSET_CHOICES else values


OPTION_GROUPS = {
    "Where to go": (
        Option("keep", "Keep", "lines", "/docs/*", "Return only what matches, less any not:/docs/old/*. One a line."),
        Option("include", "Include", "lines", "/docs/*", "Fetch only what matches, and so follow no other links."),
        Option("exclude", "Exclude", "lines", "/docs/archive/*"),
        Option("urls", "List of pages", "lines", "https://example.com/a", "Just these, in place of a start page."),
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
        Option("links_per_page", "Links per page", "number"),
        Option("max_seconds", "Most seconds", "number"),
        Option("concurrency", "Concurrency", "number"),
        Option("delay", "Delay", "number"),
        Option("workers", "Workers", "number"),
        Option("max_model_calls", "Most model calls", "number"),
    ),
    "Output": (
        Option("rows", "Rows", "choice", own_hint="records are the objects of a list, such as products."),
        Option("formats", "Formats", "ticks", own_hint="With none ticked, the result is a list of URLs and titles."),
        Option("selectors", "Selectors", "long_text", '{"title": "h1"}'),
        Option("examples", "Examples", "long_text", '[{"url": "https://shop.example/p/1", "data": {"price": 9.5}}]'),
        Option("prompt", "Prompt", "long_text", own_hint="Words for the language model, beside a schema."),
        Option("keep_elements", "Keep elements", "lines", "article", "Just these. One CSS selector a line."),
        Option("remove_elements", "Remove elements", "lines", ".comments, #share", "These are no content."),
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
        Option("actions", "Actions", "long_text", '[{"click": "#more"}, {"wait": ".results"}]'),
        Option("cache", "Reuse stored pages", "text", "12h"),
        Option("cookies", "Cookies", "long_text", "name=value", "Sent to the start origin only. Stored encrypted."),
        Option("headers", "Headers", "lines", "Name: value", "One a line, or JSON. Sent and stored as cookies are."),
        Option("robots", "Obey robots.txt", "tick", own_hint="Its crawl delay too."),
        Option("stealth", "Stealth", "tick"),
    ),
    "Signing in": (
        Option("login", "Sign-in page", "text", "https://example.com/login", "The job signs in here when it must."),
        Option("login_username", "Username", "text", own_hint="Sent to that page’s origin only."),
        Option("login_password", "Password", "password", own_hint="Stored encrypted, and never shown."),
        Option("login_actions", "Sign-in steps", "long_text", own_hint="Actions, instead of a username and password."),
    ),
}
OPTIONS = [option for group in OPTION_GROUPS.values() for option in group]
