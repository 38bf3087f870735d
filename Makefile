export LLVM_CONFIG ?= llvm-config-22

PLUGIN := target/release/libferrite.so
VENV_BIN := target/venv/bin
SHIM := $(wildcard cpp-shim/*.cpp cpp-shim/*.h)
RUNTIME := $(wildcard runtime/*.c runtime/*.h)

# Expanded on use, because setup may have to install LLVM first.
LLVM_BIN = $(shell $(LLVM_CONFIG) --bindir)
# As system headers, LLVM's own are not linted.
SHIM_FLAGS = -xc++ $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags))

.PHONY: build demo test bench fuzz mutants lint format clean setup-build setup-demo setup-test setup-bench
# Two setups at once would fight over the package manager's lock.
.NOTPARALLEL:

build: setup-build
	cargo build --release

demo: setup-demo build
	@scripts/demo $(PLUGIN)

test: lint build
	@LD_LIBRARY_PATH=$$($(LLVM_CONFIG) --libdir)$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} \
		scripts/run_tests.py $(LLVM_BIN)/lit

bench: setup-bench build
	@bench/run.py $(ARGS)

fuzz: setup-test build
	@fuzz/run.py $(ARGS)

mutants: setup-test
	@scripts/mutants.py $(LLVM_BIN)/lit $(ARGS)

lint: setup-test
	cargo fmt --check
	cargo clippy --release --all-targets -- -D warnings
	$(LLVM_BIN)/clang-format --dry-run --Werror $(SHIM) $(RUNTIME)
	printf '%s\n' $(SHIM) | xargs -P 2 -I {} $(LLVM_BIN)/clang-tidy --quiet {} -- $(SHIM_FLAGS)
	$(LLVM_BIN)/clang-tidy --quiet $(filter %.c,$(RUNTIME)) -- -Wall -Wextra
	$(VENV_BIN)/ruff check
	$(VENV_BIN)/ruff format --check
	$(VENV_BIN)/mypy --strict --cache-dir target/mypy bench scripts
	$(VENV_BIN)/mypy --strict --cache-dir target/mypy fuzz

format: setup-test
	cargo fmt
	$(LLVM_BIN)/clang-format -i $(SHIM) $(RUNTIME)
	$(VENV_BIN)/ruff check --select I --fix
	$(VENV_BIN)/ruff format

clean:
	rm -rf target

setup-build setup-demo setup-test setup-bench: setup-%:
	@scripts/setup $*
