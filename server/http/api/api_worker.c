#include "server/http/api/api_worker.h"

#include <stdlib.h>
#include <string.h>

#include "server/http/api/answer.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"
#include "server/storage/redis/reads.h"
#include "server/storage/sqlite/event_batch.h"

struct clerk {
    clerk_setting is;
    pthread_t thread;
    backlog events;
    redis_link link;
    byte_buffer batch;
    byte_buffer queue; // Of errand_mail, the oldest first.
};

// Returns false at MAIL_STOP.
static bool read_mail(clerk *worker) {
    mailbox_take(worker->is.desk, &worker->batch);
    for (const mail *letter = NULL; (letter = mailbox_next(&worker->batch, letter));) {
        if (letter->kind == MAIL_STOP)
            return false;
        if (letter->kind == MAIL_EVENT)
            backlog_add(&worker->events, letter);
        else
            memcpy(memory_extend(&worker->queue, letter->size), letter->payload, letter->size);
    }
    return true;
}

static errand *take_oldest(byte_buffer *queue) {
    errand *job = ((errand_mail *)queue->bytes)->job;
    queue->size -= sizeof(errand_mail);
    memmove(queue->bytes, queue->bytes + sizeof(errand_mail), queue->size);
    return job;
}

static bool lacks_room(const errand *job) {
    return job->kind > ERRAND_ROOMS && !job->found;
}

// The archive is asked last, so that a room that is put away meanwhile is not missed. Returns
// false if there is nowhere left to look.
static bool send_on(clerk *worker, errand *job) {
    bool lists = job->kind == ERRAND_ROOMS;
    if (lists && job->threads_asked < worker->is.threads) {
        errand_post(&worker->is.room_boxes[job->threads_asked++], job);
        return true;
    }
    if (job->archive_asked || !(lists || lacks_room(job)))
        return false;
    job->archive_asked = true;
    if (worker->is.keeper)
        archive_consult(worker->is.keeper, job, worker->is.desk);
    else if (!worker->is.log)
        directory_consult(&worker->link, worker->is.scenes, job);
    return worker->is.keeper;
}

static void attend(clerk *worker, errand *job) {
    if (!job->fault.code && send_on(worker, job))
        return;
    if (!job->fault.code && lacks_room(job))
        fault_set(&job->fault, ERROR_UNKNOWN_ROOM, "there is no room named %s", job->room);
    // Only what is written is read, so no crash can take back a number that someone has seen.
    if (errand_reads_log(job) && !worker->events.failing)
        backlog_write(&worker->events, clock_now());
    if (!job->fault.code)
        answer_write(job, worker->is.scenes,
                     worker->is.log ? journal_source(worker->is.log)
                                    : directory_events(&worker->link));
    errand_post(&worker->is.io_boxes[job->channel.io_thread], job);
}

// One errand at a turn, so that a queue of them does not make the log late.
static void *run(void *argument) {
    clerk *worker = argument;
    pthread_setname_np(pthread_self(), "holdfast-clerk");
    while (read_mail(worker)) {
        if (clock_now() >= backlog_due(&worker->events))
            backlog_write(&worker->events, clock_now());
        if (worker->queue.size)
            attend(worker, take_oldest(&worker->queue));
        else
            mailbox_wait(worker->is.desk, backlog_due(&worker->events));
    }
    backlog_write(&worker->events, clock_now());
    return NULL;
}

clerk *clerk_start(clerk_setting setting, failure *error) {
    clerk *worker = memory_zeroed(1, sizeof *worker);
    *worker = (clerk){.is = setting,
                      .events = backlog_create(setting.log, setting.counts),
                      .link.where = setting.redis};
    if (thread_start(&worker->thread, run, worker, "the API's thread", error))
        return worker;
    free(worker);
    return NULL;
}

bool clerk_join(clerk *worker, failure *error) {
    pthread_join(worker->thread, NULL);
    bool written = backlog_close(&worker->events, error);
    redis_close(&worker->link);
    buffer_free(&worker->batch);
    buffer_free(&worker->queue);
    free(worker);
    return written;
}
