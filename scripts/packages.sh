#!/bin/sh
# usage: packages.sh GROUP...
# Installs what is missing of the Debian packages that packages/GROUP*.txt list. Where there is no
# apt, it lists them and lets the build find out whether they are there.
set -eu

folder=$(dirname "$0")/../packages
wanted=$(for group; do sed 's/#.*//' "$folder/$group"*.txt; done | sort -u | xargs)

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
	echo "truprof needs the equivalents of these Debian packages: $wanted" >&2
	exit 0
fi

# shellcheck disable=SC2016,SC2086 # dpkg's own variables; one word for each package
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' $wanted 2>/dev/null || true)
missing=
for package in $wanted; do
	echo "$installed" | grep -qxF "installed $package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing packages:$missing" >&2
as_root=
if [ "$(id -u)" != 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "There is no sudo here. As root, run: apt-get install$missing" >&2
		exit 1
	fi
	as_root=sudo
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
