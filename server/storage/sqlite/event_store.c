#include "server/storage/sqlite/event_store.h"

#include <stdlib.h>
#include <string.h>

#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/sqlite/database.h"

// In the order of event_field, which also numbers the parameters of an insertion, from 1.
#define FIRST_COLUMNS                                                                              \
    "number, date, tick, kind, user, user_name, subject, role, hand, object, object_name, name,"   \
    " reason, by, by_name, by_subject"
#define COLUMNS FIRST_COLUMNS ", label"
#define NEWEST "(SELECT coalesce(max(number), 0) FROM events WHERE room = ?1)"
#define INSERT(number)                                                                             \
    "INSERT INTO events (room, " COLUMNS ") VALUES (?1, " number                                   \
    ", ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

static const database_format FORMAT = {
    .file_name = EVENT_STORE_FILE,
    .application = 0x486f4576, // "HoEv"
    .version = 1,
    .schema = "CREATE TABLE events (arrival INTEGER PRIMARY KEY, room TEXT NOT NULL, " COLUMNS ");"
              "CREATE UNIQUE INDEX by_room ON events (room, number);",
    // `floods` says which events go first. A file is whole without it, and its trigger keeps it
    // true whatever deletes events. `sizes` counts each room's events, and under '' those of all.
    .setup = "CREATE TABLE IF NOT EXISTS floods (arrival INTEGER PRIMARY KEY, room TEXT NOT NULL);"
             "CREATE INDEX IF NOT EXISTS floods_by_room ON floods (room);"
             "CREATE TRIGGER IF NOT EXISTS unflood AFTER DELETE ON events"
             " BEGIN DELETE FROM floods WHERE arrival = old.arrival; END;"
             "CREATE TEMP TABLE sizes (room TEXT PRIMARY KEY, size INTEGER) WITHOUT ROWID;"
             "INSERT INTO sizes SELECT room, count(*) FROM events GROUP BY room;"
             "REPLACE INTO sizes SELECT '', coalesce(sum(size), 0) FROM sizes;"
             "CREATE TEMP TRIGGER grow AFTER INSERT ON events BEGIN INSERT INTO sizes"
             " VALUES (new.room, 1), ('', 1) ON CONFLICT DO UPDATE SET size = size + 1; END;"
             "CREATE TEMP TRIGGER shrink AFTER DELETE ON events"
             " BEGIN UPDATE sizes SET size = size - 1 WHERE room IN (old.room, ''); END;"};

// Each drops up to ?2 events, of the room ?1 or of any. The newest ?3 of floods stay, and so does
// a room's last event, from which its numbers go on.
#define DROP(arrivals)                                                                             \
    "DELETE FROM events WHERE arrival IN (SELECT arrival FROM " arrivals " LIMIT ?2)"
#define OF_FLOODS(which)                                                                           \
    DROP("floods f WHERE " which " AND arrival <= (SELECT arrival FROM floods WHERE " which        \
         " ORDER BY arrival DESC LIMIT 1 OFFSET ?3) AND arrival != (SELECT arrival FROM events"    \
         " WHERE room = f.room ORDER BY number DESC LIMIT 1) ORDER BY arrival")
static const char *const DROPS_IN_ROOM[] = {OF_FLOODS("room = ?1"),
                                            DROP("events WHERE room = ?1 ORDER BY number")};
static const char *const DROPS_IN_ALL[] = {OF_FLOODS("true"), DROP("events ORDER BY arrival")};

struct event_store {
    database database;
    event_retention retention;
};

// A file from before labels gets their column at its next write. Until then it has to be read
// without, since its disk may be full or the file damaged.
static bool has_labels(const database *database) {
    return sqlite3_table_column_metadata(database->file, "main", "events", "label", NULL, NULL,
                                         NULL, NULL, NULL) == SQLITE_OK;
}

static bool add_labels(database *database, failure *error) {
    return has_labels(database) ||
           database_execute(database, "ALTER TABLE events ADD COLUMN label", "write", error);
}

// Selects the columns `before`, and then all of an event's.
static sqlite3_stmt *prepare_select(database *database, const char *before, const char *conditions,
                                    const char *room, failure *error) {
    char *sql = memory_format("SELECT %s" FIRST_COLUMNS ", %s FROM events WHERE %s", before,
                              has_labels(database) ? "label" : "NULL", conditions);
    sqlite3_stmt *select = database_prepare(database, sql, room, error);
    free(sql);
    return select;
}

