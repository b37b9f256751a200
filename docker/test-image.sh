#!/bin/bash
# Builds the image and tries it, with no container engine and no image registry: the base is made
# from Debian's packages. Leaves the image in FOLDER/holdfast.tar, for `docker load`.
# Usage: test-image.sh FOLDER [RELEASE]    where RELEASE is bookworm or trixie
set -euo pipefail

folder=$1
release=${2:-bookworm}

if ((EUID != 0)); then
    echo "test-image: needs root, to build in a chroot: try sudo make test-image" >&2
    exit 1
fi

# A store of its own leaves the machine's images alone.
store=$(mktemp --directory --tmpdir=/var/tmp holdfast-image.XXXXXX)
trap 'rm -rf --one-file-system "$store"' EXIT
export BUILDAH_ISOLATION=chroot
buildah() {
    command buildah --root "$store/root" --runroot "$store/run" --storage-driver vfs "$@"
}

import_base() {
    local archive=$folder/$release.tar sources=() container
    if [[ ! -e $archive ]]; then
        # This machine's own mirror where it serves the release, and otherwise mmdebstrap's.
        mapfile -t sources < <(grep -lsE "^(deb |Suites:).*\b$release\b" \
            /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources)
        mmdebstrap --variant=apt --format=tar "$release" "$store/base.tar" "${sources[@]}"
        mv "$store/base.tar" "$archive"
    fi
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$archive" /
    buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
    buildah commit --quiet --rm "$container" holdfast-base
}

build_image() {
    local options=(--pull-never --format docker --build-arg BASE=holdfast-base)
    if [[ -n ${NODE_EXTRA_CA_CERTS:-} ]]; then
        options+=(--secret "id=ca,src=$NODE_EXTRA_CA_CERTS")
    fi
    buildah bud "${options[@]}" --file docker/Dockerfile --tag holdfast .
}

# Prints one of the image's commands, such as Entrypoint, as words.
configured() {
    buildah inspect --type image --format "{{range .Docker.Config.$1}}{{.}} {{end}}" holdfast
}

try_image() {
    local health
    health=$(configured Healthcheck.Test)
    # A chroot shares this machine's network, so the server keeps to loopback and to a free port.
    buildah run --env HOLDFAST_HOST=127.0.0.1 --env HOLDFAST_PORT=0 "$(buildah from --pull-never holdfast)" -- \
        bash -c "$(<docker/try-inside.sh)" try-inside "$(configured Entrypoint) $(configured Cmd)" "${health#CMD }"
}

mkdir -p "$folder"
import_base
build_image
try_image
rm -f "$folder/holdfast.tar"
buildah push --quiet holdfast "docker-archive:$folder/holdfast.tar:holdfast:latest"
echo "test-image: passed; the image is in $folder/holdfast.tar"
