# Everything happens in .venv, from the locked requirements. Needs Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS = $(shell grep -l '__main__' benchmarks/*.py)
# The tests start many processes, and each would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-postgresql lint bench

run: .venv/run.installed
	$(BIN)/chainmark serve --sample $(if $(PORT),--port $(PORT))

test: .venv/dev.installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

test-postgresql:
	TEST_DATABASE=postgresql $(MAKE) test

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Runs them all, then fails if any missed its target.
bench: .venv/dev.installed
	@status=0; for name in $(BENCHMARKS); do \
		echo "== $$name"; $(BIN)/python $$name || status=1; \
	done; exit $$status

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Chainmark needs Python 3.11 or later. Name one: make PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/%.installed: requirements/%.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement $<
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable .
	@touch $@
