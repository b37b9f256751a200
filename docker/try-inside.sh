#!/bin/bash
# The checks that test-image.sh runs inside a container of the image.
# Usage: try-inside.sh SERVER_COMMAND HEALTH_COMMAND
set -euo pipefail

read -ra serve <<<"$1"
read -ra health <<<"$2"

# check CLAIM COMMAND...
check() {
    if "${@:2}"; then
        echo "ok: $1"
    else
        echo "FAILED: $1" >&2
        exit 1
    fi
}

fails() {
    ! "$@" >/dev/null 2>&1
}

# Waits for the server's output to end first, since `wait` has no time limit.
exits_cleanly() {
    timeout 20 cat <&"$output" && wait "$server"
}

check "the user is not root" test "$EUID" -ne 0
check "the user cannot change the server" test ! -w /usr/local/bin/holdfast
check "no compiler came along" fails command -v cc
printf 'solid\nfacet\nvertex 0 0 0\nvertex 0 0 9\nvertex 9 0 0\nendfacet\nendsolid\n' >/data/floor.stl
check "an STL is converted" holdfast inspect /data/floor.stl
rm /data/floor.stl

# As Compose has it.
export HOLDFAST_DATA=/data/rooms HOLDFAST_SECRET_FILE=/data/secret
check "a first start makes a secret" holdfast-start --version
HOLDFAST_TOKEN=$(holdfast token --room '*' --user load)
export HOLDFAST_TOKEN

exec {output}< <(exec "${serve[@]}")
server=$!
trap 'kill -KILL "$server" 2>/dev/null || true' EXIT
line=
check "the server starts" read -r -t 60 -u "$output" line
check "it says: $line" grep -qE '^listening on http://127\.0\.0\.1:[0-9]+$' <<<"$line"
export HOLDFAST_PORT=${line##*:}

check "the health check passes" "${health[@]}"
check "simulated users meet no error" timeout 60 holdfast-load "ws://127.0.0.1:$HOLDFAST_PORT" --clients 4 --seconds 3

check "it has the pump room" grep -q "lock-out point" <<<"$(holdfast inspect pump-room)"

check "a reload, sent as the manual does, leaves it running" sh -c "kill -HUP $server"
check "the health check still passes" "${health[@]}"

kill -TERM "$server"
check "SIGTERM ends it with status 0" exits_cleanly
trap - EXIT
check "it has saved its rooms" grep -q workshop /data/rooms/rooms.db
check "the health check then fails" fails "${health[@]}"
