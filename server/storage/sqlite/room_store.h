// The SQLite file that keeps saved rooms. It blocks, and one thread uses it at a time.
//
// A room has a row for each scene that it has been on, so serving other scenes for a while loses
// nothing. Whatever fails leaves the file as it was.
#pragma once

#include "base/buffer.h"
#include "server/storage/scene_catalog.h"

#define SQLITE_ROOMS_FILE "rooms.db"

typedef struct room_store room_store;

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    const char *scene;
    bool touched; // A room that is not may be dropped to make space.
    bool deletes; // The room's rows on every scene go first. `saved` may then be empty.
    byte_buffer saved;
} room_row;

// Creates the folder and the file if need be, checks the file, and keeps other servers out until it
// is closed. If it returns NULL, `unreadable` says whether the file's contents are the cause.
room_store *room_store_open(const char *folder, bool *unreadable, failure *error);
void room_store_close(room_store *store); // NULL is allowed.

// Writes all of the rows or none.
bool room_store_write(room_store *store, const room_row *rows, size_t count, double date,
                      failure *error);

// Fills `saved` with the room's latest save on any of these scenes, if it has one.
bool room_store_read(room_store *store, const char *room, const catalog *scenes, const char *only,
                     byte_buffer *saved, failure *error);

// Returns false to stop. A row lasts as long as the call, and `saved` is empty if it is damaged.
typedef bool row_visitor(const room_row *row, void *context);

// Both visit rows in the order of their rooms' names. The first begins at the name `from`, and has
// a room's latest row first. The second visits every row, and has a room's latest last.
bool room_store_list(room_store *store, const char *from, row_visitor *visit, void *context,
                     failure *error);
bool room_store_export(room_store *store, row_visitor *visit, void *context, failure *error);

// Says whether there are fewer than `most` rows, if need be after dropping the untouched ones that
// are longest unused.
bool room_store_make_space(room_store *store, size_t most, bool *fits, failure *error);
