"""What one request found. A job's results are a function of its spec and its visits."""

from __future__ import annotations

from enum import Enum
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

from crawlproject.records.compression import pack, unpack
from crawlproject.records.content import NO_ATTACHMENTS, Attachments, ContentOptions, SiteProfile
from crawlproject.records.extraction import ExtractionOrder
from crawlproject.records.fetching import RenderHint, Tool
from crawlproject.records.spider_output import PLAIN_OUTPUT, SpiderOutput
from crawlproject.records.templates import PlainData, TemplateOrder

# "unmodified" answers a conditional request. It is never stored: the earlier visit takes its place.
Outcome = Literal["page", "listing", "redirect", "unmodified", "failed", "refused"]
GOOD_OUTCOMES = ("page", "listing", "redirect", "unmodified")
# A page that forwards with a meta refresh counts as moved for good, and has the status 200.
PERMANENT_REDIRECTS = (200, 301, 308)
# The reason of a visit whose page was read, though part of its content could not be loaded.
PARTIAL = "partial"
# Starts the key of a visit to a sitemap, as one file may be read as a page too.
LISTING_PREFIX = "listing "
# Starts the key of a request that only tests how the site answers. It is no page of the job.
CHECK_PREFIX = "check "
# Starts the key of the page that one of the job's `examples` leads to. That visit is no page of the job either.
EXAMPLE_PREFIX = "example "
# Starts the error of a sitemap that a limit left unread. Resuming the job would not read it either.
SITEMAP_OVER_LIMIT = "not read:"
# The content of a response that is no page, such as JSON that a callback asked for.
NO_CONTENT = pack({"metadata": {}})
# A page with more characters than this, links aside, is too long to be a notice such as "not found".
LONGEST_NOTICE = 1500
# The fields that a form has: a password, a user name alone, nothing to type in, or any others.
FormKind = Literal["password", "name", "choice", "other"]


def subject_of(visit_key: str) -> str:
    """The key without the count that it has where a page redirects to itself."""
    key, space, count = visit_key.rpartition(" ")
    return key if space and count.isdigit() else visit_key


class Signature(NamedTuple):
    """What tells whether two URLs gave the same answer. The texts are digests."""

    # The text and pictures without the page's own address, and the same without numbers and codes too.
    exact: str
    wording: str
    # The first heading, or else the title.
    headline: str
    # Characters outside links, menus and footers. Exact only for a short page.
    length: int
    # The headline has the words that the URL ends in.
    is_named: bool = False
    form: FormKind | None = None
    # For a short page: the distinct words outside its heading, with a space between them.
    words: str = ""
    is_rendered: bool = False


class Outline(NamedTuple):
    """What the frontier needs to know about a body."""

    links: list[str]
    listings: list[str] | None = None
    # Distinct words and passages, and distinct numbers. Only for pages that could be part of a trap.
    words: list[str] | None = None
    figures: list[str] | None = None
    language: str | None = None
    is_html: bool = False
    # A frameset or a page that only forwards: it has links and nothing to return.
    is_links_only: bool = False
    forwards_to: str | None = None
    # For a job with an instruction: what tells the kinds of the page and its links.
    features: dict[str, Any] | None = None
    # The fields of a Signature. A page that is stored in format 1 may have none.
    signature: list[Any] | None = None
    # The fields of a SpiderOutput, unless it is the plain one.
    spider_fields: list[Any] | None = None
    # Packed `Passages`, in a job that follows links. A page that an earlier release stored has none.
    passages: str | None = None

    @property
    def spider_output(self) -> SpiderOutput:
        return SpiderOutput.from_json(self.spider_fields) if self.spider_fields else PLAIN_OUTPUT

    def pack(self) -> bytes:
        # Without the last fields if they are empty, so that such a page shares its stored body with an earlier job's.
        return pack(tuple(self) if self.passages else self[:-1] if self.spider_fields else self[:-2])

    @classmethod
    @lru_cache(maxsize=16)  # The spider and the frontier read the same outline, one soon after the other.
    def unpack(cls, packed: bytes | None) -> Self:
        return cls(*unpack(packed)) if packed else cls([])


