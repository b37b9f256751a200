// The rooms of one room thread: it finds, loads or creates them, routes mail to them, ticks them
// and has them saved.
//
// A room that is empty and at rest is put away as a record. With an archive it then leaves memory.
// Without one the record stays here, until the server is at its limit of rooms and a new one on
// this thread needs the place: first those in which nothing was moved, and of those the longest
// unused.
#pragma once

#include "server/archive.h"
#include "server/room.h"

typedef struct {
    char name[PROTO_MAX_ROOM_NAME + 1];
    room *place;         // While it is awake.
    byte_buffer *parked; // While it is being loaded: its clients' mail, and errands.
    byte_buffer record;  // While it is put away here.
    const char *scene;   // Of that record.
    record_summary saved;
    double saved_at;
} lobby_entry;

// Fill in those above `count` and zero the rest.
typedef struct {
    room_context context;
    const catalog *scenes;
    atomic_size_t *server_rooms; // The count over all threads...
    size_t most_rooms;           // ...and its limit.
    archive *keeper;             // May be NULL.
    size_t room_thread;

    size_t count, awake; // The awake ones come first.
    lobby_entry rooms[LIMIT_ROOMS];
} lobby;

// Saves the rooms as they are, and frees them. No channel may be left.
void lobby_close(lobby *rooms, double now);

// Acts on any mail from an I/O thread, the archive or the clerk.
void lobby_deliver(lobby *rooms, const mail *letter, double now);

void lobby_tick(lobby *rooms, double now);
