# Every Python target sets up .venv itself, and again whenever its requirements change. Any Python 3
# will do to start with: uv finds or fetches the one in .python-version.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
UV := .uv/bin/uv
INSTALL := $(UV) pip install --quiet --system-certs --python $(BIN)/python --editable

# Without cached bytecode, each command that a test starts takes seconds longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test fuzz lint docs bench evidence chromium

demo: $(READY)
	@$(BIN)/python examples/ward/demo.py

test: $(READY)
	$(BIN)/python -m pytest -q -n auto --dist worksteal $(ARGS)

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
