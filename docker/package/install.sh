#!/bin/bash
# Puts the programs, the service and the manual under $DESTDIR$PREFIX, or takes them away.
# Usage: install.sh add BUILD | install.sh remove
#
# The web client and the built-in scenes are inside the server, so it needs no file of its own to run.
set -euo pipefail
umask 022

if [[ ${PREFIX:-} != /* ]]; then
    echo "install: PREFIX must be an absolute path, not '${PREFIX:-}'" >&2
    exit 2
fi
prefix=${PREFIX%/}
root=${DESTDIR:-}$prefix
programs=(holdfast holdfast-load)
unit=$root/lib/systemd/system/holdfast.service
manual=$root/share/doc/holdfast

# systemd gives these characters a meaning, even between quotes.
write_unit() {
    local template program=$prefix/bin/holdfast
    template=$(<docker/package/holdfast.service)
    program=${program//\\/\\\\}
    program=${program//\"/\\\"}
    printf '%s\n' "${template/@PROGRAM@/"${program//%/%%}"}"
}

# Pages of an earlier version go, since no list would know of them later.
copy_manual() {
    local page
    rm -rf "$manual"
    find README.md LICENSE docs -type f | while read -r page; do
        install -D -m 644 "$page" "$manual/$page"
    done
}

case ${1:-} in
add)
    for program in "${programs[@]}"; do
        install -D -m 755 "$2/$program" "$root/bin/$program"
    done
    mkdir -p "${unit%/*}"
    write_unit >"$unit"
    copy_manual
    echo "  installed under ${root:-/}"
    ;;
remove)
    for program in "${programs[@]}"; do
        rm -f "$root/bin/$program"
    done
    rm -rf "$unit" "$manual"
    echo "  removed from ${root:-/}"
    ;;
*)
    echo "Usage: install.sh add BUILD | install.sh remove" >&2
    exit 2
    ;;
esac
