# Every target sets up what it needs in .venv. Requires Python 3.11 or newer: make test PYTHON=python3.12
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

# The oldest transformers that gistkit supports, and the tests of generation and loading that run on it.
OLDEST := 5.17.0
OLDEST_FOLDER := $(abspath $(VENV))/transformers-$(OLDEST)
OLDEST_TESTS ?= tests/modeling tests/pipelines tests/publishing tests/training/test_starters.py

.PHONY: demo test test-oldest test-all lint

demo: $(VENV)/.installed
	$(BIN)/gistkit summarize examples/article.txt

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest

test-oldest: $(VENV)/.installed-dev $(OLDEST_FOLDER)/.installed
	PYTHONPATH=$(OLDEST_FOLDER) $(BIN)/python -c "import transformers as t; assert t.__version__ == '$(OLDEST)'"
	PYTHONPATH=$(OLDEST_FOLDER) $(BIN)/python -m pytest $(OLDEST_TESTS)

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

$(OLDEST_FOLDER)/.installed: | $(BIN)/python
	$(INSTALL) --upgrade --no-warn-conflicts --target $(OLDEST_FOLDER) transformers==$(OLDEST)
	touch $@
