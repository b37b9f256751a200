#!/bin/bash
# Packs the built programs for the release of Debian that they were built on.
# Usage: deb.sh BUILD VERSION FOLDER
set -euo pipefail
umask 022

build=$1
version=$2
architecture=$(dpkg --print-architecture)
package=$3/holdfast_${version}_$architecture.deb
parts=docker/package/debian

work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
root=$work/debian/holdfast

# The licences of what the web client has built in go with it.
write_copyright() {
    local library
    cat LICENSE
    for library in three three-mesh-bvh preact @msgpack/msgpack @webxr-input-profiles/assets; do
        printf '\nThe web client includes %s:\n\n' "$library"
        cat "node_modules/$library"/LICENSE*
    done
    printf '\n%s\n' "It also includes the Draco and Basis Universal decoders, and code from wasi-libc," \
        "under the licence in /usr/share/common-licenses/Apache-2.0."
    printf '\n'
    cat "$build/convert/licences.txt"
}

# Names and versions differ between releases, so they are looked up. dpkg-shlibdeps insists on a
# source package's layout, and cannot see the plugin that libwebsockets loads for libuv.
dependencies() {
    local libraries plugin
    touch "$work/debian/control"
    libraries=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O debian/holdfast/usr/bin/*) || return
    plugin=$(dpkg-query --search '*/libwebsockets-evlib_uv.so') || return
    echo "${libraries#shlibs:Depends=}, ${plugin%%:*}"
}

PREFIX=/usr DESTDIR=$root docker/package/install.sh add "$build" >/dev/null
strip "$root"/usr/bin/*
write_copyright >"$root/usr/share/doc/holdfast/copyright"
# Only root may read it, since it may come to hold the secret.
install -D -m 600 $parts/default "$root/etc/default/holdfast"
size=$(du --summarize --apparent-size --block-size=1K "$root" | cut -f1)

install -D -m 755 -t "$root/DEBIAN" $parts/{postinst,prerm,postrm}
echo /etc/default/holdfast >"$root/DEBIAN/conffiles"
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
depends=$(dependencies)
sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@SIZE@/$size/" \
    -e "s/@DEPENDS@/$depends/" $parts/control >"$root/DEBIAN/control"

mkdir -p "$3"
dpkg-deb --root-owner-group -Zxz -z2 --build "$root" "$package" >/dev/null
echo "  package $package"
