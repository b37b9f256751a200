#!/bin/bash
# Serves headsets on the local network: makes a secret and a self-signed certificate, unless FOLDER
# has them, and prints a short link to ROOM and an instructor's link. An empty ADDRESS is the
# machine's first.
# Usage: run-lan.sh HOLDFAST FOLDER ADDRESS ROOM [ARGUMENT...]
set -euo pipefail

holdfast=$1 folder=$2 address=$3 room=$4
shift 4

fail() {
    echo "run-lan: $1" >&2
    exit 2
}

if [[ -z $address ]]; then
    read -r address _ < <(hostname -I) || true
    [[ -n $address ]] || fail "this machine has no address on a network; name one with ADDRESS="
fi
case $address in
0.0.0.0 | ::) fail "ADDRESS is what a headset connects to, so it cannot be $address" ;;
*[!0-9A-Za-z.:-]*) fail "ADDRESS must be an IP address or a host name, not \"$address\"" ;;
*:*) subject=IP:$address ;;
*[!0-9.]*) subject=DNS:$address ;;
*) subject=IP:$address ;;
esac

umask 077
mkdir -p "$folder"
secret=$folder/secret certificate=$folder/$address.crt key=$folder/$address.key
[[ -s $secret ]] || openssl rand -hex -out "$secret" 32
# A browser remembers the certificate that it was told to accept, so this one is kept while it lasts.
if [[ ! -s $key ]] || ! openssl x509 -checkend 604800 -in "$certificate" &>/dev/null; then
    said=$(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 \
        -subj /CN=Holdfast -addext "subjectAltName=$subject" -addext extendedKeyUsage=serverAuth \
        -addext basicConstraints=critical,CA:FALSE -keyout "$key" -out "$certificate" 2>&1) ||
        fail "cannot make a certificate for $address: $said"
fi
link=$("$holdfast" invite --secret-file "$secret" --room "$room")
token=$("$holdfast" token --secret-file "$secret" --room '*' --user instructor --role instructor --ttl 86400)

show_link() {
    local line
    while read -r line; do
        echo "$line"
        [[ $line == 'listening on '* ]] || continue
        printf '\nIn a headset on this network, open\n\n    %s\n\n' "${line#listening on }$link"
        echo "The browser warns once that the certificate is self-signed: choose Advanced, and proceed."
        echo "Anyone with this link can join \"$room\". For a new one, delete $secret and start again."
        printf '\nTo be the instructor, open this link. It lasts a day, and is for you alone:\n\n    %s\n\n' \
            "${line#listening on }/?room=$room#token=$token"
    done
}

exec "$holdfast" serve --host "$address" --secret-file "$secret" --invite "$room" \
    --tls-cert "$certificate" --tls-key "$key" "$@" > >(show_link)
