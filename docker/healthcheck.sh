#!/bin/bash
# Succeeds if the server in this container answers /healthz with 200. Bash opens the socket itself,
# which spares the image an HTTP client.
set -euo pipefail

case ${HOLDFAST_HOST:-0.0.0.0} in
0.0.0.0) host=127.0.0.1 ;;
::) host=::1 ;;
*) host=$HOLDFAST_HOST ;;
esac

exec 3<>"/dev/tcp/$host/${HOLDFAST_PORT:-7440}"
printf 'GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
read -r -t 2 _ status _ <&3
echo "/healthz: $status"
[[ $status == 200 ]]
