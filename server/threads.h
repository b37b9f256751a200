// Starts and stops all of a server's threads but the main one, in the order that they need.
//
//     acceptor --sockets--> I/O threads <---mail---> room threads --saves, events--> storage
//                              |                       ^       |                        ^
//                              +--requests--> API -----+       +--blocks--> file writer |
//                                              +-----------------reads------------------+
#pragma once

#include "server/net/io_thread.h"
#include "server/room/room_thread.h"
#include "server/server.h"

typedef struct {
    mailbox io_mailboxes[LIMIT_THREADS], room_mailboxes[LIMIT_THREADS];
    io_thread *io[LIMIT_THREADS];
    room_thread *rooms[LIMIT_THREADS];
    size_t io_count, room_count;
    room_thread_options room_options;
    net_context net;
    file_writer recordings;
} threads;

// `threads` is all zero, and is to be stopped whether or not this succeeds.
bool threads_start(threads *threads, server *server, failure *error);

// Closes the clients, and hands the rooms to the storage.
void threads_stop(threads *threads, server *server);
