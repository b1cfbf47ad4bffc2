# A thin layer over CMake. Targets that need system packages install the missing ones first.

PYTHON ?= /usr/bin/python3
PREFIX ?= /usr/local
CMD ?= build/example
FUZZ_SECONDS ?= 60
export CMD

.PHONY: all install deb run aarch64 test fuzz lint bench format clean

sanitize = -DTRUPROF_SANITIZE=address,undefined

# $(call cmake_build,FOLDER,OPTIONS)
cmake_build = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(2) && cmake --build $(1)

# $(call check,FOLDER,OPTIONS)
define check
$(call cmake_build,$(1),-DTRUPROF_TESTS=ON -DTRUPROF_WERROR=ON $(2))
ctest --test-dir $(1) --output-on-failure
export TRUPROF=$(1)/truprof; $(PYTHON) -m pytest || { [ $$? = 75 ] && $(PYTHON) -m pytest --lf; }
endef

# $(call fuzz,SECONDS or short); the seeds need build/truprof
define fuzz
$(call cmake_build,build-fuzz,-DCMAKE_C_COMPILER=clang -DTRUPROF_FUZZ=ON $(sanitize)) --target fuzzer
$(PYTHON) tests/fuzz_seeds.py build-fuzz/fuzz
fuzz/run.sh build-fuzz/fuzz $(1) $(ONLY)
endef

all:
	@scripts/packages.sh build
	$(call cmake_build,build)

install: all
	DESTDIR="$(DESTDIR)" cmake --install build --prefix "$(PREFIX)"

deb: all
	@scripts/packages.sh deb
	scripts/deb.sh build build

build/example: examples/words.c | all
	$(CC) -O2 -g -o $@ $<

run: all build/example
	@eval "build/truprof -- $$CMD"

build-aarch64/sysroot: packages/build.txt
	scripts/sysroot.sh arm64 $@
	@touch $@

# Without optimisation, which is quickest.
aarch64: build-aarch64/sysroot
	@scripts/packages.sh build test-aarch64
	$(call cmake_build,build-aarch64,-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSROOT="$(CURDIR)/$<" \
		-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_BUILD_TYPE=None -DTRUPROF_WERROR=ON)

# Where the system has no packages for arm64, the tests that need them skip.
test:
	@scripts/packages.sh build test
	if $(MAKE) build-aarch64/sysroot; then $(MAKE) aarch64; fi
	$(call check,build)
	$(call check,build-sanitized,$(sanitize))
	$(call cmake_build,build-threads,-DTRUPROF_SANITIZE=thread) --target truprof
	TRUPROF=build-threads/truprof setarch -R $(PYTHON) -m pytest tests/test_own_threads.py
	$(call fuzz,short)

fuzz: all
	@scripts/packages.sh test
	$(call fuzz,$(FUZZ_SECONDS))

# Node.js from elsewhere brings its own npm, which conflicts with Debian's.
node_modules: package-lock.json
	@command -v npm >/dev/null || scripts/packages.sh npm
	npm ci --no-audit --no-fund --ignore-scripts
	@touch $@

lint: node_modules
	@scripts/packages.sh build lint
	$(call cmake_build,build,-DTRUPROF_TESTS=ON -DTRUPROF_WERROR=ON)
	scripts/lint.sh

bench: all
	@scripts/packages.sh bench
	$(PYTHON) -m bench $(ONLY)

format:
	git ls-files -co --exclude-standard '*.c' '*.h' '*.cpp' | xargs clang-format -i

clean:
	rm -rf build build-sanitized build-fuzz build-aarch64
