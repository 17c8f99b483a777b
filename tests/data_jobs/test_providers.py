"""Stand-ins that behave as Ollama, OpenAI, OpenRouter, vLLM, LM Studio and Anthropic do."""

import json
import re
from functools import partial
from types import SimpleNamespace

import pytest

import crawlproject
from crawlproject.llm.client import Question
from crawlproject.llm.transport import RETRY_SECONDS
from crawlproject.records.language_models import ModelError
from tests.data_jobs.scripted import SCHEMA, Raw, completion, read_ware, shop, ware, ware_page
from tests.data_jobs.test_client import QUESTION, client, failure
from tests.data_jobs.test_jobs import GIST, WARES, rows_of

TEXTS = {
    "English": "Line {} of the small print is about delivery.",
    "Russian": "Line {} мелким шрифтом касается доставки товаров.",
    "Chinese": "Line {} 的小字部分说明了商品的配送方式和退货条件。",
}


def long_page(number, lines=700, text=TEXTS["English"]):
    return ware_page(number).replace("<div", "".join(f"<p>{text.format(n)}</p>" for n in range(lines)) + "<div")


def tokens_of(request):
    return sum(len(message["content"].encode()) // 4 + 4 for message in request["messages"])


def error(message, status=400, **more):
    return Raw({"error": {"message": message, **more}}, status)


class Ollama:
    """Drops the front of a long prompt, and reports the tokens that are left. `whole` has the other requests."""

    def __init__(self, context=4096, halves=False, thinking=0):
        self.context, self.thinking = context, thinking
        self.left = context - (context - 4) // 2 if halves else context
        self.whole = []

    def __call__(self, request):
        if (count := tokens_of(request)) >= self.context:
            return completion({"data": {"alpha": None, "beta": None, "gist": None}}, usage=(self.left, 16))
        thoughts = {"reasoning": "hm " * self.thinking}
        if (room := min(request["max_tokens"], self.context - count)) < self.thinking + 30:
            return completion("", "length", (count, room), **thoughts)
        self.whole.append(request)
        return completion(read_ware(request), usage=(count, self.thinking + 30), **thoughts)


@pytest.mark.parametrize(
    ("ollama", "language"),
    [
        (Ollama(), "English"),
        (Ollama(halves=True), "English"),
        (Ollama(2048), "Russian"),
        (Ollama(halves=True), "Chinese"),
        (Ollama(5000), "English"),
        (Ollama(3333), "English"),
        (Ollama(thinking=1400), "English"),
    ],
)
def test_pieces_are_fitted_to_a_context_that_cuts_silently(model, ollama, language):
    endpoint = model(ollama)
    result = crawlproject.extract(long_page(3, text=TEXTS[language]), SCHEMA)
    assert (result.data, result.extraction_error) == (ware(3), None)
    read = "".join(request.material for request in ollama.whole)
    assert re.findall(r"Line (\d+)", read) == [str(n) for n in range(700)]
    assert len(endpoint.requests) - len(ollama.whole) <= 4


def test_a_whole_prompt_with_a_round_count_costs_one_probe_and_is_not_split(model):
    endpoint = model(lambda request: completion({"a": 1}, usage=(len(request.material) // 4, 10)))
    asked = client(endpoint)
    assert [asked.ask(Question("Rules", "x" * 4 * tokens)) for tokens in (2048, 2048, 1000, 9100)] == [{"a": 1}] * 4
    assert len(endpoint.requests) == 5


def test_a_cut_to_half_is_noticed_after_a_whole_prompt_that_nearly_filled_the_context(model):
    def halving(request):
        count = len(request.material) // 4
        return completion({"a": 1}, usage=(count if count < 4096 else 2050, 10))

    asked = client(model(halving))
    assert asked.ask(Question("Rules", "x" * 4 * 2000)) == {"a": 1}
    with pytest.raises(ModelError, match="about 4,096 tokens"):
        asked.ask(Question("Rules", "x" * 4 * 4700))


def test_a_second_try_from_which_the_page_was_dropped_is_not_believed(model):
    endpoint = model([completion("Hello", usage=(3900, 300)), completion({"a": None}, usage=(420, 5))])
    assert failure(client(endpoint)).code == "model_input_too_long"


def test_a_context_too_small_for_any_question_fails_the_page_and_names_the_fix(model):
    model(Ollama(1024))
    schema = {f"field_number_{n}_of_the_schema": "string" for n in range(90)}
    problem = crawlproject.extract(ware_page(1), schema).extraction_error
    assert problem["code"] == "model_input_too_long"
    assert problem["detail"].endswith("about 1,024 tokens; with Ollama, raise OLLAMA_CONTEXT_LENGTH")


def test_a_resumed_job_knows_the_context_and_pays_for_no_piece_twice(serve, product, model):
    ollama = Ollama()
    site, endpoint = serve(shop(6, partial(long_page, lines=400))), model(ollama)
    crawled = product.crawl(site.url(), max_model_calls=16, **GIST, **WARES)
    assert "extraction_error" in crawled.rows[-1]
    assert "smaller pieces, which takes more calls: the model's context is about 4,096 tokens" in crawled.stderr
    wasted = len(endpoint.requests) - len(ollama.whole)
    rows = rows_of(product.run("resume", "last", "--max-model-calls", "200"))
    assert [(row["data"]["alpha"], row["missing"]) for row in rows] == [(ware(n)["alpha"], []) for n in range(6)]
    assert len(endpoint.requests) - len(ollama.whole) == wasted
    assert len({json.dumps(request["messages"]) for request in ollama.whole}) == len(ollama.whole)


def reasoning_model(thinking, is_refused):
    def reply(request):
        if "max_tokens" in request:
            return error("Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if (room := request["max_completion_tokens"]) >= thinking + 10:
            return completion({"a": 1}, usage=(100, thinking + 10))
        if is_refused:
            return error("Could not finish the message because max_tokens or model output limit was reached.")
        return completion("", "length", (100, room))

    return reply


@pytest.mark.parametrize("is_refused", [False, True])
@pytest.mark.parametrize(("thinking", "wasted"), [(1400, 0), (3000, 0), (9000, 1)])
def test_a_model_that_thinks_gets_the_room_for_it(model, thinking, wasted, is_refused):
    asked = client(model(reasoning_model(thinking, is_refused)))
    assert [asked.ask(QUESTION) for _ in range(4)] == [{"a": 1}] * 4
    assert asked.usage.calls == 4 + wasted


def test_a_model_that_repeats_itself_loses_the_room_to_think_and_gets_no_more(model):
    def endless(request):
        return completion('{"a": "' + "na " * request["max_tokens"], "length", (600, request["max_tokens"]))

    endpoint = model(endless)
    asked = client(endpoint)
    assert [failure(asked).code, failure(asked).code] == ["model_cut_off"] * 2
    assert [request["max_tokens"] for request in endpoint.requests] == [4146, 50, 200]


def test_a_loop_that_fills_the_context_is_not_blamed_on_the_context(model):
    endpoint = model(lambda request: completion('{"a": "' + "0" * 2870, "length", (1226, 2870)))
    asked = client(endpoint)
    with pytest.raises(ModelError, match="did not end"):
        asked.ask(Question("Copy.", "word " * 1000, max_tokens=800))
    assert (len(endpoint.requests), asked.limits.most_size) == (1, 0)


def test_a_plan_that_is_cut_off_is_an_error_and_not_replaced_by_an_open_question(model):
    model(lambda request: completion("", "length") if request.is_plan else {"data": {"answer": "Weaver B1"}})
    assert crawlproject.extract(ware_page(1), prompt="The weaver").extraction_error["code"] == "model_cut_off"


def test_a_plan_that_an_earlier_release_stored_is_not_asked_for_again(model):
    endpoint = model([{"a": 1}, {"a": 2}])
    stored = {}
    cache = SimpleNamespace(
        recall=stored.get,
        record=lambda key, answer, cost: stored.update({key: answer}),
        findings=lambda server: None,
        save_findings=lambda server, findings: None,
    )
    assert client(endpoint, cache=cache).ask(QUESTION._replace(schema=None)) == {"a": 1}
    assert client(endpoint, cache=cache).ask(QUESTION) == {"a": 1}


def test_a_reached_output_limit_fails_only_its_question(model):
    endpoint = model(reasoning_model(10**6, is_refused=True))
    asked = client(endpoint)
    assert [failure(asked).code for _ in range(4)] == ["model_cut_off"] * 4
    endpoint.script = [{"a": 1}]
    assert asked.ask(QUESTION) == {"a": 1}


@pytest.mark.parametrize(
    ("refusal", "is_remembered"),
    [
        (error("max_tokens is too large: 4146. This model supports at most 4096 completion tokens."), True),
        (error("max_tokens: 4146 > 4096, which is the maximum allowed number of output tokens"), True),
        (error("This model's maximum context length is 4096 tokens. You requested 4146 in the completion."), False),
        (error("'max_tokens' or 'max_completion_tokens' is too large. The maximum context length is 4096"), False),
        (error("This request requires more credits, or fewer max_tokens. You can only afford 4000.", 402), False),
    ],
)
def test_room_that_a_server_cannot_give_is_not_insisted_on(model, refusal, is_remembered):
    endpoint = model(lambda request: refusal if request["max_tokens"] > 4000 else completion({"a": 1}, usage=(9, 900)))
    asked = client(endpoint)
    assert asked.ask(QUESTION) == asked.ask(QUESTION) == {"a": 1}
    assert (asked.usage.calls, len(endpoint.requests)) == (2, 3 if is_remembered else 4)


FLAGGED = {"reasons": ["violence"], "flagged_input": "the page's text", "provider_name": "OpenAI"}
UPSTREAM = {"provider_name": "Acme", "raw": json.dumps({"error": {"message": "No GPUs"}})}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (error("Input was flagged", 403, metadata=FLAGGED), "refused: HTTP 403: Input was flagged (OpenAI: violence)"),
        (error("Not available in your region", 403), "rejected: HTTP 403: Not available in your region"),
        (error("Insufficient credits", 200, code=402), "rejected: HTTP 402: Insufficient credits"),
        (error("Upstream", 200, code=502, metadata=UPSTREAM), "unreachable: HTTP 502: Upstream (Acme: No GPUs)"),
        (error("Slow down", 200, code=429), "rate_limited: HTTP 429: Slow down"),
        (error("Over the context length", 200, code=400), "input_too_long: HTTP 400: Over the context length"),
        (
            Raw({"choices": [{"message": {"content": "{}"}, "error": {"code": 502, "message": "Disconnected"}}]}),
            "unreachable: HTTP 502: Disconnected",
        ),
    ],
)
def test_a_gateways_error_is_shown_in_its_own_words_and_no_setting_is_blamed(model, monkeypatch, reply, expected):
    monkeypatch.setitem(RETRY_SECONDS, "busy", 0)
    assert str(failure(client(model([reply])))) == f"model_{expected}"


def test_flagged_pages_do_not_switch_the_model_off(model):
    asked = client(model([error("Input was flagged", 403, metadata=FLAGGED)] * 4 + [{"a": 1}]))
    assert [failure(asked).code for _ in range(4)] == ["model_refused"] * 4
    assert asked.ask(QUESTION) == {"a": 1}


def lm_studio(response_format):
    return response_format["type"] == "json_object" and "'response_format.type' must be 'json_schema' or 'text'"


def anthropic(response_format):
    if response_format["type"] != "json_schema":
        return "response_format.type: Input should be 'json_schema'"
    if not response_format["json_schema"].get("strict"):
        return "response_format.json_schema.strict: Field required"
    return "minimum" in json.dumps(response_format) and "response_format: 'minimum' is not supported"


@pytest.mark.parametrize("objection_to", [lm_studio, anthropic])
def test_a_refused_format_leaves_the_other_questions_their_strict_schema(model, objection_to):
    def reply(request):
        objection = "response_format" in request and objection_to(request["response_format"])
        return error(objection) if objection else {"a": 1}

    endpoint = model(reply)
    asked = client(endpoint)
    closed = {"type": "object", "properties": {"a": {"type": "integer", "minimum": 0}}}
    for schema in (None, {"type": "object"}, closed):
        assert asked.ask(QUESTION._replace(schema=schema)) == {"a": 1}
    strict = {"properties": {"a": {"type": "integer"}}, "required": ["a"], "additionalProperties": False}
    sent = endpoint.requests[-1]["response_format"]["json_schema"]
    assert sent == {"name": "answer", "strict": True, "schema": {"type": "object", **strict}}
    before = len(endpoint.requests)
    asked.ask(QUESTION._replace(schema=None))
    assert len(endpoint.requests) == before + 1


def test_the_questions_about_a_page_are_strict(model):
    endpoint = model(read_ware)
    crawlproject.extract(ware_page(1), SCHEMA | {"gist": "string", "parts": [{"name": "string"}]}, prompt="All")
    formats = [request["response_format"] for request in endpoint.requests if not request.is_plan]
    assert [each["json_schema"]["strict"] for each in formats] == [True, True]
