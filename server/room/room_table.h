// A lobby's table of rooms, and their way into and out of memory.
//
// A room that is empty and at rest is put away as a record. With an archive or a cluster it then
// leaves memory. Without them the record stays here, until the server is at its limit of rooms and
// a new one on this thread needs the place: first those in which nothing was moved, and of those
// the longest unused.
#pragma once

#include "server/room/room.h"
#include "server/storage/sqlite/sqlite_store.h"

typedef struct {
    char name[PROTO_MAX_ROOM_NAME + 1];
    room *place;         // While it is awake.
    byte_buffer *parked; // While it is being loaded: its clients' mail, and errands.
    byte_buffer record;  // While it is put away here.
    const char *scene;   // Of that record.
    lease *held;         // In a cluster, once it is loaded.
    uint32_t silent_owners;
    record_summary saved;
    double saved_at, written_at; // The last save, and the last that had news.
} lobby_entry;

// Fill in those above `count` and zero the rest.
typedef struct {
    room_context context;
    const catalog *scenes;
    atomic_size_t *server_rooms; // The count over all threads...
    size_t most_rooms;           // ...and its limit.
    archive *keeper;             // At most one of these two is set.
    courier *to_warden;
    size_t room_thread;

    size_t count, awake; // The awake ones come first.
    lobby_entry rooms[LIMIT_ROOMS];
} lobby;

static inline bool entries_are_stored(const lobby *rooms) {
    return rooms->keeper || rooms->to_warden;
}

static inline bool entries_has_room(const lobby_entry *entry) {
    return entry && (entry->place || entry->record.size);
}

lobby_entry *entries_find(lobby *rooms, const char *name);

// If rooms are stored, the new entry is parked until its MAIL_LOADED.
lobby_entry *entries_add(lobby *rooms, const char *name, plain_fault *fault);

// In a cluster, for when nobody waits for the room any more: it is not to be taken from its owner.
void entries_withdraw(lobby *rooms, const byte_buffer *parked);

// Why MAIL_LOADED brought no room.
void entries_explain(error_code refusal, plain_fault *fault);

// The entry's room: as it is, from its record, or else new on a scene that is served. The entry
// may move.
room *entries_wake(lobby *rooms, lobby_entry *entry, const char *scene_name, double now,
                   plain_fault *fault);

// Hands what is new in a room that is awake to the store.
void entries_save(lobby *rooms, lobby_entry *entry, double now);

// Saves and frees a room that is awake. In a cluster, those who are still in it are told to come
// again. Entries may move.
void entries_put_away(lobby *rooms, lobby_entry *entry, double now);

// Forgets the room, here and in the store, on every scene. The entry stays, and may move.
void entries_delete(lobby *rooms, lobby_entry *entry, double now);

// Drops an entry that has nothing left in it. NULL is allowed.
void entries_tidy(lobby *rooms, lobby_entry *entry);

// For when none is awake.
void entries_free(lobby *rooms);
