PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: train test lint test-release soak bench

train: $(INSTALLED)  ## Train an agent for three minutes; ARGS="--minutes 10" passes flags on
	$(BIN)/rummy train $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest -n 2 $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-release: $(INSTALLED)  ## Fresh installs and planted faults: minutes, and needs a package index
	$(BIN)/pytest -n 2 -m release

soak: $(INSTALLED)  ## A long lockstep with the referee, and 100 million checked moves
	$(BIN)/python tests/soak.py

bench: $(INSTALLED)  ## Speed beside the peers; needs an idle machine
	$(BIN)/pip install --quiet -c constraints.txt -r benchmarks/requirements.txt
	$(BIN)/python benchmarks/speed.py $(ARGS)
	$(BIN)/python benchmarks/training_speed.py
	$(BIN)/python benchmarks/scaling.py

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rummy500 needs Python 3.11 or later: try make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[train,dev]"
	touch $@
