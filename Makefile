# Every target that needs the toolchain installs it into .toolchain first.

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

export PATH := $(CURDIR)/.toolchain/bin:$(PATH)
export RUNTIME__DLTHUB_TELEMETRY := false

# Options for bench/run.py, as in: make bench BENCH_ARGS='--measures orders --scale 0.1'
BENCH_ARGS ?=

# Which parsers `make fuzz` tries, and for how long each.
FUZZ_TARGETS ?= $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_SECONDS ?= 120

list_cpp := git ls-files -z '*.cpp' '*.hpp'
list_typed_python := git ls-files -z '*.py' ':!:tests/'
# The slow tests lie together, so a worker that has run out takes from the others.
on_all_cores := -n auto --dist worksteal
# What every warehouse's driver must do, and what is particular to each.
driver_tests := tests/contract tests/drivers

.PHONY: build cli demo test test-live test-asan test-tsan lint format bench clean toolchain
.PHONY: fuzz dist test-dist test-git-install limits test-drivers test-slow

# Several targets share a build folder, and Ninja already uses every core.
.NOTPARALLEL:

build: toolchain
	cmake --preset release
	cmake --build --preset release

# The program without the tests, which is all that the demo and the benchmark need.
cli: toolchain
	cmake --preset release
	cmake --build --preset release --target stowline_cli

demo: cli
	python examples/demo.py

test: build
	ctest --preset release
	pytest tests -m 'not slow' $(addprefix --ignore=,$(driver_tests)) $(on_all_cores)

test-drivers: build
	pytest $(driver_tests) -m 'not slow' $(on_all_cores)

# The sanitizers, the slow tests, and the whole of each sweep of which the others take a sample.
# CI leaves this out.
test-slow: build test-asan test-tsan
	STOWLINE_ALL_FAULTS=1 ctest --preset release -R Faults
	pytest tests -m slow $(on_all_cores)
	STOWLINE_ALL_CASES=1 STOWLINE_ALL_FAULTS=1 STOWLINE_KILLS=200 pytest $(on_all_cores) \
	  tests/test_cases.py tests/drivers/bigquery/test_faults.py tests/cli/test_kill.py \
	  tests/python/test_pipeline_kills.py tests/python/test_dlt_coercion.py \
	  tests/python/test_contracts.py tests/drivers/bigquery/test_books.py \
	  tests/python/test_dlt_merges.py::test_bigquery_gets_the_same_rows \
	  tests/contract/test_dlt_load.py::test_kills_rivals_and_round_trips_on_bigquery

# Checks what Stowline assumes of BigQuery, and runs the cases, on your own project. It says first
# what it may bill.
test-live: $(if $(STOWLINE_LIVE_PROJECT),cli)
ifeq ($(STOWLINE_LIVE_PROJECT),)
	@echo "test-live was skipped: set STOWLINE_LIVE_PROJECT to a Google Cloud project of yours"
else
	PYTHONPATH=tests python -m drivers.bigquery.assumptions
endif

# A finding ends the program with a status of its own, as the usual 1 would pass for a refusal.
test-asan: toolchain
	cmake --preset asan
	cmake --build --preset asan
	ctest --preset asan
	STOWLINE=build/asan/bin/stowline UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
	  ASAN_OPTIONS=exitcode=99:suppressions=$(CURDIR)/tests/unit/asan.supp \
	  pytest tests/test_cases.py::test_case $(on_all_cores)

test-tsan: toolchain
	cmake --preset tsan
	cmake --build --preset tsan
	ctest --preset tsan

# It stops at the first finding, and leaves that input in build/fuzz.
fuzz: toolchain
	cmake --preset fuzz
	cmake --build --preset fuzz
	for target in $(FUZZ_TARGETS); do \
	  mkdir -p build/fuzz/corpus/$$target; \
	  build/fuzz/bin/stowline_fuzz --target=$$target -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    -len_control=20 -artifact_prefix=build/fuzz/$$target- \
	    build/fuzz/corpus/$$target tests/fuzz/seeds/$$target; \
	done

lint: toolchain
	$(list_cpp) | xargs -0 clang-format --dry-run -Werror
	cmake --preset tidy
	run-clang-tidy -quiet -p build/tidy
	ruff check
	ruff format --check
	$(list_typed_python) | xargs -0 mypy --strict

format: toolchain
	$(list_cpp) | xargs -0 clang-format -i
	ruff check --select I --fix
	ruff format
	$(MAKE) cli
	python scripts/pipeline_schema.py build/bin/stowline docs/pipeline.schema.json

bench: cli
	python bench/run.py $(BENCH_ARGS)

# Minutes of work on gigabytes of input, so CI leaves this out.
limits: cli
	python bench/limits.py
ifneq ($(wildcard ../shared/faults/run.py),)
	python ../shared/faults/run.py --cli build/bin/stowline --growth -k growth
endif

dist: cli
	python packaging/dist.py

test-dist: dist
	PYTHONPATH=tests python tests/distribution/check.py

# pip fetches a second toolchain and builds the last commit from nothing, so CI leaves this out.
test-git-install: toolchain
	PYTHONPATH=tests python tests/distribution/check.py --git

# The toolchain stays, as it is slow to fetch and no build writes to it.
clean:
	rm -rf build dist .mypy_cache .pytest_cache .ruff_cache

toolchain:
	@scripts/setup-toolchain
