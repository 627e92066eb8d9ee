PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test bounds lint docs
demo: .venv/.product
	$(BIN)/ngramlab demo

test: .venv/.tools
	$(BIN)/pytest -n auto

# Kernels check no indices, so some of their tests run again with numba's checks. numba's cache does
# not tell the two kinds of code apart.
bounds: .venv/.tools
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.bounds_cache $(BIN)/pytest -n auto \
		tests/core/runtime/test_runs.py tests/core/io/test_columns.py \
		tests/core/engine/test_values.py tests/core/engine/test_cross_validation.py \
		tests/core/lm/test_training_limits.py

lint: .venv/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.tools
	$(BIN)/mkdocs build --strict
	@echo "To read the manual, open this file in a browser: $(CURDIR)/site/index.html"

.venv/.product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.tools: .venv/.product
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
