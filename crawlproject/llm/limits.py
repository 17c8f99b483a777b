"""How much a model can read, and how much room it needs to write. No API says either, so replies have to show it."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass

from crawlproject.llm.completions import Completion
from crawlproject.records.language_models import ModelError

# What tokenizers split text into before they merge bytes, but with two characters for a word in scripts without spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\w\n]?[^\W\d_\u0e00-\u0eff\u3040-\u9fff]+|\d{1,3}|[^\w\s]+")
# No context is smaller than 1,024 tokens, so a count well under half of that shows no cut.
_FEWEST_TOKENS = 500
# A question of this size is always sent, so that one odd page cannot shut out all the others.
_SMALLEST_LIMIT = 500
# The size of a prompt that leaves room for a reply, as a part of the context's tokens.
_PROMPT_SHARE = 0.55
_SHRINK = 0.75
_THINKING_ROOM = 4096
_GROWTH = 4
_MOST_ROOM = 65_536
_LOOP_CHARACTERS = 600
_FEWEST_LOOPS = 4


def size_of(text: str) -> int:
    """A lower bound on the text's tokens. On web pages, SmolLM2's tokenizer mostly makes 1.1 to 1.5 times as many."""
    return len(_WORD.findall(text))


def runs_on(cut_off: Completion, answer_tokens: int) -> bool:
    """Whether more room is of no use: the answer ends in a loop, or has had the room of a second try already."""
    written = cut_off.completion_tokens - cut_off.thinking_tokens
    has_had_room = bool(cut_off.text.strip()) and written >= _GROWTH * answer_tokens
    return has_had_room or _ends_in_a_loop(cut_off.text)


def _ends_in_a_loop(text: str) -> bool:
    end = text[-_LOOP_CHARACTERS:]
    periods = range(1, _LOOP_CHARACTERS // _FEWEST_LOOPS + 1)
    return len(end) == _LOOP_CHARACTERS and any(end[period:] == end[:-period] for period in periods)


def small_context(tokens: int) -> str:
    return f"the model's context is about {tokens:,} tokens; with Ollama, raise OLLAMA_CONTEXT_LENGTH"


@dataclass(slots=True)
class Limits:
    """What one job has found out. 0 stands for what is not known."""

    # Of the largest question that is still sent, as `size_of` measures it.
    most_size: int = 0
    # Of a server that cuts a long prompt without saying so, as Ollama does: the `prompt_tokens` that it then reports.
    cut_tokens: int = 0
    # The most `prompt_tokens` that a whole prompt is known to have had.
    whole_tokens: int = 0
    # Added to each answer's room. None until a reply has shown whether the model thinks.
    extra_room: int | None = None

    @property
    def context(self) -> int:
        """Newer versions of Ollama cut a prompt to half the context, plus half of the 4 or 5 tokens that they keep."""
        kept = self.cut_tokens % 512
        return 2 * (self.cut_tokens - kept) if kept in (2, 3) else self.cut_tokens

    def check_fit(self, size: int) -> None:
        if self.most_size and size > self.most_size:
            raise self._too_long()

    def note_refusal(self, size: int) -> None:
        """A prompt of this size was too long."""
        limits = (size * _SHRINK, self.most_size, self.context * _PROMPT_SHARE)
        self.most_size = max(_SMALLEST_LIMIT, int(min(filter(None, limits))))

    def suspects_cut(self, size: int, completion: Completion) -> bool:
        """Whether the count is too low for the prompt, or is a round number as a context's size or its half is."""
        count = completion.prompt_tokens
        # A cut leaves half the context or more.
        if self.cut_tokens or count < _FEWEST_TOKENS or 2 * count <= self.whole_tokens:
            return False
        return count < 0.8 * size or any((count + 1) % step <= 4 for step in (500, 512))

    def note_probe(self, completion: Completion, probe_tokens: int) -> None:
        """The probe was over twice as long, so only a cut gives it the same count. 0 if it was turned away."""
        if not probe_tokens:
            self.whole_tokens = sys.maxsize
        elif abs(probe_tokens - completion.prompt_tokens) < 0.02 * probe_tokens:
            self.cut_tokens = max(probe_tokens, completion.prompt_tokens)
        else:
            self.whole_tokens = max(self.whole_tokens, probe_tokens)

    def check_whole(self, size: int, completion: Completion, earlier: Completion | None) -> None:
        """Raises `model_input_too_long` if a part of the prompt was dropped, at once or to make room for the reply."""
        count = completion.prompt_tokens
        # Of a conversation that does not fit, Ollama leaves out whole messages, and so the page.
        if earlier and 0 < count < earlier.prompt_tokens:
            raise self._too_long()
        if not self.cut_tokens:
            return
        if abs(count - self.cut_tokens) <= 4:
            self.note_refusal(size)
            raise self._too_long()
        if count + completion.completion_tokens > self.context:
            raise self._context_full(size, completion)

    def room_for(self, answer_tokens: int) -> int:
        return min(_MOST_ROOM, answer_tokens + (_THINKING_ROOM if self.extra_room is None else self.extra_room))

    def note_thinking(self, completion: Completion) -> None:
        """Room costs nothing until it is used, but a small model that repeats itself uses all that it gets."""
        if completion.thinking_tokens:
            self.extra_room = max(self.extra_room or 0, _THINKING_ROOM, 2 * completion.thinking_tokens)
        elif completion.text.strip():
            self.extra_room = self.extra_room or 0

    def note_answer(self, completion: Completion, answer_tokens: int) -> None:
        self.extra_room = max(self.extra_room or 0, completion.completion_tokens * 3 // 2 - answer_tokens)

    def more_room(self, cut_off: Completion) -> int:
        """For a second try. Later questions get it at once if the room went on thinking."""
        room = _GROWTH * cut_off.room
        if cut_off.thinking_tokens or not cut_off.text.strip():
            room = max(room, _GROWTH * _THINKING_ROOM)
            self.extra_room = min(_MOST_ROOM, max(self.extra_room or 0, room))
        return min(_MOST_ROOM, room)

    def lack_of_room(self, size: int, cut_off: Completion, wanted_room: int) -> ModelError | None:
        """If the reply ended short of the room that was wanted for it, only a shorter prompt can help."""
        is_short = 0 < cut_off.completion_tokens < 0.9 * wanted_room
        return self._context_full(size, cut_off) if is_short and cut_off.prompt_tokens >= _FEWEST_TOKENS else None

    def _context_full(self, size: int, completion: Completion) -> ModelError:
        # A reply that took nearly all of the context says little about the prompt.
        if 3 * completion.prompt_tokens > completion.completion_tokens:
            self.note_refusal(size)
        return self._too_long(self.context or completion.prompt_tokens + completion.completion_tokens)

    def _too_long(self, context: int = 0) -> ModelError:
        cause = "the question and its answer do not fit"
        context = context or self.context
        return ModelError(
            "model_input_too_long", f"{cause}: {small_context(context)}" if context else f"{cause} the model"
        )
