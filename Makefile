# Every Python target sets up .venv itself, and again whenever its requirements change. Any Python 3
# will do to start with: uv finds or fetches the one in .python-version.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
UV := .uv/bin/uv
INSTALL := $(UV) pip install --quiet --system-certs --python $(BIN)/python --editable

# Without cached bytecode, each command that a test starts takes seconds longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test versions newest least fuzz lint docs bench evidence chromium

demo: $(READY)
	@$(BIN)/python examples/ward/demo.py

test: $(READY)
	$(BIN)/python -m pytest -q -n auto --dist worksteal $(ARGS)

# The tests at both ends of what pyproject.toml allows, each in an environment of its own.
NEWEST_PYTHON ?= 3.15
LEAST_PYTHON := $(shell sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)
EXTRAS := $(shell sed -n 's/^    "obverse\[\(.*,.*\)\]",/\1/p' pyproject.toml)
APART = build/versions/$@
INSTALL_APART = $(UV) pip install --quiet --system-certs --python $(APART)/bin/python
TEST_APART = $(APART)/bin/python -m pytest -q -p no:cacheprovider $(ARGS)

versions: newest least

# An extra with no wheels for this Python is left out, and its tests skip. docplex never has one.
newest: | $(UV)
	$(UV) venv --quiet --system-certs --clear --python $(NEWEST_PYTHON) $(APART)
	$(INSTALL_APART) --upgrade --editable ".[test]"
	@for extra in $$(echo $(EXTRAS) | tr , ' '); do \
		$(INSTALL_APART) --only-binary :all: --no-binary docplex --no-binary obverse \
			--editable ".[$$extra]" || echo "Left out on Python $(NEWEST_PYTHON): $$extra"; \
	done
	$(TEST_APART)

# The tests' own tools come second, so that they are not held to their least versions too.
least: | $(UV)
	$(UV) venv --quiet --system-certs --clear --python $(LEAST_PYTHON) $(APART)
	$(INSTALL_APART) --resolution lowest-direct --editable ".[$(EXTRAS)]"
	$(INSTALL_APART) --editable ".[test]"
	$(TEST_APART)

# 100,000 studies against enumeration in fractions, and damaged files for every parser.
fuzz: $(READY)
	PYTHONPATH=tests $(BIN)/python -W error -m fuzz.run $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/mkdocs build --strict

bench: $(READY)
	$(INSTALL) ".[bench]"
	$(BIN)/python -m benchmarks $(ARGS)

evidence: $(READY)
	$(BIN)/python -m benchmarks.evidence $(ARGS)

# For the report's browser tests, which are skipped without it. On Debian, and it needs root.
chromium:
	@command -v chromium >/dev/null || { apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium; }

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet --disable-pip-version-check uv

$(READY): pyproject.toml .python-version | $(UV)
	$(UV) venv --quiet --system-certs --clear .venv
	$(INSTALL) ".[dev]"
	touch $@
