// What the memory and SQLite storages have in common: no other server uses them, and their event
// log is an event store with a worker of its own, so that a long search delays no save.
//
// Many events share one transaction. While writes fail they wait in memory, up to a limit, and are
// tried again each second.
#pragma once

#include <pthread.h>

#include "server/runtime/log.h"
#include "server/runtime/worker.h"
#include "server/storage/sqlite/event_store.h"

// When a worker next writes what waits in memory, and how its last write went.
typedef struct {
    const char *failing_event, *recovered_event; // For the server's log.
    double due;
    bool failing;
    failure cause;
} write_schedule;

// Notes a write that began at `now`, and returns `written`.
bool write_schedule_note(write_schedule *schedule, metrics *metrics, bool written, log_field count,
                         double now);

typedef struct {
    storage storage;
    storage_options options;
    worker *worker;

    pthread_mutex_t lock; // For `arrived`, and never held while the event store is used.
    byte_buffer arrived;  // Packed events.

    // The worker's own.
    event_store *event_store;
    byte_buffer unwritten; // Packed events.
    size_t unwritten_count;
    write_schedule schedule;
    drop_count overflow_drops, retention_drops;
} local_storage;

// Opens the event log in `folder`, or in memory for NULL, as event_store_open does. Fills in the
// storage's functions for events, and those that only a shared storage has work for.
bool local_storage_open(local_storage *local, storage_options options, const char *folder,
                        bool *unreadable, failure *error);

// Also for one that is all zero, or failed to open. Returns false if events are lost.
bool local_storage_close(local_storage *local, failure *error);

void local_storage_add_event(storage *storage, lease *lease, const logged_event *event);
