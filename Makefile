PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test lint pretrained benchmark accuracy

run: .venv/run.stamp
	$(BIN)/gatviz app

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pretrained: .venv/run.stamp
	$(BIN)/python -m scripts.build_pretrained

benchmark: .venv/dev.stamp
	$(BIN)/python -m benchmarks.training
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.recording
	$(BIN)/python -m benchmarks.interaction
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.classroom

accuracy: .venv/run.stamp
	$(BIN)/python -m benchmarks.accuracy

.venv/run.stamp: requirements.txt constraints.txt pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing gatviz and its libraries. The first time takes a few minutes."
	$(INSTALL) --editable .
	touch $@

.venv/dev.stamp: .venv/run.stamp
	$(INSTALL) --editable '.[dev]'
	command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install chromium
	touch $@
