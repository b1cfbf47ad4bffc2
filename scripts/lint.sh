#!/bin/sh
# usage: lint.sh [FILE...]
# Checks the given files, or all. clang-tidy needs a build in build/ that has the unit tests,
# and JavaScript the packages that `make node_modules` installs.
set -eu
cd "$(dirname "$0")/.."

if [ $# -gt 0 ]; then
	files=$(printf '%s\n' "$@")
else
	files=$(git ls-files -co --exclude-standard)
fi

# usage: on PATTERN XARGS-ARGUMENTS...
on() {
	pattern=$1
	shift
	echo "$files" | { grep -E "$pattern" || true; } | xargs -r "$@"
}

on '\.(c|h|cpp)$' clang-format --dry-run -Werror
scripts/check-includes.sh
on '\.py$' flake8
on '^(bench|scripts)/.*\.py$' mypy --strict --no-error-summary
on '(\.sh|^\.ci/run)$' shellcheck
on '\.js$' node_modules/.bin/eslint --max-warnings 0
if echo "$files" | grep -q '\.js$'; then
	node_modules/.bin/tsc --checkJs
fi
on '^((src|fuzz|tests/unit)/.*|runtime/[^/]*)\.c$' -n 4 -P "$(nproc)" clang-tidy --quiet -p build
for machine in x86_64 aarch64; do
	on "^runtime/$machine/.*\.c\$" -I FILE \
		clang-tidy --quiet FILE -- --target="$machine-linux-gnu" -D_GNU_SOURCE -Iruntime -Isrc
done
on '^(tests/programs|examples|bench)/.*\.c$' -I FILE -P "$(nproc)" \
	clang-tidy --quiet FILE -- -D_GNU_SOURCE -Wno-unknown-attributes
