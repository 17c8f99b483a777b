"""The job parameters that go together, for the commands and routes that take only some."""

ELEMENT_PARAMETERS = ("keep_elements", "remove_elements")
CONTENT_PARAMETERS = ("formats", "main_content", *ELEMENT_PARAMETERS, "markdown_engine", "chunk_size")
FETCH_PARAMETERS = ("render", "wait_for", "wait_ms", "actions", "proxy", "proxy_country", "stealth")
SECRET_PARAMETERS = ("cookies", "headers", "login")
DATA_PARAMETERS = ("schema", "selectors", "examples", "prompt", "merge", "max_model_calls")
# A map gives a row for each page, with no content.
NOT_FOR_MAP = (*CONTENT_PARAMETERS, "rows")
ONE_PAGE_PARAMETERS = (
    "url",
    "robots",
    "cache",
    *CONTENT_PARAMETERS,
    *DATA_PARAMETERS,
    *FETCH_PARAMETERS,
    *SECRET_PARAMETERS,
)
# Each of these says what to extract.
WHAT_TO_EXTRACT = ("schema", "selectors", "examples", "prompt")
