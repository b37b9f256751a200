#include "server/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/memory.h"

// For someone else's lock, such as a backup tool's.
enum { BUSY_MS = 2000 };

// A commit outlasts the process as soon as it is in the log. Waiting for the disk as well would
// only help when the power fails, and would let a busy disk make the store late. The kernel
// keeps the file's pages, so SQLite's own cache is small, and memory does not grow with the file.
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                               "PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -256;"
                               "PRAGMA temp_store = MEMORY;";

bool database_fail(database *base, const char *doing, failure *error) {
    int code = sqlite3_errcode(base->file);
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? errno : 0;
    base->unreadable = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    return failure_set(error, "cannot %s %s: %s%s%s", doing, base->path, sqlite3_errmsg(base->file),
                       cause ? ": " : "", cause ? strerror(cause) : "");
}

bool database_execute(database *base, const char *sql, const char *doing, failure *error) {
    errno = 0;
    return sqlite3_exec(base->file, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(base, doing, error);
}

sqlite3_stmt *database_prepare(database *base, const char *sql, failure *error) {
    sqlite3_stmt *statement = NULL;
    errno = 0;
    if (sqlite3_prepare_v2(base->file, sql, -1, &statement, NULL) != SQLITE_OK)
        database_fail(base, "read", error);
    return statement;
}

bool database_ask_number(database *base, const char *sql, int64_t *out, failure *error) {
    sqlite3_stmt *query = database_prepare(base, sql, error);
    bool answered =
        query && (sqlite3_step(query) == SQLITE_ROW || database_fail(base, "read", error));
    *out = answered ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return answered;
}

bool database_commit(database *base, bool written, failure *error) {
    written = written && database_execute(base, "COMMIT", "write", error);
    if (!sqlite3_get_autocommit(base->file))
        sqlite3_exec(base->file, "ROLLBACK", NULL, NULL, NULL);
    // On a full disk, moving the log into the file lets its space be used again.
    if (!written)
        sqlite3_wal_checkpoint(base->file, NULL);
    return written;
}

static bool has_bytes(const database *base, const char *suffix) {
    char *path = memory_format("%s%s", base->path, suffix);
    struct stat status;
    bool has = stat(path, &status) == 0 && status.st_size > 0;
    free(path);
    return has;
}

// Users' names are in it, so it is for the owner alone.
static bool create_file(database *base, failure *error) {
    // SQLite would delete the log, which may be all that is left.
    base->unreadable = !has_bytes(base, "") && has_bytes(base, "-wal");
    if (base->unreadable)
        return failure_set(error, "%s is missing or empty, yet has a log", base->path);
    int created = open(base->path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (created < 0)
        return failure_set(error, "cannot open %s: %s", base->path, strerror(errno));
    close(created);
    return true;
}

static bool check_file(database *base, const database_format *format, bool *is_new,
                       failure *error) {
    int64_t application;
    int64_t version;
    int64_t tables;
    int64_t sound;
    if (!database_ask_number(base, "PRAGMA application_id", &application, error) ||
        !database_ask_number(base, "PRAGMA user_version", &version, error) ||
        !database_ask_number(base, "SELECT count(*) FROM sqlite_master", &tables, error))
        return false;
    *is_new = application == 0 && version == 0 && tables == 0;
    if (*is_new)
        return true;
    base->unreadable = true;
    if (application != format->application)
        return failure_set(error, "%s is some other program's database", base->path);
    if (version > format->version)
        return failure_set(error,
                           "%s is of version %lld, from a newer Holdfast; this one reads up to %d",
                           base->path, (long long)version, format->version);
    if (!database_ask_number(base, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", &sound,
                             error))
        return false;
    base->unreadable = !sound;
    return sound || failure_set(error, "%s is damaged", base->path);
}

static bool create_tables(database *base, const database_format *format, failure *error) {
    char *sql =
        memory_format("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                      format->schema, format->application, format->version);
    bool created = database_execute(base, sql, "write", error);
    free(sql);
    return created;
}

bool database_open(database *base, const char *folder, const database_format *format,
                   failure *error) {
    // Debian's SQLite takes a path that begins with "file:" for a URI.
    base->path = folder ? memory_format("%s%s/%s", strncmp(folder, "file:", 5) ? "" : "./", folder,
                                        format->file_name)
                        : memory_format(":memory:");
    if (folder && !create_file(base, error))
        return false;
    if (sqlite3_open_v2(base->path, &base->file, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        return database_fail(base, "open", error);
    sqlite3_busy_timeout(base->file, BUSY_MS);
    // Closing would otherwise write to a file that has yet to prove that it is ours and sound.
    sqlite3_db_config(base->file, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    bool is_new = false;
    if (!check_file(base, format, &is_new, error) ||
        (is_new && !create_tables(base, format, error)) ||
        !database_execute(base, SETTINGS, "write", error) ||
        (format->setup && !database_execute(base, format->setup, "write", error)))
        return false;
    sqlite3_db_config(base->file, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return true;
}

void database_close(database *base) {
    sqlite3_close(base->file);
    free(base->path);
    *base = (database){0};
}
