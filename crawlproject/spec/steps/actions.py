"""The steps of `actions`, checked and brought into one form. No message quotes a value or a script."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from crawlproject.records.fetching import Step
from crawlproject.spec.element_selectors import MAX_SELECTOR_LENGTH, checked_element_selector
from crawlproject.spec.steps.typed_steps import from_typed_step
from crawlproject.text.surrogates import SURROGATE

MAX_STEPS = 50
MAX_PAUSE_MS = 30_000
MAX_TEXT_LENGTH = 100_000
SCROLL_WORDS = ("top", "bottom", "up", "down")
PERCENTAGE = re.compile(r"(?:100|\d\d?)(?:\.\d+)?%")
# In `fill`: type where the cursor is.
FOCUS = ":focus"

_EXAMPLE = '[{"click": "#more"}, {"wait": ".results"}]'
_MAX_PIXELS = 10_000_000
_KEY = re.compile(r"(?:(?:Control|Shift|Alt|Meta)\+)*(?:[ -~]|F\d\d?|Key[A-Z]|Digit\d|Numpad\w+)")
_NAMED_KEYS = (
    *("Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown"),
    *("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Control", "Shift", "Alt", "Meta"),
)
_KEY_SPELLINGS = {name.lower(): name for name in _NAMED_KEYS} | {"ctrl": "Control", "esc": "Escape", "return": "Enter"}


def checked_steps(given: object) -> list[Step]:
    """From a list, one step, or the JSON of either. Raises ValueError, which names the step."""
    given = from_json(given, _EXAMPLE)
    if isinstance(given, Mapping):
        # A TOML file cannot be a list.
        given = given["actions"] if given.keys() == {"actions"} else [given]
    if not isinstance(given, list | tuple):
        raise ValueError(f"give a list of steps, such as {_EXAMPLE}")
    if len(given) > MAX_STEPS:
        raise ValueError(f"has {len(given):,} steps; the limit is {MAX_STEPS}")
    steps = []
    for number, entry in enumerate(given, 1):
        try:
            steps.append(_checked_step(entry))
        except ValueError as error:
            raise ValueError(f"step {number}: {error}") from None
    if (total := pause_ms(steps)) > MAX_PAUSE_MS:
        raise ValueError(f"the waits add up to {total:,} ms; the limit is {MAX_PAUSE_MS:,}")
    return steps


def from_json(given: object, example: str) -> object:
    if not isinstance(given, str):
        return given
    try:
        return json.loads(given)
    except (ValueError, RecursionError):
        raise ValueError(f"is not valid JSON; write it like {example}") from None


def kind_of(step: Step) -> str:
    return next(name for name in step if name in _KINDS)


def pause_ms(steps: list[Step]) -> int:
    return sum(step["wait"] for step in steps if isinstance(step.get("wait"), int))


def is_xpath(selector: str) -> bool:
    return selector.startswith(("/", "(", "./"))


def checked_text(value: object, name: str) -> str:
    if not isinstance(value, str):
        # YAML has read 1.50 or no as something else by now.
        raise ValueError(f"{name} should be a text; put it in quotes")
    if len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"{name} is over the limit of {MAX_TEXT_LENGTH:,} characters")
    if SURROGATE.search(value):
        raise ValueError(f"{name} is not UTF-8 text")
    return value


def _checked_step(entry: object) -> Step:
    if not isinstance(entry, Mapping):
        raise ValueError('should be an object, such as {"click": "#more"}')
    fields = from_typed_step(entry) if "type" in entry else dict(entry)
    kinds = [name for name in fields if name in _KINDS]
    if kinds[1:]:
        raise ValueError(f"has both {kinds[0]} and {kinds[1]}; make each a step of its own")
    if not kinds:
        problem = f"{str(next(iter(fields)))[:40]!r} is not a step" if fields else "is empty"
        raise ValueError(f"{problem}; the steps are {', '.join(_KINDS)}")
    [kind], is_optional = kinds, fields.pop("optional", False)
    if not isinstance(is_optional, bool):
        raise ValueError("optional should be true or false")
    try:
        step = _KINDS[kind](fields)
    except ValueError as error:
        raise ValueError(f"{kind}: {error}") from None
    if unknown := [name for name in fields if name not in step]:
        raise ValueError(f"{kind} takes no {str(unknown[0])[:40]!r}")
    return step | ({"optional": True} if is_optional else {})


def _selector(given: object) -> str:
    if given is None:
        raise ValueError("the selector is missing; in YAML, put one that starts with # in quotes")
    if not isinstance(given, str):
        raise ValueError("the selector should be a text, such as '#more'")
    if not is_xpath(given := given.strip()) or len(given) > MAX_SELECTOR_LENGTH:
        return checked_element_selector(given)
    from lxml import etree

    try:
        etree.XPath(given)
    except (etree.XPathError, ValueError):
        raise ValueError(f"{given[:200]!r} is not valid XPath") from None
    return given


def _selector_and_value(fields: Step, kind: str) -> tuple[str, Any]:
    target = fields[kind]
    if isinstance(target, list | tuple) and len(target) == 2 and "value" not in fields:
        target, value = target
    elif isinstance(target, Mapping | list | tuple) or (value := fields.get("value")) is None:
        raise ValueError(f'give a selector and a value, as in {{"{kind}": "#field", "value": "text"}}')
    return _selector(target), str(value) if type(value) is int else value


def _place(fields: Step) -> Step:
    return {"in": _selector(fields["in"])} if "in" in fields else {}


def _whole_number(given: object) -> int | None:
    is_number = type(given) is int or (isinstance(given, float) and given.is_integer())
    is_digits = isinstance(given, str) and re.fullmatch(r"\s*-?[0-9]{1,12}\s*", given)
    return int(given) if isinstance(given, int | float | str) and (is_number or is_digits) else None


def _click(fields: Step) -> Step:
    return {"click": _selector(fields["click"])}


def _fill(fields: Step) -> Step:
    selector, value = _selector_and_value(fields, "fill")
    return {"fill": selector, "value": value if isinstance(value, bool) else checked_text(value, "value")}


def _select(fields: Step) -> Step:
    selector, value = _selector_and_value(fields, "select")
    return {"select": selector, "value": checked_text(value, "value")}


def _press(fields: Step) -> Step:
    names = [_KEY_SPELLINGS.get(name.lower(), name) for name in str(fields["press"]).split("+")]
    key = "+".join(names)
    if not _KEY.fullmatch("+".join([*names[:-1], "a"]) if names[-1] in _NAMED_KEYS else key):
        raise ValueError("names no key; give one such as Enter, ArrowDown, a or Control+a, and type text with fill")
    return {"press": key, **_place(fields)}


def _scroll(fields: Step) -> Step:
    given = fields["scroll"]
    if (pixels := _whole_number(given)) is not None and abs(pixels) <= _MAX_PIXELS:
        return {"scroll": pixels, **_place(fields)}
    if isinstance(given, str) and (given in SCROLL_WORDS or PERCENTAGE.fullmatch(given)):
        return {"scroll": given, **_place(fields)}
    if _is_amount(given):
        raise ValueError(f"give whole pixels, a percentage such as 80%, a selector, or {', '.join(SCROLL_WORDS)}")
    return {"scroll": _selector(given)}


def _wait(fields: Step) -> Step:
    given = fields["wait"]
    if (milliseconds := _whole_number(given)) is not None and milliseconds >= 0:
        return {"wait": milliseconds}
    if _is_amount(given):
        raise ValueError("give whole milliseconds, such as 1500, or a selector")
    return {"wait": _selector(given)}


def _is_amount(given: object) -> bool:
    return isinstance(given, int | float) or (isinstance(given, str) and re.match(r"\s*-?\d", given) is not None)


def _script(fields: Step) -> Step:
    if not (source := checked_text(fields["script"], "the script")).strip():
        raise ValueError("the script is empty")
    return {"script": source}


_KINDS: dict[str, Callable[[Step], Step]] = {
    "click": _click,
    "fill": _fill,
    "press": _press,
    "select": _select,
    "scroll": _scroll,
    "wait": _wait,
    "script": _script,
}
