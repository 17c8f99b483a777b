"""Firecrawl's options for each page, which scrape, batch, crawl and extract share."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from crawlproject.records.jobs import JobKind, Submission
from crawlproject.server.compat.firecrawl.formats import FormatOptions, Plain
from crawlproject.server.compat.options import JobOptions, LenientOptions, by_type
from crawlproject.spec.parameter_types import LARGEST_COUNT, NUMBER, ElementSelectors

API_NAME = "firecrawl"
OPTION_NAMES = {
    "wait_ms": "waitFor",
    "wait_for": "waitFor",
    "proxy_country": "location.country",
    "cache": "maxAge",
    "cookies": "headers",
    "selectors": "rules",
    "keep_elements": "includeTags",
    "remove_elements": "excludeTags",
    "concurrency": "maxConcurrency",
    "idempotency_key": "x-idempotency-key",
}
# The SDK fills this in by itself, so it does not show that its user can do with an old page.
_FILLED_IN_MAX_AGE = 14_400_000


class FirecrawlOptions(LenientOptions, JobOptions):
    API = API_NAME
    NAMES = OPTION_NAMES
    REFUSED: ClassVar = {
        "zeroDataRetention": "every job is stored until it is deleted",
        "threatProtection": "addresses are not rated",
        "auditMetadata": "there is no audit log",
    }
    # The first two name the client, and the others tune the vendor's browser for speed.
    WITHOUT_EFFECT = ("origin", "integration", "fastMode", "blockAds")

    def submission(self, kind: JobKind) -> Submission:
        return Submission(kind, dialect=API_NAME, annotations=self.annotations() | {"warning": self.warning})


class LocationOptions(LenientOptions):
    country: str | None = None
    languages: tuple[str, ...] = ()

    def parameters(self, headers: dict[str, str] | None = None) -> dict[str, Any]:
        language = {"Accept-Language": ", ".join(self.languages)} if self.languages else {}
        return {"proxy_country": self.country, "headers": language | (headers or {})}


class PdfParser(LenientOptions):
    REFUSED: ClassVar = dict.fromkeys(
        ("maxPages", "pages", "blocks", "pageMarkers"), "a PDF is read whole, as one text"
    )

    type: Literal["pdf"]
    mode: Literal["fast", "auto"] = "auto"


def _as_parser(given: object) -> object:
    return {"type": given} if isinstance(given, str) else given


class PageOptions(FirecrawlOptions):
    REFUSED: ClassVar = {
        **FirecrawlOptions.REFUSED,
        **dict.fromkeys(("dismissCookies", "dismissPopups"), "give actions that close them"),
        **dict.fromkeys(("mobile", "viewport", "colorScheme"), "the browser has one desktop window"),
        **dict.fromkeys(("minAge", "lockdown"), "a page that is not stored is fetched"),
        **dict.fromkeys(("redactPII", "checkPromptInjection"), "pages are not screened"),
        "skipTlsVerification": "only the operator decides which certificates to trust",
        "profile": "send cookies in headers instead",
        "useMock": "every page is fetched from its site",
        **dict.fromkeys(("domainTools", "toolDetail"), "there are no tools for particular sites"),
    }
    ALWAYS_ON: ClassVar = {"removeBase64Images": "they are never kept", "storeInCache": "every page is stored"}

    formats: Annotated[FormatOptions, BeforeValidator(by_type)] = FormatOptions(markdown=Plain())
    headers: dict[str, str] | None = None
    actions: list[Any] | None = None
    include_tags: ElementSelectors = Field(default=[])
    exclude_tags: ElementSelectors = Field(default=[])
    only_main_content: bool = True
    wait_for: Annotated[int | str, Field(union_mode="left_to_right"), NUMBER] = 0
    location: LocationOptions = LocationOptions()
    proxy: Literal["basic", "stealth", "enhanced", "auto"] = "basic"
    max_age: Annotated[float, Field(ge=0), NUMBER] = 0
    parsers: tuple[Annotated[PdfParser, BeforeValidator(_as_parser)], ...] = ()
    # A frame is a link to its page.
    include_frames: Literal[False, "auto"] = False

    @model_validator(mode="after")
    def _check_tags(self) -> Self:
        rival = next(iter(self.formats.extractions()), None)
        if rival and (self.include_tags or self.exclude_tags):
            name = "includeTags" if self.include_tags else "excludeTags"
            raise ValueError(f"{name}: cannot be combined with {rival}, which reads the whole page")
        return self

    def page_parameters(self) -> dict[str, Any]:
        may_be_old = self.max_age not in (0, _FILLED_IN_MAX_AGE) and not self.formats.change_tracking
        return {
            **self.formats.parameters(),
            **self.location.parameters(self.headers),
            "main_content": self.only_main_content,
            "keep_elements": self.include_tags or None,
            "remove_elements": self.exclude_tags or None,
            "wait_for" if isinstance(self.wait_for, str) else "wait_ms": self.wait_for,
            "actions": self.actions,
            "stealth": self.proxy != "basic",
            "cache": min(self.max_age / 1000, LARGEST_COUNT) if may_be_old else None,
        }

    def annotations(self) -> dict[str, Any]:
        tracking = self.formats.change_tracking
        return {
            "formats": self.formats.names,
            "modes": tracking.modes if tracking else (),
        }
