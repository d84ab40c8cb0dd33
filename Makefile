PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
NEWEST_PYTHON ?= python3.14
CORE_TESTS := tests/env tests/agents tests/promises/test_playthroughs.py tests/promises/test_seeded_results.py
WINDOWS_TESTS := tests/on_windows tests/agents/test_portability.py tests/promises/test_playthroughs.py \
	tests/env/test_records.py tests/env/envs/test_aec.py tests/env/envs/test_gymnasium.py

# The tests start many interpreters, and each would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: train test lint docs test-cuda test-gpu test-release test-ray test-language-models test-lowest test-newest test-windows soak bench bench-gpu

train: $(INSTALLED)  ## Train an agent for three minutes; ARGS="--minutes 10" passes flags on
	$(BIN)/rummy train $(ARGS)

test: $(INSTALLED)  ## Two workers, so each gets one thread
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)  ## The site, in build/site; a broken link fails it
	$(BIN)/mkdocs build

test-cuda: .venv/.installed-cuda  ## All that can be proved of the CUDA path without a GPU
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 $(ARGS) tests/cuda/test_*.py

test-gpu: .venv/.installed-cuda  ## The rest, on a GPU
	$(BIN)/pytest $(ARGS) tests/gpu/test_*.py

test-release: $(INSTALLED)  ## Fresh installs and planted faults: minutes, and needs a package index
	$(BIN)/pytest -n 2 -m release

test-ray: .venv-ray/.installed  ## Ray and the other trainers, cut off from the network if possible
	tests/on_ray/isolated.sh .venv-ray/bin/pytest $(ARGS) tests/on_ray/test_*.py \
		tests/env/envs/test_aec.py tests/env/envs/test_gymnasium.py \
		'tests/project/test_reference.py::test_every_name_is_explained[rummy_train.interop.rllib]'

test-language-models: .venv-language/.installed  ## Inspect, and TRL on a small model, which it downloads
	.venv-language/bin/pytest $(ARGS) tests/language_models/test_*.py

test-lowest: .venv-lowest/.installed  ## The core and a taste of each extra, at the lowest versions allowed
	OMP_NUM_THREADS=1 .venv-lowest/bin/pytest -n 2 $(ARGS) $(CORE_TESTS) tests/open_spiel \
		tests/app/test_server.py tests/app/test_matches.py tests/train/test_first_run.py

test-newest: .venv-newest/.installed  ## The core on the newest Python that the pins allow
	.venv-newest/bin/pytest -n 2 $(ARGS) $(CORE_TESTS)

test-windows: .venv-windows/.installed  ## The main paths on Windows Python; needs wine and micromamba
	tests/on_windows/wine.sh .venv-windows/venv/Scripts/python.exe -m pytest $(ARGS) $(WINDOWS_TESTS)

soak: $(INSTALLED)  ## A long lockstep with the referee, 100 million checked moves, and 1,000 puzzles
	PYTHONPATH=tests/helpers $(BIN)/python tests/scripts/soak.py
	$(BIN)/python tests/helpers/brute_force.py

bench: $(INSTALLED)  ## Speed beside the peers; needs an idle machine
	$(BIN)/pip install --quiet -c constraints.txt -r benchmarks/requirements.txt
	$(BIN)/python benchmarks/speed.py $(ARGS)
	$(BIN)/python benchmarks/training_speed.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/dataset.py
	$(BIN)/python benchmarks/round_trip.py
	$(BIN)/python benchmarks/review.py time
	$(BIN)/python benchmarks/exact.py

bench-gpu: .venv/.installed-cuda  ## Speed on a GPU, beside Pgx and an earlier commit
	$(BIN)/pip install --quiet -c constraints.txt -r benchmarks/requirements-gpu.txt
	$(BIN)/python benchmarks/gpu.py $(ARGS)

.venv/.installed-cuda: $(INSTALLED)
	$(BIN)/pip install --quiet -c constraints.txt -e ".[cuda]"
	touch $@

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rummy500 needs Python 3.11 or later: try make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[train,web,dev]"
	touch $@

.venv-ray/.installed: pyproject.toml constraints-ray.txt
	test -x .venv-ray/bin/pip || $(PYTHON) -m venv .venv-ray
	.venv-ray/bin/pip install --quiet -c constraints-ray.txt -e ".[rllib]" \
		pytest pytest-xdist hypothesis tianshou torchrl
	touch $@

.venv-language/.installed: pyproject.toml constraints.txt
	test -x .venv-language/bin/pip || $(PYTHON) -m venv .venv-language
	.venv-language/bin/pip install --quiet -c constraints.txt -e ".[inspect]" torch trl pytest pytest-xdist hypothesis
	touch $@

# Torch stays at its pin, since PyPI's other builds bring gigabytes of CUDA.
.venv-lowest/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear .venv-lowest
	sed -nE '/"torch>=/d; s/^ +"([a-z0-9_-]+)>=([0-9.]+)(,<[0-9.]+)?",.*/\1==\2/p' pyproject.toml \
		> .venv-lowest/lowest.txt
	grep '^torch==' constraints.txt >> .venv-lowest/lowest.txt
	.venv-lowest/bin/pip install --quiet -c .venv-lowest/lowest.txt -e ".[train,web,open-spiel]" httpx pytest pytest-xdist hypothesis
	touch $@

.venv-newest/.installed: pyproject.toml constraints.txt
	$(NEWEST_PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/pip install --quiet -c constraints.txt -e . onnx pytest pytest-xdist hypothesis
	touch $@

# A virtual environment, as users have: there, python.exe only launches the real one.
.venv-windows/.installed: pyproject.toml constraints.txt
	rm -rf .venv-windows
	CONDA_OVERRIDE_WIN=10 micromamba create --quiet -y -p $(CURDIR)/.venv-windows/python \
		--platform win-64 -c conda-forge python=3.12 nodejs
	rm .venv-windows/python/DLLs/_wmi.pyd  # it does not work under Wine
	tests/on_windows/wine.sh winecfg -v win10
	tests/on_windows/wine.sh .venv-windows/python/python.exe -m venv --without-pip .venv-windows/venv
	# Later builds of pydantic need a system library that Wine 8 lacks.
	sed 's/^pydantic==.*/pydantic==2.7.0/' constraints.txt > .venv-windows/constraints.txt
	$(PYTHON) -m pip install --quiet -c .venv-windows/constraints.txt --platform win_amd64 --python-version 3.12 \
		--only-binary :all: --no-compile --target .venv-windows/venv/Lib/site-packages \
		-e . pytest pytest-xdist hypothesis colorama
	touch $@
