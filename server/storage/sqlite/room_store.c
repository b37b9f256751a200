#include "server/storage/sqlite/room_store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "server/runtime/file_path.h"
#include "server/runtime/memory.h"
#include "server/storage/backend.h"
#include "server/storage/sqlite/database.h"

// tests/e2e/stores has a file of each version.
enum { VERSION = 1, APPLICATION = 0x486f6c64 }; // "Hold"

static const char SCHEMA[] =
    "CREATE TABLE rooms (name TEXT NOT NULL, scene TEXT NOT NULL, saved REAL NOT NULL,"
    " touched INTEGER NOT NULL, checksum INTEGER NOT NULL, record BLOB NOT NULL,"
    " PRIMARY KEY (name, scene));";

static const database_format FORMAT = {SQLITE_ROOMS_FILE, APPLICATION, VERSION, SCHEMA, NULL};

struct room_store {
    database database;
    int folder; // Holds the lock, which so goes with the process however that ends.
};

static bool take_folder(room_store *store, const char *folder, failure *error) {
    int cause = file_path_make_folders(file_path_format("%s/", folder)) ? 0 : errno;
    store->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    store->database.unreadable = store->folder < 0 && errno == ENOTDIR;
    if (store->folder < 0)
        return failure_set(error, "cannot use %s as the folder for --data: %s", folder,
                           strerror(cause ? cause : errno));
    if (flock(store->folder, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return failure_set(error, "%s is in use by another server; --data picks another", folder);
    return failure_set(error, "cannot lock %s: %s", folder, strerror(errno));
}

room_store *room_store_open(const char *folder, bool *unreadable, failure *error) {
    room_store *store = memory_zeroed(1, sizeof *store);
    if (take_folder(store, folder, error) &&
        database_open(&store->database, folder, &FORMAT, error))
        return store;
    *unreadable = store->database.unreadable;
    if (store->database.damaged) {
        failure cause = *error;
        failure_set(error, "%s (restore a backup, or see \"The store\" in the deployment guide)",
                    cause.message);
    }
    room_store_close(store);
    return NULL;
}

void room_store_close(room_store *store) {
    if (!store)
        return;
    database_close(&store->database);
    if (store->folder >= 0)
        close(store->folder);
    free(store);
}

// SQLite checks its own structures, but not what is in them.
static int64_t checksum(const void *bytes, size_t size) {
    return (int64_t)(hash_bytes(bytes, size) >> 1);
}

static bool delete_room(room_store *store, const char *room, failure *error) {
    sqlite3_stmt *drop =
        database_prepare(&store->database, "DELETE FROM rooms WHERE name = ?", room, error);
    bool deleted = drop && database_run(&store->database, drop, error);
    sqlite3_finalize(drop);
    return deleted;
}

static bool write_row(room_store *store, sqlite3_stmt *put, const room_row *row, double date,
                      failure *error) {
    if (row->deletes && !delete_room(store, row->room, error))
        return false;
    if (row->deletes && !row->saved.size)
        return true;
    sqlite3_bind_text(put, 1, row->room, -1, SQLITE_STATIC);
    sqlite3_bind_text(put, 2, row->scene, -1, SQLITE_STATIC);
    sqlite3_bind_double(put, 3, date);
    sqlite3_bind_int(put, 4, row->touched);
    sqlite3_bind_int64(put, 5, checksum(row->saved.bytes, row->saved.size));
    sqlite3_bind_blob64(put, 6, row->saved.bytes, row->saved.size, SQLITE_STATIC);
    return database_run(&store->database, put, error);
}

bool room_store_write(room_store *store, const room_row *rows, size_t count, double date,
                      failure *error) {
    static const char PUT[] = "INSERT INTO rooms VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT"
                              " DO UPDATE SET saved = ?3, touched = ?4, checksum = ?5, record = ?6";
    sqlite3_stmt *put = database_begin(&store->database, error)
                            ? database_prepare(&store->database, PUT, NULL, error)
                            : NULL;
    bool written = put;
    for (size_t i = 0; written && i < count; i++)
        written = write_row(store, put, &rows[i], date, error);
    sqlite3_finalize(put);
    return database_commit(&store->database, written, error);
}

#define SELECT_ROWS "SELECT name, scene, touched, checksum, record FROM rooms "

// The query's one parameter is a room's name.
static bool visit_rows(room_store *store, const char *sql, const char *name, row_visitor *visit,
                       void *context, failure *error) {
    sqlite3_stmt *query = database_prepare(&store->database, sql, name, error);
    if (!query)
        return false;
    int status = SQLITE_ROW;
    for (bool wanted = true; wanted && (status = sqlite3_step(query)) == SQLITE_ROW;) {
        const char *room = (const char *)sqlite3_column_text(query, 0);
        room_row row = {.scene = (const char *)sqlite3_column_text(query, 1),
                        .touched = sqlite3_column_int(query, 2),
                        .saved.bytes = (uint8_t *)sqlite3_column_blob(query, 4)};
        if (!room || !row.scene)
            continue;
        snprintf(row.room, sizeof row.room, "%s", room);
        size_t size = (size_t)sqlite3_column_bytes(query, 4);
        if (size && checksum(row.saved.bytes, size) == sqlite3_column_int64(query, 3))
            row.saved.size = size;
        wanted = visit(&row, context);
    }
    bool read = status == SQLITE_ROW || status == SQLITE_DONE ||
                database_fail(&store->database, "read", error);
    sqlite3_finalize(query);
    return read;
}

typedef struct {
    const catalog *scenes;
    const char *only;
    byte_buffer *saved;
    bool found;
} room_search;

static bool take_if_served(const room_row *row, void *context) {
    room_search *search = context;
    search->found = *row->scene && catalog_name(search->scenes, row->scene) &&
                    (!search->only || strcmp(row->scene, search->only) == 0);
    if (search->found)
        copy_saved_room(search->saved, row->saved);
    return !search->found;
}

bool room_store_read(room_store *store, const char *room, const catalog *scenes, const char *only,
                     byte_buffer *saved, failure *error) {
    room_search search = {scenes, only, saved, false};
    return visit_rows(store, SELECT_ROWS "WHERE name = ? ORDER BY saved DESC", room, take_if_served,
                      &search, error) &&
           (!search.found || saved->size ||
            failure_set(error, "%s: the room's record is damaged", store->database.path));
}

bool room_store_list(room_store *store, const char *from, row_visitor *visit, void *context,
                     failure *error) {
    return visit_rows(store, SELECT_ROWS "WHERE name >= ? ORDER BY name, saved DESC", from, visit,
                      context, error);
}

bool room_store_export(room_store *store, row_visitor *visit, void *context, failure *error) {
    return visit_rows(store, SELECT_ROWS "WHERE name >= ? ORDER BY name, saved", "", visit, context,
                      error);
}

bool room_store_make_space(room_store *store, size_t most, bool *fits, failure *error) {
    int64_t count;
    if (!database_ask_number(&store->database, "SELECT count(*) FROM rooms", NULL, &count, error))
        return false;
    *fits = (size_t)count < most;
    if (*fits)
        return true;
    // Finding them reads the whole table, so it is done for many rooms at once.
    char *sql =
        memory_format("DELETE FROM rooms WHERE rowid IN"
                      " (SELECT rowid FROM rooms WHERE NOT touched ORDER BY saved LIMIT %zu)",
                      (size_t)count - most + 1 + most / 100);
    bool done = database_begin(&store->database, error) &&
                database_execute(&store->database, sql, "write", error);
    done = database_commit(&store->database, done, error);
    free(sql);
    *fits = done && (size_t)(count - sqlite3_changes(store->database.file)) < most;
    return done;
}
