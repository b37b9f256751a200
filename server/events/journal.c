#include "server/events/journal.h"

#include <stdlib.h>

#include "server/database.h"
#include "server/memory.h"

// In the order of entry_field, which also numbers the parameters of an insertion, from 1.
#define COLUMNS                                                                                    \
    "number, date, tick, kind, user, user_name, subject, role, hand, object, object_name, name,"   \
    " reason, by, by_name, by_subject"
#define NEWEST "(SELECT coalesce(max(number), 0) FROM events WHERE room = ?1)"

static const database_format FORMAT = {
    .file_name = JOURNAL_FILE,
    .application = 0x486f4576, // "HoEv"
    .version = 1,
    .schema = "CREATE TABLE events (arrival INTEGER PRIMARY KEY, room TEXT NOT NULL, " COLUMNS ");"
              "CREATE UNIQUE INDEX by_room ON events (room, number);"};

struct journal {
    database base;
    journal_retention kept;
    int64_t count;
};

journal *journal_open(const char *folder, journal_retention kept, bool *unreadable,
                      failure *error) {
    journal *log = memory_zeroed(1, sizeof *log);
    log->kept = kept;
    if (database_open(&log->base, folder, &FORMAT, error) &&
        database_ask_number(&log->base, "SELECT count(*) FROM events", &log->count, error))
        return log;
    *unreadable = log->base.unreadable;
    journal_close(log);
    return NULL;
}

void journal_close(journal *log) {
    if (log)
        database_close(&log->base);
    free(log);
}

// Adds the rows that it changed to `changes`.
static bool run(journal *log, sqlite3_stmt *statement, int64_t *changes, failure *error) {
    bool done = sqlite3_step(statement) == SQLITE_DONE || database_fail(&log->base, "write", error);
    *changes += sqlite3_changes(log->base.file);
    sqlite3_reset(statement);
    return done;
}

static void bind_entry(sqlite3_stmt *put, const log_entry *entry) {
    sqlite3_bind_text(put, 1, entry->room, -1, SQLITE_STATIC); // In place of the number.
    for (int field = FIELD_NUMBER + 1; field < FIELD_COUNT; field++) {
        if (!entry_has(entry, (entry_field)field))
            sqlite3_bind_null(put, field + 1);
        else if (entry_fields[field].type == HOLDS_TEXT)
            sqlite3_bind_text(put, field + 1, entry->texts[field], -1, SQLITE_STATIC);
        else
            sqlite3_bind_int64(put, field + 1, entry->numbers[field]);
    }
}

static bool drop_oldest(journal *log, int64_t count, int64_t *dropped, failure *error) {
    sqlite3_stmt *drop = database_prepare(
        &log->base,
        "DELETE FROM events WHERE arrival IN (SELECT arrival FROM events ORDER BY arrival LIMIT ?)",
        error);
    if (!drop)
        return false;
    sqlite3_bind_int64(drop, 1, count);
    bool done = run(log, drop, dropped, error);
    sqlite3_finalize(drop);
    return done;
}

