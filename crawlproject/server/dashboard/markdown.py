"""A crawled page's Markdown as HTML that runs nothing, and loads nothing unless asked."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.footnote import footnote_plugin

from crawlproject.urls import WEB_SCHEMES, resolve, route_of, without_anchor

# The HTML that our Markdown has. It never has attributes.
_OWN_TAG = re.compile(r"<br>|<(/?)(sup|sub|em|strong|del|code|b|i|s)>")

# Given some of the page's anchors and the text of each block, the index of the block at each anchor that it can find.
FindAnchors = Callable[[Collection[str], Sequence[str]], dict[str, int]]


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A link that is refused here stays as Markdown source. It is better to keep its words alone."""
        return True


def _read_own_tag(state: StateInline, is_silent: bool) -> bool:
    if not (match := _OWN_TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not is_silent:
        state.push("own_tag", match[2] or "br", 0).content = match[0]
    state.pos = match.end()
    return True


def _footnote_mark(token: Token, form: str) -> str:
    label = token.meta["label"]
    return form.format(id=f"note-{quote(label, safe='')}", label=escape(label))


_PARSER = _Parser("js-default")
_PARSER.inline.ruler.before("autolink", "own_tag", _read_own_tag)
_PARSER.add_render_rule("own_tag", lambda _, tokens, index, *__: tokens[index].content)
# Moving the notes to the end would drop those that nothing refers to.
_PARSER.use(footnote_plugin, inline=False, move_to_end=False)
for _name, _form in {
    "footnote_ref": '<sup><a href="#{id}">[{label}]</a></sup>',
    "footnote_reference_open": '<div class="footnote" id="{id}"><span>[{label}]</span><div>',
}.items():
    _PARSER.add_render_rule(_name, lambda _, tokens, index, *__, form=_form: _footnote_mark(tokens[index], form))
_PARSER.add_render_rule("footnote_reference_close", lambda *_: "</div></div>")
# A wide table scrolls, and a keyboard must be able to scroll it.
_PARSER.add_render_rule("table_open", lambda *_: '<div class="scrolls" tabindex="0"><table>')
_PARSER.add_render_rule("table_close", lambda *_: "</table></div>")


class Rendered(NamedTuple):
    html: Markup
    image_count: int


def render_markdown(
    markdown: str, page_url: str, find_anchors: FindAnchors = lambda *_: {}, loads_images: bool = False
) -> Rendered:
    blocks = _PARSER.parse(markdown)
    image_count = 0
    for block in blocks:
        if block.type in ("heading_open", "heading_close"):
            # The dashboard's page has the first heading.
            block.tag = f"h{min(int(block.tag[1]) + 1, 6)}"
        if style := block.attrs.pop("style", None):
            block.attrs["class"] = str(style).removeprefix("text-align:")
        image_count += sum(token.type == "image" for token in block.children or ())
        if block.children:
            _pair_own_tags(block.children)
            block.children = [safe for token in block.children for safe in _made_safe(token, page_url, loads_images)]
    _lead_links_inward([block.children for block in blocks if block.children], page_url, find_anchors)
    return Rendered(Markup(_PARSER.renderer.render(blocks, _PARSER.options, {})), image_count)


def _pair_own_tags(tokens: list[Token]) -> None:
    """One without its other half stays text, or it would take in the rest of the dashboard's page."""
    opened: list[Token] = []
    for token in (token for token in tokens if token.type == "own_tag" and token.tag != "br"):
        if not token.content.startswith("</"):
            opened.append(token)
        elif opened and opened[-1].tag == token.tag:
            opened.pop()
        else:
            token.type = "text"
    for token in opened:
        token.type = "text"


def _lead_links_inward(blocks: list[list[Token]], page_url: str, find_anchors: FindAnchors) -> None:
    """A link to a place in this page leads to that place here. Where that was left out, only its words stay."""
    links = [
        (token, unquote(url.partition("#")[2]))
        for tokens in blocks
        for token in tokens
        if token.type == "link_open" and "#" in (url := str(token.attrs.get("href", "")))
        if not route_of(url) and without_anchor(url) == without_anchor(page_url)
    ]
    if not links:
        return
    texts = ["".join(token.content for token in tokens if token.type in ("text", "code_inline")) for tokens in blocks]
    found = find_anchors({anchor for _, anchor in links}, texts)
    for token, anchor in links:
        token.attrs = {"href": f"#part-{found[anchor]}"} if anchor in found else {}
    for index in set(found.values()):
        blocks[index][:0] = [Token("span_open", "span", 1, {"id": f"part-{index}"}), Token("span_close", "span", -1)]


def _made_safe(token: Token, page_url: str, loads_images: bool) -> list[Token]:
    if token.type == "link_open":
        url = _address(token.attrs["href"], page_url, (*WEB_SCHEMES, "mailto:"))
        token.attrs = {"href": url, "rel": "noreferrer nofollow", "target": "_blank"} if url else {}
    elif token.type == "image":
        if not (loads_images and (url := _address(token.attrs["src"], page_url, WEB_SCHEMES))):
            alt = "".join(part.content for part in token.children or ())
            words = Token("text", "", 0, content=f"Image: {alt}" if alt else "Image")
            return [Token("span_open", "span", 1, {"class": "unloaded"}), words, Token("span_close", "span", -1)]
        token.attrs = {"src": url, "alt": "", "loading": "lazy"}
    return [token]


def _address(target: object, page_url: str, schemes: tuple[str, ...]) -> str | None:
    url = resolve(page_url, str(target))
    return url if url and url.startswith(schemes) else None
