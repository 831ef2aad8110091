# Needs only Python 3.11+ and make: each target sets up .venv for itself.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs clean

demo: .venv/runtime.stamp
	$(BIN)/python examples/breast_cancer.py build/demo/breast_cancer.csv
	$(BIN)/steadypca fit build/demo/breast_cancer.csv --scale --out build/demo

# The variables stop one worker's idle BLAS threads from spinning on another's core.
test: .venv/dev.stamp
	OPENBLAS_THREAD_TIMEOUT=4 OMP_WAIT_POLICY=passive \
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev.stamp
	$(BIN)/mkdocs build --quiet

clean:
	rm -rf .venv build dist

.venv/runtime.stamp: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev.stamp: .venv/runtime.stamp
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
