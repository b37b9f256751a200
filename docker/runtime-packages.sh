#!/bin/bash
# Prints the Debian packages whose libraries the programs load. Their names change from one release
# to the next (libssl3, libssl3t64), so they are looked up and not listed.
# Usage: runtime-packages.sh PROGRAM...
set -euo pipefail

ldd "$@" | awk '$2 == "=>" { print $1 }' | sort -u | while read -r library; do
    dpkg-query --search "*/$library" | cut -d: -f1
done | sort -u

# A plugin, which ldd cannot see.
echo libwebsockets-evlib-uv
