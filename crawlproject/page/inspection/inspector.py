"""Decide what kind of answer a parsed page is."""

from __future__ import annotations

from functools import cached_property

from crawlproject.page.inspection.app_shells import LONGEST_PARTIAL_TEXT, app_shell_hint, is_only_loading
from crawlproject.page.inspection.bot_checks import LONGEST_CHECK_TEXT, is_bot_check
from crawlproject.page.inspection.consent_walls import LONGEST_WALL_TEXT, find_wall
from crawlproject.page.inspection.fingerprint import TELLING_TAGS, UNSTABLE_TAGS, fingerprint
from crawlproject.page.inspection.forms import is_sign_in_page
from crawlproject.page.inspection.passages import passages_of
from crawlproject.page.inspection.signature import signature_of
from crawlproject.page.inspection.soft_404 import is_not_found_page
from crawlproject.page.media_types import DOCUMENT_KINDS
from crawlproject.page.paging.pagers import find_pagers
from crawlproject.page.parsing import ParsedPage
from crawlproject.page.tags import BOILERPLATE
from crawlproject.page.visible_text import printed_length, text_without
from crawlproject.records.errors import PageError
from crawlproject.records.fetching import CONSENT_WALL, PAGER, VIEWS, RenderHint, strongest
from crawlproject.records.passages import Passages
from crawlproject.records.visits import LONGEST_NOTICE, Outline, Reply, Signature
from crawlproject.text.formatting import one_line
from crawlproject.urls import page_url

_NOT_CONTENT = (*UNSTABLE_TAGS, "head", "aside", "template")
_INSPECTED_TAGS = (*_NOT_CONTENT, "noscript", *TELLING_TAGS)
_MEASURED_LENGTH, _MEASURED_WORDS = 400, 90
_LONGEST_NOSCRIPT_NOTICE = 500
_LONG_LINK_TEXT = 60
_MEDIA = "img, video, audio, embed, object"
_LONGEST_FORWARDING_TEXT = 400
_LONGEST_FORWARDING_DELAY = 5


