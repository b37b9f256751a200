// Every room's event log, in an SQLite file or in memory. It blocks, and one thread uses it at a
// time.
//
// It has a file of its own, so that neither a long search nor a flood of events makes a room's
// record wait.
#pragma once

#include "scene/failure.h"
#include "server/events/entry.h"

#define JOURNAL_FILE "events.db"

typedef struct journal journal;

// How many of the newest events are kept: of each room, and of all rooms together.
typedef struct {
    int64_t of_room, in_all;
} journal_retention;

// `folder` is one that an open store has locked, or NULL for memory. If it returns NULL,
// `unreadable` says whether the file's contents are the cause.
journal *journal_open(const char *folder, journal_retention kept, bool *unreadable, failure *error);
void journal_close(journal *log); // NULL is allowed.

// Numbers and writes all of the entries, or none.
bool journal_write(journal *log, const log_entry *entries, size_t count, failure *error);

typedef struct {
    int64_t newest; // The room's last number, or 0.
    int64_t next;   // The `after` with which to go on.
    bool more;      // The limit left out some that match.
} journal_page;

// Calls `each` for the entries that match, in order. An entry lasts as long as the call.
typedef void journal_reader(const log_entry *entry, void *context);
bool journal_read(journal *log, const char *room, const entry_query *query, journal_reader *each,
                  void *context, journal_page *page, failure *error);
