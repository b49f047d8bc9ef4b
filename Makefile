PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# The tests start Python hundreds of times, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE
READY := .venv/ready

.PHONY: demo lab lint quick test catalogs mutants benchmark

demo: $(READY)
	"$(BIN)/coursepack" demo

lab: $(READY)
	"$(BIN)/coursepack" release
	"$(BIN)/jupyter" lab

lint: $(READY)
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"

quick: lint
	"$(BIN)/pytest" -q -n 2 -m quick

# A file's tests stay together, since they share a graded class or a kernel.
# In this order the bank comes near the end, and it can keep every core busy by itself.
test: lint
	"$(BIN)/pytest" -n auto --dist loadscope --no-loadscope-reorder \
		--nbval-lax source release/*/ notebooks tests

catalogs: $(READY)
	"$(BIN)/python" tests/catalogs.py

mutants: $(READY)
	"$(BIN)/python" tests/mutants.py

benchmark: $(READY)
	"$(BIN)/python" tests/benchmark.py

$(READY): pyproject.toml .ci/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --constraint .ci/constraints.txt --editable ".[test]"
	touch $@
