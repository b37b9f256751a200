// The SQLite file that keeps rooms' records. It blocks, and one thread uses it at a time.
//
// A room has a row for each scene that it has been on, so serving other scenes for a while loses
// nothing. Whatever fails leaves the file as it was.
#pragma once

#include "base/buffer.h"
#include "server/storage/catalog.h"
#include "server/storage/room_list.h"

#define STORE_FILE "rooms.db"

typedef struct store store;

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    const char *scene;
    bool touched; // A room that is not may be dropped to make space.
    bool deletes; // The room's rows on every scene go first. The record may then be empty.
    byte_buffer record;
} store_row;

// Whether the folder has a store.
bool store_exists(const char *folder);

// Creates the folder and the file if need be, checks the file, and keeps other servers out until it
// is closed. If it returns NULL, `unreadable` says whether the file's contents are the cause.
store *store_open(const char *folder, bool *unreadable, failure *error);
void store_close(store *rooms); // NULL is allowed.

// Writes all of the rows or none.
bool store_write(store *rooms, const store_row *rows, size_t count, double date, failure *error);

// Appends the room's latest record on any of these scenes, if it has one.
bool store_read(store *rooms, const char *room, const catalog *scenes, byte_buffer *record,
                failure *error);

// Offers the page those of its rooms that are on these scenes, and one more if there is one.
bool store_list(store *rooms, const catalog *scenes, room_list *page, failure *error);

// Calls `each` with every row until it returns false: by room, and a room's latest last. A row
// lasts as long as the call, and its record is empty if it is damaged.
typedef bool store_visitor(const store_row *row, void *context);
bool store_visit(store *rooms, store_visitor *each, void *context, failure *error);

// Says whether there are fewer than `most` rows, if need be after dropping the untouched ones that
// are longest unused.
bool store_make_space(store *rooms, size_t most, bool *fits, failure *error);
