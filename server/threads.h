// Starts and stops all of a server's threads but the main one, in the order that they need.
//
//     acceptor --sockets--> I/O threads <---mail---> room threads --saves, events--> storage
//                              |                       ^       |                        ^
//                              +--requests--> API -----+       +--blocks--> file writer |
//                                              +-----------------reads------------------+
#pragma once

#include "server/auth/invitation.h"
#include "server/http/static_files.h"
#include "server/net/io_thread.h"
#include "server/options.h"
#include "server/room/room_thread.h"

// All that a server is made of. serve.c owns it, and fills in what comes before the threads.
typedef struct {
    metrics metrics;
    const serve_options *options;
    catalog scenes;
    static_files files;
    invitations invitations;
    connection_limits limits;
    int signals; // From signals_open.
    atomic_bool draining;
    tls *tls; // NULL without TLS.
    storage *storage;
    uploads *uploads; // NULL with neither --data nor --redis.

    mailbox io_mailboxes[LIMIT_THREADS], room_mailboxes[LIMIT_THREADS];
    tick_clock ticks;
    usage_clock io_clocks[LIMIT_THREADS];
    io_thread *io[LIMIT_THREADS];
    room_thread *rooms[LIMIT_THREADS];
    size_t io_count, room_count;
    room_thread_options room_options;
    net_context net;
    api api;
    file_writer recordings;
} server;

// They are to be stopped whether or not this succeeds.
bool threads_start(server *server, failure *error);

// Closes the clients, and hands the rooms to the storage.
void threads_stop(server *server);
