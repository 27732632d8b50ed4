BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test lint bench

# A real compiler: MLIR 22 where it is installed, else the one that comes with irfuzz's parser.
demo: $(READY)
	$(BIN)/irfuzz run --tool $$(command -v mlir-opt-22 >/dev/null && echo mlir-opt-22 || echo $(BIN)/iree-opt) \
		--passes=--canonicalize --passes=--lower-affine --passes=--scf-parallel-loop-fusion \
		--time 15s --out irfuzz-out/demo || [ $$? = 1 ]

test: $(READY)
	$(BIN)/pytest -q -n auto --maxprocesses 8 -rs

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.growth

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/python || python3 -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[test,lint]'
	$(BIN)/python -m compileall -q ircore oracles corpus reports fuzz
	touch $@
