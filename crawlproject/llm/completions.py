"""A model's reply, and what it spent on thinking."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletion

# Some chat templates write the opening tag themselves, and a reply that is cut off lacks the closing one.
_THOUGHTS = re.compile(r"\A(?!\s*\{).*?</think>|\A\s*<think>.*", re.DOTALL)
# Fewer tokens than this that the text does not account for are the template's own.
_FEWEST_THINKING_TOKENS = 50


class Completion(NamedTuple):
    # Without the model's thoughts.
    text: str
    is_cut_off: bool = False
    refusal: str = ""
    # 0 where the server does not count them.
    prompt_tokens: int = 0
    # With those of the thoughts.
    completion_tokens: int = 0
    thinking_tokens: int = 0
    # The most tokens that the request allowed.
    room: int = 0


def completion_of(reply: ChatCompletion) -> Completion:
    """The client does not validate a reply, so any part may be missing."""
    choice, usage = reply.choices[0], reply.usage
    message = choice.message
    content = message.content or ""
    whole = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    text = _THOUGHTS.sub("", whole)
    thoughts = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None) or ""
    prompt_tokens, completion_tokens, total_tokens = (
        int(getattr(usage, f"{name}_tokens", None) or 0) for name in ("prompt", "completion", "total")
    )
    # Some servers count thoughts only in the total.
    completion_tokens = max(completion_tokens, total_tokens - prompt_tokens)
    counted = getattr(getattr(usage, "completion_tokens_details", None), "reasoning_tokens", None)
    shown = (len(str(thoughts)) + len(whole) - len(text)) // 3
    unexplained = completion_tokens - len(text.encode())
    thinking_tokens = int(counted or 0) or max(shown, unexplained if unexplained > _FEWEST_THINKING_TOKENS else 0)
    refusal = "the model declined to answer" if message.refusal or choice.finish_reason == "content_filter" else ""
    return Completion(
        text, choice.finish_reason == "length", refusal, prompt_tokens, completion_tokens, thinking_tokens
    )
