#include "server/storage/sqlite/sqlite_store.h"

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
    errand *job; // If set, it is in place of those.
    mailbox *next;
} load_request;

struct archive {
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
    courier to_rooms;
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

void archive_save(archive *keeper, const store_row *row) {
    store_row copy = *row;
    copy.record = (byte_buffer){0};
    copy_record(&copy.record, &row->record);
    pthread_mutex_lock(&keeper->lock);
    if (keeper->arrived.size == 0)
        pthread_cond_signal(&keeper->changed);
    put_row(&keeper->arrived, &copy);
    pthread_mutex_unlock(&keeper->lock);
}

static void ask(archive *keeper, const load_request *request) {
    pthread_mutex_lock(&keeper->lock);
    memcpy(memory_extend(&keeper->requests, sizeof *request), request, sizeof *request);
    pthread_cond_signal(&keeper->changed);
    pthread_mutex_unlock(&keeper->lock);
}

void archive_load(archive *keeper, const char *room, size_t room_thread) {
    load_request request = {.room_thread = room_thread};
    snprintf(request.room, sizeof request.room, "%s", room);
    ask(keeper, &request);
}

void archive_consult(archive *keeper, errand *job, mailbox *next) {
    ask(keeper, &(load_request){.job = job, .next = next});
}

static error_code note_unreadable(archive *keeper, const char *room, const failure *error) {
    keeper->counts->store_failures++;
    LOG(LOG_ERROR, "room_unreadable", log_text("room", room), log_text("message", error->message));
    return ERROR_STORAGE;
}

// With no record and no error, the room is a new one.
static error_code look_up(archive *keeper, const char *room, byte_buffer *record) {
    const store_row *waiting = find_row(&keeper->unwritten, room);
    if (waiting) {
        copy_record(record, &waiting->record);
        return ERROR_NONE;
    }
    if (keeper->failing && row_count(&keeper->unwritten) >= LIMIT_UNWRITTEN_ROOMS)
        return ERROR_TOO_MANY_ROOMS;
    failure error;
    bool fits = true;
    if (store_read(keeper->rooms, room, keeper->scenes, record, &error) &&
        (record->size || store_make_space(keeper->rooms, LIMIT_STORED_ROOMS, &fits, &error)))
        return fits ? ERROR_NONE : ERROR_TOO_MANY_ROOMS;
    return note_unreadable(keeper, room, &error);
}

static bool list_rooms(archive *keeper, listing *page, failure *error) {
    for (size_t i = 0; i < row_count(&keeper->unwritten); i++) {
        const store_row *row = row_at(&keeper->unwritten, i);
        if (row->record.size)
            listing_offer(
                page, row->room,
                (listed_room){.scene = row->scene, .recording = record_recording(&row->record)});
    }
    return store_list(keeper->rooms, keeper->scenes, page, error);
}

// Unlike a load, it makes no space for a room that is not there.
static bool find_room(archive *keeper, errand *job, failure *error) {
    const store_row *waiting = find_row(&keeper->unwritten, job->room);
    byte_buffer record = {0};
    bool read = waiting || store_read(keeper->rooms, job->room, keeper->scenes, &record, error);
    const byte_buffer *found = waiting ? &waiting->record : &record;
    if (found->size)
        errand_find_record(job, found);
    buffer_free(&record);
    return read;
}

static void consult(archive *keeper, errand *job, mailbox *next) {
    failure error;
    if (!(job->kind == ERRAND_ROOMS ? list_rooms(keeper, &job->page, &error)
                                    : find_room(keeper, job, &error)))
        fault_set(&job->fault, note_unreadable(keeper, job->room, &error),
                  "the store cannot be read; the server's log says why");
    errand_post(next, job);
}

static void answer(archive *keeper, const load_request *request) {
    if (request->job) {
        consult(keeper, request->job, request->next);
        return;
    }
    byte_buffer record = {0};
    error_code refusal = look_up(keeper, request->room, &record);
    loaded_mail *loaded = courier_add(&keeper->to_rooms, request->room_thread, MAIL_LOADED, NULL,
                                      sizeof *loaded + record.size);
    *loaded = (loaded_mail){.refusal = refusal, .size = record.size};
    memcpy(loaded->room, request->room, sizeof loaded->room);
    if (record.size)
        memcpy(loaded->record, record.bytes, record.size);
    buffer_free(&record);
}

static void write_rows(archive *keeper) {
    size_t count = row_count(&keeper->unwritten);
    double began = clock_now();
    bool written = store_write(keeper->rooms, row_at(&keeper->unwritten, 0), count, clock_date(),
                               &keeper->cause);
    if (written) {
        keeper->counts->rooms_written += count;
        clear_rows(&keeper->unwritten);
    } else {
        keeper->counts->store_failures++;
    }
    if (!written && !keeper->failing)
        LOG(LOG_ERROR, "store_failing", log_text("message", keeper->cause.message));
    else if (written && keeper->failing)
        LOG(LOG_INFO, "store_recovered", log_number("rooms", (double)count));
    keeper->failing = !written;
    keeper->next_write = began + (written ? WRITE_SECONDS : RETRY_SECONDS);
}

// Waits for work, and swaps the requests for `requests`, which is empty. Returns false at the stop.
static bool collect(archive *keeper, byte_buffer *requests) {
    struct timespec until = clock_timespec(keeper->next_write);
    pthread_mutex_lock(&keeper->lock);
    for (int due = 0; !due && !keeper->stopping && keeper->requests.size == 0;)
        due = keeper->arrived.size || keeper->unwritten.size
                  ? pthread_cond_timedwait(&keeper->changed, &keeper->lock, &until)
                  : pthread_cond_wait(&keeper->changed, &keeper->lock);
    byte_buffer arrived = keeper->arrived;
    keeper->arrived = (byte_buffer){0};
    byte_buffer waiting = keeper->requests;
    keeper->requests = *requests;
    bool stopping = keeper->stopping;
    pthread_mutex_unlock(&keeper->lock);

    *requests = waiting;
    for (size_t i = 0; i < row_count(&arrived); i++) {
        keeper->next_write = row_at(&arrived, i)->deletes ? 0 : keeper->next_write;
        put_row(&keeper->unwritten, row_at(&arrived, i));
    }
    buffer_free(&arrived);
    return !stopping;
}

static void *run(void *argument) {
    archive *keeper = argument;
    pthread_setname_np(pthread_self(), "holdfast-store");
    byte_buffer requests = {0};
    for (bool running = true; running; buffer_clear(&requests)) {
        running = collect(keeper, &requests);
        // A room that has been deleted is not to be listed.
        if (keeper->unwritten.size && keeper->next_write == 0)
            write_rows(keeper);
        for (size_t at = 0; at < requests.size; at += sizeof(load_request))
            answer(keeper, (const load_request *)(requests.bytes + at));
        courier_flush(&keeper->to_rooms);
        if (keeper->unwritten.size && (!running || clock_now() >= keeper->next_write))
            write_rows(keeper);
        keeper->counts->rooms_unwritten = row_count(&keeper->unwritten);
    }
    buffer_free(&requests);
    return NULL;
}

static void free_archive(archive *keeper) {
    clear_rows(&keeper->unwritten);
    buffer_free(&keeper->unwritten);
    buffer_free(&keeper->requests);
    courier_free(&keeper->to_rooms);
    pthread_cond_destroy(&keeper->changed);
    pthread_mutex_destroy(&keeper->lock);
    free(keeper);
}

archive *archive_start(store *rooms, const catalog *scenes, metrics *counts, mailbox *room_boxes,
                       size_t threads, failure *error) {
    archive *keeper = memory_zeroed(1, sizeof *keeper);
    *keeper = (archive){.rooms = rooms,
                        .scenes = scenes,
                        .counts = counts,
                        .to_rooms = courier_create(room_boxes, threads)};
    pthread_mutex_init(&keeper->lock, NULL);
    clock_init_condition(&keeper->changed);
    if (thread_start(&keeper->thread, run, keeper, "the store's thread", error))
        return keeper;
    free_archive(keeper);
    return NULL;
}

bool archive_stop(archive *keeper, failure *error) {
    pthread_mutex_lock(&keeper->lock);
    keeper->stopping = true;
    pthread_cond_signal(&keeper->changed);
    pthread_mutex_unlock(&keeper->lock);
    pthread_join(keeper->thread, NULL);
    size_t lost = row_count(&keeper->unwritten);
    if (lost)
        failure_set(error, "the latest changes to %zu room%s are lost: %s", lost,
                    lost == 1 ? "" : "s", keeper->cause.message);
    free_archive(keeper);
    return lost == 0;
}
