"""Firecrawl's `formats`, and the extraction that they ask for."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, model_validator

from crawlproject.records.extraction import AUTO
from crawlproject.server.compat.options import CamelOptions, LenientOptions, without_nulls

_PRODUCT_SCHEMA = {
    **dict.fromkeys(("title", "brand", "category", "description", "sku", "gtin", "currency", "image"), "string"),
    "price": "number",
    "in_stock": "boolean",
}


class Plain(LenientOptions):
    pass


class Links(LenientOptions):
    REFUSED: ClassVar = {"includeText": "a link is only its URL"}


class Screenshot(LenientOptions):
    REFUSED: ClassVar = {
        **dict.fromkeys(("quality", "viewport", "selector", "clip"), "it is the whole page, in PNG"),
        "settleAnimations": "use waitFor",
    }
    ALWAYS_ON: ClassVar = {"fullPage": "it is the whole page"}

    format: Literal["png"] = "png"


class Data(LenientOptions):
    REFUSED: ClassVar = {"checkPromptInjection": "pages are not screened"}

    prompt: str | None = None
    data_schema: dict[str, Any] | None = Field(None, alias="schema")

    def parameters(self) -> dict[str, Any]:
        return without_nulls({"prompt": self.prompt, "schema": self.data_schema}) or {"schema": AUTO}


class ChangeTracking(Data):
    REFUSED: ClassVar = {"tag": "a page is compared with the last job that had the same options"}

    modes: tuple[Literal["git-diff", "json"], ...] = ()


class ParseRule(LenientOptions):
    selector: str
    type: Literal["item", "list"] = "item"
    output: str | dict[str, ParseRule | str] = "text"

    @model_validator(mode="after")
    def _check_output(self) -> Self:
        if isinstance(self.output, str) and self.output != "text" and not self.output.startswith("@"):
            raise ValueError(f"output: {self.output[:40]!r} is not supported; give text, @attribute or rules")
        return self


class Parse(LenientOptions):
    rules: dict[str, ParseRule | str]


class FormatOptions(BaseModel):
    """The requested formats by type; they are sent as a list. An unknown type is refused, not ignored."""

    # It is no `Options`, to which a format with no options of its own would count as left out.
    model_config = CamelOptions.model_config

    markdown: Plain | None = None
    html: Plain | None = None
    raw_html: Plain | None = None
    links: Links | None = None
    images: Plain | None = None
    screenshot: Screenshot | None = None
    data: Data | None = Field(default=None, alias="json")
    rules: Parse | None = Field(default=None, alias="parse")
    product: Plain | None = None
    change_tracking: ChangeTracking | None = None

    @model_validator(mode="after")
    def _check_one_extraction(self) -> Self:
        for (first, parameters), (second, others) in pairwise(self.extractions().items()):
            if parameters != others:
                raise ValueError(f"{second}: cannot be combined with {first}; a job extracts one kind of data")
        return self

    @property
    def names(self) -> list[str]:
        return list(self.model_dump(by_alias=True, exclude_none=True))

    def parameters(self) -> dict[str, Any]:
        stored = {
            "markdown": self.markdown or self.change_tracking,
            "html": self.html or self.images,
            "links": self.links,
            "screenshot": self.screenshot,
        }
        return {
            "formats": [name for name, is_asked in stored.items() if is_asked],
            "since": "last" if self.change_tracking else None,
            **next(iter(self.extractions().values()), {}),
        }

    def extractions(self) -> dict[str, dict[str, Any]]:
        tracking = self.change_tracking
        return without_nulls(
            {
                "json": self.data and self.data.parameters(),
                "parse": self.rules and {"selectors": _selectors(self.rules.rules)},
                "product": self.product and {"schema": _PRODUCT_SCHEMA},
                "changeTracking": tracking.parameters() if tracking and "json" in tracking.modes else None,
            }
        )


def _selectors(rules: dict[str, ParseRule | str]) -> dict[str, Any]:
    return {name: f"css:{rule}" if isinstance(rule, str) else _selector(rule) for name, rule in rules.items()}


def _selector(rule: ParseRule) -> dict[str, Any]:
    selector = {"css": rule.selector, "many": rule.type == "list"}
    if isinstance(rule.output, dict):
        return selector | {"fields": _selectors(rule.output)}
    return selector if rule.output == "text" else selector | {"attribute": rule.output.removeprefix("@")}
