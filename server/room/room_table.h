// A room manager's table of rooms, and their way into and out of memory.
//
// A room that is empty and at rest is put away as a record. With an SQLite store or a cluster it
// then leaves memory. Without them the record stays here, until the server is at its limit of rooms
// and a new one on this thread needs the place: first those in which nothing was moved, and of
// those the longest unused.
#pragma once

#include "server/room/room.h"
#include "server/storage/sqlite/sqlite_storage.h"

typedef struct {
    char name[PROTO_MAX_ROOM_NAME + 1];
    room *room;          // While it is awake.
    byte_buffer *parked; // While it is being loaded: its clients' mail, and API requests.
    byte_buffer record;  // While it is put away here.
    const char *scene;   // Of that record.
    lease *held;         // In a cluster, once it is loaded.
    uint32_t silent_owners;
    save_summary saved;
    double saved_at, written_at; // The last save, and the last that had news.
} room_entry;

// Fill in those above `count` and zero the rest.
typedef struct {
    room_context context;
    const catalog *scenes;
    atomic_size_t *server_rooms; // The count over all threads...
    size_t most_rooms;           // ...and its limit.
    sqlite_store *keeper;        // At most one of these two is set.
    batcher *to_warden;
    size_t room_thread;

    size_t count, awake; // The awake ones come first.
    room_entry rooms[LIMIT_ROOMS];
} room_manager;

static inline bool room_table_are_stored(const room_manager *manager) {
    return manager->keeper || manager->to_warden;
}

static inline bool room_table_has_room(const room_entry *entry) {
    return entry && (entry->room || entry->record.size);
}

room_entry *room_table_find(room_manager *manager, const char *name);

// If rooms are stored, the new entry is parked until its MAIL_LOADED.
room_entry *room_table_add(room_manager *manager, const char *name, plain_fault *fault);

// In a cluster, for when nobody waits for the room any more: it is not to be taken from its owner.
void room_table_withdraw(room_manager *manager, const byte_buffer *parked);

// Why MAIL_LOADED brought no room.
void room_table_explain(error_code refusal, plain_fault *fault);

// The entry's room: as it is, from its record, or else new on a scene that is served. The entry
// may move.
room *room_table_wake(room_manager *manager, room_entry *entry, const char *scene_name, double now,
                      plain_fault *fault);

// Hands what is new in a room that is awake to the store.
void room_table_save(room_manager *manager, room_entry *entry, double now);

// Saves and frees a room that is awake. In a cluster, those who are still in it are told to come
// again. Entries may move.
void room_table_put_away(room_manager *manager, room_entry *entry, double now);

// Forgets the room, here and in the store, on every scene. The entry stays, and may move.
void room_table_delete(room_manager *manager, room_entry *entry, double now);

// Drops an entry that has nothing left in it. NULL is allowed.
void room_table_tidy(room_manager *manager, room_entry *entry);

// For when none is awake.
void room_table_free(room_manager *manager);
