"""The `formats` of a scrape or a crawl."""

from __future__ import annotations

import os
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationInfo, field_validator, model_validator

from crawlproject.records.extraction import AUTO
from crawlproject.records.language_models import ModelEndpoint
from crawlproject.server.compat.options import CamelOptions, without_nulls

# `reader` and `prune` both give the main content.
Mode = Literal["normal", "reader", "prune"]

_SUMMARY = {
    "prompt": "Summarize the page in a few sentences.",
    "schema": {"type": "object", "properties": {"summary": {"type": "string"}}},
}


class Plain(CamelOptions):
    pass


class Content(CamelOptions):
    mode: Mode = "normal"


class Screenshot(CamelOptions):
    """The SDK fills in these defaults by itself, so they do not show what its user wants."""

    full_page: bool = False
    width: int = 1440
    height: int = 900
    quality: int = 80

    @field_validator("width", "height", "quality")
    @classmethod
    def _check_default(cls, value: int, info: ValidationInfo) -> int:
        if value != cls.model_fields[info.field_name or ""].default:
            raise ValueError("is not supported; a screenshot is the whole page, in PNG")
        return value


class Data(CamelOptions):
    prompt: str | None = None
    data_schema: dict[str, Any] | None = Field(None, alias="schema")
    mode: Mode = "normal"

    def data_parameters(self) -> dict[str, Any]:
        return without_nulls({"prompt": self.prompt, "schema": self.data_schema}) or {"schema": AUTO}


class Formats(BaseModel):
    """By type; they are sent as a list."""

    # It is no `Options`, to which a format with no options of its own would count as left out.
    model_config = CamelOptions.model_config

    markdown: Content | None = None
    html: Content | None = None
    links: Plain | None = None
    images: Plain | None = None
    screenshot: Screenshot | None = None
    summary: Plain | None = None
    data: Data | None = Field(default=None, alias="json")
    branding: Any = None

    @model_validator(mode="after")
    def _check_support(self) -> Self:
        if self.branding is not None:
            raise ValueError("branding: is not supported; a site's look is not analysed")
        if self.data and self.data.mode != "normal":
            raise ValueError("json.mode: can only be normal, as data is read from the whole page; extract takes a mode")
        if self.summary and self.data:
            raise ValueError("summary: cannot be combined with json; ask for a summary in its prompt")
        if self.summary and ModelEndpoint.from_settings(os.environ) is None:
            raise ValueError("summary: needs a language model; set CRAWLPROJECT_LLM_URL and CRAWLPROJECT_LLM_MODEL")
        return self

    def parameters(self) -> dict[str, Any]:
        """HTML and images are made from the stored response when they are read, as each may have its own mode."""
        stored = {"markdown": self.markdown, "links": True, "screenshot": self.screenshot}
        return {
            "formats": [name for name, is_asked in stored.items() if is_asked],
            "main_content": self.markdown is not None and self.markdown.mode != "normal",
            **(self.data.data_parameters() if self.data else _SUMMARY if self.summary else {}),
        }

    def annotations(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_none=True)
