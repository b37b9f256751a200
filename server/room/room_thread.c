#include "server/room/room_thread.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/room/overload.h"
#include "server/room/room_manager.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

#define LOAD_CHECK_SECONDS 0.5

struct room_thread {
    const room_thread_options *options;
    usage_meter meter;
    double waited; // Seconds with nothing to do, since the meter was last read.
    overload overload;
    pthread_t handle;
    bool stopping;
    byte_buffer batch;
    byte_buffer calls; // MAIL_CALL that waits for time between ticks.
    batcher to_io;
    room_table table;
};

static void read_mail(room_thread *thread, double now) {
    mailbox_take(thread->table.mailbox, &thread->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&thread->batch, mail));) {
        if (mail->kind == MAIL_STOP)
            thread->stopping = true;
        else if (mail->kind == MAIL_CALL)
            mailbox_keep(&thread->calls, mail);
        else
            room_manager_deliver(&thread->table, mail, now);
    }
}

// However many have come, they stop when a tick is due. One is always run, so that a thread whose
// ticks take all of its time still answers.
static void run_calls(room_thread *thread, double now, double next_tick) {
    byte_buffer *waiting = &thread->calls;
    const mail *mail = mailbox_next(waiting, NULL);
    for (bool in_time = true; mail && in_time; in_time = clock_now() < next_tick) {
        room_manager_deliver(&thread->table, mail, now);
        mail = mailbox_next(waiting, mail);
    }
    waiting->size = mail ? waiting->size - (size_t)((const uint8_t *)mail - waiting->bytes) : 0;
    if (mail)
        memmove(waiting->bytes, mail, waiting->size);
}

static void check_load(room_thread *thread, double now) {
    if (now - thread->meter.at < LOAD_CHECK_SECONDS)
        return;
    const room_thread_options *options = thread->options;
    room_context *context = &thread->table.context;
    // Time on the clock counts too, for when other programs take the processor.
    double elapsed = now - thread->meter.at;
    double busy = fmax(usage_measure(&thread->meter, options->io_clocks, options->threads, now),
                       1 - thread->waited / elapsed);
    thread->waited = 0;
    // With no room awake the thread slept, and so never saw the load go.
    if (thread->table.awake == 0)
        thread->overload = (overload){0};
    overload_note(&thread->overload, busy, now);
    unsigned shed = thread->overload.shed;
    if (shed == context->shed)
        return;
    options->metrics->shedding += (shed > 0) - (context->shed > 0);
    context->shed = shed;
    LOG(shed ? LOG_WARNING : LOG_INFO, shed ? "overloaded" : "at_ease",
        log_number("send_rate", round(10.0 * context->send_rate / (shed + 1)) / 10));
}

static void *run(void *argument) {
    room_thread *thread = argument;
    room_table *table = &thread->table;
    pthread_setname_np(pthread_self(), "holdfast-room");
    const tick_clock *ticks = thread->options->ticks;
    for (uint64_t last_tick = 0;;) {
        double idle_from = clock_now();
        if (!thread->calls.size)
            mailbox_wait(table->mailbox,
                         table->awake ? tick_clock_next(ticks, last_tick) : INFINITY);
        double now = clock_now();
        thread->waited += now - idle_from;
        check_load(thread, now);
        table->context.draining = *thread->options->draining;
        table->context.date_offset = clock_date_offset();
        table->context.now = now;
        // Before the mail is taken, so that it has all of the round that lets the ticks run.
        unsigned due = tick_clock_take(ticks, &last_tick, now);
        table->context.ticks_due = due ? due : tick_clock_due(ticks, last_tick, now);
        read_mail(thread, now);
        if (thread->stopping && table->count == table->awake) // None is still being opened.
            return NULL;
        if (due) {
            room_manager_tick(table, now);
            metrics_add_tick(thread->options->metrics, clock_now() - now);
        }
        batcher_flush(&thread->to_io);
        run_calls(thread, now, tick_clock_next(ticks, last_tick));
    }
}

static void free_thread(room_thread *thread) {
    room_manager_close(&thread->table, clock_now());
    batcher_free(&thread->to_io);
    buffer_free(&thread->batch);
    buffer_free(&thread->calls);
    free(thread);
}

room_thread *room_thread_start(room_thread_options *options, size_t index, failure *error) {
    room_thread *thread = memory_zeroed(1, sizeof *thread);
    thread->options = options;
    thread->meter.cores = usage_cores();
    thread->to_io = batcher_create(options->io_mailboxes, options->threads);
    room_table *table = &thread->table;
    table->context = (room_context){.tick_rate = options->tick_rate,
                                    .send_rate = options->send_rate,
                                    .most_users = options->most_users,
                                    .to_io = &thread->to_io,
                                    .storage = options->storage,
                                    .recordings = options->recordings,
                                    .counters = &options->metrics->rooms[index]};
    table->scenes = options->scenes;
    table->mailbox = &options->room_mailboxes[index];
    table->open_rooms = &options->open_rooms;
    table->most_rooms = options->most_rooms;
    if (thread_start(&thread->handle, run, thread, "a room thread", error))
        return thread;
    free_thread(thread);
    return NULL;
}

void room_thread_join(room_thread *thread) {
    pthread_join(thread->handle, NULL);
    free_thread(thread);
}
