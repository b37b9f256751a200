#include "server/room/room_thread.h"

#include <math.h>
#include <stdlib.h>

#include "server/room/room_manager.h"
#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

struct room_thread {
    const room_thread_options *options;
    usage_meter meter;
    double waited; // Seconds with nothing to do, since the meter was last read.
    usage_stopwatch stopwatch;
    admission_control admission;
    pthread_t handle;
    bool stopping;
    byte_buffer batch;
    batcher to_io;
    room_table table;
};

static void read_mail(room_thread *thread, double now) {
    mailbox_take(thread->table.mailbox, &thread->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&thread->batch, mail));) {
        if (mail->kind == MAIL_STOP)
            thread->stopping = true;
        else
            room_manager_deliver(&thread->table, mail, now);
    }
}

static void check_load(room_thread *thread, double now) {
    if (now - thread->admission.measured_at < ADMISSION_STEP_SECONDS)
        return;
    const room_thread_options *options = thread->options;
    room_context *context = &thread->table.context;
    usage_times used = usage_measure(&thread->meter, options->io_clocks, options->threads);
    context->load = admission_measure(&thread->admission, used, thread->waited, now);
    thread->waited = 0;
    unsigned shed = thread->admission.overload.shed;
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
    usage_measure(&thread->meter, thread->options->io_clocks, thread->options->threads);
    const tick_clock *ticks = thread->options->ticks;
    for (uint64_t last_tick = 0;;) {
        double idle_from = clock_now();
        mailbox_wait(table->mailbox,
                     room_manager_is_idle(table) ? INFINITY : tick_clock_next(ticks, last_tick));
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
        if (due) {
            room_manager_tick(table, now);
            metrics_add_tick(thread->options->metrics, clock_now() - now);
        }
        batcher_flush(&thread->to_io);
        if (table->requests.first) {
            room_manager_serve(table, now, tick_clock_next(ticks, last_tick) - clock_now());
            batcher_flush(&thread->to_io);
        }
        // None is still being opened.
        if (thread->stopping && !table->requests.first && !table->restoring &&
            table->count == table->awake)
            return NULL;
    }
}

static void free_thread(room_thread *thread) {
    worker_stop(thread->table.restorer);
    room_manager_close(&thread->table, clock_now());
    batcher_free(&thread->to_io);
    buffer_free(&thread->batch);
    free(thread);
}

room_thread *room_thread_start(room_thread_options *options, size_t index, failure *error) {
    room_thread *thread = memory_zeroed(1, sizeof *thread);
    thread->options = options;
    thread->admission = (admission_control){options->sums, options->threads, index, usage_cores(),
                                            .measured_at = clock_now()};
    double core = fmin(thread->admission.cores / (double)options->threads, 1);
    thread->to_io = batcher_create(options->io_mailboxes, options->threads);
    room_table *table = &thread->table;
    table->context = (room_context){.tick_rate = options->tick_rate,
                                    .send_rate = options->send_rate,
                                    .most_users = options->most_users,
                                    .to_io = &thread->to_io,
                                    .storage = options->storage,
                                    .recordings = options->recordings,
                                    .counters = &options->metrics->rooms[index],
                                    .metrics = options->metrics,
                                    .admission = &thread->admission,
                                    .load = {core, core, core},
                                    .clock = {usage_read_stopwatch, &thread->stopwatch}};
    table->scenes = options->scenes;
    table->mailbox = &options->room_mailboxes[index];
    table->open_rooms = &options->open_rooms;
    table->most_rooms = options->most_rooms;
    table->restorer = worker_start((worker_options){.name = "holdfast-wake"}, error);
    if (table->restorer && thread_start(&thread->handle, run, thread, "a room thread", error))
        return thread;
    free_thread(thread);
    return NULL;
}

void room_thread_join(room_thread *thread) {
    pthread_join(thread->handle, NULL);
    free_thread(thread);
}
