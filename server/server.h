// What all of a server's threads can reach. serve.c owns it, and it outlives them.
#pragma once

#include "server/auth/invitation.h"
#include "server/http/api/api.h"
#include "server/http/static_files.h"
#include "server/net/connection_limits.h"
#include "server/net/tls_certificate.h"
#include "server/options.h"
#include "server/runtime/process_usage.h"

typedef struct {
    const serve_options *options;
    catalog scenes;
    static_files files;
    invitations invitations;
    connection_limits limits;
    int signals; // From signals_open.
    tls *tls;    // NULL without TLS.
    storage *storage;
    api api;
    atomic_bool draining;
    usage_clock io_clocks[LIMIT_THREADS];
    metrics metrics;
} server;
