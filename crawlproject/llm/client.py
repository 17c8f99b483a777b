"""Ask any OpenAI-compatible endpoint for a JSON object.

The endpoint is the operator's own setting and never comes from a job or a page, so the address policy does not apply.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import re
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import orjson

from crawlproject.llm.completions import Completion
from crawlproject.llm.failures import RequestFailure
from crawlproject.llm.limits import Limits, runs_on, size_of
from crawlproject.llm.options import Capabilities
from crawlproject.records.language_models import DEFAULT_MAX_CALLS, ModelEndpoint, ModelError, ModelUsage

if TYPE_CHECKING:
    from crawlproject.llm.transport import ModelTransport

Answer = dict[str, Any]
Messages = list[dict[str, str]]

_TRIES = 2
# After this many questions in a row that the server did not take, the others are not sent.
_MOST_OUTAGES = 3
# But one is sent this often, in seconds, if the server was only away.
RECOVERY_CHECK_SECONDS = 30.0
_MAY_RECOVER = ("model_rate_limited", "model_unreachable")
_PROBE_TOKENS = 16
_UNFINISHED = re.compile(r'\A\s*(?:\Z|\{)|\{\s*"')
_REFUSAL = re.compile(r"\W*(?:I'?m sorry|I am sorry|sorry|I (?:can ?not|can['’]t|won['’]t|am unable))", re.IGNORECASE)
_SECOND_CHANCE = "Your reply could not be used: {problem}. Reply again, with the JSON object alone."


class Question(NamedTuple):
    """A request for one JSON object. `rules` is trusted text; whatever comes from a page belongs in `material`."""

    rules: str
    material: str
    # Sent to servers that can enforce it. The answer is not validated against it: that is what `check` is for.
    schema: dict[str, Any] | None = None
    # For the answer alone. Room to think is added.
    max_tokens: int = 1500
    # Raises ValueError for an answer that cannot be used; the model is told why and gets one more try.
    check: Callable[[Answer], None] | None = None


class AnswerCache(Protocol):
    """Stores the answers that a job has paid for. It is used only on the thread that asks."""

    def recall(self, question_hash: str) -> Answer | ModelError | None: ...

    def record(self, question_hash: str, outcome: Answer | ModelError, cost: ModelUsage) -> None: ...

    def findings(self, server: str) -> dict[str, Any] | None:
        """What the job last knew of this server's limits and options."""

    def save_findings(self, server: str, findings: dict[str, Any]) -> None: ...


