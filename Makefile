# Each target does its own set-up. PYTHON picks the interpreter; ARGS go to the tool.

VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
READY := $(VENV)/.installed
SUPPORTED := -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])'
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do \
	$$p $(SUPPORTED) 2>/dev/null && echo $$p && exit; done; echo python3)
export PATH := $(BIN):$(PATH)

.PHONY: study test test-slow bench lint setup

study: $(READY)
	"$(BIN)/snakemake" --cores all $(ARGS)

# A file's tests share one study. Idle torch threads must sleep, or they starve the other worker.
PYTEST := OMP_WAIT_POLICY=PASSIVE "$(BIN)/pytest" --numprocesses 2 --dist loadfile --no-loadscope-reorder

test: setup
	$(PYTEST) -m "not slow" $(ARGS)

# On outside data, real servers and long simulations. .ci/run shows what they need.
test-slow: setup
	$(PYTEST) -m slow $(ARGS)

bench: setup
	"$(BIN)/python" benchmarks/run.py $(ARGS)

lint: $(READY)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/lint-imports" --no-cache
	"$(BIN)/mypy"
	"$(BIN)/snakefmt" --check Snakefile rules
	"$(BIN)/snakemake" --lint
	"$(BIN)/snakemake" --lint --configfile config/medfuzz.yaml

# A study installs the parser and downloads its models through rules of its own.
setup: $(READY)
	"$(BIN)/python" -c 'from medsens.runtime.parser import ensure_parser; ensure_parser()'

$(READY): envs/requirements.txt pyproject.toml
	@$(PYTHON) $(SUPPORTED) 2>/dev/null || { \
	echo "medsens needs Python 3.11 or 3.12, but $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo missing): install one and run make with PYTHON=/path/to/it." >&2; \
	exit 1; }
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --requirement envs/requirements.txt
	$(VENV)/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
