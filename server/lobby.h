// The rooms of one room thread: it finds or creates them, routes mail to them and ticks them.
//
// A room that is empty and at rest sleeps. It keeps its world and costs no time. When the server
// has LIMIT_ROOMS, a new room takes the place of a sleeping one on its thread: one in which nothing
// was ever moved if there is one, and of those the longest asleep.
#pragma once

#include "server/limits.h"
#include "server/room.h"

typedef struct {
    room *place;
    double slept_at;
} lobby_entry;

// Fill in the first three and zero the rest.
typedef struct {
    room_context context;
    const catalog *scenes;
    atomic_size_t *server_rooms; // The count over all threads.

    size_t count, awake; // The awake ones come first.
    lobby_entry rooms[LIMIT_ROOMS];
} lobby;

void lobby_free(lobby *rooms);

// Acts on any mail from an I/O thread.
void lobby_deliver(lobby *rooms, const mail *letter, double now);

void lobby_tick(lobby *rooms, double now);