class Inspection:
    """Tells a real page from a bot check, an app shell, a notice or a redirect, and hashes it for later comparison.

    Most pages have too much text to be anything but content, so the costly checks run only on short ones.
    """

    def __init__(self, page: ParsedPage, links: list[str]) -> None:
        self._page = page
        self._document = page.document
        self._links = links
        self._is_html = page.kind == "html"
        self._is_document = page.kind in DOCUMENT_KINDS
        # A document's title may be only the name of its file, which a copy need not have.
        whole = page.body if self._is_document else self._document
        self._whole_text = whole.text
        # One walk of the tree serves the texts and the fingerprint.
        self._elements = list(whole.iter_elements(_INSPECTED_TAGS))
        self._stable_text = text_without(self._whole_text, self._elements, UNSTABLE_TAGS)
        self.printed_length = printed_length(self._stable_text)

    def fingerprint(self) -> bytes:
        return fingerprint(self._document, self._elements, self._stable_text, self.printed_length)

    def signature(self, url: str) -> Signature:
        signature = signature_of(self._document, url, self._stable_text, self._prose_length)
        # No wall comes as a document, while a series of reports may differ in nothing but figures.
        return signature._replace(wording=signature.exact, words="") if self._is_document else signature

    def passages(self) -> Passages:
        return passages_of(self._document, self._elements)

    def check_is_no_bot_check(self, reply: Reply) -> None:
        if self._is_html and self.printed_length < LONGEST_CHECK_TEXT and is_bot_check(reply):
            raise PageError("blocked", "the site answered with a bot check")

    def render_hint(self, url: str, render: str, has_next_step: bool = False) -> RenderHint | None:
        """Why the page should go to a browser. Raises PageError if it needs one and may not."""
        if not self._is_html:
            is_asked_for = self._page.viewer is not None and render == "always"
            return RenderHint("it was asked for", is_certain=True) if is_asked_for else None
        if render == "always" or "#" in url:
            render_hint = (
                None if self._forwards_to() or self._is_frameset() else RenderHint("it was asked for", is_certain=True)
            )
        else:
            render_hint = self._app_shell_hint()
            if render != "never" and not (render_hint and render_hint.is_certain):
                render_hint = strongest(self._interaction_hint(has_next_step), render_hint)
        if render != "never":
            return None if render_hint and self._forwards_to() else render_hint
        if render_hint and render_hint.is_certain and ("#" in url or not self._links) and self._is_nearly_blank():
            raise PageError("empty_page", "JavaScript builds this page; leave out render=never")
        return None

    def may_be_app(self, render: str) -> bool:
        """Whether a browser might show another view for a fragment."""
        hint = self._app_shell_hint() if self._is_html and render != "never" else None
        return hint is not None and (hint.is_certain or hint.sign == VIEWS)

    def is_sign_in_page(self) -> bool:
        is_short = self._is_html and self.printed_length < LONGEST_NOTICE
        return is_short and is_sign_in_page(self._document, self._page.source.url, self._content_text)

    def outline(self, url: str, is_rendered: bool) -> Outline:
        """Raises PageError for a page that is empty, or that only says it does not exist."""
        root = self._document.root
        outline = Outline(self._links, language=root.attr("lang") if root else None, is_html=self._is_html)
        if self._prose_length >= LONGEST_NOTICE:
            return outline
        if self._is_html and is_not_found_page(self._document, url, self._content_line):
            raise PageError("soft_404", "the page says that it does not exist")
        if self.printed_length >= LONGEST_NOTICE:
            return outline
        if target := self._forwards_to():
            return outline._replace(is_links_only=True, forwards_to=target)
        if is_rendered and is_only_loading(self._content_text):
            raise PageError("render_timeout", "its content never finished loading")
        is_blank = self.printed_length < _LONGEST_FORWARDING_TEXT and self._is_blank()
        is_blank = is_blank or (is_rendered and not self._content_text.strip() and not self._has_media())
        if is_blank and not self._links:
            raise PageError("empty_page", "the page has no text")
        return outline._replace(is_links_only=is_blank or self._is_frameset())

    def _app_shell_hint(self) -> RenderHint | None:
        if self._document.select_one("script") is None:
            return None
        is_short = self.printed_length < LONGEST_PARTIAL_TEXT
        return app_shell_hint(self._document, self._content_line if is_short else None, self._has_media)

    def _interaction_hint(self, has_next_step: bool) -> RenderHint | None:
        """A consent wall or a pager. Either may be a plain form, on a page without scripts."""
        if self.printed_length < LONGEST_WALL_TEXT and (wall := find_wall(self._document, self._stable_text)):
            return RenderHint(CONSENT_WALL, is_weak=not wall.is_sure)
        found = [] if has_next_step else find_pagers(self._document, self._page.source.url)
        pagers = [pager for pager in found if pager.step_after()]
        return RenderHint(PAGER, is_weak=not any(pager.is_evident for pager in pagers)) if pagers else None

    @cached_property
    def _prose_length(self) -> int:
        """Without the text of links, as a menu need not be marked as one."""
        surplus = self.printed_length - LONGEST_NOTICE
        if surplus > 0 and surplus > _LONG_LINK_TEXT * self._page.source.body.count(b"href"):
            return self.printed_length
        in_menus = {*self._document.select("nav a[href]"), *self._document.select("footer a[href]")}
        in_links = "".join([link.text for link in self._document.select("a[href]") if link not in in_menus])
        return max(0, self.printed_length - printed_length(in_links))

    @cached_property
    def _content_text(self) -> str:
        """Some apps put their whole content in <noscript>, and others only a request to turn scripts on."""
        fallback = sum(printed_length(element.text) for element in self._document.select("noscript"))
        left_out = _NOT_CONTENT if fallback > _LONGEST_NOSCRIPT_NOTICE else (*_NOT_CONTENT, "noscript")
        return text_without(self._whole_text, self._elements, left_out)

    @cached_property
    def _content_line(self) -> str:
        """On one line as far as the checks measure it. Splitting all of a long text would be their main cost."""
        *words, rest = self._content_text.split(None, _MEASURED_WORDS) or [""]
        start = " ".join(words)
        return f"{start} {rest if len(start) >= _MEASURED_LENGTH else one_line(rest)}".strip()

    def _has_media(self) -> bool:
        return any(not element.closest(f"{BOILERPLATE},noscript") for element in self._document.select(_MEDIA))

    def _is_blank(self) -> bool:
        boilerplate = "".join(element.text for element in self._document.iter_elements(("nav", "footer", "aside")))
        return not (self._content_text + boilerplate).strip() and self._document.select_one(_MEDIA) is None

    def _is_nearly_blank(self) -> bool:
        return printed_length(self._content_text) < 25

    def _is_frameset(self) -> bool:
        return self._document.select_one("frameset") is not None

    def _forwards_to(self) -> str | None:
        """The one place that a page with next to no text sends its reader on to."""
        if len(self._links) != 1 or self.printed_length >= _LONGEST_FORWARDING_TEXT:
            return None
        refresh = self._document.meta_refresh(self._page.base_url)
        target = (
            page_url(self._page.base_url, refresh[1]) if refresh and refresh[0] <= _LONGEST_FORWARDING_DELAY else None
        )
        return target if target == self._links[0] != self._page.source.url else None
