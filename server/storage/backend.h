// What the three storages share, and their callers do not need.
#pragma once

#include "server/storage/storage.h"

// Replaces the contents of `to`.
void copy_saved_room(byte_buffer *to, byte_buffer from);

// For closing. Returns true if the count is 0, and otherwise fills `error`.
bool report_lost_rooms(size_t count, const failure *cause, failure *error);

// Logs the cause, sets the fault and returns false.
bool report_unreadable_events(const char *room, const failure *cause, plain_fault *fault);

// Counts the events that an event log has dropped, and reports them in the server's log: the first
// at once, and then in sums, since a full event log drops one for each that it gets.
// Set the first two and zero the rest.
typedef struct {
    metrics *metrics;
    const char *reason;

    int64_t unreported;
    char room[PROTO_MAX_ROOM_NAME + 1]; // Empty unless they are all of one room.
    double next_report;
} drop_count;

// `room` is empty for events of any rooms.
void drops_add(drop_count *drops, const char *room, int64_t events);

// Logs a line if one is due, and returns when the next is. A `now` of INFINITY is for the last.
double drops_report(drop_count *drops, double now);
