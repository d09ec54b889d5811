PYTHON ?= python3
BIN := .venv/bin
# Tests and benchmarks start hundreds of processes, and each would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run quick test lint check-install bench chaos chaos-short chaos-planted lock

# Ctrl-C stops it. The base folder is .home, which git ignores.
PORT ?= 8750
run: .venv/run.installed
	@$(BIN)/python scripts/demo.py .home $(PORT)

quick: .venv/dev.installed
	$(BIN)/pytest -q -n 4 -m "not system"

test: .venv/dev.installed
	$(BIN)/pytest -q -n 4

lint: .venv/dev.installed node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/page_types.py > node_modules/.tasks.d.ts
	npm run --silent lint

check-install: .venv/dev.installed
	scripts/check-install

# ROWS="single firing --quick" chooses; see docs/performance.md.
bench: .venv/dev.installed .peers/installed
	$(BIN)/python -m benchmarks $(ROWS)

# docs/chaos.md has the method. Needs PostgreSQL's server. SEED="1 2 3" runs three side by side.
SEED ?= 1
FAULTS ?= 1000
chaos: .venv/dev.installed
	printf '%s\n' $(SEED) | xargs -P 0 -n 1 $(BIN)/python -m chaos --faults $(FAULTS) --seed

chaos-short:
	$(MAKE) chaos FAULTS=70

PLANT ?= forget-status
chaos-planted: .venv/dev.installed
	$(BIN)/python -m chaos --seed $(SEED) --faults 30 --only sqlite --plant $(PLANT)

# The tests of tests/fuzz, with other inputs for each SEED, and TIMES as many.
TIMES ?= 30
.PHONY: fuzz
fuzz: .venv/dev.installed
	FUZZ_SEED=$(SEED) FUZZ_TIMES=$(TIMES) $(BIN)/pytest -q -s --timeout=0 tests/fuzz

# Needs uv. Pins every dependency, with its hashes, for all platforms.
LOCK := uv pip compile -q pyproject.toml --universal --python-version 3.11 --generate-hashes \
	--no-header --no-annotate
lock:
	$(LOCK) --group dev -o requirements/dev.txt
	$(LOCK) -c requirements/dev.txt -o requirements/run.txt
	$(filter-out pyproject.toml,$(LOCK)) --group peers -o requirements/peers.txt

.venv/%.installed: requirements/%.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q --require-hashes -r $<
	$(BIN)/pip install -q --no-deps -e .
	touch $@

.peers/installed: requirements/peers.txt
	$(PYTHON) -m venv .peers
	.peers/bin/pip install -q --require-hashes -r $<
	touch $@

# Needs Node.js 20. Only `lint` does.
node_modules/.installed: package-lock.json
	npm ci --silent --ignore-scripts --no-audit --no-fund
	touch $@
