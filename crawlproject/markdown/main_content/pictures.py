"""Judge the pictures that stand apart from any text, by the verdicts on the text around them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from crawlproject.markdown.main_content.roles import BOILERPLATE, MAIN, MANUAL, SIDEBAR
from crawlproject.markdown.main_content.segments import Gap, Segments
from crawlproject.markdown.main_content.verdicts import Verdicts

_ENLARGEMENT = re.compile(r"^#|\.(?:jpe?g|png|gif|webp|avif|svg)\b", re.IGNORECASE)
_HOME_PAGE = re.compile(r"(?:https?://[^/]+)?[./]*+(?:index\.\w+)?")


def judge_pictures(segments: Segments, verdicts: Verdicts) -> Iterator[tuple[Gap, bool]]:
    """Each gap, and whether to keep it."""
    return ((gap, _is_content(gap, verdicts)) for gap in segments.gaps)


def _is_content(gap: Gap, verdicts: Verdicts) -> bool:
    role = verdicts.roles[gap.place]
    boilerplate = role & BOILERPLATE
    if boilerplate and not (boilerplate == SIDEBAR and gap.position in verdicts.core):
        return False
    if role & MANUAL:
        return True
    borders_content = True in verdicts.kept[max(0, gap.position - 1) : gap.position + 1]
    if not (borders_content or role & MAIN or gap.position in verdicts.core):
        return False
    link = gap.picture.closest("a[href]")
    target = link.attr("href") if link else None
    if target and not _ENLARGEMENT.search(target):
        # A teaser goes with the text beside it. A link to a home page is a logo.
        is_logo = _HOME_PAGE.fullmatch(target) and gap.position <= verdicts.core.start
        return borders_content and not is_logo
    return True
