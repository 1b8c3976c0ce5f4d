# Every target sets up what it needs in .venv. Requires Python 3.11 or newer: make test PYTHON=python3.12
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

# An environment with the lowest version of each dependency but torch, and the tests that run in it.
OLDEST := $(VENV)/oldest
OLDEST_TESTS ?= tests/tokenization tests/reading tests/modeling tests/pipelines tests/evaluation tests/publishing \
	tests/training/test_recipe.py tests/training/test_run.py tests/training/test_starters.py tests/cli/test_summarize.py \
	tests/serving/test_api.py tests/writing/test_endpoint.py

.PHONY: demo test test-smoke test-browser test-oldest test-all lint

demo: $(VENV)/.installed
	$(BIN)/gistkit summarize examples/article.txt

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest

# The default paths with their real weights, which are downloaded (3.8 GB).
test-smoke: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -p no:cacheprovider -m smoke

# The pages in real browsers. It needs `chromium` on the PATH, and also tries `firefox-esr` or `firefox`.
test-browser: $(VENV)/.installed-dev
	chromium --version
	$(BIN)/python -m pytest -p no:cacheprovider -m browser tests/display tests/serving

test-oldest: $(OLDEST)/.installed
	$(OLDEST)/bin/python -m pytest -p no:cacheprovider $(OLDEST_TESTS)

# Adds the slow tests: real weights, fresh installs and a browser.
test-all: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -m "slow or not slow"

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@ $(VENV)/.installed

$(OLDEST)/.installed: $(VENV)/.installed-dev scripts/install_oldest.py
	$(BIN)/python scripts/install_oldest.py $(OLDEST)
	touch $@