bool journal_write(journal *log, const log_entry *entries, size_t count, failure *error) {
    sqlite3_stmt *put =
        database_prepare(&log->base,
                         "INSERT INTO events (room, " COLUMNS ") VALUES (?1, " NEWEST
                         " + 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         error);
    sqlite3_stmt *trim = database_prepare(
        &log->base, "DELETE FROM events WHERE room = ?1 AND number <= " NEWEST " - ?2", error);
    bool written = put && trim && database_execute(&log->base, "BEGIN IMMEDIATE", "write", error);
    int64_t total = log->count;
    int64_t dropped = 0;
    for (size_t i = 0; written && i < count; i++) {
        bind_entry(put, &entries[i]);
        sqlite3_bind_text(trim, 1, entries[i].room, -1, SQLITE_STATIC);
        sqlite3_bind_int64(trim, 2, log->kept.of_room);
        written = run(log, put, &total, error) && run(log, trim, &dropped, error);
    }
    sqlite3_finalize(put);
    sqlite3_finalize(trim);
    if (written && total - dropped > log->kept.in_all)
        written = drop_oldest(log, total - dropped - log->kept.in_all, &dropped, error);
    written = database_commit(&log->base, written, error);
    log->count = written ? total - dropped : log->count;
    return written;
}

static bool find_newest(journal *log, const char *room, int64_t *newest, failure *error) {
    sqlite3_stmt *ask = database_prepare(&log->base, "SELECT " NEWEST, error);
    if (!ask)
        return false;
    sqlite3_bind_text(ask, 1, room, -1, SQLITE_STATIC);
    bool found = sqlite3_step(ask) == SQLITE_ROW || database_fail(&log->base, "read", error);
    *newest = found ? sqlite3_column_int64(ask, 0) : 0;
    sqlite3_finalize(ask);
    return found;
}

static sqlite3_stmt *prepare_search(journal *log, const char *room, const entry_query *query,
                                    failure *error) {
    sqlite3_stmt *search = database_prepare(
        &log->base,
        "SELECT " COLUMNS " FROM events WHERE room = ?1 AND number > ?2 AND number <= ?3"
        " AND (?4 = '' OR instr(',' || ?4 || ',', ',' || kind || ','))"
        " AND (?5 = 0 OR user = ?5) AND (?6 = 0 OR object = ?6) AND date >= ?7 AND date < ?8"
        " AND ((?9 = '' OR user_name = ?9) AND (?10 = '' OR subject = ?10)"
        "  OR (?9 = '' OR by_name = ?9) AND (?10 = '' OR by_subject = ?10))"
        " AND (?11 = '' OR object_name = ?11) ORDER BY number",
        error);
    if (!search)
        return NULL;
    sqlite3_bind_text(search, 1, room, -1, SQLITE_STATIC);
    sqlite3_bind_int64(search, 2, query->after);
    sqlite3_bind_int64(search, 3, query->through ? query->through : INT64_MAX);
    sqlite3_bind_text(search, 4, query->kinds, -1, SQLITE_STATIC);
    sqlite3_bind_int64(search, 5, query->user);
    sqlite3_bind_int64(search, 6, query->object);
    sqlite3_bind_int64(search, 7, query->since);
    sqlite3_bind_int64(search, 8, query->has_until ? query->until : INT64_MAX);
    sqlite3_bind_text(search, 9, query->person, -1, SQLITE_STATIC);
    sqlite3_bind_text(search, 10, query->subject, -1, SQLITE_STATIC);
    sqlite3_bind_text(search, 11, query->object_name, -1, SQLITE_STATIC);
    return search;
}

static log_entry read_row(sqlite3_stmt *search, const char *room) {
    log_entry entry = {.room = room};
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (entry_fields[field].type == HOLDS_TEXT)
            entry.texts[field] = (const char *)sqlite3_column_text(search, field);
        else
            entry.numbers[field] = sqlite3_column_int64(search, field);
    }
    return entry;
}

static bool read_events(void *source, const char *room, const entry_query *query, entry_reader each,
                        entry_page *page, failure *error) {
    journal *log = source;
    *page = (entry_page){0};
    sqlite3_stmt *search = find_newest(log, room, &page->newest, error)
                               ? prepare_search(log, room, query, error)
                               : NULL;
    if (!search)
        return false;
    int status;
    for (size_t count = 0; (status = sqlite3_step(search)) == SQLITE_ROW && count < query->limit;
         count++) {
        log_entry entry = read_row(search, room);
        page->next = entry.numbers[FIELD_NUMBER];
        each.take(&entry, each.context);
    }
    page->more = status == SQLITE_ROW;
    page->next = page->more ? page->next : page->newest;
    bool read = page->more || status == SQLITE_DONE || database_fail(&log->base, "read", error);
    sqlite3_finalize(search);
    return read;
}

entry_source journal_source(journal *log) {
    return (entry_source){read_events, log};
}
