#!/bin/bash
# What test-deb.sh runs in its chroot, once the package is installed.
set -euo pipefail

cd "$(mktemp --directory)"
mkfifo output
holdfast serve --port 0 --data rooms >output &
server=$!
trap 'kill -KILL "$server" 2>/dev/null || true' EXIT
exec 3<output
read -r -t 120 -u 3 line
port=${line##*:}

# Bash opens the socket itself, since a minimal Debian has no HTTP client.
exec 4<>"/dev/tcp/127.0.0.1/$port"
printf 'GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&4
timeout 60 cat <&4 >page
grep -q 'app\.js' page

holdfast-load "ws://127.0.0.1:$port" --clients 4 --seconds 3 --timeout 60
kill -TERM "$server"
wait "$server"
ls rooms/*
