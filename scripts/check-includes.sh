#!/bin/sh
# Checks that includes point one way: a folder of src/ may include itself and those before it here.
set -eu
cd "$(dirname "$0")/../src"

allowed=
status=0
for folder in base arch binary codemap unwind profile process capture analysis render formats cli; do
	allowed="$allowed${allowed:+|}$folder"
	if grep -rnE '^#include "[a-z]+/' "$folder" | grep -vE "#include \"($allowed)/"; then
		echo "src/$folder may include only: $allowed" >&2
		status=1
	fi
done
exit $status
