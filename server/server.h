// What all of a server's threads can reach. serve.c owns it, and it outlives them.
//
//     acceptor --sockets--> I/O threads <--mail--> room threads <--records--> SQLite store or Redis
//     thread
//                                ^                      |
//                                +-answers- API worker <-events, API requests
//
// Room threads also post blocks to the recording threads, and I/O threads ask it about recordings.
#pragma once

#include "server/auth/invitation.h"
#include "server/http/api/quota.h"
#include "server/http/static_files.h"
#include "server/net/tls.h"
#include "server/options.h"
#include "server/recording/recording_threads.h"
#include "server/runtime/usage.h"
#include "server/storage/redis/redis_storage.h"
#include "server/storage/sqlite/sqlite_storage.h"

typedef struct {
    const serve_options *options;
    catalog scenes;
    static_files files;
    invitations links;
    connection_limits door;
    int signals;                    // From signals_open.
    tls *identity;                  // NULL without TLS.
    sqlite_store *keeper;           // NULL without a store.
    redis_thread *guard;            // NULL outside a cluster.
    mailbox *io_boxes, *room_boxes; // One of each for each of options->threads.
    mailbox *desk, *lodge;          // The API worker's, and the Redis thread's.
    recording_threads *recordings;
    quota requests;
    atomic_size_t rooms;
    atomic_bool draining;
    usage_clock io_clocks[LIMIT_THREADS];
    metrics counts;
} server;
