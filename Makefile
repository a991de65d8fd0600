PYTHON ?= python3

.PHONY: demo test lint bench

demo: .venv/.installed
	.venv/bin/strate train digits

# Many tests start a process, which would compile the source again wherever Python writes no bytecode.
test: .venv/.installed-dev
	.venv/bin/python -m compileall -q src
	.venv/bin/pytest --numprocesses 2 --dist worksteal --durations 10

lint: .venv/.installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

# The two variables, where a machine sets them, hold the peers to slower BLAS kernels.
bench: .venv/.installed-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE .venv/bin/python -m benchmarks $(ARGS)

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable '.[$*]'
	touch $@
