// What all of a server's threads can reach. serve.c owns it, and it outlives them.
#pragma once

#include "server/auth/invitation.h"
#include "server/http/api/api.h"
#include "server/http/static_files.h"
#include "server/net/connection_limits.h"
#include "server/net/tls.h"
#include "server/options.h"

#include "server/runtime/usage.h"

typedef struct {
    const serve_options *options;
    catalog scenes;
    static_files files;
    invitations links;
    connection_limits door;
    int signals;   // From signals_open.
    tls *identity; // NULL without TLS.
    storage *storage;
    mailbox *io_boxes, *room_boxes; // One of each for each of options->threads.
    api api;
    atomic_bool draining;
    usage_clock io_clocks[LIMIT_THREADS];
    metrics counts;
} server;
