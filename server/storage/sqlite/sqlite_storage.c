#include "server/storage/sqlite/sqlite_storage.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/storage/local_storage.h"
#include "server/storage/sqlite/database.h"
#include "server/storage/sqlite/room_store.h"

typedef struct {
    lease lease;
    char room[PROTO_MAX_ROOM_NAME + 1];
} sqlite_lease;

typedef struct {
    local_storage local;
    worker *worker;

    pthread_mutex_t lock; // For `arrived`, and never held while the room store is used.
    list arrived;         // Of room_row.

    // The worker's own.
    room_store *room_store;
    list unwritten; // Of room_row.
    write_schedule schedule;
} sqlite_storage;

// ---- Rows that wait to be written

static room_row *row_at(const list *rows, size_t index) {
    return (room_row *)rows->items + index;
}

static room_row *find_row(const list *rows, const char *room) {
    for (size_t i = 0; i < rows->count; i++)
        if (strcmp(row_at(rows, i)->room, room) == 0)
            return row_at(rows, i);
    return NULL;
}

// Takes over the row's saved room.
static void put_row(list *rows, room_row row) {
    room_row *old = find_row(rows, row.room);
    old = old ? old : memory_add(rows);
    buffer_free(&old->saved);
    row.deletes |= old->deletes;
    *old = row;
}

static void free_rows(list *rows) {
    for (size_t i = 0; i < rows->count; i++)
        buffer_free(&row_at(rows, i)->saved);
    list_free(rows);
}

// A save is no job of its own, or a disk that stalls would leave every save of a room in memory.
static void submit_row(storage *storage, const lease *lease, room_row row) {
    sqlite_storage *sqlite = (sqlite_storage *)storage;
    memcpy(row.room, ((const sqlite_lease *)lease)->room, sizeof row.room);
    pthread_mutex_lock(&sqlite->lock);
    bool first = !sqlite->arrived.count;
    put_row(&sqlite->arrived, row);
    pthread_mutex_unlock(&sqlite->lock);
    if (first)
        worker_post(sqlite->worker, NULL, NULL, 0);
}

static void write_rows(sqlite_storage *sqlite) {
    double began = clock_now();
    metrics *metrics = sqlite->local.options.metrics;
    size_t count = sqlite->unwritten.count;
    bool written = room_store_write(sqlite->room_store, sqlite->unwritten.items, count,
                                    clock_date(), &sqlite->schedule.cause);
    if (write_schedule_note(&sqlite->schedule, metrics, written, log_number("rooms", (double)count),
                            began)) {
        metrics->rooms_written += count;
        free_rows(&sqlite->unwritten);
    }
}

// Takes in the rows that have arrived, and writes if that is `due` or a room has been deleted. Each
// job begins with this.
static void catch_up(sqlite_storage *sqlite, bool due) {
    pthread_mutex_lock(&sqlite->lock);
    list arrived = sqlite->arrived;
    sqlite->arrived = LIST_OF(room_row);
    pthread_mutex_unlock(&sqlite->lock);
    for (size_t i = 0; i < arrived.count; i++) {
        due |= row_at(&arrived, i)->deletes;
        put_row(&sqlite->unwritten, *row_at(&arrived, i));
    }
    list_free(&arrived);
    if (due && sqlite->unwritten.count)
        write_rows(sqlite);
    sqlite->local.options.metrics->rooms_unwritten = sqlite->unwritten.count;
}

static double write_when_due(void *context, bool stopping) {
    sqlite_storage *sqlite = context;
    double now = clock_now();
    if (stopping || now >= sqlite->schedule.due)
        catch_up(sqlite, true);
    return !stopping && now < sqlite->schedule.due ? sqlite->schedule.due : INFINITY;
}

// ---- Reading

static error_code report_unreadable(sqlite_storage *sqlite, const char *room,
                                    const failure *cause) {
    sqlite->local.options.metrics->store_failures++;
    LOG(LOG_ERROR, "room_unreadable", log_text("room", room), log_text("message", cause->message));
    return ERROR_STORAGE;
}

