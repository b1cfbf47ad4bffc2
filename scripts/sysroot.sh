#!/bin/sh
# usage: sysroot.sh ARCHITECTURE FOLDER
# Unpacks the libraries of packages/build.txt, as Debian builds them for another architecture, into
# FOLDER. It installs nothing, and needs no root: apt keeps its state in a temporary folder.
set -eu

architecture=$1
folder=$2
libraries=$(grep '^lib' "$(dirname "$0")/../packages/build.txt")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/root"
: >"$work/status"
apt() {
	apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" \
		-o "Dir::State=$work" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work" \
		-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true -o Acquire::Retries=3 \
		-o Acquire::Languages=none "$@"
}

# A source that has nothing for the architecture matters only if the download then fails.
apt update || true
# shellcheck disable=SC2086 # one word for each package
apt install -y --download-only --no-install-recommends $libraries
for package in "$work"/archives/*.deb; do
	dpkg-deb -x "$package" "$work/root"
done

# An absolute link would lead out of the folder.
find "$work/root" -lname '/*' | while read -r link; do
	ln -sfnr "$work/root$(readlink "$link")" "$link"
done
rm -rf "$folder"
mkdir -p "$(dirname "$folder")"
mv "$work/root" "$folder"
