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

#define GOVERNING_SECONDS 0.5

struct room_thread {
    server *server;
    usage_meter meter;
    double waited; // Seconds with nothing to do, since the meter was last read.
    overload throttle;
    pthread_t thread;
    mailbox *box;
    byte_buffer batch;
    byte_buffer errands; // Mail that waits for time between ticks.
    batcher to_io, to_clerk, to_warden;
    room_manager rooms;
};

// Returns false at MAIL_STOP.
static bool read_mail(room_thread *worker, double now) {
    mailbox_take(worker->box, &worker->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&worker->batch, mail));) {
        if (mail->kind == MAIL_STOP)
            return false;
        if (mail->kind == MAIL_ERRAND)
            mailbox_keep(&worker->errands, mail);
        else
            room_manager_deliver(&worker->rooms, mail, now);
    }
    return true;
}

// However many have come, they stop when a tick is due. One is always seen to, so that a thread
// whose ticks take all of its time still answers.
static void run_errands(room_thread *worker, double now, double next_tick) {
    byte_buffer *waiting = &worker->errands;
    const mail *mail = mailbox_next(waiting, NULL);
    for (bool in_time = true; mail && in_time; in_time = clock_now() < next_tick) {
        room_manager_deliver(&worker->rooms, mail, now);
        mail = mailbox_next(waiting, mail);
    }
    waiting->size = mail ? waiting->size - (size_t)((const uint8_t *)mail - waiting->bytes) : 0;
    if (mail)
        memmove(waiting->bytes, mail, waiting->size);
}

static void govern(room_thread *worker, double now) {
    if (now - worker->meter.at < GOVERNING_SECONDS)
        return;
    server *server = worker->server;
    room_context *rooms = &worker->rooms.context;
    // Time on the clock counts too, for when other programs take the processor.
    double elapsed = now - worker->meter.at;
    double busy =
        fmax(usage_measure(&worker->meter, server->io_clocks, server->options->threads, now),
             1 - worker->waited / elapsed);
    worker->waited = 0;
    // With no room awake the thread slept, and nobody told the overload control that the load had
    // gone.
    if (worker->rooms.awake == 0)
        worker->throttle = (overload){0};
    overload_note(&worker->throttle, busy, now);
    unsigned shed = worker->throttle.shed;
    if (shed == rooms->shed)
        return;
    server->counts.shedding += (shed > 0) - (rooms->shed > 0);
    rooms->shed = shed;
    LOG(shed ? LOG_WARNING : LOG_INFO, shed ? "overloaded" : "at_ease",
        log_number("send_rate", round(10.0 * rooms->send_rate / (shed + 1)) / 10));
}

static void *run(void *argument) {
    room_thread *worker = argument;
    pthread_setname_np(pthread_self(), "holdfast-room");
    double period = 1.0 / worker->rooms.context.tick_rate;
    double next_tick = 0;
    for (;;) {
        double idle_from = clock_now();
        if (!worker->errands.size)
            mailbox_wait(worker->box, worker->rooms.awake ? next_tick : INFINITY);
        double now = clock_now();
        worker->waited += now - idle_from;
        govern(worker, now);
        worker->rooms.context.draining = worker->server->draining;
        worker->rooms.context.date_offset = clock_date_offset();
        worker->rooms.context.now = now;
        if (!read_mail(worker, now))
            return NULL;
        if (now >= next_tick) {
            room_manager_tick(&worker->rooms, now);
            metrics_add_tick(&worker->server->counts, clock_now() - now);
            // Ticks that were missed are not made up: the next one covers their time.
            next_tick = now - next_tick > period ? now + period : next_tick + period;
        }
        if (worker->errands.size) {
            batcher_flush(&worker->to_io); // The tick's states do not wait for them.
            run_errands(worker, now, next_tick);
        }
        batcher_flush(&worker->to_io);
        batcher_flush(&worker->to_warden);
        batcher_flush(&worker->to_clerk);
    }
}

static void free_worker(room_thread *worker) {
    room_manager_close(&worker->rooms, clock_now());
    batcher_free(&worker->to_io);
    batcher_flush(&worker->to_clerk); // The events of the last mail.
    batcher_free(&worker->to_clerk);
    batcher_flush(&worker->to_warden);
    batcher_free(&worker->to_warden);
    buffer_free(&worker->batch);
    buffer_free(&worker->errands);
    free(worker);
}

room_thread *room_thread_start(server *server, size_t index, failure *error) {
    room_thread *worker = memory_zeroed(1, sizeof *worker);
    worker->server = server;
    worker->meter.cores = usage_cores();
    worker->box = &server->room_boxes[index];
    worker->to_io = batcher_create(server->io_boxes, server->options->threads);
    worker->to_clerk = batcher_create(server->desk, 1);
    worker->to_warden = batcher_create(server->lodge, 1);
    worker->rooms.context =
        (room_context){.tick_rate = server->options->tick_rate,
                       .send_rate = server->options->send_rate,
                       .most_users = server->options->max_room_users,
                       .to_io = &worker->to_io,
                       .to_clerk = &worker->to_clerk,
                       .recordings = recording_threads_inbox(server->recordings),
                       .own = &server->counts.rooms[index]};
    worker->rooms.scenes = &server->scenes;
    worker->rooms.server_rooms = &server->rooms;
    worker->rooms.most_rooms = server->options->max_rooms;
    worker->rooms.keeper = server->keeper;
    worker->rooms.to_warden = server->guard ? &worker->to_warden : NULL;
    worker->rooms.room_thread = index;
    if (thread_start(&worker->thread, run, worker, "a room thread", error))
        return worker;
    free_worker(worker);
    return NULL;
}

void room_thread_join(room_thread *worker) {
    pthread_join(worker->thread, NULL);
    free_worker(worker);
}
