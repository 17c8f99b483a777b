"""What kind of answer a parsed page is: content, a signpost, an empty shell, or a stand-in for the real page."""

from __future__ import annotations

from functools import cached_property

from crawlproject.content.bot_checks import LONGEST_CHECK_TEXT, is_bot_check
from crawlproject.content.fingerprint import UNSTABLE_TAGS, fingerprint
from crawlproject.content.parsing import ParsedPage
from crawlproject.content.shells import LONGEST_PARTIAL_TEXT, doubt_about, is_only_loading
from crawlproject.content.signature import signature_of
from crawlproject.content.stand_ins import is_not_found_page, is_sign_in_page
from crawlproject.content.visible_text import printed_length, text_without
from crawlproject.model.errors import PageError
from crawlproject.model.fetching import Doubt
from crawlproject.model.urls import page_url
from crawlproject.model.visits import LONGEST_NOTICE, Outline, Reply, Signature

_NOT_CONTENT = (*UNSTABLE_TAGS, "head", "aside", "template")
_LONGEST_NOSCRIPT_NOTICE = 500
_LONG_LINK_TEXT = 60
_MEDIA = "img, video, audio, embed, object"
_LONGEST_FORWARDING_TEXT = 400
_LONGEST_FORWARDING_DELAY = 5


class Inspection:
    """Most pages have too much text to be anything but content, and cost only the count of it."""

    def __init__(self, page: ParsedPage, links: list[str]) -> None:
        self._page = page
        self._document = page.document
        self._links = links
        self._is_html = page.kind == "html"
        self._whole_text = self._document.text
        self._stable_text = text_without(self._document, self._whole_text, UNSTABLE_TAGS)
        self.printed_length = printed_length(self._stable_text)

    def fingerprint(self) -> bytes:
        return fingerprint(self._document, self._stable_text, self.printed_length)

    def signature(self, url: str) -> Signature:
        return signature_of(self._document, url, self._stable_text, self._prose_length)

    def check_is_no_bot_check(self, reply: Reply) -> None:
        if self._is_html and self.printed_length < LONGEST_CHECK_TEXT and is_bot_check(reply):
            raise PageError("blocked", "the site answered with a bot check")

    def doubt(self, url: str, render: str) -> Doubt | None:
        """Why the page should go to a browser. Raises PageError if it needs one and may not."""
        if not self._is_html:
            return None
        if render == "always" or "#" in url:
            doubt = None if self._forwards_to() or self._is_frameset() else Doubt("it was asked for", is_certain=True)
        elif self._document.select_one("script") is None:
            return None
        else:
            is_short = self.printed_length < LONGEST_PARTIAL_TEXT
            doubt = doubt_about(
                self._document, self._content_text if is_short else None, is_short and self._has_media()
            )
        if render != "never":
            return None if doubt and self._forwards_to() else doubt
        if doubt and doubt.is_certain and ("#" in url or not self._links) and self._is_nearly_blank():
            raise PageError("empty_page", "JavaScript builds this page; leave out render=never")
        return None

    def is_sign_in_page(self) -> bool:
        is_short = self._is_html and self.printed_length < LONGEST_NOTICE
        return is_short and is_sign_in_page(self._document, self._page.source.url, self._content_text)

    def outline(self, url: str, is_rendered: bool) -> Outline:
        """Raises PageError for a page that is empty, or that only says it does not exist."""
        root = self._document.root
        outline = Outline(self._links, language=root.attr("lang") if root else None, is_html=self._is_html)
        if self._prose_length >= LONGEST_NOTICE:
            return outline
        if self._is_html and is_not_found_page(self._document, url, self._content_text):
            raise PageError("soft_404", "the page says that it does not exist")
        if self.printed_length >= LONGEST_NOTICE:
            return outline
        if target := self._forwards_to():
            return outline._replace(is_signpost=True, forwards_to=target)
        if is_rendered and is_only_loading(self._content_text):
            raise PageError("render_timeout", "its content never finished loading")
        is_blank = self.printed_length < _LONGEST_FORWARDING_TEXT and self._is_blank()
        is_blank = is_blank or (is_rendered and not self._content_text.strip() and not self._has_media())
        if is_blank and not self._links:
            raise PageError("empty_page", "the page has no text")
        return outline._replace(is_signpost=is_blank or self._is_frameset())

    @cached_property
    def _prose_length(self) -> int:
        """Without the text of links, as a menu need not be marked as one."""
        if self.printed_length > LONGEST_NOTICE + _LONG_LINK_TEXT * self._page.source.body.count(b"href"):
            return self.printed_length
        in_menus = set(self._document.select(":is(nav, footer) a[href]"))
        in_links = "".join(link.text for link in self._document.select("a[href]") if link not in in_menus)
        return max(0, self.printed_length - printed_length(in_links))

    @cached_property
    def _content_text(self) -> str:
        """Some apps put their whole content in <noscript>, and others only a request to turn scripts on."""
        fallback = sum(printed_length(element.text) for element in self._document.iter_elements(("noscript",)))
        left_out = _NOT_CONTENT if fallback > _LONGEST_NOSCRIPT_NOTICE else (*_NOT_CONTENT, "noscript")
        return text_without(self._document, self._whole_text, left_out)

    def _has_media(self) -> bool:
        return any(
            not element.closest("nav, header, footer, aside, noscript") for element in self._document.select(_MEDIA)
        )

    def _is_blank(self) -> bool:
        furniture = "".join(element.text for element in self._document.iter_elements(("nav", "footer", "aside")))
        return not (self._content_text + furniture).strip() and self._document.select_one(_MEDIA) is None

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
