PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# What the tests use. It is pinned here because constraints.txt would gain its CUDA packages.
TORCH ?= torch==2.13.0

.PHONY: help setup demo test lint benchmark lock

help:
	@echo 'make demo       grade a bundled example'
	@echo 'make test       run the tests on all cores'
	@echo 'make lint       check style, types and the direction of imports'
	@echo 'make benchmark  time the grader beside other autograders'
	@echo 'make setup      only install, into $(VENV); the others do so when they need to'
	@echo 'make lock       pin the newest versions of the dependencies in constraints.txt'
	@echo 'For another Python: make test PYTHON=python3.13 VENV=build/py313'
	@echo 'Without PyTorch, whose tests then skip: make test TORCH='

setup: $(VENV)/with-test $(VENV)/with-lint $(if $(TORCH),$(VENV)/torch)

demo: $(VENV)/installed
	$(BIN)/grader examples/cmu10601-hw4 --out out

test: $(VENV)/with-test $(if $(TORCH),$(VENV)/torch)
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: $(VENV)/with-test $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/installed
	$(BIN)/python benchmarks/run.py

lock: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra test --extra lint --extra dask --universal --upgrade \
		--python-version 3.10 --no-annotate --custom-compile-command 'make lock' \
		--quiet --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10))' || { \
		echo 'grader needs Python 3.10 or later. Name one: make $(MAKECMDGOALS) PYTHON=python3.12' >&2; \
		exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { \
		echo '$(PYTHON) cannot make a virtual environment, because it lacks ensurepip.' >&2; \
		echo 'On Debian or Ubuntu: sudo apt install python3-venv' >&2; \
		exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/torch: Makefile | $(VENV)/with-test
	$(BIN)/pip install --quiet --constraint constraints.txt '$(TORCH)'
	@touch $@

# Adds the extra of that name from pyproject.toml.
$(VENV)/with-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@
