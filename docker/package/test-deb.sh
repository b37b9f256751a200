#!/bin/bash
# Installs the package with apt in a throwaway minimal Debian of this machine's release, and tries it.
# Only there can a missing dependency show.
# Usage: test-deb.sh PACKAGE
set -euo pipefail

if ((EUID != 0)); then
    echo "test-deb: needs root, for a chroot: try sudo make test-deb" >&2
    exit 1
fi

work=$(mktemp --directory --tmpdir=/var/tmp holdfast-deb.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
root=$work/root

# This machine's own mirror where it has one, and otherwise mmdebstrap's.
release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
mapfile -t sources < <(grep -lsE "^(deb |Suites:).*\b$release\b" \
    /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources)
mmdebstrap --quiet --variant=apt --skip=cleanup/apt/lists "$release" "$root" "${sources[@]}"

inside() {
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive chroot "$root" "$@"
}

install -m 644 "$1" "$root/tmp/holdfast.deb"
install -m 755 docker/package/try-installed.sh "$root/tmp/"
inside apt-get -qq install --yes --no-install-recommends /tmp/holdfast.deb >/dev/null
inside dpkg --verify holdfast
inside setpriv --reuid=nobody --regid=nogroup --clear-groups /tmp/try-installed.sh
inside dpkg --purge holdfast
if inside find /etc /usr -name 'holdfast*' | grep .; then
    echo "test-deb: the purge left those behind" >&2
    exit 1
fi
echo "test-deb: passed"
