#include "server/storage/sqlite/sqlite_storage.h"

#include <stdlib.h>
#include <string.h>

#include "server/room/saved_room.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

// Between transactions, so that many rooms share one.
#define WRITE_SECONDS 0.1
#define RETRY_SECONDS 1.0

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    size_t room_thread;
    api_request *job; // If set, it is in place of those.
    mailbox *next;
} load_request;

struct sqlite_store {
    pthread_mutex_t lock; // Never held while the store is used.
    pthread_cond_t changed;
    byte_buffer arrived;  // Of store_row.
    byte_buffer requests; // Of load_request.
    bool stopping;

    // The thread's own.
    pthread_t thread;
    store *rooms;
    const catalog *scenes;
    metrics *counts;
    batcher to_rooms;
    byte_buffer unwritten; // Of store_row.
    double next_write;
    bool failing;
    failure cause;
};

static store_row *row_at(const byte_buffer *rows, size_t index) {
    return (store_row *)rows->bytes + index;
}

static size_t row_count(const byte_buffer *rows) {
    return rows->size / sizeof(store_row);
}

static store_row *find_row(const byte_buffer *rows, const char *room) {
    for (size_t i = 0; i < row_count(rows); i++)
        if (strcmp(row_at(rows, i)->room, room) == 0)
            return row_at(rows, i);
    return NULL;
}

// Takes over the record.
static void put_row(byte_buffer *rows, const store_row *row) {
    store_row *place = find_row(rows, row->room);
    bool deletes = row->deletes || (place && place->deletes);
    if (place)
        buffer_free(&place->record);
    else
        place = memory_extend(rows, sizeof *place);
    *place = *row;
    place->deletes = deletes;
}

static void clear_rows(byte_buffer *rows) {
    for (size_t i = 0; i < row_count(rows); i++)
        buffer_free(&row_at(rows, i)->record);
    buffer_clear(rows);
}

static void copy_record(byte_buffer *to, const byte_buffer *record) {
    if (record->size)
        memcpy(memory_extend(to, record->size), record->bytes, record->size);
}

void sqlite_store_save(sqlite_store *store, const store_row *row) {
    store_row copy = *row;
    copy.record = (byte_buffer){0};
    copy_record(&copy.record, &row->record);
    pthread_mutex_lock(&store->lock);
    if (store->arrived.size == 0)
        pthread_cond_signal(&store->changed);
    put_row(&store->arrived, &copy);
    pthread_mutex_unlock(&store->lock);
}

static void ask(sqlite_store *store, const load_request *request) {
    pthread_mutex_lock(&store->lock);
    memcpy(memory_extend(&store->requests, sizeof *request), request, sizeof *request);
    pthread_cond_signal(&store->changed);
    pthread_mutex_unlock(&store->lock);
}

void sqlite_store_load(sqlite_store *store, const char *room, size_t room_thread) {
    load_request request = {.room_thread = room_thread};
    snprintf(request.room, sizeof request.room, "%s", room);
    ask(store, &request);
}

void sqlite_store_consult(sqlite_store *store, api_request *request, mailbox *next) {
    ask(store, &(load_request){.job = request, .next = next});
}

static error_code note_unreadable(sqlite_store *store, const char *room, const failure *error) {
    store->counts->store_failures++;
    LOG(LOG_ERROR, "room_unreadable", log_text("room", room), log_text("message", error->message));
    return ERROR_STORAGE;
}

// With no record and no error, the room is a new one.
static error_code look_up(sqlite_store *store, const char *room, byte_buffer *record) {
    const store_row *waiting = find_row(&store->unwritten, room);
    if (waiting) {
        copy_record(record, &waiting->record);
        return ERROR_NONE;
    }
    if (store->failing && row_count(&store->unwritten) >= LIMIT_UNWRITTEN_ROOMS)
        return ERROR_TOO_MANY_ROOMS;
    failure error;
    bool fits = true;
    if (store_read(store->rooms, room, store->scenes, record, &error) &&
        (record->size || store_make_space(store->rooms, LIMIT_STORED_ROOMS, &fits, &error)))
        return fits ? ERROR_NONE : ERROR_TOO_MANY_ROOMS;
    return note_unreadable(store, room, &error);
}

static bool list_rooms(sqlite_store *store, room_list *page, failure *error) {
    for (size_t i = 0; i < row_count(&store->unwritten); i++) {
        const store_row *row = row_at(&store->unwritten, i);
        if (row->record.size)
            room_list_offer(page, row->room,
                            (listed_room){.scene = row->scene,
                                          .recording = saved_room_recording(&row->record)});
    }
    return store_list(store->rooms, store->scenes, page, error);
}

// Unlike a load, it makes no space for a room that is not there.
static bool find_room(sqlite_store *store, api_request *request, failure *error) {
    const store_row *waiting = find_row(&store->unwritten, request->room);
    byte_buffer record = {0};
    bool read = waiting || store_read(store->rooms, request->room, store->scenes, &record, error);
    const byte_buffer *found = waiting ? &waiting->record : &record;
    if (found->size)
        api_request_find_record(request, found);
    buffer_free(&record);
    return read;
}

