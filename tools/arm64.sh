#!/usr/bin/env bash
# Cross-builds jittop and its unit tests into build/arm64, for qemu-aarch64 to run. Arguments are ninja's targets.
#
# The arm64 libraries, JVMs and kernel are the distribution's own packages, unpacked outside the checkout. apt gets a
# state of its own for that, so nothing is installed, and dpkg gains no architecture. Delete ~/.cache/jittop/arm64 to have them made anew.
set -euo pipefail
cd "$(dirname "$0")/.."

home=${XDG_CACHE_HOME:-$HOME/.cache}/jittop/arm64
sysroot=$home/sysroot
build=build/arm64

# With all that they depend on.
linked=(libc6-dev libglib2.0-0 libncurses-dev libjansson-dev libinih-dev zlib1g-dev libexpat1-dev libsqlite3-dev libzstd-dev
    libcmocka-dev liburing-dev libstdc++6 libarchive13 libcurl4 libmicrohttpd12 busybox)
# Without it: their dependencies are programs, or are needed only for a static link.
headers=(libglib2.0-dev libarchive-dev libcurl4-openssl-dev libmicrohttpd-dev)
# It depends on the newest kernel, which the tests boot for what qemu-user lacks.
kernel=linux-image-cloud-arm64

fail() {
    echo "arm64.sh: $*" >&2
    exit 1
}

private() {
    local program=$1
    shift
    "$program" -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$home/apt" \
        -o "Dir::State::status=$home/apt/status" -o "Dir::Cache=$home/apt" -o "APT::Sandbox::User=$(id -un)" "$@"
}

download() {
    local jvms image
    mkdir -p "$home"/apt/{lists,archives}/partial
    touch "$home/apt/status"
    private apt-get update
    mapfile -t jvms < <(private apt-cache pkgnames openjdk- | grep -x 'openjdk-[0-9]*-jre-headless')
    [ ${#jvms[@]} -gt 0 ] || fail "apt's sources offer no JVM for arm64"
    private apt-get install --yes --download-only --no-install-recommends "${linked[@]}"
    (cd "$home/apt/archives" && private apt-get download "${headers[@]}" "${jvms[@]}")
    image=$(private apt-cache depends "$kernel" | awk '$1 == "Depends:" { print $2; exit }')
    (cd "$home/apt" && private apt-get download "$image")
}

unpack() {
    for package in "$home"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$sysroot"
    done
    # An absolute link would lead out of the sysroot, to the host's file.
    find "$sysroot" -type l -lname '/*' | while read -r link; do
        ln --symbolic --force --no-dereference --relative "$sysroot$(readlink "$link")" "$link"
    done
    find "$sysroot" -name '*.pc' -type f -exec sed -i '/^Requires\.private:/d' {} +
    dpkg-deb --fsys-tarfile "$home"/apt/linux-image-*.deb | tar --extract --to-stdout --wildcards './boot/vmlinuz-*' >"$home/vmlinuz"
}

make_sysroot() {
    local wanted="${linked[*]} ${headers[*]} $kernel"
    [ "$(cat "$sysroot/.packages" 2>/dev/null)" != "$wanted" ] || return 0
    echo "arm64.sh: making $sysroot" >&2
    rm -rf "$sysroot" "$home/apt"
    download
    unpack
    rm -rf "$home/apt"
    echo "$wanted" >"$sysroot/.packages"
}

configure() {
    local launcher=
    [ ! -f "$build/build.ninja" ] || return 0
    ! command -v ccache >/dev/null || launcher="'ccache', "
    mkdir -p "$build"
    cat >"$build/cross.ini" <<EOF
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'

[binaries]
c = [$launcher'aarch64-linux-gnu-gcc', '--sysroot=$sysroot']
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-aarch64', '-L', '$sysroot']

[properties]
sys_root = '$sysroot'
pkg_config_libdir = '$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig'
EOF
    meson setup "$build" --cross-file "$build/cross.ini" -Dwerror=true -Dtests=enabled -Dman=disabled -Doptimization=0 -Ddebug=false
}

for program in aarch64-linux-gnu-gcc qemu-aarch64 apt-get meson; do
    command -v "$program" >/dev/null ||
        fail "$program is missing; this needs Debian, with gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user"
done
make_sysroot
configure >&2
ninja -C "$build" "$@" >&2
