# The LLVM to build for: 19 to 22. Give either of these, or neither.
ifndef LLVM_CONFIG
LLVM_CONFIG := $(shell scripts/find-llvm $(LLVM_VERSION))
endif
export LLVM_CONFIG
LLVM_VERSION := $(or $(shell $(LLVM_CONFIG) --version 2>/dev/null | cut -d. -f1),22)
PREFIX ?= /usr/local
# An NVIDIA architecture, or `host` for LLVM's host device.
GPU_ARCH = sm_90

TARGET_DIR := $(if $(filter 22,$(LLVM_VERSION)),target,target/llvm$(LLVM_VERSION))
PLUGIN := $(TARGET_DIR)/release/libferrite.so
BUILD := cargo build --release --target-dir $(TARGET_DIR)
VENV_BIN := target/venv/bin
SHIM_SOURCES := $(wildcard cpp-shim/*.cpp)
SHIM := $(SHIM_SOURCES) $(wildcard cpp-shim/*.h)
RUST_INPUTS := $(wildcard tests/hosts/Inputs/*.rs)
RUNTIME := $(wildcard runtime/*.c runtime/*.h)

# Expanded on use, because setup may have to install LLVM first.
LLVM_BIN = $(shell $(LLVM_CONFIG) --bindir)
# As system headers, LLVM's own are not linted.
SHIM_FLAGS = -xc++ $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags))

.PHONY: build demo install uninstall package test bench gpu-bundle fuzz mutants lint format clean
.PHONY: setup-build setup-demo setup-test setup-bench setup-gpu
# Two setups at once would fight over the package manager's lock.
.NOTPARALLEL:

build: setup-build
	$(BUILD)

demo: setup-demo build
	@scripts/demo $(PLUGIN)

# After `make`, `sudo make install` must work where root has no Rust.
install: $(if $(and $(wildcard $(PLUGIN)),$(shell cargo --version >/dev/null 2>&1 || echo none)),,build)
	@scripts/install $(LLVM_VERSION) "$(PREFIX)" "$(DESTDIR)" $(PLUGIN)

uninstall:
	@scripts/install $(LLVM_VERSION) "$(PREFIX)" "$(DESTDIR)" --remove

package: build
	@scripts/package $(LLVM_VERSION) $(PLUGIN) target/dist

# On a fresh machine, the plugin builds while the tests' tools are being installed.
test: setup-build
	@$(BUILD) --quiet & build=$$!; \
		$(MAKE) --no-print-directory lint; status=$$?; wait $$build && exit $$status
	@LD_LIBRARY_PATH=$$($(LLVM_CONFIG) --libdir)$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} \
		scripts/run_tests.py $(LLVM_BIN)/lit

bench: setup-bench build
	@bench/run.py $(ARGS)

gpu-bundle: $(if $(filter host,$(GPU_ARCH)),setup-demo,setup-gpu) build
	@bench/bundle.py --arch $(GPU_ARCH) $(ARGS)

fuzz: setup-test build
	@fuzz/run.py $(ARGS)

mutants: setup-test
	@scripts/mutants.py $(LLVM_BIN)/lit $(ARGS)

lint: setup-test
	cargo fmt --check
	rustfmt --edition=2024 --check $(RUST_INPUTS)
	printf "%s\n" $(RUST_INPUTS) | \
		xargs -n1 clippy-driver --edition=2024 -D warnings --emit=metadata --out-dir target
	cargo clippy --all-targets -- -D warnings
	$(LLVM_BIN)/clang-format --dry-run --Werror $(SHIM) $(RUNTIME)
	$(LLVM_BIN)/clang-tidy --quiet $(firstword $(SHIM_SOURCES)) -- $(SHIM_FLAGS) \
		$(addprefix -include ,$(filter-out $(firstword $(SHIM_SOURCES)),$(SHIM_SOURCES)))
	$(LLVM_BIN)/clang-tidy --quiet $(filter %.c,$(RUNTIME)) -- -Wall -Wextra
	$(VENV_BIN)/ruff check
	$(VENV_BIN)/ruff format --check
	$(VENV_BIN)/mypy --strict --cache-dir target/mypy bench scripts
	$(VENV_BIN)/mypy --strict --cache-dir target/mypy fuzz

format: setup-test
	cargo fmt
	rustfmt --edition=2024 $(RUST_INPUTS)
	$(LLVM_BIN)/clang-format -i $(SHIM) $(RUNTIME)
	$(VENV_BIN)/ruff check --select I --fix
	$(VENV_BIN)/ruff format

clean:
	rm -rf target

setup-build setup-demo setup-test setup-bench setup-gpu: setup-%:
	@scripts/setup $* $(LLVM_VERSION)
