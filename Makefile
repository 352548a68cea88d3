PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2 --dist loadfile

.PHONY: install run demo test test-slow lint requirements

install: .venv/installed

run: .venv/installed
	@exec $(BIN)/handweb serve $(if $(PORT),--port $(PORT))

demo: .venv/installed
	@exec $(BIN)/handweb demo $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev
	$(PYTEST) -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what pyproject.toml allows, for every supported system and version of Python.
requirements: $(BIN)/uv
	$(BIN)/uv pip compile -q --universal --no-annotate --custom-compile-command "make requirements" \
		pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile -q --universal --no-annotate --custom-compile-command "make requirements" \
		pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("handweb needs Python 3.11 to 3.13. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/uv
	$(BIN)/uv pip install -q --compile-bytecode -p .venv -r requirements.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/uv pip install -q --compile-bytecode -p .venv -r requirements-dev.txt
	@touch $@
