#include "server/storage/local_storage.h"

#include <stdlib.h>

#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

#define WRITE_SECONDS 0.1 // Between transactions, so that many rooms share one.
#define RETRY_SECONDS 1.0

enum { KEEP_BYTES = 64 << 10 };

bool write_schedule_note(write_schedule *schedule, metrics *metrics, bool written, log_field count,
                         double now) {
    if (!written && !schedule->failing)
        LOG(LOG_ERROR, schedule->failing_event, log_text("message", schedule->cause.message));
    else if (written && schedule->failing)
        LOG(LOG_INFO, schedule->recovered_event, count);
    metrics->store_failures += !written;
    schedule->failing = !written;
    schedule->due = now + (written ? WRITE_SECONDS : RETRY_SECONDS);
    return written;
}

// An event is no job of its own, or it would wait behind every search in the queue.
void local_storage_add_event(storage *storage, lease *lease, const logged_event *event) {
    (void)lease;
    local_storage *local = (local_storage *)storage;
    pthread_mutex_lock(&local->lock);
    bool first = !local->arrived.size;
    logged_event_pack(event, &local->arrived);
    pthread_mutex_unlock(&local->lock);
    if (first)
        worker_post(local->worker, NULL, NULL, 0);
}

static void take_arrived(local_storage *local) {
    pthread_mutex_lock(&local->lock);
    byte_buffer arrived = local->arrived;
    local->arrived = (byte_buffer){0};
    pthread_mutex_unlock(&local->lock);
    for (size_t at = 0; at < arrived.size;) {
        logged_event event = logged_event_unpack(&arrived, &at);
        // Floods leave half of the space to other events.
        if (local->unwritten.size >= LIMIT_UNWRITTEN_EVENT_BYTES / (event.in_flood ? 2U : 1U)) {
            drops_add(&local->overflow_drops, event.room, 1);
        } else {
            logged_event_pack(&event, &local->unwritten);
            local->unwritten_count++;
        }
    }
    buffer_free(&arrived);
}

static void write_events(local_storage *local, double now) {
    take_arrived(local);
    size_t count = local->unwritten_count;
    if (!count)
        return;
    logged_event *events = memory_zeroed(count, sizeof *events);
    for (size_t i = 0, at = 0; i < count; i++)
        events[i] = logged_event_unpack(&local->unwritten, &at);
    bool written = event_store_write(local->event_store, events, count, &local->retention_drops,
                                     &local->schedule.cause);
    free(events);
    if (write_schedule_note(&local->schedule, local->options.metrics, written,
                            log_number("events", (double)count), now)) {
        local->options.metrics->events_written += count;
        memory_recycle(&local->unwritten, KEEP_BYTES);
        local->unwritten_count = 0;
    }
}

static double write_when_due(void *context, bool stopping) {
    local_storage *local = context;
    double now = stopping ? INFINITY : clock_now();
    if (now >= local->schedule.due)
        write_events(local, now);
    double due = drops_report(&local->overflow_drops, now);
    due = fmin(due, drops_report(&local->retention_drops, now));
    return now < local->schedule.due ? local->schedule.due : due;
}

typedef struct {
    local_storage *local;
    const event_search *search;
    bool read;
    failure cause;
} search_job;

// Only what is written is read, so no crash can take back a number that someone has seen.
static void run_search(void *argument) {
    search_job *job = argument;
    local_storage *local = job->local;
    if (!local->schedule.failing)
        write_events(local, clock_now());
    job->read = event_store_read(local->event_store, job->search, &job->cause);
}

static bool read_events(storage *storage, const event_search *search, plain_fault *fault) {
    search_job job = {.local = (local_storage *)storage, .search = search};
    worker_call(job.local->worker, run_search, &job);
    return job.read || report_unreadable_events(search->room, &job.cause, fault);
}

static void cancel_open(storage *storage, const char *room) {
    (void)storage, (void)room;
}

static bool sync_room(storage *storage, const char *room, plain_fault *fault) {
    (void)storage, (void)room, (void)fault;
    return true;
}

static bool is_reachable(const storage *storage, double now) {
    (void)storage, (void)now;
    return true;
}

bool local_storage_open(local_storage *local, storage_options options, const char *folder,
                        bool *unreadable, failure *error) {
    local->storage.add_event = local_storage_add_event;
    local->storage.read_events = read_events;
    local->storage.cancel_open = cancel_open;
    local->storage.sync_room = sync_room;
    local->storage.is_reachable = is_reachable;
    local->options = options;
    local->schedule = (write_schedule){"events_failing", .recovered_event = "events_recovered"};
    local->overflow_drops = (drop_count){.metrics = options.metrics, .reason = "unwritten"};
    local->retention_drops = (drop_count){.metrics = options.metrics, .reason = "retention"};
    pthread_mutex_init(&local->lock, NULL);
    event_retention retention = {LIMIT_ROOM_EVENTS,
                                 folder ? LIMIT_STORED_EVENTS : LIMIT_REMEMBERED_EVENTS,
                                 LIMIT_FLOOD_EVENTS};
    local->event_store = event_store_open(folder, retention, unreadable, error);
    if (local->event_store)
        local->worker = worker_start(
            (worker_options){.name = "holdfast-events", .timer = write_when_due, .context = local},
            error);
    return local->worker;
}

bool local_storage_close(local_storage *local, failure *error) {
    worker_stop(local->worker);
    event_store_close(local->event_store);
    buffer_free(&local->unwritten);
    size_t lost = local->unwritten_count;
    return !lost || failure_set(error, "the latest %zu event%s lost: %s", lost,
                                lost == 1 ? " is" : "s are", local->schedule.cause.message);
}
