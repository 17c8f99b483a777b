import pytest
from starlette.datastructures import QueryParams

from crawlproject.records.errors import InvalidParameterError
from crawlproject.server.dashboard.form_errors import errors_worded_for
from crawlproject.server.dashboard.form_options import OPTIONS
from crawlproject.server.dashboard.forms import form_values, parameters_of, what_to_extract
from crawlproject.server.dashboard.markdown import render_markdown
from crawlproject.spec.job_spec import JobSpec


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.delenv("CRAWLPROJECT_LLM_URL", raising=False)


@pytest.mark.parametrize(
    ("text", "schema"),
    [
        ("title, price, in stock", ["title", "price", "in stock"]),
        ("The name and the price.", ["name", "price"]),
        ("- author\r\n- date of birth\r\n- author", ["author", "date of birth"]),
        ("prix; disponibilité, and SKU", ["prix", "disponibilité", "SKU"]),
        (' {"a": "string"}', '{"a": "string"}'),
        ("date", ["date"]),
        ("title, price (incl. tax), no. of reviews", ["title", "price (incl. tax)", "no. of reviews"]),
        ("title: string, price", "title: string, price"),
        ("Auto", "auto"),
    ],
)
def test_fields_need_no_model(text, schema):
    assert what_to_extract(QueryParams({"extract": text})) == {"schema": schema}


@pytest.mark.parametrize(
    "text", ["Summarise the page", "price of each product", "who wrote it?", ",", "a long sentence about the page"]
)
def test_other_words_need_a_model(text, monkeypatch):
    with pytest.raises(InvalidParameterError, match=r"List the fields instead.*CRAWLPROJECT_LLM_URL"):
        what_to_extract(QueryParams({"extract": text}))
    monkeypatch.setenv("CRAWLPROJECT_LLM_URL", "http://127.0.0.1:9/v1")
    assert what_to_extract(QueryParams({"extract": text})) == {"prompt": text}


@pytest.mark.parametrize(
    ("form", "parameters"),
    [
        ("robots=false&robots=true&formats=&formats=markdown&scope=path&depth=&include=%0D%0A", {}),
        ("robots=false&formats=&depth=0", {"robots": False, "formats": [], "depth": "0"}),
        ("job=/etc/job.json", {}),
        ("rows=records&formats=markdown", {"rows": "records", "formats": ["markdown"]}),
    ],
)
def test_only_offered_options_that_differ_from_the_defaults_are_given(form, parameters):
    assert parameters_of(QueryParams(form)) == parameters


@pytest.mark.parametrize("model", ["", "http://127.0.0.1:9/v1"])
@pytest.mark.parametrize(
    ("rows", "text"),
    [
        *(("pages", text) for text in ("title, price", "price: number, tags: string[]", "auto")),
        *(("records", text) for text in ("name, price: number", "auto")),
        ("pages", '{\n  "type": "array",\n  "items": {\n    "type": "string"\n  }\n}'),
    ],
)
def test_what_to_extract_is_shown_again_as_it_was_typed(rows, text, model, monkeypatch):
    monkeypatch.setenv("CRAWLPROJECT_LLM_URL", model)
    spec = JobSpec.parse(parameters_of(QueryParams({"url": "site.test", "rows": rows, "extract": text})))
    assert spec.prompt is None
    assert form_values(spec.given())["extract"] == text


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("merge=true", "merge: there is no data to merge; fill in “What to extract”"),
        ("rows=records", "rows: records need data; fill in “What to extract”"),
        ("changes_only=true", "changes_only: there is nothing to compare with; type last under “Compare with”"),
        ("changes_only=true&since=last&merge=true&extract=a", "changes_only: “Merge the data” gives one"),
        ("render=never&wait_ms=5", "wait_ms: needs a browser; change “Browser” from never"),
        ("rows=chunks&formats=text", "formats: with “Rows” set to chunks, text is"),
        (
            "wait_for=5 max_pages",
            "wait_for: '5 max_pages' is not a CSS selector; to wait for a time, give “Extra wait”",
        ),
        ("urls=site.test/a", "url: fill in either this or “List of pages”"),
        ("login=site.test&login_username=ann", "login_password: the password is missing"),
        ("login=site.test&login_actions=[1]", "login_actions: "),
        ("webhook=hook", "webhook: is not a web address"),
        ("extract=price: numbr", "extract: 'price': 'numbr' is not a type"),
    ],
)
def test_an_error_names_what_the_form_shows(form, message):
    form = QueryParams(f"url=site.test&{form}")
    with pytest.raises(InvalidParameterError) as refusal, errors_worded_for(form):
        JobSpec.parse(parameters_of(form))
    assert str(refusal.value).startswith(message)


def test_every_parameter_of_a_crawl_has_a_field():
    not_options = {"url", "instruction", "schema", "idempotency_key"}
    parts_of_login = {"login_username", "login_password", "login_actions"}
    assert {option.name for option in OPTIONS} - parts_of_login == JobSpec.model_fields.keys() - not_options


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("<script>x</script>", "&lt;script&gt;x&lt;/script&gt;"),
        ("[a](JaVaScRiPt:x) [b](&#106;avascript:x) <vbscript:x>", "<a>a</a> <a>b</a> <a>vbscript:x</a>"),
        ("[a](file:///x) [b](data:image/png;base64,x)", "<a>a</a> <a>b</a>"),
        ("[a](/jobs)", '<a href="https://site.test/jobs" rel="noreferrer nofollow" target="_blank">a</a>'),
        ("![<b>](x.png)", '<span class="unloaded">Image: &lt;b&gt;</span>'),
        ("![![a](x.png)](y.png)", '<span class="unloaded">Image: a</span>'),
        (r"![snake\_case \[1\]](y.png)", '<span class="unloaded">Image: snake_case [1]</span>'),
    ],
)
def test_markdown_runs_and_loads_nothing(markdown, html):
    assert render_markdown(markdown, "https://site.test/a/").html == f"<p>{html}</p>\n"


def test_only_web_images_load_when_asked():
    html = render_markdown('![a"b](x.png)![c](data:image/svg+xml,x)', "https://site.test/a/", loads_images=True).html
    image = '<img src="https://site.test/a/x.png" alt="a&quot;b" loading="lazy">'
    assert html == f'<p>{image}<span class="unloaded">Image: c</span></p>\n'
