// Takes a room thread's mail to its rooms, opening them as need be, and ticks those that are awake.
#pragma once

#include "server/room/room_table.h"
#include "server/runtime/worker.h"

// A function that another thread has run on a room's thread, while it waits: see room_calls.h.
typedef struct room_call {
    const char *room;
    bool opens; // The room is opened first. Otherwise `entry` is NULL unless the room is awake.
    void (*run)(room_table *table, room_entry *entry, struct room_call *call, double now);
    void *argument;
    plain_fault *fault;
    bool again; // `run` sets it to be run once more, after the next room has been restored.
    completion done;
} room_call;

// Acts on any mail for a room thread but MAIL_STOP, or has it wait: see request_queue.h.
void room_manager_deliver(room_table *table, const mail *mail, double now);

// Acts on the requests that wait, for about so many seconds at most. While any are left, the thread
// has to go on ticking.
void room_manager_serve(room_table *table, double now, double seconds);
static inline bool room_manager_is_idle(const room_table *table) {
    return !table->awake && !table->requests.first;
}

void room_manager_tick(room_table *table, double now);

// Saves the rooms as they are, and closes them. No channel may be left, no request wait, and no
// room be opening.
void room_manager_close(room_table *table, double now);
