// The rooms that one room thread has open, and their way out of storage and back into it.
//
// A room is opened when someone wants it, and is awake for as long as it needs ticks. Once it is
// empty and at rest it is saved and closed.
#pragma once

#include "server/room/room.h"
#include "server/room/scheduling/request_queue.h"
#include "server/runtime/worker.h"

typedef struct {
    opened_room opened;    // Only its name is known while it is being opened.
    bool opening;          // The storage has yet to answer, or the room is being restored.
    bool not_restored;     // The worker could not.
    size_t saved_bytes;    // Of the last save.
    room *room;            // While it is awake.
    uint64_t content_hash; // Of the last save...
    double saved_at;       // ...its time...
    bool saves_slowly;     // ...and whether it took long.
} room_entry;

// Fill in those above `count` and zero the rest.
typedef struct {
    room_context context;
    const catalog *scenes;
    mailbox *mailbox;          // The thread's own, for MAIL_OPENED.
    worker *restorer;          // With NULL, rooms of any size are restored on the spot.
    atomic_size_t *open_rooms; // The count over all threads...
    size_t most_rooms;         // ...and its limit.

    request_queues requests;
    struct restoring_job *restoring; // The worker's, or NULL.
    double rests_until;              // Its next job waits till then; or 0.
    size_t next_to_save[2];          // Of the rooms that save quickly, and slowly.
    size_t count, awake;             // The awake ones come first.
    room_entry rooms[LIMIT_ROOMS];
} room_table;

// Whether the room was there before it was opened, though perhaps it cannot be read.
static inline bool room_entry_exists(const room_entry *entry) {
    return entry->room || entry->opened.saved.size || entry->opened.refusal == ERROR_STORAGE;
}

// Any of the calls below may move entries.
room_entry *room_table_find(room_table *table, const char *name);

// Adds an entry, which is `opening` until its MAIL_OPENED.
room_entry *room_table_open(room_table *table, const char *name, plain_fault *fault);

// Gives an entry the room that has been made from it.
room_entry *room_table_add(room_table *table, room_entry *entry, room *room);

// The entry's room: as it is, as it was saved, or else new on a scene that is served. NULL if the
// storage refused it, or if it is paused.
room *room_table_wake(room_table *table, room_entry *entry, const char *scene_name, double now,
                      plain_fault *fault);

// Hands a room that is awake to the storage, if that is durable.
void room_table_save(room_table *table, room_entry *entry, double now);

// Saves and frees a room that is awake. Any who are still in it are told that it has moved.
room_entry *room_table_sleep(room_table *table, room_entry *entry, double now);

// Forgets the room, here and in the storage, on every scene. The entry stays.
void room_table_delete(room_table *table, room_entry *entry, double now);

// Drops an entry unless it is awake or being opened. NULL is allowed.
void room_table_close(room_table *table, room_entry *entry);
