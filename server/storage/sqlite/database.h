// An SQLite file of ours: opened only once it has proved sound, with failures put into words.
// It blocks, and one thread uses it at a time.
//
// Even opening one takes space on the disk. With none, it is opened only for reading, and each
// transaction first tries again.
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "base/failure.h"
#include "server/runtime/file_path.h"

typedef struct {
    const char *file_name;
    int application, version; // What marks a file as one of these.
    const char *schema;
    const char *setup; // Run at each opening for writing. May be NULL.
} database_format;

typedef struct {
    const database_format *format;
    char *path;
    sqlite3 *file;
    bool read_only;
    // Of the last failure.
    bool unreadable; // It was due to the file's contents...
    bool damaged;    // ...which are not just another program's, or of a later version.
    bool no_space;
} database;

bool database_exists(const char *folder, const char *file_name);

// Creates the file in `folder` if need be; for NULL, the database is in memory. `database` is all
// zero, and is to be closed whether or not this succeeds.
bool database_open(database *database, const char *folder, const database_format *format,
                   failure *error);
void database_close(database *database);

// Renames a damaged file, with its log, to the path that `aside` then has, and goes on in a new
// one.
bool database_replace(database *database, file_path *aside, failure *error);

// Explains the call that has just failed, and returns false. `doing` is a verb, such as "read".
bool database_fail(database *database, const char *doing, failure *error);

bool database_execute(database *database, const char *sql, const char *doing, failure *error);

// In these two, `name` is the statement's first parameter, or NULL. This is NULL if it fails.
sqlite3_stmt *database_prepare(database *database, const char *sql, const char *name,
                               failure *error);
bool database_ask_number(database *database, const char *sql, const char *name, int64_t *out,
                         failure *error);

// Runs a statement that writes, and leaves it ready to run again.
bool database_run(database *database, sqlite3_stmt *statement, failure *error);

// No statement may be left from before it. database_commit follows, whether or not this succeeds.
bool database_begin(database *database, failure *error);

// Commits a transaction whose statements were all `written`, and otherwise undoes it.
bool database_commit(database *database, bool written, failure *error);