// Copies the rows that can still be read, and returns how many. Where one cannot, it looks for the
// next in ever longer steps.
static int64_t copy_readable(sqlite3_stmt *get, sqlite3_stmt *put) {
    int64_t copied = 0;
    for (int64_t last = 0, step = 1; step < INT32_MAX; step += step / 4 + 1) {
        sqlite3_bind_int64(get, 1, last);
        int status;
        for (; (status = sqlite3_step(get)) == SQLITE_ROW; sqlite3_reset(put)) {
            for (int column = 1; column < sqlite3_column_count(get); column++)
                sqlite3_bind_value(put, column, sqlite3_column_value(get, column));
            copied += sqlite3_step(put) == SQLITE_DONE;
            int64_t arrival = sqlite3_column_int64(get, 0);
            step = arrival > last ? 1 : step;
            last = arrival > last ? arrival : last;
        }
        sqlite3_reset(get);
        if (status == SQLITE_DONE || __builtin_add_overflow(last, step, &last))
            break;
    }
    return copied;
}

static int64_t salvage(event_store *store, const char *damaged_path) {
    failure error;
    database old = {.path = memory_format("%s", damaged_path)};
    sqlite3_open_v2(old.path, &old.file, SQLITE_OPEN_READONLY, NULL);
    // With that, SQLite reads a file that is shorter than its header says.
    database_execute(&old, "PRAGMA writable_schema = ON", "read", &error);
    sqlite3_stmt *get =
        prepare_select(&old, "arrival, room, ",
                       "arrival > ?"
                       " AND typeof(number) = 'integer' AND date > 0 AND kind GLOB '[a-z]*'"
                       " AND length(kind) = length(CAST(kind AS BLOB)) ORDER BY arrival",
                       NULL, &error);
    sqlite3_stmt *put = database_begin(&store->database, &error)
                            ? database_prepare(&store->database, INSERT("?"), NULL, &error)
                            : NULL;
    int64_t copied = get && put ? copy_readable(get, put) : 0;
    sqlite3_finalize(get);
    sqlite3_finalize(put);
    database_close(&old);
    return database_commit(&store->database, true, &error) ? copied : 0;
}

// A log that has proved damaged is no reason to keep rooms down, or to log no more. `error` has the
// cause. Returns false if the failure was of another kind, or stands.
static bool recover(event_store *store, failure *error) {
    failure cause = *error;
    file_path aside;
    if (!store->database.damaged || !database_replace(&store->database, &aside, error))
        return false;
    int64_t copied = salvage(store, aside.text);
    LOG(LOG_ERROR, "events_damaged", log_text("message", cause.message),
        log_text("kept_as", aside.text), log_number("events_recovered", (double)copied));
    return true;
}

event_store *event_store_open(const char *folder, event_retention retention, bool *unreadable,
                              failure *error) {
    event_store *store = memory_zeroed(1, sizeof *store);
    store->retention = retention;
    if (database_open(&store->database, folder, &FORMAT, error) || recover(store, error))
        return store;
    *unreadable = store->database.unreadable;
    event_store_close(store);
    return NULL;
}

void event_store_close(event_store *store) {
    if (store)
        database_close(&store->database);
    free(store);
}

static void bind_event(sqlite3_stmt *put, const logged_event *event) {
    sqlite3_bind_text(put, 1, event->room, -1, SQLITE_STATIC); // In place of the number.
    for (int field = FIELD_NUMBER + 1; field < FIELD_COUNT; field++) {
        if (!logged_event_has(event, (event_field)field))
            sqlite3_bind_null(put, field + 1);
        else if (event_fields[field].type == HOLDS_TEXT)
            sqlite3_bind_text(put, field + 1, event->texts[field], -1, SQLITE_STATIC);
        else
            sqlite3_bind_int64(put, field + 1, event->numbers[field]);
    }
}

static bool insert(event_store *store, const logged_event *events, size_t count, failure *error) {
    sqlite3_stmt *put = database_prepare(&store->database, INSERT(NEWEST " + 1"), NULL, error);
    sqlite3_stmt *mark = database_prepare(
        &store->database, "REPLACE INTO floods VALUES (last_insert_rowid(), ?1)", NULL, error);
    bool written = put && mark;
    for (const logged_event *event = events; written && event < events + count; event++) {
        bind_event(put, event);
        sqlite3_bind_text(mark, 1, event->room, -1, SQLITE_STATIC);
        written = database_run(&store->database, put, error) &&
                  (!event->in_flood || database_run(&store->database, mark, error));
    }
    sqlite3_finalize(put);
    sqlite3_finalize(mark);
    return written;
}

