#!/usr/bin/env bash
# build.sh SOURCE OUTPUT: makes OUTPUT/jittop_VERSION_ARCHITECTURE.deb, and prints its path.
set -euo pipefail
umask 022
source=$1 output=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

DEB_BUILD_MAINT_OPTIONS=hardening=+all
export DEB_BUILD_MAINT_OPTIONS
eval "$(dpkg-buildflags --export=sh)"
meson setup build "$source" --prefix=/usr --buildtype=plain --strip -Dtests=disabled -Dman=enabled >&2
DESTDIR=$work/root meson install -C build >&2
gzip -9n root/usr/share/man/man*/*
install -Dm644 "$source/LICENSE" root/usr/share/doc/jittop/copyright

# dpkg-shlibdeps wants a source package around it, and a program that links what jittop loads on demand.
mkdir debian root/DEBIAN
touch debian/control
echo 'int main(void) { return 0; }' | cc -x c - -o on-demand -Wl,--no-as-needed -larchive -lcurl -lmicrohttpd
depends=$(dpkg-shlibdeps --warnings=0 -O on-demand root/usr/bin/* root/usr/lib/*/libjittop-probe.so.*.*)
version=$(root/usr/bin/jittop --version)
cat >root/DEBIAN/control <<END
Package: jittop
Version: ${version#jittop }
Architecture: $(dpkg --print-architecture)
Maintainer: The jittop developers <jittop@localhost>
Installed-Size: $(du -sk root | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Suggests: default-jdk-headless, adb
Section: admin
Priority: optional
Description: top for JIT compilers
 Says whether a JVM's trouble is its JIT, names the method, and stops or caps
 a compile that runs away, with no restart. With libjittop-probe, through which
 other programs publish their own figures.
END
echo "activate-noawait ldconfig" >root/DEBIAN/triggers
(cd root && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
mkdir -p "$output"
dpkg-deb --root-owner-group --build root "$output" >&2
echo "$output/jittop_${version#jittop }_$(dpkg --print-architecture).deb"
