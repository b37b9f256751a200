// Every room's event log, in an SQLite file or in memory. It blocks, and one thread uses it at a
// time.
//
// It has a file of its own, so that neither a long search nor a flood of events makes a room's
// save wait.
#pragma once

#include "server/storage/backend.h"

#define EVENT_STORE_FILE "events.db"

typedef struct event_store event_store;

// How many events are kept: of each room, and of all rooms together. Beyond that, those of floods
// go first, but for the newest `of_floods`; and then the oldest.
typedef struct {
    int64_t of_room, in_all, of_floods;
} event_retention;

// `folder` is one that an open room store has locked, or NULL for memory. A file that proves
// damaged, now or later, is set aside, and the log goes on with what can be read of it. If it
// returns NULL, `unreadable` says whether the file's contents are the cause.
event_store *event_store_open(const char *folder, event_retention retention, bool *unreadable,
                              failure *error);
void event_store_close(event_store *store); // NULL is allowed.

// Numbers and writes all of the events, or none. Adds what that pushed out to `drops`.
bool event_store_write(event_store *store, const logged_event *events, size_t count,
                       drop_count *drops, failure *error);

bool event_store_read(event_store *store, const event_search *search, failure *error);
