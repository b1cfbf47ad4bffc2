#!/bin/sh
# usage: deb.sh BUILD-FOLDER OUTPUT-FOLDER
# Makes a Debian package of a finished build, and prints its path.
set -eu
umask 022

build=$(realpath "$1")
output=$(realpath "$2")
version=$("$build/truprof" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
package=$output/truprof_${version}_$architecture.deb

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# dpkg-shlibdeps expects the layout of a source package.
root=debian/truprof
mkdir -p $root/DEBIAN
: >debian/control
DESTDIR=$root cmake --install "$build" --prefix /usr --strip >/dev/null

# Where Debian's conventions differ from the usual ones.
gzip -9n $root/usr/share/man/man1/truprof.1
mv $root/usr/share/zsh/site-functions $root/usr/share/zsh/vendor-completions
mv $root/usr/share/doc/truprof/LICENSE $root/usr/share/doc/truprof/copyright

depends=$(find $root/usr \( -path '*/bin/*' -o -name '*.so' \) -exec dpkg-shlibdeps -O {} +)

cat >$root/DEBIAN/control <<EOF
Package: truprof
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The truprof authors} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk $root/usr | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: libdebuginfod1, libcapstone4, libc6-dbg, xdg-utils
Section: devel
Priority: optional
Description: CPU profiler for native programs
 truprof profiles unmodified programs, stripped ones too, and gives each sample
 and each call to the function that really ran. It has a browser view, reads
 other profilers' files, and comes with a runtime for programs built with -pg.
EOF
dpkg-deb --root-owner-group --build $root "$package" >/dev/null
echo "$package"
