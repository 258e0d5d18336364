PYTHON ?= $(shell command -v python3.11 || command -v python3)
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: book site lab test test-release stored bench

book: $(READY)  ## rerun every chapter and build the site from the results
	$(BIN)/isr book -o _build/book

site: $(READY)  ## build the site from the stored outputs
	$(BIN)/jupyter-book build . --all --warningiserror --keep-going --quiet

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile

test-release: $(READY)  ## run the first release's notebooks on today's library
	$(BIN)/pytest -n 2 tests/releases/notebooks.py

stored: $(READY)  ## refresh the committed notebooks and book/results
	$(BIN)/python -m isrlib.book.runner.stored $(CHAPTERS)

bench: $(READY)
	$(BIN)/python -m benchmarks.run

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@
