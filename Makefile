PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --editable
CHECK_VERSION = import sys; assert sys.version_info >= (3, 15)
VERSION_ERROR = The course needs Python 3.15 or later, which $(PYTHON) is not. \
  Name one that is, as in `make start PYTHON=python3.15`, or let uv fetch one: see README.md.

.PHONY: start update test refresh site bench

start update: .venv/.start
	$(BIN)/kdlesson start $(if $(DIR),"$(DIR)") $(if $(filter update,$@),--update)

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest --numprocesses auto --dist loadscope

refresh: .venv/.test
	$(BIN)/python -m kdlesson.refresh notebooks/*.ipynb notebooks/solutions/*.ipynb
	for master in notebooks/solutions/*.ipynb; do \
	  $(BIN)/kdlesson release $$master --out notebooks/homework || exit 1; \
	done

site: .venv/.site
	rm -rf site
	$(BIN)/python docs/website/build.py site

bench: .venv/.bench
	$(BIN)/python tests/benchmarks $(ONLY)

# Keep a working .venv, adding pip if uv created it. Recreate one that has an older Python.
.venv/.pip: pyproject.toml
	@$(BIN)/python -c '$(CHECK_VERSION); import ensurepip' 2>/dev/null || { \
	  $(PYTHON) -c '$(CHECK_VERSION)' 2>/dev/null || { echo '$(VERSION_ERROR)' >&2; exit 1; }; \
	  $(PYTHON) -m venv --clear .venv; }
	@test -e $(BIN)/pip3 || $(BIN)/python -m ensurepip >/dev/null
	@touch $@

.venv/.start: pyproject.toml | .venv/.pip
	@echo "Installing the course into .venv. The first time takes a few minutes."
	$(INSTALL) .
	@touch $@

.venv/.test: pyproject.toml | .venv/.pip
	$(INSTALL) ".[test,teach,site]"
	@touch $@

.venv/.site: pyproject.toml | .venv/.pip
	$(INSTALL) ".[site]"
	@touch $@

.venv/.bench: .venv/.test
	$(INSTALL) ".[bench]"
	@touch $@
