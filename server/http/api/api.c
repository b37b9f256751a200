#include "server/http/api/api.h"

#include <stdlib.h>
#include <string.h>

#include "server/http/api/answer.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"
#include "server/storage/redis/rooms.h"
#include "server/storage/local_storage.h"

struct api_worker {
    api_worker_setting is;
    pthread_t thread;
    event_batch events;
    redis_connection link;
    byte_buffer batch;
    byte_buffer queue; // Of api_request_mail, the oldest first.
};

// Returns false at MAIL_STOP.
static bool read_mail(api_worker *worker) {
    mailbox_take(worker->is.desk, &worker->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&worker->batch, mail));) {
        if (mail->kind == MAIL_STOP)
            return false;
        if (mail->kind == MAIL_EVENT)
            event_batch_add(&worker->events, mail);
        else
            memcpy(memory_extend(&worker->queue, mail->size), mail->payload, mail->size);
    }
    return true;
}

static api_request *take_oldest(byte_buffer *queue) {
    api_request *request = ((api_request_mail *)queue->bytes)->job;
    queue->size -= sizeof(api_request_mail);
    memmove(queue->bytes, queue->bytes + sizeof(api_request_mail), queue->size);
    return request;
}

static bool lacks_room(const api_request *request) {
    return request->kind > API_REQUEST_ROOMS && !request->found;
}

// The SQLite store is asked last, so that a room that is put away meanwhile is not missed. Returns
// false if there is nowhere left to look.
static bool send_on(api_worker *worker, api_request *request) {
    bool lists = request->kind == API_REQUEST_ROOMS;
    if (lists && request->threads_asked < worker->is.threads) {
        api_request_post(&worker->is.room_boxes[request->threads_asked++], request);
        return true;
    }
    if (request->sqlite_store_asked || !(lists || lacks_room(request)))
        return false;
    request->sqlite_store_asked = true;
    if (worker->is.keeper)
        sqlite_store_consult(worker->is.keeper, request, worker->is.desk);
    else if (!worker->is.log)
        directory_consult(&worker->link, worker->is.scenes, request);
    return worker->is.keeper;
}

static void attend(api_worker *worker, api_request *request) {
    if (!request->fault.code && send_on(worker, request))
        return;
    if (!request->fault.code && lacks_room(request))
        fault_set(&request->fault, ERROR_UNKNOWN_ROOM, "there is no room named %s", request->room);
    // Only what is written is read, so no crash can take back a number that someone has seen.
    if (api_request_reads_log(request) && !worker->events.failing)
        event_batch_write(&worker->events, clock_now());
    if (!request->fault.code)
        answer_write(request, worker->is.scenes,
                     worker->is.log ? event_store_source(worker->is.log)
                                    : directory_events(&worker->link));
    api_request_post(&worker->is.io_boxes[request->channel.io_thread], request);
}

// One API request at a turn, so that a queue of them does not make the log late.
static void *run(void *argument) {
    api_worker *worker = argument;
    pthread_setname_np(pthread_self(), "holdfast-clerk");
    while (read_mail(worker)) {
        if (clock_now() >= event_batch_due(&worker->events))
            event_batch_write(&worker->events, clock_now());
        if (worker->queue.size)
            attend(worker, take_oldest(&worker->queue));
        else
            mailbox_wait(worker->is.desk, event_batch_due(&worker->events));
    }
    event_batch_write(&worker->events, clock_now());
    return NULL;
}

api_worker *api_worker_start(api_worker_setting setting, failure *error) {
    api_worker *worker = memory_zeroed(1, sizeof *worker);
    *worker = (api_worker){.is = setting,
                           .events = event_batch_create(setting.log, setting.counts),
                           .link.where = setting.redis};
    if (thread_start(&worker->thread, run, worker, "the API's thread", error))
        return worker;
    free(worker);
    return NULL;
}

bool api_worker_join(api_worker *worker, failure *error) {
    pthread_join(worker->thread, NULL);
    bool written = event_batch_close(&worker->events, error);
    redis_close(&worker->link);
    buffer_free(&worker->batch);
    buffer_free(&worker->queue);
    free(worker);
    return written;
}
