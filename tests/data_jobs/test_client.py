import asyncio
import threading
import time
from types import SimpleNamespace

import pytest

from crawlproject.llm import client as client_module
from crawlproject.llm.client import LanguageModel, Question
from crawlproject.llm.transport import RETRY_SECONDS
from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.language_models import ModelEndpoint, ModelError, ModelUsage
from tests.data_jobs.scripted import KEY, Raw, completion

QUESTION = Question("Reply in JSON.", "text", {"type": "object"}, max_tokens=50)
NOW = {"Retry-After": "0.001"}


def client(endpoint, **options):
    return LanguageModel(ModelEndpoint.from_settings(endpoint.environment), **options)


def failure(language_model):
    with pytest.raises(ModelError) as caught:
        language_model.ask(QUESTION)
    return caught.value


def test_answers_sync_and_async_and_counts_tokens(model):
    endpoint = model([{"a": 1}])
    asked = client(endpoint)
    assert asked.ask(QUESTION) == asyncio.run(asked.aask(QUESTION)) == {"a": 1}
    assert asked.usage == ModelUsage(2, 200, 20)
    assert [headers["authorization"] for headers in endpoint.headers] == [f"Bearer {KEY}"] * 2


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"a": 1}\n```',
        '<think>{"a": 2}?</think>Here it is: {"a": 1}.',
        completion('{"a": 1} Or {"a": 2} or {"a', "length"),
    ],
)
def test_finds_the_object_in_a_wordy_reply(model, text):
    assert client(model([text])).ask(QUESTION) == {"a": 1}


def test_waits_out_a_rate_limit_which_is_no_call(model):
    asked = client(model([Raw("slow down", 429, {"Retry-After": "0.3"}), Raw("oops", 503, NOW), {"a": 1}]), max_calls=1)
    started = time.monotonic()
    assert asked.ask(QUESTION) == {"a": 1}
    assert time.monotonic() - started >= 0.3
    assert asked.usage.calls == 1


def test_a_cut_off_reply_is_asked_for_again_with_more_room(model):
    endpoint = model([{"a": 1}, completion('{"a": "lo', "length"), {"a": "long"}])
    asked = client(endpoint)
    assert [asked.ask(QUESTION), asked.ask(QUESTION)] == [{"a": 1}, {"a": "long"}]
    # The first has room to think, which this model turns out not to need.
    assert [request["max_tokens"] for request in endpoint.requests] == [4146, 50, 200]


@pytest.mark.parametrize("text", ["The HTML code of the page is: <html>", '{"b": 2} Reply with: {"b'])
def test_a_wrong_reply_that_runs_on_is_corrected_and_gets_no_more_room(model, text):
    def check(answer):
        if "a" not in answer:
            raise ValueError("it needs a")

    endpoint = model([completion(text, "length"), {"a": 1}])
    assert client(endpoint).ask(QUESTION._replace(check=check)) == {"a": 1}
    assert [(request["max_tokens"], len(request["messages"])) for request in endpoint.requests] == [
        (4146, 2),
        (4146, 4),
    ]


@pytest.mark.parametrize(
    "body", [{"error": "No such model"}, {"detail": "No such model"}, {"message": "No such model"}]
)
def test_the_complaint_of_each_kind_of_server_is_quoted(model, body):
    assert failure(client(model([Raw(body, 404)]))).detail.startswith("HTTP 404: No such model; check")


@pytest.mark.parametrize(
    ("reply", "code", "requests"),
    [
        ("no braces", "model_invalid_reply", 2),
        pytest.param('{"a":' * 400 + "1" + "}" * 400, "model_invalid_reply", 2, id="too deep to store"),
        (completion('{"a": "lo', "length"), "model_cut_off", 2),
        (completion("<think>First I", "length"), "model_cut_off", 2),
        (completion(None, refusal="No."), "model_refused", 1),
        (completion("", "content_filter"), "model_refused", 1),
        ("I'm sorry, I can't help with that.", "model_refused", 1),
        (Raw("slow down", 429, {"Retry-After": "86400"}), "model_rate_limited", 1),
        (Raw({"error": {"code": "insufficient_quota", "message": "Pay."}}, 429), "model_rejected", 1),
        (Raw({"error": {"message": "maximum context length is 4096"}}, 400), "model_input_too_long", 1),
        (Raw("<html>Welcome</html>", 200, {"Retry-After": "3"}), "model_unreachable", 1),
        (Raw({"choices": [{"message": {"content": 5}}]}), "model_unreachable", 1),
        (Raw("", 307, {"Location": "/elsewhere"}), "model_rejected", 1),
    ],
)
def test_each_fault_has_its_code_and_a_bounded_cost(model, reply, code, requests):
    endpoint = model([reply])
    assert failure(client(endpoint)).code == code
    assert len(endpoint.requests) == requests


def test_gives_up_options_that_the_server_refuses_and_remembers_it(model):
    def picky(request):
        refused = {"max_tokens": "use max_completion_tokens", "response_format": "response_format is not supported"}
        complaint = next((text for option, text in refused.items() if option in request), None)
        return Raw({"error": {"message": complaint}}, 400) if complaint else {"a": 1}

    endpoint = model(picky)
    asked = client(endpoint)
    assert asked.ask(QUESTION) == asked.ask(QUESTION) == {"a": 1}
    assert len(endpoint.requests) == 5


@pytest.mark.parametrize(
    "overloaded",
    [
        Raw({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}, 529, NOW),
        Raw([{"error": {"code": 503, "message": "The model is overloaded."}}], 503, NOW),
        Raw({"error": {"code": 502, "message": "Provider returned error"}}, 200, NOW),
        Raw({"error": {"message": "Rate limit reached"}}, 429, NOW),
    ],
)
def test_an_overload_of_minutes_is_waited_out(model, monkeypatch, caplog, overloaded):
    endpoint = model([overloaded] * 12 + [{"a": 1}])
    # Twenty seconds pass with each request.
    clock = SimpleNamespace(monotonic=lambda: 20.0 * len(endpoint.requests))
    monkeypatch.setattr("crawlproject.llm.transport.time", clock)
    assert client(endpoint).ask(QUESTION) == {"a": 1}
    assert caplog.text.count("Waiting up to 300 s for the language model: HTTP") == 1


def test_a_longer_outage_is_waited_for_once_and_the_model_is_used_again_when_it_is_back(model, monkeypatch):
    endpoint = model([Raw("Overloaded", 503, NOW)])
    clock = SimpleNamespace(monotonic=lambda: 100.0 * len(endpoint.requests))
    monkeypatch.setattr("crawlproject.llm.transport.time", clock)
    asked = client(endpoint)
    assert {str(failure(asked)) for _ in range(9)} == {"model_unreachable: HTTP 503: Overloaded"}
    assert len(endpoint.requests) == 4 + 1 + 1
    endpoint.script = [{"a": 1}]
    monkeypatch.setattr(client_module, "RECOVERY_CHECK_SECONDS", 0)
    assert asked.ask(QUESTION) == {"a": 1}
    monkeypatch.setattr(client_module, "RECOVERY_CHECK_SECONDS", 1000)
    assert asked.ask(QUESTION) == {"a": 1}


def test_a_stop_ends_the_wait(model):
    def stop_then(request):
        threading.Thread(target=asked.halt).start()
        return Raw("Overloaded", 503, {"Retry-After": "100"})

    endpoint = model(stop_then)
    asked = client(endpoint)
    assert (failure(asked).code, len(endpoint.requests)) == ("model_stopped", 1)


def test_only_a_server_that_has_answered_is_waited_for_when_it_takes_no_connection(model, monkeypatch):
    monkeypatch.setitem(RETRY_SECONDS, "doubtful", 0)
    endpoint = model([{"a": 1}])
    known, new = client(endpoint), client(endpoint)
    known.ask(QUESTION)
    endpoint.close()
    assert failure(new).detail == "could not connect to the server; check CRAWLPROJECT_LLM_URL"
    threading.Timer(0.2, known.halt).start()
    assert failure(known).code == "model_stopped"


def test_nothing_that_is_set_for_openais_own_api_reaches_the_server_or_a_secret_the_log(model, monkeypatch, caplog):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private")
    caplog.set_level("DEBUG")
    endpoint = model([{"a": 1}])
    assert LanguageModel(ModelEndpoint(endpoint.url.replace("//", "//me:hush@"), "any")).ask(QUESTION) == {"a": 1}
    assert "private" not in str(endpoint.headers)
    assert "hush" not in caplog.text


def test_a_silent_server_is_not_asked_twice(model):
    endpoint = model(lambda request: time.sleep(2))
    endpoint.environment["CRAWLPROJECT_LLM_TIMEOUT"] = "1"
    assert (failure(client(endpoint)).code, len(endpoint.requests)) == ("model_timeout", 1)


def test_the_cap_is_exact_under_concurrency(model):
    endpoint = model([{"a": 1}])
    asked = client(endpoint, max_calls=3)

    async def crowd():
        return await asyncio.gather(*(asked.aask(QUESTION) for _ in range(8)), return_exceptions=True)

    assert [outcome.code for outcome in asyncio.run(crowd()) if outcome != {"a": 1}] == ["model_call_cap"] * 5
    assert len(endpoint.requests) == 3


def test_a_server_that_echoes_the_key_is_soon_left_alone_and_the_key_is_never_shown(model):
    endpoint = model([Raw({"error": {"message": f"Incorrect API key: {KEY}"}}, 401)])
    asked = client(endpoint)
    errors = {str(failure(asked)) for _ in range(6)}
    assert errors == {"model_rejected: HTTP 401: Incorrect API key: [key]; check CRAWLPROJECT_LLM_KEY"}
    assert len(endpoint.requests) == 3
    assert KEY not in repr(ModelEndpoint.from_settings(endpoint.environment))


@pytest.mark.parametrize(("name", "value"), [("URL", "localhost"), ("MODEL", ""), ("KEY", "a\nb"), ("PIECE_SIZE", "5")])
def test_a_bad_setting_is_named(name, value):
    settings = {"CRAWLPROJECT_LLM_URL": "http://localhost:1/v1", "CRAWLPROJECT_LLM_MODEL": "m"}
    with pytest.raises(InvalidParameterError, match=f"^CRAWLPROJECT_LLM_{name}: "):
        ModelEndpoint.from_settings(settings | {f"CRAWLPROJECT_LLM_{name}": value})
