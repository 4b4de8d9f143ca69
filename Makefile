PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint benchmark

demo: $(VENV)/.has-base
	$(BIN)/glyphlab demo --samples samples

test: $(VENV)/.has-dev
	$(BIN)/pytest

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ROWS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Installs the package with the extra that the file is named after; base has none.
.PRECIOUS: $(VENV)/.has-%
$(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".$(if $(filter base,$*),,[$*])"
	touch $@
