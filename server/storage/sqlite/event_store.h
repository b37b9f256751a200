// Every room's event log, in an SQLite file or in memory. It blocks, and one thread uses it at a
// time.
//
// It has a file of its own, so that neither a long search nor a flood of events makes a room's
// record wait.
#pragma once

#include "server/storage/event_drops.h"
#include "server/storage/event_source.h"

#define JOURNAL_FILE "events.db"

typedef struct journal journal;

// How many events are kept: of each room, and of all rooms together. Beyond that, those of floods
// go first, but for the newest `of_floods`; and then the oldest.
typedef struct {
    int64_t of_room, in_all, of_floods;
} journal_retention;

bool journal_exists(const char *folder);

// `folder` is one that an open store has locked, or NULL for memory. A file that proves damaged,
// now or later, is set aside, and the log goes on with what can be read of it. If it returns NULL,
// `unreadable` says whether the file's contents are the cause.
journal *journal_open(const char *folder, journal_retention kept, bool *unreadable, failure *error);
void journal_close(journal *log); // NULL is allowed.

// Numbers and writes all of the entries, or none. Adds what that pushed out to `drops`.
bool journal_write(journal *log, const log_entry *entries, size_t count, drop_count *drops,
                   failure *error);

// The journal must outlive it.
entry_source journal_source(journal *log);
