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
#include "server/room/saved_room.h"
#include "server/runtime/folders.h"
#include "server/runtime/memory.h"
#include "server/storage/sqlite/database.h"

// tests/e2e/stores has a file of each version.
enum { VERSION = 1, APPLICATION = 0x486f6c64 }; // "Hold"

static const char SCHEMA[] =
    "CREATE TABLE rooms (name TEXT NOT NULL, scene TEXT NOT NULL, saved REAL NOT NULL,"
    " touched INTEGER NOT NULL, checksum INTEGER NOT NULL, record BLOB NOT NULL,"
    " PRIMARY KEY (name, scene));";

static const database_format FORMAT = {STORE_FILE, APPLICATION, VERSION, SCHEMA, NULL};

struct store {
    database base;
    int folder; // Holds the lock, which so goes with the process however that ends.
};

static bool take_folder(store *rooms, const char *folder, failure *error) {
    char *parent = memory_format("%s/", folder);
    int cause = folders_make(parent) ? 0 : errno;
    free(parent);
    rooms->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    rooms->base.unreadable = rooms->folder < 0 && errno == ENOTDIR;
    if (rooms->folder < 0)
        return failure_set(error, "cannot use %s as the folder for --data: %s", folder,
                           strerror(cause ? cause : errno));
    if (flock(rooms->folder, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return failure_set(error, "%s is in use by another server; --data picks another", folder);
    return failure_set(error, "cannot lock %s: %s", folder, strerror(errno));
}

bool store_exists(const char *folder) {
    return database_exists(folder, &FORMAT);
}

store *store_open(const char *folder, bool *unreadable, failure *error) {
    store *rooms = memory_zeroed(1, sizeof *rooms);
    if (take_folder(rooms, folder, error) && database_open(&rooms->base, folder, &FORMAT, error))
        return rooms;
    *unreadable = rooms->base.unreadable;
    if (rooms->base.damaged) {
        failure cause = *error;
        failure_set(error, "%s (restore a backup, or see \"The store\" in the deployment guide)",
                    cause.message);
    }
    store_close(rooms);
    return NULL;
}

void store_close(store *rooms) {
    if (!rooms)
        return;
    database_close(&rooms->base);
    if (rooms->folder >= 0)
        close(rooms->folder);
    free(rooms);
}

// SQLite checks its own structures, but not what is in them.
static int64_t checksum(const void *bytes, size_t size) {
    return (int64_t)(hash_bytes(bytes, size) >> 1);
}

static bool delete_room(store *rooms, const char *room, failure *error) {
    char *sql = sqlite3_mprintf("DELETE FROM rooms WHERE name = %Q", room);
    memory_require(sql);
    bool deleted = database_execute(&rooms->base, sql, "write", error);
    sqlite3_free(sql);
    return deleted;
}

static bool write_row(store *rooms, sqlite3_stmt *put, const store_row *row, double date,
                      failure *error) {
    if (row->deletes && !delete_room(rooms, row->room, error))
        return false;
    if (row->deletes && !row->record.size)
        return true;
    sqlite3_reset(put);
    sqlite3_bind_text(put, 1, row->room, -1, SQLITE_STATIC);
    sqlite3_bind_text(put, 2, row->scene, -1, SQLITE_STATIC);
    sqlite3_bind_double(put, 3, date);
    sqlite3_bind_int(put, 4, row->touched);
    sqlite3_bind_int64(put, 5, checksum(row->record.bytes, row->record.size));
    sqlite3_bind_blob64(put, 6, row->record.bytes, row->record.size, SQLITE_STATIC);
    return sqlite3_step(put) == SQLITE_DONE || database_fail(&rooms->base, "write", error);
}

bool store_write(store *rooms, const store_row *rows, size_t count, double date, failure *error) {
    sqlite3_stmt *put =
        database_begin(&rooms->base, error)
            ? database_prepare(
                  &rooms->base,
                  "INSERT INTO rooms VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT"
                  " DO UPDATE SET saved = ?3, touched = ?4, checksum = ?5, record = ?6",
                  error)
            : NULL;
    bool written = put;
    for (size_t i = 0; written && i < count; i++)
        written = write_row(rooms, put, &rows[i], date, error);
    sqlite3_finalize(put);
    return database_commit(&rooms->base, written, error);
}

static bool is_served(const catalog *scenes, const unsigned char *name) {
    return name && *name && catalog_find(scenes, (const char *)name);
}

// From the checksum's column, and the record's after it. Empty if it is damaged.
static byte_buffer saved_room_in(sqlite3_stmt *query, int column) {
    byte_buffer record = {.bytes = (uint8_t *)sqlite3_column_blob(query, column + 1)};
    size_t size = (size_t)sqlite3_column_bytes(query, column + 1);
    if (size && checksum(record.bytes, size) == sqlite3_column_int64(query, column))
        record.size = size;
    return record;
}

bool store_read(store *rooms, const char *room, const catalog *scenes, byte_buffer *record,
                failure *error) {
    sqlite3_stmt *query = database_prepare(
        &rooms->base,
        "SELECT scene, checksum, record FROM rooms WHERE name = ? ORDER BY saved DESC", error);
    if (!query)
        return false;
    sqlite3_bind_text(query, 1, room, -1, SQLITE_STATIC);
    int status = sqlite3_step(query);
    while (status == SQLITE_ROW && !is_served(scenes, sqlite3_column_text(query, 0)))
        status = sqlite3_step(query);
    bool read =
        status == SQLITE_ROW || status == SQLITE_DONE || database_fail(&rooms->base, "read", error);
    if (status == SQLITE_ROW) {
        byte_buffer found = saved_room_in(query, 1);
        read =
            found.size || failure_set(error, "%s: the room's record is damaged", rooms->base.path);
        if (found.size)
            memcpy(memory_extend(record, found.size), found.bytes, found.size);
    }
    sqlite3_finalize(query);
    return read;
}

bool store_list(store *rooms, const catalog *scenes, room_list *page, failure *error) {
    sqlite3_stmt *query = database_prepare(
        &rooms->base,
        "SELECT name, scene, checksum, record FROM rooms WHERE name > ?1 AND name >= ?2"
        " ORDER BY name, saved DESC",
        error);
    if (!query)
        return false;
    sqlite3_bind_text(query, 1, page->after, -1, SQLITE_STATIC);
    sqlite3_bind_text(query, 2, page->only, -1, SQLITE_STATIC);
    char last[PROTO_MAX_ROOM_NAME + 1] = "";
    size_t wanted = *page->only ? 1 : page->limit + 1;
    int status = SQLITE_ROW;
    while (wanted && (status = sqlite3_step(query)) == SQLITE_ROW) {
        const char *name = (const char *)sqlite3_column_text(query, 0);
        const unsigned char *scene_name = sqlite3_column_text(query, 1);
        if (!name || strcmp(name, last) == 0 || !is_served(scenes, scene_name))
            continue;
        const served_scene *served = catalog_find(scenes, (const char *)scene_name);
        byte_buffer record = saved_room_in(query, 2);
        room_list_offer(page, name,
                        (listed_room){.scene = served->scene->description.name,
                                      .recording = saved_room_recording(&record)});
        snprintf(last, sizeof last, "%s", name);
        wanted--;
    }
    bool read =
        status == SQLITE_ROW || status == SQLITE_DONE || database_fail(&rooms->base, "read", error);
    sqlite3_finalize(query);
    return read;
}

bool store_visit(store *rooms, store_visitor *each, void *context, failure *error) {
    sqlite3_stmt *query = database_prepare(
        &rooms->base,
        "SELECT name, scene, touched, checksum, record FROM rooms ORDER BY name, saved", error);
    if (!query)
        return false;
    int status = SQLITE_ROW;
    for (bool wanted = true; wanted && (status = sqlite3_step(query)) == SQLITE_ROW;) {
        store_row row = {.scene = (const char *)sqlite3_column_text(query, 1),
                         .touched = sqlite3_column_int(query, 2),
                         .record = saved_room_in(query, 3)};
        snprintf(row.room, sizeof row.room, "%s", sqlite3_column_text(query, 0));
        wanted = each(&row, context);
    }
    bool read =
        status == SQLITE_ROW || status == SQLITE_DONE || database_fail(&rooms->base, "read", error);
    sqlite3_finalize(query);
    return read;
}

bool store_make_space(store *rooms, size_t most, bool *fits, failure *error) {
    int64_t count;
    if (!database_ask_number(&rooms->base, "SELECT count(*) FROM rooms", &count, error))
        return false;
    *fits = (size_t)count < most;
    if (*fits)
        return true;
    // Finding them reads the whole table, so it is done for many rooms at once.
    char *sql =
        memory_format("DELETE FROM rooms WHERE rowid IN"
                      " (SELECT rowid FROM rooms WHERE NOT touched ORDER BY saved LIMIT %zu)",
                      (size_t)count - most + 1 + most / 100);
    bool done =
        database_begin(&rooms->base, error) && database_execute(&rooms->base, sql, "write", error);
    done = database_commit(&rooms->base, done, error);
    free(sql);
    *fits = done && (size_t)(count - sqlite3_changes(rooms->base.file)) < most;
    return done;
}
