PYTHON ?= python3
VENV ?= .venv
OUT ?= pages.jsonl
# More than there are cores, as many tests wait for a site.
TEST_PROCESSES ?= 4
BIN := $(VENV)/bin
COMPILE := uv pip compile --quiet --no-header --universal --python-version 3.11 pyproject.toml

.PHONY: install crawl demo test test-lowest lint benchmark lock

install: $(VENV)/installed

# The shell reads URL and OUT from the environment, so "&" and quotes in them stay text.
crawl: export CRAWL_URL := $(value URL)
crawl: export CRAWL_OUT := $(value OUT)
crawl: install
	@test -n "$$CRAWL_URL" || { echo "Give the start page: make crawl URL=https://example.com/docs/" >&2; exit 2; }
	@$(BIN)/crawlproject crawl "$$CRAWL_URL" -o "$$CRAWL_OUT" $(ARGS)

demo: export CRAWL_OUT := $(value OUT)
demo: install
	@$(BIN)/python examples/crawl_sample_site.py -o "$$CRAWL_OUT" $(ARGS)

test: $(VENV)/installed-dev
	$(BIN)/python -m compileall -q crawlproject
	$(BIN)/python -m tests.support.provision
	$(BIN)/python -m tests.support.isolation $(BIN)/pytest -n $(TEST_PROCESSES) --dist loadfile $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: install
	$(BIN)/python -m pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.crawl $(ARGS)

# Needs uv. Runs the tests on the lowest versions that pyproject.toml allows.
test-lowest:
	uv venv --quiet --clear --python 3.11 .venv-lowest
	uv pip compile --quiet --python .venv-lowest --resolution lowest-direct --only-binary :all: --extra all pyproject.toml -o .venv-lowest/pins.txt
	uv pip install --quiet --python .venv-lowest -r .venv-lowest/pins.txt -e '.[dev]'
	touch .venv-lowest/installed .venv-lowest/installed-dev
	$(MAKE) test VENV=.venv-lowest

# Needs uv.
lock:
	$(COMPILE) --extra all --extra dev -o requirements-dev.txt
	$(COMPILE) --extra all -c requirements-dev.txt --no-annotate -o requirements.txt

$(VENV)/installed: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	@touch $@
