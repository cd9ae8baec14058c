PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint wheel lowest bench reproduce

demo: .venv/.ready
	$(BIN)/rankedcucb demo --out demo

test: .venv/.ready-dev
	$(BIN)/pytest -n 2 -q -rs

lint: .venv/.ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel:
	PYTHON=$(PYTHON) .ci/wheel

lowest:
	PYTHON=$(PYTHON) .ci/lowest

# make bench ONLY="solver plan" runs some of them.
bench: .venv/.ready-bench
	$(BIN)/python -m benchmarks $(ONLY)

reproduce: .venv/.ready
	$(BIN)/python -m benchmarks.reproduce

.venv/.ready: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e ".[gis,web]"
	touch $@

.venv/.ready-%: .venv/.ready
	$(BIN)/pip install -q -e ".[all,$*]"
	touch $@
