"""Spidra's requests as job parameters."""

from __future__ import annotations

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from crawlproject.records.extraction import AUTO
from crawlproject.server.compat.options import CamelOptions, JobOptions, path_regex, returning_at_most, without_nulls
from crawlproject.spec.parameter_types import NUMBER, Count

API_NAME = "spidra"
# What the SDK sends when its user gives no instruction.
ALL_PAGES = "Find all pages on the website"
OPTION_NAMES = {"proxy": "useProxy", "proxy_country": "proxyCountry", "instruction": "search"}

_REGEX_SIGN = re.compile(r"[\^$(|\\]|\.\*")
_Text = Annotated[str | None, AfterValidator(lambda text: text.strip() or None)]


def _path_pattern(text: str) -> str:
    """Spidra does not say which patterns are regular expressions. Its globs and substrings are like ours."""
    return path_regex(text) if _REGEX_SIGN.search(text) else text


_Paths = Annotated[list[str], AfterValidator(lambda texts: [_path_pattern(text) for text in texts if text.strip()])]


class _Fetching(CamelOptions, JobOptions):
    API = API_NAME
    NAMES = OPTION_NAMES
    REFUSED: ClassVar = {"formats": "this call is Spidra's; for ScrapeGraphAI's, send the key as SGAI-APIKEY"}

    use_proxy: bool = False
    proxy_country: str | None = None
    cookies: _Text = None
    scrape_mode: Literal["default", "fast"] = "fast"
    respect_robots: bool = True

    def fetch_parameters(self) -> dict[str, Any]:
        is_off = "use_proxy" in self.model_fields_set and not self.use_proxy
        return {
            "proxy": "always" if self.use_proxy else None,
            "proxy_country": None if is_off or self.proxy_country == "global" else self.proxy_country,
            "cookies": self.cookies,
            "render": "always" if self.scrape_mode == "default" else None,
            "robots": self.respect_robots,
        }


class ExtractOptions(CamelOptions):
    transform_instruction: _Text = None
    output_schema: dict[str, Any] | None = Field(None, alias="schema")

    def data_parameters(self) -> dict[str, Any]:
        return without_nulls({"prompt": self.transform_instruction, "schema": self.output_schema})


class CrawlOptions(_Fetching, ExtractOptions):
    NAMES = OPTION_NAMES | {
        "url": "baseUrl",
        "instruction": "crawlInstruction",
        "prompt": "transformInstruction",
        "depth": "maxDepth",
        "include": "includePaths",
        "exclude": "excludePaths",
        "webhook": "webhookUrl",
    }

    base_url: str
    crawl_instruction: str = ALL_PAGES
    max_pages: Count = 5
    max_depth: Annotated[int, NUMBER] | None = None
    include_paths: _Paths | None = None
    exclude_paths: _Paths | None = None
    allow_subdomains: bool = False
    crawl_entire_domain: bool = False
    ignore_query_params: bool = False
    use_sitemap: bool = True
    webhook_url: _Text = None

    def as_given(self, body: dict[str, Any]) -> dict[str, Any]:
        """What the job row shows. The patterns are as they were typed, and no secret is among them."""
        shown = self.model_dump(by_alias=True, exclude={"cookies", "webhook_url"})
        return shown | {name: body.get(name) for name in ("includePaths", "excludePaths")}

    def parameters(self) -> dict[str, Any]:
        events = ["page", "completed", "stopped", "failed"]
        return {
            **self.fetch_parameters(),
            **self.data_parameters(),
            "url": self.base_url,
            "instruction": None if self.crawl_instruction == ALL_PAGES else self.crawl_instruction,
            **returning_at_most(self.max_pages),
            "depth": self.max_depth,
            "include": self.include_paths,
            "exclude": self.exclude_paths,
            "scope": "host" if self.crawl_entire_domain else "path",
            "subdomains": self.allow_subdomains,
            "ignore_query": self.ignore_query_params,
            "sitemap": None if self.use_sitemap else "skip",
            "webhook": self.webhook_url and {"url": self.webhook_url, "events": events},
        }


class MapOptions(_Fetching):
    url: str
    search: _Text = None
    limit: Annotated[int, Field(ge=1, le=5000), NUMBER] = 500
    sitemap: Literal["include", "skip", "only"] = "include"
    include_subdomains: bool = False
    ignore_query_params: bool = True

    def parameters(self) -> dict[str, Any]:
        return self.fetch_parameters() | {
            "url": self.url,
            "scope": "host",
            "max_items": self.limit,
            "sitemap": self.sitemap,
            "subdomains": self.include_subdomains,
            "ignore_query": self.ignore_query_params,
        }


class ScrapeUrl(CamelOptions):
    REFUSED: ClassVar = {"instruction": "steps are not taken from words; give actions with selectors"}

    url: str
    actions: list[Any] | None = None


class ScrapeOptions(_Fetching):
    NAMES = OPTION_NAMES | {"url": "urls"}

    urls: Annotated[list[ScrapeUrl], Field(min_length=1, max_length=3)]
    prompt: _Text = None
    output: Literal["json", "markdown"] | None = None
    output_schema: dict[str, Any] | None = Field(None, alias="schema")
    extract_content_only: bool = False
    screenshot: bool = False
    full_page_screenshot: bool = False

    @model_validator(mode="after")
    def _check_output(self) -> Self:
        if self.output == "markdown" and self.prompt and not self.output_schema:
            raise ValueError("output: markdown is not supported with a prompt; extracted data is always JSON")
        if any(entry.actions != self.urls[0].actions for entry in self.urls):
            raise ValueError("actions: the urls of one scrape must have the same; scrape them one by one")
        return self

    def parameters(self) -> dict[str, Any]:
        urls = [entry.url for entry in self.urls]
        schema = self.output_schema or (AUTO if self.output == "json" and not self.prompt else None)
        return {
            **self.fetch_parameters(),
            **({"urls": urls, "merge": bool(schema or self.prompt)} if urls[1:] else {"url": urls[0], "depth": 0}),
            "actions": self.urls[0].actions,
            "prompt": self.prompt,
            "schema": schema,
            "main_content": self.extract_content_only,
            "formats": ["markdown", "screenshot"] if self.screenshot or self.full_page_screenshot else ["markdown"],
        }
