#include "server/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/hash.h"
#include "server/memory.h"

// tests/e2e/stores has a file of each version.
enum { VERSION = 1, APPLICATION = 0x486f6c64 }; // "Hold"

// For someone else's lock, such as a backup tool's.
enum { BUSY_MS = 2000 };

static const char SCHEMA[] =
    "CREATE TABLE rooms (name TEXT NOT NULL, scene TEXT NOT NULL, saved REAL NOT NULL,"
    " touched INTEGER NOT NULL, checksum INTEGER NOT NULL, record BLOB NOT NULL,"
    " PRIMARY KEY (name, scene));";

// A commit outlasts the process as soon as it is in the log. Waiting for the disk as well would
// only help when the power fails, and would let a busy disk make the store late.
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                               "PRAGMA journal_size_limit = 8388608;";

struct store {
    char *path;
    int folder; // Holds the lock, which so goes with the process however that ends.
    sqlite3 *file;
    bool unreadable;
};

// For the call that has just failed.
static bool fail(store *rooms, const char *doing, failure *error) {
    int code = sqlite3_errcode(rooms->file);
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? errno : 0;
    rooms->unreadable = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    return failure_set(error, "cannot %s %s: %s%s%s", doing, rooms->path,
                       sqlite3_errmsg(rooms->file), cause ? ": " : "",
                       cause ? strerror(cause) : "");
}

