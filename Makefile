PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-examples lint bench bench-accuracy bench-transfer bench-units bench-calibration bench-commands peers check-install

demo: $(VENV)/.installed
	$(BIN)/latentsig demo --out demo --force

# Many tests start the program afresh, and would each compile its source.
test: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder -m "not examples"

test-examples: $(VENV)/.installed-dev
	$(BIN)/pytest -q -m examples tests/test_docs.py

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-install:
	scripts/check_install.sh $(PYTHON)

bench: peers
	$(BIN)/python -m benchmarks.speed

bench-accuracy: peers
	$(BIN)/python -m benchmarks.accuracy

bench-transfer: $(VENV)/.installed
	$(BIN)/python -m benchmarks.transfer

bench-units: $(VENV)/.installed
	$(BIN)/python -m benchmarks.units

bench-calibration: $(VENV)/.installed
	$(BIN)/python -m benchmarks.null_calibration
	$(BIN)/python -m benchmarks.interval_coverage
	$(BIN)/python -m benchmarks.trend_calibration

bench-commands: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks.commands

peers: $(VENV)/.installed
	$(BIN)/pip install -q "gseapy>=1.3" torch==2.13.0 typer  # release 0.1.0, the yardstick of one row, needs Typer
	Rscript -e 'library(ranger); library(limma); library(glmnet)' >/dev/null 2>&1 || \
		{ apt-get update && apt-get install -y --no-install-recommends r-cran-ranger r-bioc-limma r-cran-glmnet; }

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