// With no saved room and no refusal, the room is a new one.
static error_code load(sqlite_storage *sqlite, const char *room, byte_buffer *saved) {
    const room_row *row = find_row(&sqlite->unwritten, room);
    if (row) {
        copy_saved_room(saved, row->saved);
        return ERROR_NONE;
    }
    if (sqlite->schedule.failing && sqlite->unwritten.count >= LIMIT_UNWRITTEN_ROOMS)
        return ERROR_TOO_MANY_ROOMS;
    failure cause;
    bool fits = true;
    room_store *store = sqlite->room_store;
    if (room_store_read(store, room, sqlite->local.options.scenes, NULL, saved, &cause) &&
        (saved->size || room_store_make_space(store, LIMIT_STORED_ROOMS, &fits, &cause)))
        return fits ? ERROR_NONE : ERROR_TOO_MANY_ROOMS;
    return report_unreadable(sqlite, room, &cause);
}

typedef struct {
    sqlite_storage *sqlite;
    open_listener listener;
    opened_room opened;
} open_job;

static void run_open(void *argument) {
    open_job *job = argument;
    opened_room *opened = &job->opened;
    catch_up(job->sqlite, false);
    opened->refusal = load(job->sqlite, opened->room, &opened->saved);
    if (opened->refusal != ERROR_TOO_MANY_ROOMS) {
        sqlite_lease *lease = memory_zeroed(1, sizeof *lease);
        lease->lease.until = INFINITY;
        memcpy(lease->room, opened->room, sizeof lease->room);
        opened->lease = &lease->lease;
    }
    job->listener.opened(opened, job->listener.context);
}

typedef struct {
    sqlite_storage *sqlite;
    const char *room;
    const char *scene; // For finding the room, as is the next.
    byte_buffer *saved;
    const room_query *query; // For listing, which also has the next two.
    size_t listed;
    char last[PROTO_MAX_ROOM_NAME + 1];
    bool read;
    failure cause;
} read_job;

// Unlike an opening, it makes no space for a room that is not there.
static void run_find(void *argument) {
    read_job *job = argument;
    sqlite_storage *sqlite = job->sqlite;
    catch_up(sqlite, false);
    const room_row *row = find_row(&sqlite->unwritten, job->room);
    if (row && job->scene && (!row->scene || strcmp(row->scene, job->scene) != 0))
        row = NULL;
    if (row)
        copy_saved_room(job->saved, row->saved);
    job->read = row || room_store_read(sqlite->room_store, job->room, sqlite->local.options.scenes,
                                       job->scene, job->saved, &job->cause);
}

// Returns whether the row was visited.
static bool list_row(const read_job *job, const room_row *row) {
    const char *scene = catalog_name(job->sqlite->local.options.scenes, row->scene);
    if (!scene || !*row->scene || !room_query_matches(job->query, row->room))
        return false;
    job->query->visit(&(stored_room){.name = row->room, .scene = scene, .saved = row->saved},
                      job->query->context);
    return true;
}

static bool list_written_row(const room_row *row, void *context) {
    read_job *job = context;
    const room_row *newer = find_row(&job->sqlite->unwritten, row->room);
    if (!(newer && newer->deletes) && strcmp(row->room, job->last) != 0 && list_row(job, row)) {
        memcpy(job->last, row->room, sizeof job->last);
        job->listed++;
    }
    const char *only = job->query->only;
    return job->listed < job->query->limit && (!*only || strcmp(row->room, only) == 0);
}

static void run_list(void *argument) {
    read_job *job = argument;
    sqlite_storage *sqlite = job->sqlite;
    catch_up(sqlite, false);
    for (size_t i = 0; i < sqlite->unwritten.count; i++)
        if (row_at(&sqlite->unwritten, i)->saved.size)
            list_row(job, row_at(&sqlite->unwritten, i));
    const char *from = *job->query->only ? job->query->only : job->query->after;
    job->read = room_store_list(sqlite->room_store, from, list_written_row, job, &job->cause);
}