class Visit(NamedTuple):
    """The outcome of one request, as the store keeps it."""

    url: str
    outcome: Outcome
    # Whether it uses up one of `max_pages`.
    counted: bool = False
    http_status: int | None = None
    # An error code or a skip reason.
    reason: str | None = None
    # A message, or where a redirect leads.
    detail: str | None = None
    fingerprint: bytes | None = None
    outline: bytes | None = None
    # How often its pager was pressed for more. Each step uses up one of `max_pages` too.
    steps: int = 0

    @property
    def cost(self) -> int:
        return 1 + self.steps if self.counted else 0

    def in_part(self, cause: str | None) -> Visit:
        return self._replace(reason=PARTIAL, detail=cause) if cause and self.outcome in ("page", "listing") else self


class Rejection(NamedTuple):
    """A visit that looked good, and that the rest of the crawl showed to be no page."""

    key: str
    reason: str
    detail: str | None

    @property
    def outcome(self) -> Outcome:
        return "refused" if self.reason == "sign_in_required" else "failed"


class Capture(NamedTuple):
    """The stored form of a page's response and content. `content` is None until the page is converted."""

    fetched_at: float
    content_type: str
    headers: bytes
    content: bytes | None
    body: bytes
    fetched_with: Tool = "http"
    proxied: bool = False
    final_url: str | None = None
    # Compressed JSON of the formats that only a browser can make.
    pictures: bytes | None = None
    # Compressed JSON of what was extracted without a model.
    extraction: bytes | None = None
    # Also where the browser added nothing, and the page was kept as it came.
    was_rendered: bool = False
    is_cached: bool = False
    # A digest of the terms on which it was fetched.
    access: str | None = None
    # In a job that learns templates: its packed structure, which is empty for a page that can have no template.
    structure: bytes | None = None
    # The key of the template that gave `extraction`. With None, an extraction stands whatever the template is.
    template: str | None = None

    def with_data(self, data: PlainData) -> Capture:
        return self._replace(extraction=data.extraction, structure=data.structure, template=data.template)


class Reply(NamedTuple):
    """An HTTP response, with its body decoded."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes
    fetched_with: Tool = "http"
    proxied: bool = False
    # In base64, by format.
    pictures: dict[str, str | None] | None = None
    # Where a rendered page ended up, if its scripts changed the address.
    final_url: str | None = None
    # Why a rendered page may lack some of its content.
    shortfall: str | None = None
    attachments: Attachments = NO_ATTACHMENTS
    # How many further steps of a listing the body holds.
    steps: int = 0

    def header(self, name: str) -> str:
        return next((value for key, value in reversed(self.headers) if key.lower() == name), "")


class ReadOrder(NamedTuple):
    """How a parser worker is to read a page. Without `options` the page is left to be converted later."""

    options: ContentOptions | None
    profile: SiteProfile | None
    with_words: bool = False
    render: str = "auto"
    is_signed_in: bool = False
    with_features: bool = False
    extraction: ExtractionOrder | None = None
    # A page that only forwards is taken for a redirect, where no link would be followed to its target.
    follows_forwarding: bool = False
    # A body that is no page, such as JSON, is kept for the spider's callback.
    keeps_any_type: bool = False
    # None in a job that extracts from each page by itself.
    templates: TemplateOrder | None = None
    with_passages: bool = False
    # A large table is data and no page, unless the user has named its URL.
    skips_data: bool = False
    # The URL's fragment is dropped, by a redirect, unless the page may be an app.
    may_be_anchor: bool = False


class Reading(NamedTuple):
    """What a fetch found: its visit, and for a page its stored form."""

    visit: Visit
    capture: Capture | None = None
    render_hint: RenderHint | None = None
    # How much it has of text and links, to tell whether rendering added any.
    size: tuple[int, int] = (0, 0)
    # The job that first stored a page whose body may be the same.
    body_from: int | None = None
    # A browser might have added to the page, and could not run.
    is_unrendered: bool = False
    # Only of robots.txt, which the crawl's own process reads, and of attachments.
    body: bytes = b""
    # The page is to be read again, with these files as attachments.
    wanted: tuple[str, ...] = ()


class Cancelled(Enum):
    """The result of a fetch that a stop gave up. `resume` makes it again."""

    CANCELLED = "cancelled"


CANCELLED = Cancelled.CANCELLED
FetchResult = Reading | Cancelled
