PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint docs
demo: .venv/.product
	$(BIN)/ngramlab demo

test: .venv/.tools
	$(BIN)/pytest -n auto

lint: .venv/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.tools
	$(BIN)/mkdocs build --strict

.venv/.product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.tools: .venv/.product
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
