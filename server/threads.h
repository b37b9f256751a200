// All of a server's threads but the main one, started and stopped in the order that they need.
#pragma once

#include "server/http/api/api.h"
#include "server/net/io_thread.h"
#include "server/room/room_thread.h"

typedef struct {
    mailbox io_boxes[LIMIT_THREADS], room_boxes[LIMIT_THREADS], desk, lodge;
    io_thread *io[LIMIT_THREADS];
    room_thread *rooms[LIMIT_THREADS];
    api_worker *scribe;
    size_t io_count, room_count;
} threads;

// `staff` is all zero, and is to be stopped whether or not this succeeds. `saved` may be NULL, and
// in a cluster `log` is too.
bool threads_start(threads *staff, server *server, store *saved, event_store *log, failure *error);

// Closes the clients and saves the rooms and their events. Returns false if any could not be saved.
bool threads_stop(threads *staff, server *server, failure *error);