static bool execute(store *rooms, const char *sql, const char *doing, failure *error) {
    errno = 0;
    return sqlite3_exec(rooms->file, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail(rooms, doing, error);
}

static sqlite3_stmt *prepare(store *rooms, const char *sql, failure *error) {
    sqlite3_stmt *statement = NULL;
    errno = 0;
    if (sqlite3_prepare_v2(rooms->file, sql, -1, &statement, NULL) != SQLITE_OK)
        fail(rooms, "read", error);
    return statement;
}

static bool ask_number(store *rooms, const char *sql, int64_t *out, failure *error) {
    sqlite3_stmt *query = prepare(rooms, sql, error);
    bool answered = query && (sqlite3_step(query) == SQLITE_ROW || fail(rooms, "read", error));
    *out = answered ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return answered;
}

// Users' names are in it, so what is created is for the owner alone.
static bool take_folder(store *rooms, const char *folder, failure *error) {
    char *parent = memory_format("%s/", folder);
    int cause = 0;
    for (char *slash = parent; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(parent, S_IRWXU) != 0 && errno != EEXIST && !cause)
            cause = errno;
        *slash = '/';
    }
    free(parent);
    rooms->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    rooms->unreadable = rooms->folder < 0 && errno == ENOTDIR;
    if (rooms->folder < 0)
        return failure_set(error, "cannot use %s as the folder for --data: %s", folder,
                           strerror(cause ? cause : errno));
    if (flock(rooms->folder, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return failure_set(error, "%s is in use by another server; --data picks another", folder);
    return failure_set(error, "cannot lock %s: %s", folder, strerror(errno));
}

static bool has_bytes(const store *rooms, const char *name) {
    struct stat status;
    return fstatat(rooms->folder, name, &status, 0) == 0 && status.st_size > 0;
}

static bool open_file(store *rooms, failure *error) {
    // SQLite would delete the log, which may be all that is left.
    rooms->unreadable = !has_bytes(rooms, STORE_FILE) && has_bytes(rooms, STORE_FILE "-wal");
    if (rooms->unreadable)
        return failure_set(error, "%s is missing or empty, yet has a log", rooms->path);
    int created =
        openat(rooms->folder, STORE_FILE, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (created < 0)
        return failure_set(error, "cannot open %s: %s", rooms->path, strerror(errno));
    close(created);
    if (sqlite3_open_v2(rooms->path, &rooms->file, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        return fail(rooms, "open", error);
    sqlite3_busy_timeout(rooms->file, BUSY_MS);
    // Closing would otherwise write to a file that has yet to prove that it is ours and sound.
    sqlite3_db_config(rooms->file, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

static bool check_file(store *rooms, bool *is_new, failure *error) {
    int64_t application;
    int64_t version;
    int64_t tables;
    int64_t sound;
    if (!ask_number(rooms, "PRAGMA application_id", &application, error) ||
        !ask_number(rooms, "PRAGMA user_version", &version, error) ||
        !ask_number(rooms, "SELECT count(*) FROM sqlite_master", &tables, error))
        return false;
    *is_new = application == 0 && version == 0 && tables == 0;
    if (*is_new)
        return true;
    rooms->unreadable = true;
    if (application != APPLICATION)
        return failure_set(error, "%s is some other program's database", rooms->path);
    if (version > VERSION)
        return failure_set(error,
                           "%s is of version %lld, from a newer Holdfast; this one reads up to %d",
                           rooms->path, (long long)version, VERSION);
    if (!ask_number(rooms, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", &sound, error))
        return false;
    rooms->unreadable = !sound;
    return sound || failure_set(error, "%s is damaged", rooms->path);
}

static bool create_tables(store *rooms, failure *error) {
    char *sql =
        memory_format("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                      SCHEMA, APPLICATION, VERSION);
    bool created = execute(rooms, sql, "write", error);
    free(sql);
    return created;
}

store *store_open(const char *folder, bool *unreadable, failure *error) {
    store *rooms = memory_zeroed(1, sizeof *rooms);
    // Debian's SQLite takes a path that begins with "file:" for a URI.
    rooms->path =
        memory_format("%s%s/" STORE_FILE, strncmp(folder, "file:", 5) ? "" : "./", folder);
    bool is_new = false;
    if (take_folder(rooms, folder, error) && open_file(rooms, error) &&
        check_file(rooms, &is_new, error) && (!is_new || create_tables(rooms, error)) &&
        execute(rooms, SETTINGS, "write", error)) {
        sqlite3_db_config(rooms->file, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
        return rooms;
    }
    *unreadable = rooms->unreadable;
    store_close(rooms);
    return NULL;
}

void store_close(store *rooms) {
    if (!rooms)
        return;
    sqlite3_close(rooms->file);
    if (rooms->folder >= 0)
        close(rooms->folder);
    free(rooms->path);
    free(rooms);
}

// SQLite checks its own structures, but not what is in them.
static int64_t checksum(const void *bytes, size_t size) {
    return (int64_t)(hash_bytes(bytes, size) >> 1);
}

static bool write_row(store *rooms, sqlite3_stmt *put, const store_row *row, double date,
                      failure *error) {
    sqlite3_reset(put);
    sqlite3_bind_text(put, 1, row->room, -1, SQLITE_STATIC);
    sqlite3_bind_text(put, 2, row->scene, -1, SQLITE_STATIC);
    sqlite3_bind_double(put, 3, date);
    sqlite3_bind_int(put, 4, row->touched);
    sqlite3_bind_int64(put, 5, checksum(row->record.bytes, row->record.size));
    sqlite3_bind_blob64(put, 6, row->record.bytes, row->record.size, SQLITE_STATIC);
    return sqlite3_step(put) == SQLITE_DONE || fail(rooms, "write", error);
}

bool store_write(store *rooms, const store_row *rows, size_t count, double date, failure *error) {
    sqlite3_stmt *put =
        prepare(rooms,
                "INSERT INTO rooms VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT"
                " DO UPDATE SET saved = ?3, touched = ?4, checksum = ?5, record = ?6",
                error);
    bool written = put && execute(rooms, "BEGIN IMMEDIATE", "write", error);
    for (size_t i = 0; written && i < count; i++)
        written = write_row(rooms, put, &rows[i], date, error);
    sqlite3_finalize(put);
    written = written && execute(rooms, "COMMIT", "write", error);
    if (!sqlite3_get_autocommit(rooms->file))
        sqlite3_exec(rooms->file, "ROLLBACK", NULL, NULL, NULL);
    // On a full disk, moving the log into the file lets its space be used again.
    if (!written)
        sqlite3_wal_checkpoint(rooms->file, NULL);
    return written;
}

static bool is_served(const catalog *scenes, const unsigned char *name) {
    return name && *name && catalog_find(scenes, (const char *)name);
}

bool store_read(store *rooms, const char *room, const catalog *scenes, byte_buffer *record,
                failure *error) {
    sqlite3_stmt *query = prepare(
        rooms, "SELECT scene, checksum, record FROM rooms WHERE name = ? ORDER BY saved DESC",
        error);
    if (!query)
        return false;
    sqlite3_bind_text(query, 1, room, -1, SQLITE_STATIC);
    int status = sqlite3_step(query);
    while (status == SQLITE_ROW && !is_served(scenes, sqlite3_column_text(query, 0)))
        status = sqlite3_step(query);
    bool read = status == SQLITE_ROW || status == SQLITE_DONE || fail(rooms, "read", error);
    if (status == SQLITE_ROW) {
        const void *bytes = sqlite3_column_blob(query, 2);
        size_t size = (size_t)sqlite3_column_bytes(query, 2);
        read = (size && checksum(bytes, size) == sqlite3_column_int64(query, 1)) ||
               failure_set(error, "%s: the room's record is damaged", rooms->path);
        if (read)
            memcpy(memory_extend(record, size), bytes, size);
    }
    sqlite3_finalize(query);
    return read;
}

bool store_make_space(store *rooms, size_t most, bool *fits, failure *error) {
    int64_t count;
    if (!ask_number(rooms, "SELECT count(*) FROM rooms", &count, error))
        return false;
    *fits = (size_t)count < most;
    if (*fits)
        return true;
    // Finding them reads the whole table, so it is done for many rooms at once.
    char *sql =
        memory_format("DELETE FROM rooms WHERE rowid IN"
                      " (SELECT rowid FROM rooms WHERE NOT touched ORDER BY saved LIMIT %zu)",
                      (size_t)count - most + 1 + most / 100);
    bool done = execute(rooms, sql, "write", error);
    free(sql);
    *fits = done && (size_t)(count - sqlite3_changes(rooms->file)) < most;
    return done;
}
