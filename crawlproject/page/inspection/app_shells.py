"""Detect app shells: pages whose content is missing until their scripts run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote

from turbohtml import Document, Element

from crawlproject.page.controls import HIDDEN
from crawlproject.page.tags import BOILERPLATE
from crawlproject.records.fetching import LOAD_MORE_LABEL, VIEWS, RenderHint, strongest
from crawlproject.text.formatting import one_line

# Text outside the boilerplate, in characters: a line, a few lines, and more than a script would add to.
_A_LINE = 100
_SHORT_TEXT = 400
LONGEST_PARTIAL_TEXT = 3000
_MAX_ELEMENTS = 3000
_MAX_CHILDREN = 20
_NAMED_PLACES = "main, article, [id], [aria-busy], [class*=load]"
_LONGEST_NAMES = 2000
_MAX_CODE = 200_000

_NO_PLACE_FOR_CONTENT = f"{BOILERPLATE},form,button,a,dialog,template,noscript,svg,pre,code,[hidden]"
_CONTAINERS = frozenset(
    {"div", "main", "section", "article", "ul", "ol", "tbody", "table", "span", "p", "dl", "h1", "td"}
)
_CONTENT_ELEMENTS = "img, svg, video, audio, canvas, iframe, object, embed, input, select, textarea, button"
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel")
_MOUNT = re.compile(
    r"(?:app|root|main|content|page|view|outlet|mount|docs?|redoc|swagger-ui|svelte|react|vue|q-app|elm|ember"
    r"|_+(?:next|nuxt|gatsby|docusaurus))(?:[-_]?(?:app|root|main|content|container|view|mount))?",
    re.IGNORECASE,
)
# Scripts fill these, but not with what the page is about.
_SIDE_MATTER = re.compile(
    r"search|comment|disqus|modal|portal|overlay|toast|cookie|consent|banner|advert|fb-root|social|captcha|player|menu"
    r"|footer|footnote|sponsor|related|recommend"
    r"|header|sidebar|navbar|tooltip|announce|progress|newsletter|subscribe|translate|anchor|spacer|preloader"
    r"|(?<![a-z])(?:ads?|gpt|chat|share|map|year|clock|time|date|cart|toc|nav|top|error|alert|icon|clear)(?![a-z])",
    re.IGNORECASE,
)
# Servers fill these when they have something to say, and leave them empty otherwise.
_NOTICE_SLOT = re.compile(r"promo|flash|notice|notification|messages?$", re.IGNORECASE)
_LOADING_WORDS = (
    "loading|fetching|please wait|wird geladen|lädt|chargement|cargando|carregando|caricamento|загрузка"
    "|読み込み中|加载中"
)
_LOADING_INITIALS = frozenset(words[0] for words in _LOADING_WORDS.split("|"))
_LOADING = re.compile(rf"\W*(?:(?:{_LOADING_WORDS})[\w\s,]{{0,30}}?(?:\.\.\.|…)|loading|please wait)\W*", re.IGNORECASE)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|requires?|needs?|turn on) javascript|javascript (?:is required|enabled)", re.I
)
_WRITES_CONTENT = re.compile(
    r"\.(?:innerHTML|innerText|textContent|outerHTML)\s*\+?=[^=]|\.(?:append|appendChild|prepend|insertAdjacentHTML"
    r"|replaceChildren|html|text|mount|render)\s*\("
)
_BUILDS_PAGE = re.compile(
    r"document\.write(?:ln)?\s*\((?![^)]{0,20}?(?:<|%3C|\\x3C)(?:scr|link|style|img|iframe))|\.attachShadow\s*\(|document\.body\.(?:innerHTML|append|insertAdj|replaceChildren)"
    r"|querySelector\(\s*[\"'](?:main|article|body)[\"']\s*\)"
)
_LEAVES_PAGE = re.compile(r"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\s*\(")
_TEMPLATE_SYNTAX = "[ng-app], [data-ng-app], [v-cloak], [v-for], [x-for], [hx-trigger~=load], template[shadowrootmode]"
_QUOTED_NAME = re.compile(r"[\"'`][#.]?([\w-]+)(?=[\"'` ])")
_SKELETON = re.compile(r"skeleton|spinner|placeholder|shimmer|loading")
_ANALYTICS = re.compile(r"analytics|gtag|tagmanager|plausible|matomo|piwik|hotjar|pixel|beacon|\bstats?\b|track")
_LOAD_MORE = re.compile(LOAD_MORE_LABEL, re.IGNORECASE)
_ROUTE_LINKS = 'a[href^="#/"], a[href^="#!"]:not([href="#!"]), a[href^="/#/"], a[href^="/#!/"]'
_SCROLL_TRIGGERS = "[id*=sentinel], [class*=infinite-scroll], [id*=infinite-scroll], [data-infinite-scroll]"
_VIRTUAL_LISTS = "[class*=virtual-scroll], [class*=virtual-list], [class*=Virtualized], [data-virtuoso-scroller]"
_LEADS_TO_MORE = f"{_ROUTE_LINKS},{_SCROLL_TRIGGERS},{_VIRTUAL_LISTS}"
_READS_HASH = re.compile(r"hashchange|popstate")
_FEWEST_VIEWS = 2


def is_only_loading(content_text: str) -> bool:
    return len(content_text) < 2000 and _LOADING.fullmatch(one_line(content_text)) is not None


def app_shell_hint(document: Document, text: str | None, has_media: Callable[[], bool]) -> RenderHint | None:
    """Why the page may need a browser. `text` is its content on one line, or None if there is much of it.

    A short page is an app shell only if it also has an empty element for scripts to fill.
    """
    scripts = [script for script in document.select("script") if _runs(script)]
    if not scripts:
        return None
    if text is None:
        main = document.select_one("main")
        is_empty = main is not None and _is_empty_place(main)
        return RenderHint("<main> waits to be filled") if is_empty else _more_to_load(document)
    is_blank = not text or _LOADING.fullmatch(text) or (len(text) < 150 and _ASKS_FOR_SCRIPTS.search(text))
    if is_blank and not has_media():
        return RenderHint("it has no content of its own", is_certain=True)
    code = "\n".join(script.text[:_MAX_CODE] for script in scripts)
    has_unseen_code = any(map(_may_build, scripts))
    hints = [*_hints_from_places(document, len(text), code, has_unseen_code), _more_to_load(document)]
    if len(text) < _SHORT_TEXT and (_BUILDS_PAGE.search(code) or (len(text) < _A_LINE and _LEAVES_PAGE.search(code))):
        hints.append(RenderHint("a script writes the page"))
    # One walk of the tree, as most pages have none of these.
    if document.select_one(f"{_TEMPLATE_SYNTAX},{_LEADS_TO_MORE}"):
        if document.select_one(_TEMPLATE_SYNTAX):
            hints.append(RenderHint("it is a template", is_weak="{{" not in text))
        if document.select_one(_LEADS_TO_MORE):
            hints.append(RenderHint("scripts lead to more"))
    if _may_have_views(document, code, has_unseen_code):
        hints.insert(0, RenderHint(VIEWS, is_weak=True))
    return strongest(*hints)


def _hints_from_places(document: Document, text_length: int, code: str, has_unseen_code: bool) -> Iterator[RenderHint]:
    is_short = text_length < _SHORT_TEXT
    writes_content = _WRITES_CONTENT.search(code) is not None
    if not writes_content and not has_unseen_code:
        return
    quoted = set(_QUOTED_NAME.findall(code)) if writes_content else set()
    for element in islice(document.iter_elements() if is_short else document.select(_NAMED_PLACES), _MAX_ELEMENTS):
        tag = element.tag
        if (tag not in _CONTAINERS and "-" not in tag) or not _is_empty_place(element):
            continue
        name, classes = element.attr("id") or "", (element.attr("class") or "").split()
        is_main = tag in ("main", "article", "app-root") or element.attr("role") == "main"
        if (not is_main and _is_side_matter(" ".join([tag, name, *classes])[:_LONGEST_NAMES])) or element.closest(
            _NO_PLACE_FOR_CONTENT
        ):
            continue
        if is_main or _MOUNT.fullmatch(name) or element.text.strip() or element.attr("aria-busy") == "true":
            yield RenderHint(
                f"<{tag}> waits to be filled", is_certain=is_short, is_weak=not is_short and not writes_content
            )
        elif not quoted.isdisjoint((name, *classes, *([tag] if "-" in tag else ()))):
            yield RenderHint(f"a script fills <{tag} {name}>", is_certain=text_length < _A_LINE, is_weak=not is_short)
        elif is_short and tag not in ("span", "p", "td") and (name or "-" in tag or _is_marked_for_scripts(element)):
            is_weak = text_length >= _A_LINE
            if not (is_weak and _NOTICE_SLOT.match(name)):
                yield RenderHint("an empty container", is_weak=is_weak)


def _is_empty_place(element: Element) -> bool:
    # The first letter rules out most elements, whose whole text would be costly to gather.
    initial = next(element.stripped_strings, "")[:1]
    if (initial.isalpha() and initial.lower() not in _LOADING_INITIALS) or len(element) > _MAX_CHILDREN:
        return False
    text = element.text
    if len(text) > 2000 or (text.strip() and not _LOADING.fullmatch(one_line(text))):
        return False
    return element.select_one(_CONTENT_ELEMENTS) is None


@lru_cache(maxsize=1024)
def _is_side_matter(names: str) -> bool:
    return _SIDE_MATTER.search(names) is not None


def _is_marked_for_scripts(element: Element) -> bool:
    return any(name.startswith("data-") for name in element.attrs) or bool(
        _SKELETON.search(element.attr("class") or "")
    )


def _more_to_load(document: Document) -> RenderHint | None:
    for button in document.select("button"):
        label = one_line(button.text[:200])
        if _LOAD_MORE.match(label) and not button.closest(BOILERPLATE):
            return RenderHint("a load-more button", is_weak="load" not in label.lower())
    return None


def _may_have_views(document: Document, code: str, has_unseen_code: bool) -> bool:
    names = {unquote((link.attr("href") or "")[1:]) for link in document.select('a[href^="#"]')} - {"", "top"}
    if len(names) < _FEWEST_VIEWS:
        return False
    reads_hash = _READS_HASH.search(code) is not None
    if not reads_hash:
        in_menus = document.select(':is(nav, header) a[href^="#"]') if has_unseen_code else []
        names &= {unquote((link.attr("href") or "")[1:]) for link in in_menus}
    for target in document.select("[id], a[name]") if names else ():
        if not (reads_hash and target.matches(HIDDEN)):
            names -= {target.attr("id") or "", target.attr("name") or ""}
    return len(names) >= (1 if reads_hash else _FEWEST_VIEWS)


def _runs(script: Element) -> bool:
    return (script.attr("type") or "").strip().lower() in _SCRIPT_TYPES


def _may_build(script: Element) -> bool:
    source = script.attr("src")
    return script.attr("type") == "module" or bool(source and not _ANALYTICS.search(source.lower()))
