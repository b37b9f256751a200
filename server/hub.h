// What all of a server's threads can reach. serve.c owns it, and it outlives them.
//
//     acceptor --sockets--> I/O threads <--mail--> room threads <--records--> archive or warden
//                                ^                      |
//                                +-answers- clerk <-events, errands
//
// Room threads also post blocks to the studio, and I/O threads ask it about recordings.
#pragma once

#include "server/api/quota.h"
#include "server/archive.h"
#include "server/cluster/warden.h"
#include "server/invite.h"
#include "server/options.h"
#include "server/recording/studio.h"
#include "server/site.h"
#include "server/tls.h"
#include "server/usage.h"

typedef struct {
    const serve_options *options;
    catalog scenes;
    site files;
    invites links;
    gate door;
    int signals;                    // From signals_open.
    tls *identity;                  // NULL without TLS.
    archive *keeper;                // NULL without a store.
    warden *guard;                  // NULL outside a cluster.
    mailbox *io_boxes, *room_boxes; // One of each for each of options->threads.
    mailbox *desk, *lodge;          // The clerk's, and the warden's.
    studio *recordings;
    quota requests;
    atomic_size_t rooms;
    atomic_bool draining;
    usage_clock io_clocks[LIMIT_THREADS];
    metrics counts;
} hub;
