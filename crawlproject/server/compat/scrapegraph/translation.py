"""ScrapeGraphAI's requests as job parameters. Its SDK and its reference page differ, and both are taken."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, AliasChoices, Field, model_validator

from crawlproject.server.compat.options import JobOptions, Options, path_regex, returning_at_most, url_regex
from crawlproject.spec.parameter_types import NUMBER, Count

API_NAME = "scrapegraph"
_CACHE_AGE = "1h"


def path_pattern(path: str) -> str:
    """A path with no wildcard stands for itself and what is beneath it, but `/` only for itself."""
    if not path.startswith("/"):
        raise ValueError("must start with '/'")
    return path if "*" in path else path_regex("^/$") if path == "/" else f"{path.rstrip('/')}/*"


_Paths = tuple[Annotated[str, AfterValidator(path_pattern)], ...]


class Rules(Options):
    exclude: tuple[Annotated[str, AfterValidator(url_regex)], ...] = ()
    include_paths: _Paths = ()
    exclude_paths: _Paths = ()
    same_domain: bool = True


class _Fetching(JobOptions):
    API = API_NAME
    REFUSED: ClassVar = {
        "mock": "use the client's own mock mode",
        "branding": "a site's look is not analysed",
        # Firecrawl's clients send it, and their version 1 has the same paths.
        "origin": "this path is ScrapeGraphAI's, and of Firecrawl's API only version 2 is served",
    }

    headers: dict[str, str] | None = None
    render_heavy_js: bool = False
    stealth: bool = False
    wait_ms: int | None = None

    def fetch_parameters(self) -> dict[str, Any]:
        render = "always" if self.render_heavy_js else None
        return {"headers": self.headers, "render": render, "stealth": self.stealth, "wait_ms": self.wait_ms}


class PageOptions(_Fetching):
    NAMES: ClassVar = {"url": "website_url", "cookies": "headers"}

    website_url: str

    def parameters(self) -> dict[str, Any]:
        return self.fetch_parameters() | {"url": self.website_url}


class CrawlOptions(_Fetching):
    NAMES: ClassVar = {
        "include": "include_paths",
        "exclude": "exclude_paths",
        "webhook": "webhook_url",
        "cookies": "headers",
    }
    WITHOUT_EFFECT = ("batch_size",)

    url: str
    extraction_mode: bool = True
    prompt: str | None = None
    data_schema: dict[str, Any] | None = Field(None, validation_alias=AliasChoices("data_schema", "schema"))
    cache_website: bool = False
    depth: Annotated[int, NUMBER] = 1
    breadth: Count | None = None
    # One reply has them all.
    max_pages: Annotated[int, Field(ge=1, le=1000), NUMBER] = 10
    same_domain_only: bool = True
    sitemap: bool = False
    include_paths: _Paths = ()
    exclude_paths: _Paths = ()
    rules: Rules = Rules()
    webhook_url: str | None = None

    @model_validator(mode="after")
    def _check_mode(self) -> Self:
        if self.extraction_mode and not self.prompt:
            raise ValueError("prompt: missing; give one, or set extraction_mode to false for Markdown")
        if not self.extraction_mode and (self.prompt or self.data_schema):
            raise ValueError(f"{'prompt' if self.prompt else 'schema'}: needs extraction_mode to be true")
        return self

    def parameters(self) -> dict[str, Any]:
        rules = self.rules
        return self.fetch_parameters() | {
            "url": self.url,
            "scope": "host" if self.same_domain_only and rules.same_domain else "any",
            "depth": self.depth,
            "breadth": None if self.sitemap else self.breadth,
            **returning_at_most(self.max_pages),
            "sitemap": "include" if self.sitemap else "skip",
            "include": [*self.include_paths, *rules.include_paths],
            "exclude": [*self.exclude_paths, *rules.exclude_paths, *rules.exclude],
            "prompt": self.prompt,
            "schema": self.data_schema,
            "merge": self.extraction_mode,
            "cache": _CACHE_AGE if self.cache_website else None,
            "webhook": self.webhook_url and {"url": self.webhook_url, "events": ["completed", "stopped", "failed"]},
        }
