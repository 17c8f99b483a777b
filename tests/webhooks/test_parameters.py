import pytest

from crawlproject.records.errors import InvalidParameterError
from crawlproject.spec.arguments import spec_from_arguments
from crawlproject.spec.webhooks import secret_key
from crawlproject.webhooks.formats import derived_secret, signing_secret

URL = "https://hooks.invalid/hush"


def webhook(value):
    return spec_from_arguments({"url": "site.invalid", "webhook": value}).webhook


def test_a_url_or_json_on_a_command_line():
    assert webhook(URL).events == ["started", "page", "incomplete", "completed", "stopped", "failed"]
    given = webhook(f'{{"url": "{URL}", "events": ["crawl.failed", "page"], "headers": {{"X-Key": "007"}}}}')
    assert (given.url, given.events, given.headers) == (URL, ["page", "failed"], {"X-Key": "007"})
    assert "hush" not in repr(given)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("hooks.invalid/hush", "url: is not a web address"),
        ("ftp://hooks.invalid/hush", "url: is not a web address"),
        ("https://hooks.invalid/hush\ud800", "url: "),
        (URL + "h" * 5000, "url: is over 4,096 characters"),
        ('{"url": "hush', "not valid JSON"),
        (["hush"], "give a URL, or an object"),
        ({"secret": "hush"}, "url: missing"),
        ({"url": URL, "event": "page"}, "'event' is not a field"),
        ({"url": URL, "events": ["done"]}, "events: 'done' is not an event"),
        ({"url": URL, "events": []}, "events: give a list"),
        ({"url": URL, "headers": {"X-Key": "hush\r\nX-Other: 1"}}, "headers: X-Key has a line break"),
        ({"url": URL, "headers": {"Webhook-Signature": "hush"}}, "is set by the crawler"),
        ({"url": URL, "headers": {"X-Key": "hush" * 3000}}, "headers: are over"),
        ({"url": URL, "metadata": {"note": "hush" * 10_000}}, "metadata: is over"),
        ({"url": URL, "metadata": {"note": {"hush"}}}, "metadata: must be plain JSON"),
        ({"url": URL, "secret": ""}, "secret: "),
    ],
)
def test_a_bad_webhook_is_named_without_its_secrets(value, message):
    with pytest.raises(InvalidParameterError, match=f"^webhook: .*{message}") as raised:
        webhook(value)
    assert "hush" not in str(raised.value)


def test_the_secret_is_kept_and_can_be_chosen(database, monkeypatch):
    made = signing_secret(database)
    assert made == signing_secret(database)
    keys = {secret_key(made), derived_secret(database, "one"), derived_secret(database, "other")}
    assert [len(key) for key in keys] == [32, 32, 32]
    monkeypatch.setenv("CRAWLPROJECT_WEBHOOK_SECRET", "whsec_c2VjcmV0")
    assert signing_secret(database) == "whsec_c2VjcmV0"
    monkeypatch.setenv("CRAWLPROJECT_WEBHOOK_SECRET", "plain words!")
    assert secret_key(signing_secret(database)) == b"plain words!"
