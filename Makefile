# Needs Python 3.11 or later, make and git. Each target sets up what it uses, under .tools/ and .venv/.
PYTHON ?= python3
UV := .tools/uv/bin/uv
BIN := .venv/bin
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --constraints requirements.lock

.DEFAULT_GOAL := help
.PHONY: help test lint check format test-system test-live demo simulate bench fuzz docs lock

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

test: .venv/dev ## Run the tests; they need no key, model or network
	$(BIN)/pytest -q -n auto

lint: .venv/dev ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test ## Lint and test

format: .venv/dev ## Format the code and apply safe fixes
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

test-system: .venv/dev ## Test the wheel, pre-commit, the action, the HTML report and the sandboxes with the real programs
	$(BIN)/pytest -q -rs -m system

test-live: .venv/dev .venv/local ## Test against real open models and the real Claude Code program
	$(BIN)/pytest -q -rs -m live

demo: .venv/local ## Stop a bad merge and find its guilty line, on a small open model, with no key
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh docs/examples/demo/run.sh

simulate: .venv/dev ## Print the error rates of the ab-test verdict
	$(BIN)/python -m tests.simulation

bench: .venv/dev ## Measure speed and memory against a bare SDK script
	$(BIN)/python -m tests.bench
	@echo
	$(BIN)/python -m tests.bench.tools
	@echo
	$(BIN)/python -m tests.bench.runners
	@echo
	$(BIN)/python -m tests.bench.history
	@echo
	$(BIN)/python -m tests.bench.large

fuzz: .venv/dev ## Search some five minutes for text that crashes or slows a parser
	$(BIN)/python -m tests.fuzz

docs: .venv/dev ## Regenerate the CLI reference and the JSON Schemas
	$(BIN)/python -m tests.generate

lock: $(UV) ## Update the lock file
	$(UV) pip compile --quiet pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-emit-package agenteval --custom-compile-command "make lock" --output-file requirements.lock

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/python -m pip install --quiet --disable-pip-version-check uv

$(BIN)/python: | $(UV)
	$(UV) venv --quiet --python $(PYTHON) .venv

.venv/dev: pyproject.toml requirements.lock | $(BIN)/python $(UV)
	$(INSTALL) --editable ".[openai,mcp,bedrock,vertex]" --group dev
	@touch $@

.venv/local: pyproject.toml requirements.lock | $(BIN)/python $(UV)
	$(INSTALL) --editable ".[local]"
	@touch $@
