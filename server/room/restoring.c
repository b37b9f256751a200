#include "server/room/restoring.h"

#include <stdlib.h>

#include "server/room/changeover/changeover.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// A save of more, or of a room with more objects, may take over a millisecond to restore.
enum { LARGE_BYTES = 2 << 10, LARGE_OBJECTS = 64 };

// After a longer job the worker rests for as long as it took, and so leaves the core to the rooms.
#define LONG_JOB 0.01

typedef struct restoring_job {
    char room[PROTO_MAX_ROOM_NAME + 1];
    byte_buffer saved;
    const catalog *scenes;
    save_time time;
    command_source source;
    bool has_source;
    mailbox *mailbox;

    room_contents contents;
    bool restored;
    failure error;
    double seconds;
} restoring_job;

static void restore(void *argument) {
    restoring_job *job = *(restoring_job **)argument;
    double started = clock_read(CLOCK_THREAD_CPUTIME_ID);
    job->restored =
        saved_room_read(&job->saved, job->scenes, job->time, &job->contents, &job->error);
    job->seconds = clock_read(CLOCK_THREAD_CPUTIME_ID) - started;
    mailbox_post(job->mailbox, MAIL_RESTORED, NULL, NULL, 0);
}

// It takes over the job's `saved` and its scene.
static void start(room_table *table, room_entry *entry, restoring_job job, double now) {
    memcpy(job.room, entry->opened.room, sizeof job.room);
    job.scenes = table->scenes;
    job.time = (save_time){now, table->context.date_offset};
    job.mailbox = table->mailbox;
    table->restoring = memory_zeroed(1, sizeof job);
    *table->restoring = job;
    entry->opening = true;
    worker_post(table->restorer, restore, (const void *)&table->restoring, sizeof(restoring_job *));
}

static bool is_large(const room_table *table, const room_entry *entry) {
    if (!table->restorer)
        return false;
    if (!entry->room)
        return entry->opened.saved.size > LARGE_BYTES;
    return entry->saved_bytes > LARGE_BYTES ||
           world_object_count(entry->room->contents.world) > LARGE_OBJECTS;
}

bool restoring_is_busy(const room_table *table, const room_entry *entry) {
    return (table->restoring || table->rests_until > 0) && is_large(table, entry);
}

bool restoring_change_scene(room_table *table, room_entry *entry, const served_scene *served,
                            const command_source *source, double now) {
    if (!is_large(table, entry))
        return changeover_run(entry->room, served, source, now);
    restoring_job job = {.contents.served = served, .has_source = source};
    if (source)
        job.source = *source;
    changeover_begin(entry->room, now, &job.saved);
    start(table, entry, job, now);
    return true;
}

bool restoring_delays(room_table *table, room_entry *entry, double now) {
    if (entry->opening || !is_large(table, entry))
        return entry->opening;
    room *room = entry->room;
    if (room ? !room_is_running(room, now) || !changeover_is_due(room, now) : entry->not_restored)
        return false;
    if (restoring_is_busy(table, entry))
        return true;
    if (!room) {
        restoring_job job = {0};
        memory_append(&job.saved, entry->opened.saved.bytes, entry->opened.saved.size);
        start(table, entry, job, now);
        return true;
    }
    const served_scene *newer = catalog_acquire_newer(room->contents.served);
    return newer && restoring_change_scene(table, entry, newer, NULL, now);
}

static void let_requests_try_again(room_table *table) {
    for (request_queue *queue = table->requests.first; queue; queue = queue->next)
        queue->opening = false;
}

void restoring_tick(room_table *table, double now) {
    if (table->rests_until > 0 && now >= table->rests_until) {
        table->rests_until = 0;
        let_requests_try_again(table);
    }
}

void restoring_finish(room_table *table, double now) {
    restoring_job *job = table->restoring;
    table->restoring = NULL;
    room_context *context = &table->context;
    double started = work_clock_read(&context->clock);
    context->io_seconds = 0;
    room_entry *entry = room_table_find(table, job->room);
    entry->opening = false;
    entry->not_restored = !job->restored;
    if (entry->room) {
        entry->not_restored =
            !changeover_finish(entry->room, &job->contents, job->restored ? NULL : &job->error,
                               job->has_source ? &job->source : NULL, now);
    } else if (job->restored) {
        room_table_add(table, entry, room_adopt(context, &entry->opened, job->contents, now));
    } else { // It is read once more where it is wanted, and that says what is wrong.
        room_contents_free(&job->contents);
        if (!requests_find(&table->requests, job->room))
            room_table_close(table, entry);
    }
    if (context->clock.read) {
        double own = work_clock_read(&context->clock) - started + context->io_seconds;
        requests_charge(&table->requests, job->room, job->seconds + own, now);
        table->rests_until = job->seconds > LONG_JOB ? now + job->seconds : 0;
    }
    let_requests_try_again(table);
    buffer_free(&job->saved);
    free(job);
}
