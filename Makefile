# A thin layer over CMake. Targets that need system packages install the missing ones first.

PYTHON ?= /usr/bin/python3
PREFIX ?= /usr/local
CMD ?= build/example
export CMD

.PHONY: all install deb run test lint bench format clean

# $(call cmake_build,FOLDER,OPTIONS)
cmake_build = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(2) && cmake --build $(1)

# $(call check,FOLDER,OPTIONS)
define check
$(call cmake_build,$(1),-DTRUPROF_TESTS=ON -DTRUPROF_WERROR=ON $(2))
ctest --test-dir $(1) --output-on-failure
TRUPROF=$(1)/truprof $(PYTHON) -m pytest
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

test:
	@scripts/packages.sh build test
	$(call check,build)
	$(call check,build-sanitized,-DTRUPROF_SANITIZE='address$(comma)undefined')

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
	rm -rf build build-sanitized

comma := ,