static bool call_read(storage *storage, worker_job *run, read_job *job, plain_fault *fault) {
    job->sqlite = (sqlite_storage *)storage;
    worker_call(job->sqlite->worker, run, job);
    return job->read || fault_set(fault, report_unreadable(job->sqlite, job->room, &job->cause),
                                  "the store cannot be read; the server's log says why");
}

// ---- The interface

static void open_room(storage *storage, const char *room, open_listener listener) {
    open_job job = {.sqlite = (sqlite_storage *)storage, .listener = listener};
    snprintf(job.opened.room, sizeof job.opened.room, "%s", room);
    worker_post(job.sqlite->worker, run_open, &job, sizeof job);
}

static void save_room(storage *storage, lease *lease, const room_update *update) {
    if (!update->changed)
        return;
    room_row row = {.scene = update->scene, .touched = update->touched};
    copy_saved_room(&row.saved, update->saved);
    submit_row(storage, lease, row);
}

static void delete_room(storage *storage, lease *lease) {
    submit_row(storage, lease, (room_row){.deletes = true});
}

static void close_room(storage *storage, lease *lease) {
    (void)storage;
    free(lease);
}

static bool find_room(storage *storage, const char *room, const char *scene, byte_buffer *saved,
                      bool *awake, plain_fault *fault) {
    *awake = false;
    return call_read(storage, run_find, &(read_job){.room = room, .scene = scene, .saved = saved},
                     fault);
}

static bool list_rooms(storage *storage, const room_query *query, plain_fault *fault) {
    return call_read(storage, run_list, &(read_job){.query = query}, fault);
}

static bool close_storage(storage *storage, failure *error) {
    sqlite_storage *sqlite = (sqlite_storage *)storage;
    bool logged = local_storage_close(&sqlite->local, error);
    worker_stop(sqlite->worker);
    room_store_close(sqlite->room_store);
    bool saved = report_lost_rooms(sqlite->unwritten.count, &sqlite->schedule.cause, error);
    free_rows(&sqlite->unwritten);
    free(sqlite);
    return logged && saved;
}

bool sqlite_storage_exists(const char *folder) {
    return database_exists(folder, SQLITE_ROOMS_FILE);
}

storage *sqlite_storage_open(storage_options options, const char *folder, bool *unreadable,
                             failure *error) {
    sqlite_storage *sqlite = memory_zeroed(1, sizeof *sqlite);
    sqlite->local.storage = (storage){.durable = true,
                                      .open_room = open_room,
                                      .save_room = save_room,
                                      .delete_room = delete_room,
                                      .close_room = close_room,
                                      .find_room = find_room,
                                      .list_rooms = list_rooms,
                                      .close = close_storage};
    sqlite->schedule = (write_schedule){"store_failing", .recovered_event = "store_recovered"};
    sqlite->arrived = sqlite->unwritten = LIST_OF(room_row);
    pthread_mutex_init(&sqlite->lock, NULL);
    *unreadable = false;
    bool is_new = !sqlite_storage_exists(folder);
    sqlite->room_store = room_store_open(folder, unreadable, error);
    if (sqlite->room_store && is_new && database_exists(folder, EVENT_STORE_FILE))
        LOG(LOG_WARNING, "store_missing",
            log_text("message", "the folder has " EVENT_STORE_FILE " but had no " SQLITE_ROOMS_FILE
                                ", so every room starts afresh"));
    if (sqlite->room_store &&
        local_storage_open(&sqlite->local, options, folder, unreadable, error))
        sqlite->worker = worker_start(
            (worker_options){.name = "holdfast-store", .timer = write_when_due, .context = sqlite},
            error);
    if (sqlite->worker)
        return &sqlite->local.storage;
    close_storage(&sqlite->local.storage, error);
    return NULL;
}
