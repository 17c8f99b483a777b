"""The requests of ScrapeGraphAI's version 2 as job parameters."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from crawlproject.server.compat.options import CamelOptions, JobOptions, by_type, returning_at_most
from crawlproject.server.compat.scrapegraph.translation import path_pattern
from crawlproject.server.compat.scrapegraph2.formats import Content, Data, Formats
from crawlproject.spec.parameter_types import NUMBER, Count

API_NAME = "scrapegraph2"

# Our own limits on a request are 30 s of silence and 60 s in all, which is the most that the vendor allows.
_OWN_TIMEOUT_MS = 30_000
_RENDERING = {"auto": None, "fast": "never", "js": "always"}


def _pattern(glob: str) -> str:
    """The vendor writes `*/blog` for `/blog`, and `/products*` for all that starts so."""
    glob = glob.removeprefix("*") if glob.startswith("*/") else glob
    if glob.endswith("*") and not glob.endswith(("/*", "**")):
        return f"{glob}*"
    return path_pattern(glob) if glob.startswith("/") else glob


_Patterns = list[Annotated[str, AfterValidator(_pattern)]]


class FetchConfig(CamelOptions):
    REFUSED: ClassVar = {"mock": "every page is fetched from its site"}

    mode: Literal["auto", "fast", "js"] = "auto"
    stealth: bool = False
    timeout: Annotated[int, Field(ge=1000, le=60_000), NUMBER] = _OWN_TIMEOUT_MS
    wait: Annotated[int, NUMBER] = 0
    scrolls: Annotated[int, Field(ge=0, le=100), NUMBER] = 0
    headers: dict[str, str] | None = None
    cookies: dict[str, str] | None = None
    country: str | None = None

    @model_validator(mode="after")
    def _check_mode(self) -> Self:
        if self.mode == "fast" and (self.wait or self.scrolls):
            raise ValueError(f"{'wait' if self.wait else 'scrolls'}: needs a browser; set mode to auto or js")
        return self

    def parameters(self) -> dict[str, Any]:
        return {
            # A rendered page is scrolled for as long as that brings content.
            "render": "always" if self.scrolls else _RENDERING[self.mode],
            "stealth": self.stealth,
            "wait_ms": self.wait or None,
            "headers": self.headers,
            "cookies": self.cookies,
            "proxy_country": self.country,
        }


class Processor(CamelOptions):
    type: Literal["pdf"]
    max_pages: int | None = None

    @model_validator(mode="after")
    def _check_pages(self) -> Self:
        if self.max_pages not in (None, -1):
            raise ValueError("maxPages: can only be -1; a PDF is read whole")
        return self


class _Fetching(CamelOptions, JobOptions):
    API = API_NAME
    NAMES: ClassVar = {
        "wait_ms": "fetchConfig.wait",
        "proxy_country": "fetchConfig.country",
        "headers": "fetchConfig.headers",
        "cookies": "fetchConfig.cookies",
        "depth": "maxDepth",
        "include": "includePatterns",
        "exclude": "excludePatterns",
    }

    fetch_config: FetchConfig = FetchConfig()
    processors: tuple[Processor, ...] = ()

    @property
    def timeout_ms(self) -> int | None:
        """One that is tighter than our own."""
        return self.fetch_config.timeout if self.fetch_config.timeout < _OWN_TIMEOUT_MS else None

    @property
    def only_fetches_one_page(self) -> bool:
        return False

    @model_validator(mode="after")
    def _check_timeout(self) -> Self:
        if self.timeout_ms and not self.only_fetches_one_page:
            raise ValueError(f"fetchConfig.timeout: only a scrape without data takes one under {_OWN_TIMEOUT_MS} ms")
        return self


class OnePageOptions(_Fetching):
    content_type: str | None = None
    allowed_types: tuple[str, ...] = ()


class _WithFormats(_Fetching):
    url: str
    formats: Annotated[Formats, BeforeValidator(by_type)] = Formats(markdown=Content())

    def parameters(self) -> dict[str, Any]:
        return {"url": self.url, **self.fetch_config.parameters(), **self.formats.parameters()}

    def annotations(self) -> dict[str, Any]:
        return {"formats": self.formats.annotations()}


class ScrapeOptions(_WithFormats, OnePageOptions):
    @property
    def only_fetches_one_page(self) -> bool:
        return not (self.formats.data or self.formats.summary)


class ExtractOptions(OnePageOptions, Data):
    url: str | None = None
    html: str | None = None
    markdown: str | None = None
    prompt: str

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if sum(map(bool, (self.url, self.html, self.markdown))) != 1:
            raise ValueError("url: give exactly one of url, html and markdown")
        return self

    def parameters(self) -> dict[str, Any]:
        """In another mode than `normal` the job only fetches the page, which is then read as if it had been given."""
        data = self.data_parameters() if self.mode == "normal" else {}
        return {"url": self.url, "formats": [], **self.fetch_config.parameters(), **data}


class CrawlOptions(_WithFormats):
    REFUSED: ClassVar = dict.fromkeys(
        ("allowedTypes", "contentTypes"), "leave files out with excludePatterns, such as **/*.pdf"
    )

    max_depth: Annotated[int, NUMBER] = 2
    max_pages: Annotated[int, Field(ge=1, le=1000), NUMBER] = 50
    max_links_per_page: Count = 10
    allow_external: bool = False
    include_patterns: _Patterns | None = None
    exclude_patterns: _Patterns | None = None

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {
            **returning_at_most(self.max_pages),
            "depth": self.max_depth,
            "links_per_page": self.max_links_per_page,
            "scope": "any" if self.allow_external else "host",
            "include": self.include_patterns,
            "exclude": self.exclude_patterns,
            "sitemap": "skip",
        }
