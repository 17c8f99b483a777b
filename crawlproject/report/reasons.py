"""Each skip reason in plain words, and what would bring such a page in."""

from __future__ import annotations

from typing import NamedTuple

from crawlproject.records.content import NO_CONTENT_LEFT
from crawlproject.records.jobs import UrlState
from crawlproject.records.row_splitting import BROKEN_FIELD, NO_CHUNKS, NO_RECORDS


class Reason(NamedTuple):
    meaning: str
    remedy: str | None = None


REASONS = {
    "outside_domain": Reason("it is on another site", "widen scope to domain or any"),
    "outside_start_path": Reason("it is outside the start page's folder", "set scope=host, or name it in keep"),
    "include_pattern": Reason(
        "no include pattern matches it",
        "include is a fence, so pages behind it are never found; use keep instead to pass through them",
    ),
    "exclude_pattern": Reason("an exclude pattern matches it", "narrow exclude"),
    "file_type": Reason("it is a file, not a page"),
    "other_version_or_language": Reason("it is in another version or language", "name it in include or keep"),
    "duplicate_page": Reason("it is the same page as another"),
    "redirected_off_site": Reason("it redirects to another site", "widen scope to domain or any"),
    "robots_txt": Reason("robots.txt forbids it", "set robots=false if you may ignore that"),
    "sign_in_required": Reason("it shows a sign-in form", "give login, or cookies or headers that sign in"),
    "action_link": Reason("opening it would act on the site", "use its action word in include or keep"),
    "depth": Reason("it is more clicks from the start than depth allows", "raise depth"),
    "breadth": Reason("its depth had used up breadth", "raise breadth"),
    "links_per_page": Reason("the pages that link to it had used up links_per_page", "raise links_per_page"),
    "trap": Reason("it seems to belong to an endless set of URLs", "list it in urls"),
    "not_relevant": Reason("it is not what the instruction asks for", "reword instruction, or use keep instead"),
    "not_followed": Reason("the spider's rules, callbacks or middlewares made no request for it", "widen its rules"),
    "middleware_dropped": Reason("a downloader middleware dropped its request"),
    "pipeline_dropped": Reason("an item pipeline dropped the page"),
    BROKEN_FIELD: Reason("a field of its data is broken", "mend the field, or resume with accept_removals"),
    NO_RECORDS: Reason("rows=records, and no record was found on it", "give selectors or examples that fit the page"),
    NO_CHUNKS: Reason("rows=chunks, and it has no text to make a chunk of", "set main_content=false"),
    NO_CONTENT_LEFT: Reason(
        "keep_elements and remove_elements leave nothing of it",
        "widen keep_elements, or give wait_for if scripts add the element",
    ),
    "private_address": Reason("it is at a private address", "allow the address with --allow-net"),
}


def state_with(reason: str | None) -> UrlState:
    """Where to look for the URLs that have this reason."""
    return "skipped" if reason is None or reason in REASONS else "failed"