class LanguageModel:
    """Asks one job's questions, within its cap on calls, and caches the answers. Asking raises ModelError."""

    def __init__(
        self,
        endpoint: ModelEndpoint,
        max_calls: int = DEFAULT_MAX_CALLS,
        usage: ModelUsage | None = None,
        cache: AnswerCache | None = None,
    ) -> None:
        self.usage = usage or ModelUsage()
        self.piece_size = endpoint.piece_size
        self._endpoint = endpoint
        self._max_calls = max_calls
        self._cache = cache
        self._server = _hash_of(endpoint.url, endpoint.model)
        findings = (cache and cache.findings(self._server)) or {}
        self.limits = Limits(**findings.get("limits", {}))
        self._capabilities = Capabilities(**findings.get("capabilities", {}))
        self._saved_findings = self._findings()
        self._calls_begun = self.usage.calls
        self._outages = 0
        self._fatal_error: ModelError | None = None
        self._last_sent = 0.0
        self._halted, self._closed = threading.Event(), threading.Event()
        self._lock = threading.Lock()

    def ask(self, question: Question) -> Answer:
        if (known := self._recall(question)) is not None:
            return known
        cost = ModelUsage()
        return self._settle(question, self._converse(question, cost), cost)

    async def aask(self, question: Question) -> Answer:
        if (known := self._recall(question)) is not None:
            return known
        cost = ModelUsage()
        return self._settle(question, await asyncio.to_thread(self._converse, question, cost), cost)

    def halt(self) -> None:
        """Start no more calls. Answers that the cache has are still given."""
        self._halted.set()

    def close(self) -> None:
        """Break off the calls under way too."""
        self.halt()
        self._closed.set()

    @cached_property
    def _transport(self) -> ModelTransport:
        # OpenAI's client takes half a second to load, which a job whose answers are all stored need not spend.
        from crawlproject.llm.transport import ModelTransport

        return ModelTransport(self._endpoint, self._halted, self._closed)

    def _hash(self, question: Question) -> str:
        return _hash_of(self._endpoint.model, question.rules, question.material, question.schema)

    def _findings(self) -> dict[str, Any]:
        return {"limits": asdict(self.limits), "capabilities": self._capabilities._asdict()}

    def _recall(self, question: Question) -> Answer | None:
        if self._cache is None:
            return None
        known = self._cache.recall(self._hash(question))
        if known is None:
            # An earlier release asked for a job's plan without a schema, and the job's rows follow that plan.
            known = self._cache.recall(self._hash(question._replace(schema=None)))
        if isinstance(known, ModelError):
            raise known
        return known

    def _settle(self, question: Question, outcome: Answer | ModelError, cost: ModelUsage) -> Answer:
        with self._lock:
            self.usage.add(cost)
        # Also a failure that cost nothing, so that a resumed job splits its pages into the same pieces.
        if self._cache and (cost.calls or not (isinstance(outcome, ModelError) and outcome.is_lasting)):
            self._cache.record(self._hash(question), outcome, cost)
            if (findings := self._findings()) != self._saved_findings:
                self._cache.save_findings(self._server, findings)
                self._saved_findings = findings
        if isinstance(outcome, ModelError):
            raise outcome
        return outcome

    def _converse(self, question: Question, cost: ModelUsage) -> Answer | ModelError:
        messages = [{"role": "system", "content": question.rules}, {"role": "user", "content": question.material}]
        room, earlier = self.limits.room_for(question.max_tokens), None
        for _ in range(_TRIES):
            try:
                completion = self._complete_whole(messages, question, room, earlier, cost)
            except ModelError as error:
                return error
            if completion.refusal:
                return ModelError("model_refused", completion.refusal)
            self.limits.note_thinking(completion)
            text = completion.text
            answer = _object_in(text)
            problem = "it is not a JSON object" if answer is None else _problem_with(answer, question.check)
            if answer is not None and not problem:
                self.limits.note_answer(completion, question.max_tokens)
                return answer
            # More room would only let prose, or whatever follows a whole object, run on for longer.
            if completion.is_cut_off and answer is None and _UNFINISHED.search(text):
                tokens = completion.completion_tokens or completion.room
                failure = ModelError("model_cut_off", f"the reply did not end within {tokens:,} tokens")
                if runs_on(completion, question.max_tokens):
                    return failure
                if too_long := self.limits.lack_of_room(_size(messages), completion, room):
                    return too_long
                room = self.limits.more_room(completion)
            elif _REFUSAL.match(text):
                return ModelError("model_refused", "the model declined to answer")
            else:
                failure, earlier = ModelError("model_invalid_reply", problem[:300]), completion
                messages.append({"role": "assistant", "content": text[:2000] or "(nothing)"})
                messages.append({"role": "user", "content": _SECOND_CHANCE.format(problem=failure.detail)})
        return failure

    def _complete_whole(
        self, messages: Messages, question: Question, room: int, earlier: Completion | None, cost: ModelUsage
    ) -> Completion:
        """Raises `model_input_too_long` unless the model saw all of the messages. `earlier` had the first two."""
        limits, size = self.limits, _size(messages)
        if earlier is None:
            limits.check_fit(size)
        try:
            completion = self._call(messages, question.schema, room, cost)
        except ModelError as error:
            if error.code == "model_input_too_long" and earlier is None:
                limits.note_refusal(size)
            raise
        if limits.suspects_cut(size, completion):
            longer = [messages[0], {"role": "user", "content": f"{question.rules}\n{question.material}\n" * 2}]
            try:
                probe = self._call(longer, question.schema, _PROBE_TOKENS, cost).prompt_tokens
            except ModelError as error:
                if error.is_lasting:
                    raise
                probe = 0
            limits.note_probe(completion, probe)
        limits.check_whole(size, completion, earlier)
        return completion

    def _call(self, messages: Messages, schema: dict[str, Any] | None, room: int, cost: ModelUsage) -> Completion:
        with self._lock:
            self._check_may_call()
            self._calls_begun += 1
            self._last_sent = time.monotonic()
            transport = self._transport
        try:
            completion = self._negotiate(transport, messages, schema, room)
        except ModelError as error:
            with self._lock:
                self._calls_begun -= 1
                self._outages += error.is_lasting
                if error.is_lasting and self._outages >= _MOST_OUTAGES:
                    self._fatal_error = error
            raise ModelError(error.code, error.detail) from None
        self._outages, self._fatal_error = 0, None
        cost.add(ModelUsage(1, completion.prompt_tokens, completion.completion_tokens))
        return completion

    def _check_may_call(self) -> None:
        if self._halted.is_set():
            raise ModelError("model_stopped", "the job was stopped")
        if error := self._fatal_error:
            is_due = time.monotonic() - self._last_sent >= RECOVERY_CHECK_SECONDS
            if not (is_due and error.code in _MAY_RECOVER):
                raise ModelError(error.code, error.detail)
        if self._calls_begun >= self._max_calls:
            raise ModelError("model_call_cap", f"all {self._max_calls} calls are used")

    def _negotiate(
        self, transport: ModelTransport, messages: Messages, schema: dict[str, Any] | None, room: int
    ) -> Completion:
        """Give up each option that the server complains of, and remember the ones that it then takes."""
        capabilities = known = self._capabilities
        while True:
            room = min(room, capabilities.most_tokens or room)
            try:
                completion = transport.complete(messages, capabilities.options(schema, room))
                break
            except RequestFailure as failure:
                if failure.code == "model_cut_off":
                    # OpenAI's answer where thinking took all the room. It is charged for.
                    completion = Completion("", is_cut_off=True, completion_tokens=room, thinking_tokens=room)
                    break
                if (plainer := capabilities.without_cause_of(failure.complaint, schema, room)) is None:
                    raise
                capabilities, room = plainer
        if capabilities != known:
            self._capabilities = capabilities
        return completion._replace(room=room)


def _hash_of(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()


def _size(messages: Messages) -> int:
    return sum(size_of(message["content"]) for message in messages)


def _object_in(text: str) -> Answer | None:
    """Models that cannot be held to JSON wrap it in fences or polite sentences, or ramble on after it."""
    try:
        # Through orjson, which refuses what could not be stored.
        answer: Answer = orjson.loads(orjson.dumps(json.JSONDecoder().raw_decode(text, text.index("{"))[0]))
    except (ValueError, TypeError, RecursionError):
        return None
    return answer


def _problem_with(answer: Answer, check: Callable[[Answer], None] | None) -> str:
    try:
        if check is not None:
            check(answer)
    except ValueError as problem:
        return str(problem) or "it is not what was asked for"
    return ""
