"""What goes into and comes out of a conversion."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

Format = Literal["markdown", "html", "text", "links", "chunks"]
# No job asks for these: the search index is made of sections, and a page's outline of headings.
ContentFormat = Format | Literal["sections", "headings"]
MarkdownEngine = Literal["fast", "markdownify"]

# The JSON-ready part of a row that comes from the page: `title`, `metadata` and a key per format.
Content = dict[str, Any]

# The code for a page of which the job's selectors leave nothing. Its content has the cause under this key.
NO_CONTENT_LEFT = "no_content"

# In the content of a page that has nothing at the `fragment` of the options. The content is then the whole page's.
NO_SUCH_PART = "no_such_part"

# What was learned about a site's templates. JSON-ready, because it is stored with the job.
SiteProfile = dict[str, Any]

# How many of a crawl's first pages the profile is learned from.
SAMPLE_SIZE = 12

# In the tree of a PDF, each block and list item has the number of its page.
PAGE_ATTRIBUTE = "data-page"

# The text of further files that a page is read with, by URL: an API spec or a style sheet.
# None for one that could not be loaded.
Attachments = Mapping[str, str | None]
NO_ATTACHMENTS: Attachments = {}


class Source(NamedTuple):
    """A page as it was fetched."""

    url: str
    body: bytes
    content_type: str
    # The name under which the site offers it for download, if that is given.
    file_name: str = ""
    attachments: Attachments = NO_ATTACHMENTS
    is_rendered: bool = False


class Chunk(TypedDict):
    """A piece of a page's Markdown, with the headings above it and the URL of the nearest one."""

    id: str
    text: str
    headings: list[str]
    url: str | None
    # The same wherever the text stands. Unlike "repeats an earlier one", it depends on no other page.
    text_hash: str
    # Only in a PDF. The first is 1.
    page: NotRequired[int]


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


class MarkdownSection(TypedDict):
    """The Markdown from one heading to the next, or a part of that if it is longer than a chunk."""

    text: str
    headings: list[str]
    url: str | None
    # The chunk that has its text.
    chunk_id: str
    page: NotRequired[int]


@dataclass(frozen=True, slots=True)
class ContentOptions:
    formats: tuple[ContentFormat, ...] = ("markdown",)
    main_content: bool = True
    markdown_engine: MarkdownEngine = "fast"
    chunk_size: int = 2000
    keep_elements: tuple[str, ...] = ()
    remove_elements: tuple[str, ...] = ()
    # Only the part that a URL with this fragment leads to. It has no "#".
    fragment: str = ""
