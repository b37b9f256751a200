#include "server/recording/recording_threads.h"

#include <math.h>
#include <stdlib.h>

#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

#define MEGABYTE UINT64_C(1000000)

typedef struct {
    studio *owner;
    const char *name;
    mailbox *box;
    void (*attend)(studio *threads, const mail *letter);
    double (*idle)(studio *threads); // Returns when to call it again. May be NULL.
    pthread_t thread;
    bool started;
} worker;

struct studio {
    mailbox *io_boxes;
    tape_inbox inbox;
    mailbox counter; // The reader's.
    deck tapes;
    library files;
    worker writer, reader;
};

static void answer(studio *threads, errand *job) {
    errand_post(&threads->io_boxes[job->channel.io_thread], job);
}

static void attend_writing(studio *threads, const mail *letter) {
    if (letter->kind == MAIL_BLOCK) {
        deck_write(&threads->tapes, *(const tape_mail *)letter->payload, clock_now());
    } else if (errand_in(letter)->recording.wish == RECORDING_DELETE) {
        library_delete(&threads->tapes, errand_in(letter));
        answer(threads, errand_in(letter));
    } else {
        errand_post(&threads->counter, errand_in(letter));
    }
}

static double idle_writing(studio *threads) {
    return threads->tapes.data ? deck_idle(&threads->tapes, clock_now()) : INFINITY;
}

static void attend_reading(studio *threads, const mail *letter) {
    library_answer(&threads->files, errand_in(letter));
    answer(threads, errand_in(letter));
}

static void *run(void *argument) {
    worker *self = argument;
    pthread_setname_np(pthread_self(), self->name);
    byte_buffer batch = {0};
    for (bool stopping = false; !stopping;) {
        mailbox_wait(self->box, self->idle ? self->idle(self->owner) : INFINITY);
        mailbox_take(self->box, &batch);
        for (const mail *letter = NULL; (letter = mailbox_next(&batch, letter));) {
            if (letter->kind == MAIL_STOP)
                stopping = true;
            else
                self->attend(self->owner, letter);
        }
    }
    buffer_free(&batch);
    return NULL;
}

static bool start(worker *self, failure *error) {
    self->started = thread_start(&self->thread, run, self, "a thread for recordings", error);
    return self->started;
}

studio *studio_start(const serve_options *options, const catalog *scenes, metrics *counts,
                     mailbox *io_boxes, failure *error) {
    studio *threads = memory_zeroed(1, sizeof *threads);
    *threads = (studio){
        .io_boxes = io_boxes,
        .tapes = {.data = options->data,
                  .most_file_bytes = options->max_recording_size * MEGABYTE,
                  .most_bytes = options->recording_space * MEGABYTE,
                  .inbox = &threads->inbox,
                  .counts = counts},
        .files = {options->data, scenes, &threads->inbox, plain_decoder_create()},
        .writer = {threads, "holdfast-record", &threads->inbox.box, attend_writing,
                   .idle = idle_writing},
        .reader = {threads, "holdfast-replay", &threads->counter, .attend = attend_reading}};
    memory_require(threads->files.decoder);
    mailbox_init(&threads->inbox.box);
    mailbox_init(&threads->counter);
    if (start(&threads->writer, error) && start(&threads->reader, error))
        return threads;
    studio_stop(threads);
    return NULL;
}

tape_inbox *studio_inbox(studio *threads) {
    return threads->tapes.data ? &threads->inbox : NULL;
}

void studio_consult(studio *threads, errand *job) {
    bool direct = job->more || job->recording.wish == RECORDING_CHUNK;
    errand_post(direct ? &threads->counter : &threads->inbox.box, job);
}

static void stop(worker *self) {
    if (self->started) {
        mailbox_post(self->box, MAIL_STOP, NULL, NULL, 0);
        pthread_join(self->thread, NULL);
    }
    mailbox_destroy(self->box);
}

void studio_stop(studio *threads) {
    if (!threads)
        return;
    stop(&threads->writer);
    stop(&threads->reader);
    deck_free(&threads->tapes);
    plain_decoder_free(threads->files.decoder);
    free(threads);
}
