#include "server/recording/recording_threads.h"

#include <math.h>
#include <stdlib.h>

#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

#define MEGABYTE UINT64_C(1000000)

typedef struct {
    recording_threads *owner;
    const char *name;
    mailbox *box;
    void (*attend)(recording_threads *threads, const mail *mail);
    double (*idle)(recording_threads *threads); // Returns when to call it again. May be NULL.
    pthread_t thread;
    bool started;
} worker;

struct recording_threads {
    mailbox *io_boxes;
    recording_queue inbox;
    mailbox counter; // The reader's.
    file_writer recordings;
    library files;
    worker writer, reader;
};

static void answer(recording_threads *threads, api_request *request) {
    api_request_post(&threads->io_boxes[request->channel.io_thread], request);
}

static void attend_writing(recording_threads *threads, const mail *mail) {
    if (mail->kind == MAIL_BLOCK) {
        file_writer_write(&threads->recordings, *(const block_mail *)mail->payload, clock_now());
    } else if (api_request_in(mail)->recording.wish == RECORDING_DELETE) {
        library_delete(&threads->recordings, api_request_in(mail));
        answer(threads, api_request_in(mail));
    } else {
        api_request_post(&threads->counter, api_request_in(mail));
    }
}

static double idle_writing(recording_threads *threads) {
    return threads->recordings.data ? file_writer_idle(&threads->recordings, clock_now())
                                    : INFINITY;
}

static void attend_reading(recording_threads *threads, const mail *mail) {
    library_answer(&threads->files, api_request_in(mail));
    answer(threads, api_request_in(mail));
}

static void *run(void *argument) {
    worker *self = argument;
    pthread_setname_np(pthread_self(), self->name);
    byte_buffer batch = {0};
    for (bool stopping = false; !stopping;) {
        mailbox_wait(self->box, self->idle ? self->idle(self->owner) : INFINITY);
        mailbox_take(self->box, &batch);
        for (const mail *mail = NULL; (mail = mailbox_next(&batch, mail));) {
            if (mail->kind == MAIL_STOP)
                stopping = true;
            else
                self->attend(self->owner, mail);
        }
    }
    buffer_free(&batch);
    return NULL;
}

static bool start(worker *self, failure *error) {
    self->started = thread_start(&self->thread, run, self, "a thread for recordings", error);
    return self->started;
}

recording_threads *recording_threads_start(const serve_options *options, const catalog *scenes,
                                           metrics *metrics, mailbox *io_boxes, failure *error) {
    recording_threads *threads = memory_zeroed(1, sizeof *threads);
    *threads = (recording_threads){
        .io_boxes = io_boxes,
        .recordings = {.data = options->data,
                       .most_file_bytes = options->max_recording_size * MEGABYTE,
                       .most_bytes = options->recording_space * MEGABYTE,
                       .inbox = &threads->inbox,
                       .counts = metrics},
        .files = {options->data, scenes, &threads->inbox, plain_decoder_create()},
        .writer = {threads, "holdfast-record", &threads->inbox.box, attend_writing,
                   .idle = idle_writing},
        .reader = {threads, "holdfast-replay", &threads->counter, .attend = attend_reading}};
    memory_require(threads->files.decoder);
    mailbox_init(&threads->inbox.box);
    mailbox_init(&threads->counter);
    if (start(&threads->writer, error) && start(&threads->reader, error))
        return threads;
    recording_threads_stop(threads);
    return NULL;
}

recording_queue *recording_threads_inbox(recording_threads *threads) {
    return threads->recordings.data ? &threads->inbox : NULL;
}

void recording_threads_consult(recording_threads *threads, api_request *request) {
    bool direct = request->more || request->recording.wish == RECORDING_CHUNK;
    api_request_post(direct ? &threads->counter : &threads->inbox.box, request);
}

static void stop(worker *self) {
    if (self->started) {
        mailbox_post(self->box, MAIL_STOP, NULL, NULL, 0);
        pthread_join(self->thread, NULL);
    }
    mailbox_destroy(self->box);
}

void recording_threads_stop(recording_threads *threads) {
    if (!threads)
        return;
    stop(&threads->writer);
    stop(&threads->reader);
    file_writer_free(&threads->recordings);
    plain_decoder_free(threads->files.decoder);
    free(threads);
}
