#!/bin/sh
# Installs the Debian packages that a job needs and this machine lacks. Silent when none is missing.
# Usage: setup.sh JOB...    where a job is build, test, sanitize, bench, browser, cluster, lint, deb,
# chroot or image
#
# It looks for the programs and headers themselves, so a copy from elsewhere counts as present.
# With INSTALL_PACKAGES=no it only lists what is missing, and fails.
set -eu

OLDEST_NODE=18.19
POLICY=/usr/sbin/policy-rc.d

missing=

# need PACKAGE CHECK...: notes the package as missing unless the check succeeds.
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

program() {
    command -v "$1"
}

library() {
    for name; do
        if pkg-config --exists "$name"; then return 0; fi
    done
    return 1
}

# Succeeds if the compiler can find the file to link with. It echoes a bare name when it cannot.
linkable() {
    [ -e "$(${CC:-cc} -print-file-name="$1")" ]
}

# Debian builds libwebsockets' event loops as plugins, and nothing depends on their packages.
websockets_on_libuv() {
    linkable libwebsockets-evlib_uv.so && return 0
    config=$(pkg-config --variable=includedir libwebsockets)/lws_config.h
    grep -q '^#define LWS_WITH_LIBUV' "$config" && ! grep -q '^#define LWS_WITH_EVLIB_PLUGINS' "$config"
}

# Where clang keeps it differs from one version to the next, so a link is tried.
fuzzer_runtime() {
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' | clang -fsanitize=fuzzer -x c -o /dev/null -
}

wasm_clang() {
    "${WASM_CC:-$(program clang-19 || echo clang)}" --target=wasm32-wasi "$@"
}

wasm_compiler() {
    [ "$(wasm_clang -dumpversion | cut -d. -f1)" -ge 19 ]
}

wasm_linker() {
    wasm_compiler && wasm_clang -nostdlib -nodefaultlibs -Wl,--version
}

browser() {
    [ -n "${HOLDFAST_CHROMIUM:-}" ] || program chromium || program chromium-browser
}

check_build() {
    need make program make
    need gcc sh -c "${CC:-cc} --version"
    need g++ sh -c "${CXX:-g++} --version"
    need libc6-dev linkable crt1.o
    need pkg-config program pkg-config
    need libwebsockets-dev library libwebsockets
    need libwebsockets-evlib-uv websockets_on_libuv
    need libuv1-dev library libuv
    need libssl-dev library openssl
    need openssl program openssl
    need libsqlite3-dev library sqlite3
    need libhiredis-dev library hiredis
    need zlib1g-dev library zlib
    need libdeflate-dev library libdeflate
    need libmsgpack-dev library msgpack-c msgpack
    need libjansson-dev library jansson
    need libjemalloc-dev library jemalloc
    need libdraco-dev library draco
    need libmeshoptimizer-dev linkable libmeshoptimizer.so
    need clang-19 wasm_compiler
    need lld-19 wasm_linker
    need binaryen program wasm-opt
    need wasi-libc test -e "${WASI_SYSROOT:-/usr}/lib/wasm32-wasi/libc.a"
    need nodejs program node
    need npm program npm
}

check_job() {
    case $1 in
    build) check_build ;;
    test)
        need check library check
        need sqlite3 program sqlite3
        ;;
    sanitize)
        need clang program clang
        need libclang-rt-dev fuzzer_runtime
        need llvm program llvm-symbolizer
        ;;
    deb) need dpkg-dev program dpkg-shlibdeps ;;
    chroot) need mmdebstrap program mmdebstrap ;;
    bench) need libbullet-dev library bullet ;;
    browser) need chromium browser ;;
    cluster)
        need haproxy env PATH="$PATH:/usr/sbin" haproxy -v
        need redis-server program redis-server
        ;;
    lint)
        need clang-format program clang-format
        need clang-tidy program clang-tidy
        need shellcheck program shellcheck
        ;;
    image)
        need buildah program buildah
        need mmdebstrap program mmdebstrap
        ;;
    *) fail "unknown job '$1'" ;;
    esac
}

check_jobs() {
    missing=
    for job; do check_job "$job"; done
}

fail() {
    printf 'setup: %s\n' "$@" >&2
    exit 1
}

leave_to_user() {
    fail "cannot install them: $1." "Install them, or their like on your system, and run make again. On Debian, as root:" \
        "  apt-get update && apt-get install --no-install-recommends$missing"
}

# Debian starts a server as it installs it, and again at each boot, but the tests start their own.
# A policy that the machine already has is left to decide about the first start.
hold_back_services() {
    services=$(echo "$missing" | tr ' ' '\n' | grep -xE 'haproxy|redis-server' | xargs)
    [ -n "$services" ] || return 0
    echo "setup: these will not be run as services: $services" >&2
    policy=
    trap disable_services EXIT
    trap 'exit 1' HUP INT TERM
    [ ! -e $POLICY ] || return 0
    policy=$POLICY
    # shellcheck disable=SC2016 # The policy's own arguments.
    printf '%s\n' '#!/bin/sh' 'case "$*" in *haproxy* | *redis-server*) exit 101 ;; esac' | $as_root tee $POLICY >/dev/null
    $as_root chmod 755 $POLICY
}

disable_services() {
    [ -z "$policy" ] || $as_root rm -f "$policy"
    for service in $services; do
        [ ! -e "/etc/init.d/$service" ] || $as_root /usr/sbin/update-rc.d "$service" disable
    done
}

install_missing() {
    echo "setup: these Debian packages are needed and missing:$missing" >&2
    [ "${INSTALL_PACKAGES:-yes}" != no ] || leave_to_user "INSTALL_PACKAGES is no"
    program apt-get >/dev/null || leave_to_user "this system has no apt-get"
    as_root=
    if [ "$(id -u)" != 0 ]; then
        program sudo >/dev/null || leave_to_user "you are not root and there is no sudo"
        as_root=sudo
    fi
    echo "setup: installing them with ${as_root:+sudo }apt-get" >&2
    $as_root true || leave_to_user "sudo refused"
    # One unreachable source fails the update, though the others may hold all that we need.
    $as_root apt-get -q update || echo "setup: apt-get update failed; trying with the lists at hand" >&2
    hold_back_services
    # shellcheck disable=SC2086 # A list of words.
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 \
        install --yes --no-install-recommends $missing || leave_to_user "apt-get failed"
}

check_node_version() {
    program node >/dev/null || return 0
    version=$(node --version)
    printf '%s\n' "v$OLDEST_NODE" "$version" | sort --version-sort --check=quiet ||
        fail "$(command -v node) is Node.js $version; Holdfast needs $OLDEST_NODE or later."
}

check_jobs "$@"
if [ -n "$missing" ]; then
    install_missing
    check_jobs "$@"
    [ -z "$missing" ] || fail "apt-get succeeded, but these are still not found:$missing" \
        "Check PATH, CC, CXX and PKG_CONFIG_PATH."
fi
case " $* " in *" build "*) check_node_version ;; esac
