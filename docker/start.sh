#!/bin/bash
# Runs holdfast, after making a secret if HOLDFAST_SECRET_FILE names none yet and HOLDFAST_SECRET is
# not set. Compose starts this way, so that no secret has to be written down first.
set -euo pipefail
# Until the server takes it over, a reload must not end the start.
trap '' HUP

if [[ -z ${HOLDFAST_SECRET:-} && -n ${HOLDFAST_SECRET_FILE:-} && ! -s $HOLDFAST_SECRET_FILE ]]; then
    umask 077
    od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n' >"$HOLDFAST_SECRET_FILE"
fi
exec holdfast "$@"
