"""Whether an icon's class, file name or label says tick or cross."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache


class Sign(Enum):
    TICK = "✓"
    CROSS = "✗"
    # It may also close or delete something, so it is a mark only in a table that has ticks.
    LIKELY_CROSS = "likely ✗"

    @property
    def mark(self) -> str:
        return self.value[-1]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _signs(ticks: str, crosses: str, likely_crosses: str, separator: str | None = None) -> dict[str, Sign]:
    groups = {Sign.TICK: ticks, Sign.CROSS: crosses, Sign.LIKELY_CROSS: likely_crosses}
    return {word.strip(): sign for sign, words in groups.items() for word in words.split(separator)}


_SIGN_WORDS = _signs(
    "check checkmark tick tickmark ticked checked yes ok done true included supported available haken",
    "crossmark excluded unsupported unavailable",
    "cross xmark times x close clear cancel remove dismiss no false unchecked uncheck kreuz",
)
_EMOJI_FILES = _signs("2705 2713 2714 2611", "274c 274e 2717 2718", "2715 2716")
# Alone, these are an axis, and a clearfix or a spacer.
_NEED_ICON_WORD = ("x", "clear")
# Before any other word, "no" says that something is absent: "no-image".
_AFTER_NO = _words("icon ico alt mark sign symbol small red gray grey")
_ICON_WORDS = _words(
    "icon icons ico icn svg symbol mark sign glyph emoji fa fas far fal fad bi mdi ti ri ph bx bxs la las uil pi tabler"
    " lucide feather octicon glyphicon dashicons icofont ion ionicons hero heroicon heroicons anticon zmdi material"
    " symbols iconify fontawesome twemoji circle square heavy"
)
# These may stand beside the word that matters. Any other makes it another thing: "calendar-check", "check-shirt".
_NEUTRAL_WORDS = _ICON_WORDS | _words(
    "circled round rounded box checkbox ballot button badge fill filled solid outline outlined line bold thick thin"
    " light regular sharp duotone alt alternate simple small medium large big mini min tiny sm md lg xl px green red"
    " blue black white dark orange purple gray grey success danger is has status state value feature features plan"
    " plans price pricing compare comparison table cell spec specs support img image multiplication negative squared"
    " ios copy new"
)
_LABELS = _signs(
    "yes,true,included,available,supported,checked,ja,oui,sí,sim,sì,да,tak,はい,是,inklusive,enthalten,inclus,incluido,"
    "✓,✔,✅,☑,🗸",
    "no,false,not included,not available,unavailable,not supported,unsupported,excluded,nein,non,não,nee,нет,nie,"
    "いいえ,否,nicht enthalten,non inclus,no incluido,✗,✘,❌,❎,☒",
    "×,✕,✖",
    separator=",",
)
_PHRASE = re.compile(r"(?:feature (?:is )?)?((?:not |un)?(?:included|available|supported))(?: (?:in|on|with) .+)?")
_QUALIFIED = re.compile(r"\b(?:only|not|except|some|beta|add-?on|extra|request|limit\w*)\b")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
# Sizes, and the hashes that builders and asset hosts add.
_NOISE = re.compile(r"(?<![a-z\d])(?:\d+x\d+|\dx|(?=[a-z]*\d)[a-f\d]{6,})(?![a-z\d])", re.IGNORECASE)
_LONGEST_NAME = 200
_LONGEST_NAMESPACE = 3
_NOT_NAMESPACES = _words("no non not un col row td th gap add off key cal")


@lru_cache(maxsize=4096)
def sign_in_name(name: str) -> Sign | None:
    """For one class, file name or id, such as `fa-circle-check`, `Plans_tickIcon__3xk9a` or `green-tick@2x`."""
    if len(name) > _LONGEST_NAME:
        return None
    # In BEM and CSS modules, what comes first names the component.
    if module := re.fullmatch(r"[A-Za-z-]+_([A-Za-z][\w-]*?)__[\w-]{5}", name):
        name = module[1]
    name = re.split(r"__|--(?=\w+$)", name)[-1]
    words = [word.lower() for word in _WORD.findall(_NOISE.sub(" ", name).replace("_", " "))]
    is_negated = "not" in words
    telling = [word for word in words if word not in _NEUTRAL_WORDS and word != "not"]
    if len(telling) == 2 and telling[0] == words[0] and _opens_with_namespace(words) and telling[1] != "x":
        del telling[0]
    if len(telling) != 1 or (telling[0] in _NEED_ICON_WORD and _ICON_WORDS.isdisjoint(words) and words != ["x"]):
        return None
    if telling == ["no"] and not _AFTER_NO.issuperset(words[words.index("no") + 1 :]):
        return None
    if is_negated:
        return Sign.CROSS if telling[0] in ("included", "available", "supported") else None
    return _SIGN_WORDS.get(telling[0])


def signs_in_classes(classes: str | None) -> set[Sign]:
    names = (classes or "").split()
    if not all(name in _NEUTRAL_WORDS or name in ("true", "false") for name in names):
        # A template such as `${isLast && "rounded"}` leaves these among the others.
        names = [name for name in names if name not in ("true", "false")]
    return {sign for sign in map(sign_in_name, names) if sign}


def _opens_with_namespace(words: list[str]) -> bool:
    """A few letters, or any word before "icon", as in `elementor-icon-check`."""
    word, after, *_ = words
    return (len(word) <= _LONGEST_NAMESPACE or after == "icon") and word not in (*_NOT_NAMESPACES, *_SIGN_WORDS)


def answer_in_label(label: str) -> Sign | None:
    """For words that give the cell's answer, such as "Yes" or "Not included in Basic"."""
    label = " ".join(label[:_LONGEST_NAME].lower().split()).strip(".:()\ufe0f")
    if (phrase := _PHRASE.fullmatch(label)) and not _QUALIFIED.search(label, phrase.end(1)):
        label = phrase[1]
    return _LABELS.get(label)


def sign_in_file_name(address: str) -> Sign | None:
    name = re.split(r"[?#]", address[: 10 * _LONGEST_NAME], maxsplit=1)[0].rpartition("/")[2]
    name = name.partition(".")[0].replace("%20", " ")
    if "emoji" in address and (sign := _EMOJI_FILES.get(name.lower().removeprefix("emoji_u").removesuffix("-fe0f"))):
        return sign
    # Alone, this is the logo of a social network.
    return None if name.lower() == "x" else sign_in_name(name)