// Brings a room, or with an empty name all of them, within the limit, and says by how many.
static bool trim(event_store *store, const char *room, int64_t *dropped, failure *error) {
    int64_t size = 0;
    bool done = database_ask_number(&store->database, "SELECT max(size) FROM sizes WHERE room = ?1",
                                    room, &size, error);
    int64_t excess = size - (*room ? store->retention.of_room : store->retention.in_all);
    for (int turn = 0; done && turn < 2 && *dropped < excess; turn++) {
        sqlite3_stmt *drop = database_prepare(
            &store->database, (*room ? DROPS_IN_ROOM : DROPS_IN_ALL)[turn], room, error);
        if (!drop)
            return false;
        sqlite3_bind_int64(drop, 2, excess - *dropped);
        sqlite3_bind_int64(drop, 3, store->retention.of_floods);
        done = database_run(&store->database, drop, error);
        *dropped += sqlite3_changes(store->database.file);
        sqlite3_finalize(drop);
    }
    return done;
}

bool event_store_write(event_store *store, const logged_event *events, size_t count,
                       drop_count *drops, failure *error) {
    // For each event's room, and last for all rooms.
    int64_t *dropped = memory_zeroed(count + 1, sizeof *dropped);
    bool written = database_begin(&store->database, error) && add_labels(&store->database, error) &&
                   insert(store, events, count, error);
    for (size_t i = 0; written && i < count; i++)
        if (i == 0 || strcmp(events[i].room, events[i - 1].room) != 0)
            written = trim(store, events[i].room, &dropped[i], error);
    written = database_commit(&store->database, written && trim(store, "", &dropped[count], error),
                              error);
    for (size_t i = 0; written && i <= count; i++)
        drops_add(drops, i < count ? events[i].room : "", dropped[i]);
    free(dropped);
    if (!written)
        recover(store, error); // For the next try.
    return written;
}

static sqlite3_stmt *prepare_search(event_store *store, const char *room, const event_query *query,
                                    failure *error) {
    sqlite3_stmt *search = prepare_select(
        &store->database, "",
        "room = ?1 AND number > ?2 AND number <= ?3"
        " AND (?4 = '' OR instr(',' || ?4 || ',', ',' || kind || ','))"
        " AND (?5 = 0 OR user = ?5) AND (?6 = 0 OR object = ?6) AND date >= ?7 AND date < ?8"
        " AND ((?9 = '' OR user_name = ?9) AND (?10 = '' OR subject = ?10)"
        "  OR (?9 = '' OR by_name = ?9) AND (?10 = '' OR by_subject = ?10))"
        " AND (?11 = '' OR object_name = ?11) ORDER BY number",
        room, error);
    if (!search)
        return NULL;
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

static logged_event read_row(sqlite3_stmt *search, const char *room) {
    logged_event event = {.room = room};
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (event_fields[field].type == HOLDS_TEXT)
            event.texts[field] = (const char *)sqlite3_column_text(search, field);
        else
            event.numbers[field] = sqlite3_column_int64(search, field);
    }
    return event;
}

static bool run_search(event_store *store, const event_search *search, failure *error) {
    event_page *page = search->page;
    *page = (event_page){0};
    sqlite3_stmt *rows =
        database_ask_number(&store->database, "SELECT " NEWEST, search->room, &page->newest, error)
            ? prepare_search(store, search->room, search->query, error)
            : NULL;
    if (!rows)
        return false;
    int status;
    for (size_t left = search->query->limit; (status = sqlite3_step(rows)) == SQLITE_ROW && left;
         left--) {
        logged_event event = read_row(rows, search->room);
        page->next = event.numbers[FIELD_NUMBER];
        search->take(&event, search->context);
    }
    page->more = status == SQLITE_ROW;
    page->next = page->more ? page->next : page->newest;
    bool read =
        page->more || status == SQLITE_DONE || database_fail(&store->database, "read", error);
    sqlite3_finalize(rows);
    return read;
}

bool event_store_read(event_store *store, const event_search *search, failure *error) {
    bool read = run_search(store, search, error);
    if (!read)
        recover(store, error); // For the next request.
    return read;
}
