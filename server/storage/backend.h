// Counts the events that a log has dropped, and tells of them in the server's log: the first at
// once, and then in sums, since a full log drops one for each that it gets.
#pragma once

#include "proto/messages.h"
#include "server/runtime/metrics.h"

// Set the first two and zero the rest.
typedef struct {
    metrics *counts;
    const char *reason;

    int64_t untold;
    char room[PROTO_MAX_ROOM_NAME + 1]; // Empty unless they are all of one.
    double next_line;
} drop_count;

// `room` is empty for events of any rooms.
void drops_add(drop_count *drops, const char *room, int64_t events);

// When a line is next due, or INFINITY.
double drops_due(const drop_count *drops);

// Writes a line if one is due. A `now` of INFINITY is for the last.
void drops_tell(drop_count *drops, double now);
