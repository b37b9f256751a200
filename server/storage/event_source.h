// An event log as the API reads it, wherever it is kept.
#pragma once

#include "base/failure.h"
#include "server/storage/event_log.h"

typedef struct {
    int64_t newest; // The room's last number, or 0.
    int64_t next;   // The `after` with which to go on.
    bool more;      // The limit left out some that match.
} event_page;

// An entry lasts as long as the call.
typedef struct {
    void (*take)(const logged_event *entry, void *context);
    void *context;
} event_reader;

typedef struct {
    bool (*read)(void *log, const char *room, const event_query *query, event_reader each,
                 event_page *page, failure *error);
    void *log;
} event_source;

// Gives `each` the entries that match, in order.
static inline bool event_source_read(event_source from, const char *room, const event_query *query,
                                     event_reader each, event_page *page, failure *error) {
    return from.read(from.log, room, query, each, page, error);
}