static void consult(sqlite_store *store, api_request *request, mailbox *next) {
    failure error;
    if (!(request->kind == API_REQUEST_ROOMS ? list_rooms(store, &request->page, &error)
                                             : find_room(store, request, &error)))
        fault_set(&request->fault, note_unreadable(store, request->room, &error),
                  "the store cannot be read; the server's log says why");
    api_request_post(next, request);
}

static void answer(sqlite_store *store, const load_request *request) {
    if (request->job) {
        consult(store, request->job, request->next);
        return;
    }
    byte_buffer record = {0};
    error_code refusal = look_up(store, request->room, &record);
    loaded_mail *loaded = batcher_add(&store->to_rooms, request->room_thread, MAIL_LOADED, NULL,
                                      sizeof *loaded + record.size);
    *loaded = (loaded_mail){.refusal = refusal, .size = record.size};
    memcpy(loaded->room, request->room, sizeof loaded->room);
    if (record.size)
        memcpy(loaded->record, record.bytes, record.size);
    buffer_free(&record);
}

static void write_rows(sqlite_store *store) {
    size_t count = row_count(&store->unwritten);
    double began = clock_now();
    bool written =
        store_write(store->rooms, row_at(&store->unwritten, 0), count, clock_date(), &store->cause);
    if (written) {
        store->counts->rooms_written += count;
        clear_rows(&store->unwritten);
    } else {
        store->counts->store_failures++;
    }
    if (!written && !store->failing)
        LOG(LOG_ERROR, "store_failing", log_text("message", store->cause.message));
    else if (written && store->failing)
        LOG(LOG_INFO, "store_recovered", log_number("rooms", (double)count));
    store->failing = !written;
    store->next_write = began + (written ? WRITE_SECONDS : RETRY_SECONDS);
}

// Waits for work, and swaps the requests for `requests`, which is empty. Returns false at the stop.
static bool collect(sqlite_store *store, byte_buffer *requests) {
    struct timespec until = clock_timespec(store->next_write);
    pthread_mutex_lock(&store->lock);
    for (int due = 0; !due && !store->stopping && store->requests.size == 0;)
        due = store->arrived.size || store->unwritten.size
                  ? pthread_cond_timedwait(&store->changed, &store->lock, &until)
                  : pthread_cond_wait(&store->changed, &store->lock);
    byte_buffer arrived = store->arrived;
    store->arrived = (byte_buffer){0};
    byte_buffer waiting = store->requests;
    store->requests = *requests;
    bool stopping = store->stopping;
    pthread_mutex_unlock(&store->lock);

    *requests = waiting;
    for (size_t i = 0; i < row_count(&arrived); i++) {
        store->next_write = row_at(&arrived, i)->deletes ? 0 : store->next_write;
        put_row(&store->unwritten, row_at(&arrived, i));
    }
    buffer_free(&arrived);
    return !stopping;
}

static void *run(void *argument) {
    sqlite_store *store = argument;
    pthread_setname_np(pthread_self(), "holdfast-store");
    byte_buffer requests = {0};
    for (bool running = true; running; buffer_clear(&requests)) {
        running = collect(store, &requests);
        // A room that has been deleted is not to be listed.
        if (store->unwritten.size && store->next_write == 0)
            write_rows(store);
        for (size_t at = 0; at < requests.size; at += sizeof(load_request))
            answer(store, (const load_request *)(requests.bytes + at));
        batcher_flush(&store->to_rooms);
        if (store->unwritten.size && (!running || clock_now() >= store->next_write))
            write_rows(store);
        store->counts->rooms_unwritten = row_count(&store->unwritten);
    }
    buffer_free(&requests);
    return NULL;
}

static void free_archive(sqlite_store *store) {
    clear_rows(&store->unwritten);
    buffer_free(&store->unwritten);
    buffer_free(&store->requests);
    batcher_free(&store->to_rooms);
    pthread_cond_destroy(&store->changed);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

sqlite_store *sqlite_store_start(store *rooms, const catalog *scenes, metrics *metrics,
                                 mailbox *room_boxes, size_t threads, failure *error) {
    sqlite_store *keeper = memory_zeroed(1, sizeof *keeper);
    *keeper = (sqlite_store){.rooms = rooms,
                             .scenes = scenes,
                             .counts = metrics,
                             .to_rooms = batcher_create(room_boxes, threads)};
    pthread_mutex_init(&keeper->lock, NULL);
    clock_init_condition(&keeper->changed);
    if (thread_start(&keeper->thread, run, keeper, "the store's thread", error))
        return keeper;
    free_archive(keeper);
    return NULL;
}

bool sqlite_store_stop(sqlite_store *store, failure *error) {
    pthread_mutex_lock(&store->lock);
    store->stopping = true;
    pthread_cond_signal(&store->changed);
    pthread_mutex_unlock(&store->lock);
    pthread_join(store->thread, NULL);
    size_t lost = row_count(&store->unwritten);
    if (lost)
        failure_set(error, "the latest changes to %zu room%s are lost: %s", lost,
                    lost == 1 ? "" : "s", store->cause.message);
    free_archive(store);
    return lost == 0;
}
