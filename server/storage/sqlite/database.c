#include "server/storage/sqlite/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/percent.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/sqlite/wal.h"

// For someone else's lock, such as a backup tool's.
enum { BUSY_MS = 2000 };

// A commit outlasts the process as soon as it is in the log. Waiting for the disk as well would
// only help when the power fails, and would let a busy disk make the store late. The kernel
// keeps the file's pages, so SQLite's own cache is small, and memory does not grow with the file.
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                               "PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -256;"
                               "PRAGMA temp_store = MEMORY;";

static bool is_lack_of_space(int cause) {
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

bool database_fail(database *database, const char *doing, failure *error) {
    int code = sqlite3_errcode(database->file);
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? errno : 0;
    database->unreadable = database->damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    database->no_space = code == SQLITE_FULL || is_lack_of_space(cause) ||
                         sqlite3_extended_errcode(database->file) == SQLITE_IOERR_SHMSIZE;
    return failure_set(error, "cannot %s %s: %s%s%s", doing, database->path,
                       sqlite3_errmsg(database->file), cause ? ": " : "",
                       cause ? strerror(cause) : "");
}

bool database_execute(database *database, const char *sql, const char *doing, failure *error) {
    errno = 0;
    return sqlite3_exec(database->file, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(database, doing, error);
}

sqlite3_stmt *database_prepare(database *database, const char *sql, const char *name,
                               failure *error) {
    sqlite3_stmt *statement = NULL;
    errno = 0;
    if (sqlite3_prepare_v2(database->file, sql, -1, &statement, NULL) != SQLITE_OK)
        database_fail(database, "read", error);
    else if (name)
        sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
    return statement;
}

bool database_run(database *database, sqlite3_stmt *statement, failure *error) {
    bool done = sqlite3_step(statement) == SQLITE_DONE || database_fail(database, "write", error);
    sqlite3_reset(statement);
    return done;
}

bool database_ask_number(database *database, const char *sql, const char *name, int64_t *out,
                         failure *error) {
    sqlite3_stmt *query = database_prepare(database, sql, name, error);
    bool answered =
        query && (sqlite3_step(query) == SQLITE_ROW || database_fail(database, "read", error));
    *out = answered ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return answered;
}

bool database_commit(database *database, bool written, failure *error) {
    if (database->read_only)
        return false;
    written = written && database_execute(database, "COMMIT", "write", error);
    if (!sqlite3_get_autocommit(database->file))
        sqlite3_exec(database->file, "ROLLBACK", NULL, NULL, NULL);
    // On a full disk, moving the log into the file lets its space be used again.
    if (!written)
        sqlite3_wal_checkpoint(database->file, NULL);
    return written;
}

// ---- Checking

// -1 if there is no such file.
static off_t size_of(const database *database, const char *suffix) {
    struct stat status;
    return stat(file_path_format("%s%s", database->path, suffix).text, &status) == 0
               ? status.st_size
               : -1;
}

static bool refuse_damaged(database *database, const char *how, failure *error) {
    database->unreadable = database->damaged = true;
    return failure_set(error, "%s %s", database->path, how);
}

// SQLite would take a file that has been cut for a new one, or fill it up with zeros; and it would
// delete a log that has no file, which may be all that is left.
static bool check_size(database *database, failure *error) {
    enum { LEAST_PAGE = 512 };
    off_t size = size_of(database, "");
    bool has_log = size_of(database, "-wal") > 0;
    if (size < LEAST_PAGE && has_log)
        return refuse_damaged(database, "is missing or empty, yet has a log", error);
    if (size == 0)
        return refuse_damaged(database, "is damaged: it has been cut to 0 bytes", error);
    return size < 0 || has_log || size % LEAST_PAGE == 0 ||
           refuse_damaged(database, "is damaged, or not a database: it ends within a page", error);
}

static bool check_contents(database *database, failure *error) {
    const database_format *format = database->format;
    int64_t application;
    int64_t version;
    int64_t sound;
    if (!database_ask_number(database, "PRAGMA application_id", NULL, &application, error) ||
        !database_ask_number(database, "PRAGMA user_version", NULL, &version, error))
        return false;
    database->unreadable = true;
    if (application != format->application)
        return failure_set(error, "%s is some other program's database", database->path);
    if (version > format->version)
        return failure_set(error,
                           "%s is of version %lld, from a newer Holdfast; this one reads up to %d",
                           database->path, (long long)version, format->version);
    database->unreadable = false;
    // A header that makes no sense is only an SQLITE_ERROR.
    return (database_ask_number(database, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)",
                                NULL, &sound, error) ||
            sqlite3_errcode(database->file) == SQLITE_ERROR) &&
           (sound || refuse_damaged(database, "is damaged", error));
}

// ---- Opening

static bool connect_to(database *database, const char *name, failure *error) {
    sqlite3_close(database->file);
    errno = 0;
    if (sqlite3_open_v2(name, &database->file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL) !=
        SQLITE_OK)
        return database_fail(database, "open", error);
    sqlite3_busy_timeout(database->file, BUSY_MS);
    // Closing would otherwise write to a file that has yet to prove that it is ours and sound.
    sqlite3_db_config(database->file, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

static bool create_tables(database *database, const char *name, failure *error) {
    const database_format *format = database->format;
    char *sql = memory_format("PRAGMA journal_mode = MEMORY; BEGIN; %s PRAGMA application_id = %d;"
                              " PRAGMA user_version = %d; COMMIT",
                              format->schema, format->application, format->version);
    bool created =
        connect_to(database, name, error) && database_execute(database, sql, "write", error);
    free(sql);
    return created;
}

static bool refuse_creation(database *database, failure *error) {
    database->no_space = is_lack_of_space(errno);
    return failure_set(error, "cannot create %s: %s", database->path, strerror(errno));
}

// It gets its name only once it is whole, so an empty one is never ours. Users' names will be in
// it, so it is for the owner alone.
static bool create_file(database *database, failure *error) {
    file_path draft = file_path_format("%s.new", database->path);
    int file = open(draft.text, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool created = (file >= 0 && close(file) == 0) || refuse_creation(database, error);
    created = created && create_tables(database, draft.text, error) &&
              (rename(draft.text, database->path) == 0 || refuse_creation(database, error));
    unlink(draft.text);
    return created;
}

static bool set_up(database *database, failure *error) {
    const char *setup = database->format->setup;
    database->read_only = !database_execute(database, SETTINGS, "write", error) ||
                          (setup && !database_execute(database, setup, "write", error));
    sqlite3_db_config(database->file, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, database->read_only, NULL);
    return !database->read_only;
}

static bool open_for_writing(database *database, bool checks, failure *error) {
    return (size_of(database, "") >= 0 || create_file(database, error)) &&
           connect_to(database, database->path, error) &&
           (!checks || check_contents(database, error)) && set_up(database, error);
}

// Neither way needs the -shm file: a log's index is in memory while nobody else may open the file.
static bool open_for_reading(database *database, failure *error) {
    if (size_of(database, "") < 0)
        return create_tables(database, ":memory:", error);
    if (size_of(database, "-wal") > 0)
        return connect_to(database, database->path, error) &&
               database_execute(database, "PRAGMA locking_mode = EXCLUSIVE", "read", error);
    char *encoded = percent_encode(database->path, "");
    memory_require(encoded);
    char *uri = memory_format("file:%s?immutable=1", encoded);
    bool opened = connect_to(database, uri, error);
    free(uri);
    free(encoded);
    return opened;
}

// When SQLite cannot make a file, it tries to read one of that name, and reports only on that.
static bool takes_no_file(const database *database) {
    file_path draft = file_path_format("%s.new", database->path);
    bool full = mknod(draft.text, S_IFREG, 0) != 0 && is_lack_of_space(errno);
    unlink(draft.text);
    return full;
}

static bool open_file(database *database, failure *error) {
    database->read_only = true;
    return open_for_writing(database, true, error) ||
           (!database->unreadable && (database->no_space || takes_no_file(database)) &&
            open_for_reading(database, error) && check_contents(database, error));
}

bool database_exists(const char *folder, const char *file_name) {
    return access(file_path_format("%s/%s", folder, file_name).text, F_OK) == 0;
}

bool database_open(database *database, const char *folder, const database_format *format,
                   failure *error) {
    database->format = format;
    // SQLite takes a path that begins with "file:" for a URI.
    database->path = folder ? memory_format("%s%s/%s", strncmp(folder, "file:", 5) ? "" : "./",
                                            folder, format->file_name)
                            : memory_format(":memory:");
    if (!folder)
        return create_tables(database, database->path, error) && set_up(database, error);
    if (!check_size(database, error))
        return false;
    wal_verdict log = size_of(database, "") > 0 ? wal_check(database->path) : WAL_SOUND;
    if (log == WAL_DAMAGED)
        return refuse_damaged(database,
                              "has a damaged write-ahead log, and lacks its latest changes", error);
    if (!open_file(database, error))
        return false;
    if (log == WAL_UNFINISHED) {
        LOG(LOG_ERROR, "store_behind", log_text("file", database->path),
            log_text("message", "its write-ahead log is damaged, as a power cut can leave it; the "
                                "changes that came after the damage are lost"));
        // What lies beyond the damage is not to be found again after the next crash.
        sqlite3_wal_checkpoint_v2(database->file, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    }
    return true;
}

bool database_begin(database *database, failure *error) {
    if (database->read_only && !open_for_writing(database, false, error)) {
        open_for_reading(database, &(failure){""});
        return false;
    }
    return database_execute(database, "BEGIN IMMEDIATE", "write", error);
}

static bool move_file(const database *database, const char *to_path, const char *suffix,
                      failure *error) {
    file_path from = file_path_format("%s%s", database->path, suffix);
    return rename(from.text, file_path_format("%s%s", to_path, suffix).text) == 0 ||
           errno == ENOENT ||
           failure_set(error, "cannot set the damaged %s aside: %s", from.text, strerror(errno));
}

bool database_replace(database *database, file_path *aside, failure *error) {
    if (database->file)
        sqlite3_db_config(database->file, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    for (int number = 1; number == 1 || access(aside->text, F_OK) == 0; number++)
        *aside = file_path_format("%s.damaged-%d", database->path, number);
    database->unreadable = database->damaged = false;
    return move_file(database, aside->text, "", error) &&
           move_file(database, aside->text, "-wal", error) &&
           move_file(database, aside->text, "-shm", error) && open_file(database, error);
}

void database_close(database *database) {
    sqlite3_close(database->file);
    free(database->path);
    memset(database, 0, sizeof *database);
}
