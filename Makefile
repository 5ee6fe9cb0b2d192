PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
# For `make bench`: BENCH=--quick, or BENCH="--data DIR" to include the public data sets.
BENCH ?=

.PHONY: demo test lint wheel-test bench reports sweeps

demo: .venv/.runs
	mkdir -p build
	$(BIN)/hcverify certify cases/margin-recovered.npz --proof build/proof.npz
	$(BIN)/hcverify check cases/margin-recovered.npz build/proof.npz

test: .venv/.tests
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-test: .venv/.runs
	bash tests/install.sh $(abspath $(BIN)/python)

bench: .venv/.tests
	$(BIN)/python -m benchmarks $(BENCH)

reports: .venv/.runs
	$(BIN)/python -m cases.build
	$(BIN)/hcverify audit --out reports/audit

sweeps: .venv/.runs
	$(BIN)/python -m reports.sweeps.build

.venv/.runs: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.tests: .venv/.runs
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	touch $@
