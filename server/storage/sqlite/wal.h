// Checks an SQLite file's write-ahead log before SQLite opens it.
//
// SQLite takes the first bad frame for the end of the log, as after a crash it is, and drops every
// later commit without a word. https://www.sqlite.org/walformat.html describes both files.
#pragma once

typedef enum {
    WAL_SOUND,   // Or absent. A last write that was cut short is no damage.
    WAL_DAMAGED, // Commits that were made cannot be read.
    // The same, in files from before the machine last started. A power cut explains that.
    WAL_UNFINISHED,
} wal_verdict;

// Changes nothing. This process must not have the database open, or it would lose its locks.
wal_verdict wal_check(const char *database_path);
