"""The one validated description of a job. Help text derives from it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from crawlproject.records.content import ContentOptions, MarkdownEngine
from crawlproject.records.extraction import ExtractionOrder, Extractors
from crawlproject.records.fetching import PictureFormat
from crawlproject.records.jobs import JobKind
from crawlproject.records.language_models import DEFAULT_MAX_CALLS
from crawlproject.records.pages import Row
from crawlproject.records.row_splitting import ListPath, RowUnit
from crawlproject.spec.combinations import check_combinations
from crawlproject.spec.credentials import (
    Cookie,
    are_only_preferences,
    cookies_for,
    parse_cookies,
    parse_headers,
    trusted_origins,
)
from crawlproject.spec.parameter_errors import first_problem, unknown_parameter
from crawlproject.spec.parameter_groups import SECRET_PARAMETERS
from crawlproject.spec.parameter_types import (
    DECIMAL,
    FORMATS,
    LARGEST_COUNT,
    NUMBER,
    STORED,
    Actions,
    Age,
    Count,
    Country,
    DataSchema,
    ElementSelectors,
    Examples,
    FieldSelectors,
    Formats,
    JobName,
    Login,
    Patterns,
    Selector,
    Url,
    When,
    as_list,
)
from crawlproject.spec.webhooks import Webhook, parse_webhook
from crawlproject.urls import WEB_SCHEMES, split

# What it shadows is a method that pydantic has deprecated.
warnings.filterwarnings("ignore", 'Field name "schema" in "JobSpec"')


class JobSpec(BaseModel):
    """A job's parameters, checked and frozen. Build it with `parse`, or with `stored` from the store."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    url: Url | None = Field(None, description="The start page. example.com means https.")
    urls: Annotated[list[Url], BeforeValidator(as_list)] = Field(
        [], description="A fixed list of pages instead of a start page. No links are followed."
    )
    max_pages: Count = Field(10_000, description="Pages fetched, exactly.")
    max_items: Count | None = Field(None, description="Rows returned, exactly, after duplicates are removed.")
    depth: Annotated[int, Field(ge=0, le=LARGEST_COUNT), NUMBER] | None = Field(
        None, description="Most clicks from the start page; 0 is the start page alone."
    )
    breadth: Count | None = Field(None, description="Links opened at each depth.")
    links_per_page: Count | None = Field(None, description="New links opened from each page.")
    max_seconds: Annotated[float, Field(gt=0, le=LARGEST_COUNT), NUMBER] | None = Field(
        None, description="Stop after this long, keeping the results."
    )
    scope: Literal["path", "host", "domain", "any"] = Field(
        "path", description="Stay under the start page's folder, on its host, on its domain, or go anywhere."
    )
    subdomains: bool = Field(False, description="Add the start host's subdomains to the scope.")
    include: Patterns = Field([], description="Fetch only URLs that match. Replaces the start folder as the fence.")
    exclude: Patterns = Field([], description="Never fetch URLs that match. Wins over include.")
    keep: Patterns = Field([], description="Return only pages that match; read the others for their links.")
    instruction: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)] | None = Field(
        None, description="The pages wanted, in plain words."
    )
    sitemap: Literal["include", "skip", "only"] = Field("include", description="How sitemaps and llms.txt are used.")
    robots: bool = Field(True, description="Obey robots.txt and its crawl delay.")
    ignore_query: bool = Field(False, description="Treat URLs that differ only in their query as one page.")
    concurrency: Annotated[int, Field(ge=1, le=256), NUMBER] = Field(8, description="Most requests at once per host.")
    delay: Annotated[float, Field(ge=0, le=86_400), DECIMAL] = Field(
        0, description="Seconds between a host's requests."
    )
    rows: RowUnit = Field("pages", description="A row for each page, each object of a list in its data, or each chunk.")
    formats: Formats = Field(["markdown"], description=f"Any of {', '.join(FORMATS)}; or none for URLs alone.")
    main_content: bool = Field(True, description="Drop navigation, footers and other boilerplate.")
    keep_elements: ElementSelectors = Field([], description="CSS selectors: the content is just what they match.")
    remove_elements: ElementSelectors = Field([], description="CSS selectors: what they match is no content.")
    markdown_engine: MarkdownEngine = Field("fast", description="What writes the Markdown.")
    chunk_size: Annotated[int, Field(ge=100, le=LARGEST_COUNT), NUMBER] = Field(
        ContentOptions().chunk_size, description="Most characters in a chunk."
    )

    examples: Examples = Field([], description="The right data of a page or two: a list of objects with url and data.")
    schema: DataSchema = Field(  # type: ignore[assignment]
        None,
        validate_default=True,
        description="Each page's data: a JSON Schema, fields such as 'title, price', or auto for the usual ones.",
    )
    selectors: FieldSelectors = Field(None, description="A CSS or XPath selector for each field of the data.")
    prompt: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)] | None = Field(
        None, description="The data wanted, in plain words, for the language model in CRAWLPROJECT_LLM_URL."
    )
    merge: bool = Field(False, description="Give one object for the whole crawl instead of a row for each page.")
    max_model_calls: Annotated[int, Field(ge=0, le=LARGEST_COUNT), NUMBER] = Field(
        DEFAULT_MAX_CALLS, description="Most calls to the language model."
    )

    render: When = Field("auto", description="When to run a page's JavaScript in a browser.")
    wait_for: Selector | None = Field(
        None, description="Render every page, and wait for an element that matches this CSS selector."
    )
    wait_ms: Annotated[int, Field(ge=0, le=30_000), NUMBER] = Field(
        0, description="Render every page, and wait this many milliseconds longer."
    )
    actions: Actions = Field(
        [], description="Steps in the browser before a page is read: click, fill, press, select, scroll, wait, script."
    )
    proxy: When = Field("auto", description="When to use the proxies in CRAWLPROJECT_PROXIES; auto means when blocked.")
    proxy_country: Country | None = Field(
        None, description="Fetch everything through the proxies that are tagged with this country."
    )
    stealth: bool = Field(False, description="When blocked, pass for an ordinary browser.")
    cookies: Annotated[list[Cookie], BeforeValidator(parse_cookies)] = Field(
        [], repr=False, description="A Cookie header, a JSON object or a cookies.txt file, for the start origin only."
    )
    headers: Annotated[dict[str, str], BeforeValidator(parse_headers)] = Field(
        {}, repr=False, description="'Name: value' or a JSON object, for the start origin only."
    )
    login: Login = Field(
        None, repr=False, description="Sign in first: an object with url, username and password, or url and actions."
    )

    since: JobName | None = Field(
        None, description="Compare with an earlier job: its id, or last for the last completed job like this one."
    )
    changes_only: bool = Field(False, description="With since, leave the unchanged pages out of the rows.")
    accept_removals: bool = Field(
        False, description="Apply a mass removal at once, and accept the fields that were just reported as broken."
    )
    cache: Age | None = Field(None, description="Reuse stored pages up to this age: seconds, or such as 90m, 12h, 7d.")

    webhook: Annotated[Webhook | None, BeforeValidator(parse_webhook)] = Field(
        None, repr=False, description="Where the job's events are posted: a URL, or an object with url and events."
    )
    idempotency_key: Annotated[str, StringConstraints(min_length=1, max_length=255)] | None = Field(
        None, description="Makes a repeated create give the first job."
    )
    workers: Annotated[int, Field(ge=1, le=64), NUMBER] = Field(1, description="Processes that share the fetching.")

    @field_validator("cookies", mode="wrap")
    @classmethod
    def _keep_own_cookies(cls, given: Any, parse: Callable[[Any], list[Cookie]], info: ValidationInfo) -> list[Cookie]:
        start = info.data.get("url") or next(iter(info.data.get("urls", ())), None)
        return cookies_for(start, parse(given), given) if start else parse(given)

    @field_validator("formats")
    @classmethod
    def _add_chunks(cls, formats: list[str], info: ValidationInfo) -> list[str]:
        return list(dict.fromkeys([*formats, "chunks"])) if info.data.get("rows") == "chunks" else formats

    @field_validator("schema")
    @classmethod
    def _take_fields_of_examples(cls, schema: Any, info: ValidationInfo) -> Any:
        if isinstance(schema, dict) or not info.data.get("examples"):
            return schema
        from crawlproject.spec.schemas import schema_of_examples

        with suppress(ValueError):  # It is reported under their name.
            return schema_of_examples(info.data["examples"])
        return schema

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        check_combinations(self)
        return self

    @classmethod
    def parse(cls, parameters: Mapping[str, Any], context: str | None = None) -> Self:
        """Raises InvalidParameterError, in one line that names the parameter and the fix."""
        for name in parameters:
            if name not in cls.model_fields:
                raise unknown_parameter(str(name), cls.model_fields)
        if parameters.get("rows") in ("records", "chunks"):
            # A page's whole content would be repeated on each of its rows.
            parameters = {"formats": [], **parameters}
        try:
            return cls.model_validate(_with_cookie_header_moved(parameters), context=context)
        except ValidationError as error:
            raise first_problem(error) from None

    @classmethod
    def stored(cls, parameters: Mapping[str, Any]) -> Self:
        """For a stored job or schedule. An earlier release took mistyped addresses, and its jobs must still open."""
        return cls.parse(parameters, STORED)

    def given(self) -> dict[str, Any]:
        """The parameters that the user set. Some defaults behave differently from the same value when it is given."""
        return self.model_dump(mode="json", exclude_unset=True, exclude={*SECRET_PARAMETERS, "webhook"})

    def secrets(self) -> dict[str, Any]:
        """The parameters that `given` leaves out, because they must be stored encrypted and never shown."""
        secrets = {
            "cookies": [cookie._asdict() for cookie in self.cookies],
            "headers": self.headers,
            "login": self.login,
        }
        return {name: value for name, value in secrets.items() if value}

    @property
    def has_credentials(self) -> bool:
        return bool(self.cookies or self.headers or self.login)

    @property
    def signs_in(self) -> bool:
        return bool(self.cookies or self.login) or not are_only_preferences(self.headers)

    @cached_property
    def typed_origins(self) -> frozenset[str]:
        """Where the cookies and headers go."""
        given = self.start_urls[:1] if self.signs_in else self.start_urls if self.headers else []
        return frozenset().union(*map(trusted_origins, given))

    def is_signed_in_at(self, url: str) -> bool:
        return self.signs_in and split(url).origin in self.typed_origins

    def hides(self, row: Row) -> bool:
        return self.changes_only and row["change"] == "unchanged"

    @property
    def picture_formats(self) -> tuple[PictureFormat, ...]:
        return tuple(name for name in get_args(PictureFormat) if name in self.formats)

    @property
    def renders_all(self) -> bool:
        return self.render == "always" or self.demand_for_browser is not None

    @property
    def proxies_all(self) -> bool:
        return self.proxy == "always" or self.proxy_country is not None

    @property
    def demand_for_browser(self) -> str | None:
        if self.picture_formats:
            return "formats"
        return next((name for name in ("wait_for", "wait_ms", "actions") if getattr(self, name)), None)

    @property
    def kind(self) -> JobKind:
        if self.url is None:
            return "batch"
        return "scrape" if self.depth == 0 else "crawl" if self.formats or self.extracts else "map"

    @property
    def start_urls(self) -> list[str]:
        return [self.url] if self.url else self.urls

    @property
    def login_urls(self) -> list[str]:
        return [self.login["url"]] if self.login else []

    @property
    def follows_links(self) -> bool:
        return self.url is not None and self.sitemap != "only"

    @property
    def bounds_links(self) -> bool:
        return self.depth is not None or self.breadth is not None or self.links_per_page is not None

    @property
    def reads_sitemaps(self) -> bool:
        if self.url is None or self.sitemap == "skip":
            return False
        return "sitemap" in self.model_fields_set or not self.bounds_links

    @property
    def extracts(self) -> bool:
        return bool(self.schema or self.selectors or self.prompt)

    @property
    def json_schema(self) -> dict[str, Any] | None:
        return self.schema if isinstance(self.schema, dict) else None

    @property
    def learns_templates(self) -> bool:
        """Unless it has no field to find, or just one page and no example."""
        properties = (self.json_schema or {}).get("properties")
        is_all_selected = bool(self.selectors) and (properties or {}).keys() <= (self.selectors or {}).keys()
        has_one_page = self.kind == "scrape" or len(self.urls) == 1
        return bool(self.examples) or (bool(self.schema) and not is_all_selected and not has_one_page)

    @property
    def asks_model_for_data(self) -> bool:
        """If there is a model."""
        return bool(self.prompt or self.json_schema)

    def record_list(self) -> ListPath | None:
        """Where `data` has the records. None without `rows=records`, or if the page or a model names the fields."""
        if self.rows != "records" or not (self.json_schema or (self.selectors and not self.prompt)):
            return None
        from crawlproject.spec.schemas import record_list

        return record_list(self.json_schema, self.selectors)

    def extraction_order(self, extractors: Extractors, url: str) -> ExtractionOrder:
        roles = extractors.get(split(url).site) if extractors and url.startswith(WEB_SCHEMES) else None
        return ExtractionOrder(self.json_schema, self.selectors, roles, self.merge)

    @property
    def content_options(self) -> ContentOptions:
        formats: tuple[Any, ...] = tuple(name for name in self.formats if name not in self.picture_formats)
        kept, removed = tuple(self.keep_elements), tuple(self.remove_elements)
        return ContentOptions(formats, self.main_content, self.markdown_engine, self.chunk_size, kept, removed)


def _with_cookie_header_moved(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """In the jar, the site can renew it."""
    moved = dict(parameters)
    with suppress(ValueError):  # Validation names it.
        headers = parse_headers(moved.get("headers"))
        for name in [name for name in headers if name.lower() == "cookie"]:
            moved["cookies"] = parse_cookies(moved.get("cookies")) + parse_cookies(headers.pop(name))
            moved["headers"] = headers
    return moved
