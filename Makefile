PYTHON ?= python3
FUZZ_SECONDS ?= 600
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test lint docs bench fuzz

demo: .venv/core
	$(BIN)/dagg aggregate examples/weather.json examples/weather-confident.json

test: .venv/test
	$(BIN)/pytest -q

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites schemas/, docs/commands.md and the output shown in the docs.
docs: .venv/test
	DAGG_REWRITE=1 $(BIN)/pytest -q tests/test_docs.py

# Needs a C compiler and GMP's headers (Debian: libgmp-dev).
bench: .venv/bench
	$(BIN)/python benchmarks/suite.py $(SECTIONS)

# What it learns stays in .venv/corpus for the next run, and an input that fails is saved in .venv/.
fuzz: .venv/fuzz
	@mkdir -p .venv/corpus
	$(BIN)/python tests/fuzz_readers.py .venv/corpus examples \
		-max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=.venv/

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/lint: .venv/test

.venv/test .venv/lint .venv/bench .venv/fuzz: .venv/%: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[$*]"
	@touch $@
