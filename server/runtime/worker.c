#include "server/runtime/worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

typedef struct queued_job {
    struct queued_job *next;
    worker_job *job;
    _Alignas(max_align_t) char bytes[];
} queued_job;

struct worker {
    worker_options options;
    pthread_mutex_t running; // Held by the one thread that takes jobs, runs them or is idle.

    pthread_mutex_t lock; // For the rest.
    pthread_cond_t changed;
    queued_job *first, **end;
    size_t queued;
    size_t threads, waiting; // All that it has, and those that are in completion_wait.
    bool stopping;
};

static _Thread_local worker *own_worker;

// These are called with the lock held.

// A job that has finished waiting goes on before any new one begins, and its thread takes over.
static bool is_spare(const worker *worker) {
    return worker->threads - worker->waiting > 1;
}

static void run_first(worker *worker) {
    queued_job *first = worker->first;
    worker->first = first->next;
    worker->end = --worker->queued ? worker->end : &worker->first;
    pthread_mutex_unlock(&worker->lock);
    if (first->job)
        first->job(first->bytes);
    free(first);
    pthread_mutex_lock(&worker->lock);
}

static double run_timer(worker *worker, bool stopping) {
    if (!worker->options.timer)
        return INFINITY;
    pthread_mutex_unlock(&worker->lock);
    double due = worker->options.timer(worker->options.context, stopping);
    pthread_mutex_lock(&worker->lock);
    return due;
}

static void *run(void *argument) {
    worker *worker = own_worker = argument;
    pthread_setname_np(pthread_self(), worker->options.name);
    pthread_mutex_lock(&worker->running);
    pthread_mutex_lock(&worker->lock);
    while (!is_spare(worker)) {
        bool stopping = worker->stopping;
        for (size_t left = worker->queued; left && worker->first && !is_spare(worker); left--)
            run_first(worker);
        double due = run_timer(worker, stopping);
        if (worker->first || stopping != worker->stopping || is_spare(worker))
            continue;
        if (stopping && due == INFINITY)
            break;
        clock_wait(&worker->changed, &worker->lock, due);
    }
    pthread_mutex_unlock(&worker->running);
    worker->threads--;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static bool add_thread(worker *worker, failure *error) {
    pthread_t thread;
    if (!thread_start(&thread, run, worker, worker->options.name, error))
        return false;
    pthread_detach(thread);
    worker->threads++;
    return true;
}

// If no thread can be added, the jobs are run by the first that has finished waiting.
static void see_to_jobs(worker *worker) {
    failure ignored;
    if (worker->first && worker->waiting == worker->threads &&
        worker->threads <= worker->options.most_waiting)
        add_thread(worker, &ignored);
    pthread_cond_broadcast(&worker->changed);
}

// ----

worker *worker_start(worker_options options, failure *error) {
    worker *worker = memory_zeroed(1, sizeof *worker);
    *worker = (struct worker){options, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                              .end = &worker->first};
    clock_init_condition(&worker->changed);
    pthread_mutex_lock(&worker->lock);
    bool started = add_thread(worker, error);
    pthread_mutex_unlock(&worker->lock);
    if (started)
        return worker;
    worker_stop(worker);
    return NULL;
}

void worker_stop(worker *worker) {
    if (!worker)
        return;
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    pthread_cond_broadcast(&worker->changed);
    while (worker->threads)
        pthread_cond_wait(&worker->changed, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_destroy(&worker->changed);
    free(worker);
}

void worker_post(worker *worker, worker_job *job, const void *bytes, size_t size) {
    queued_job *added = memory_zeroed(1, sizeof *added + size);
    added->job = job;
    if (size)
        memcpy(added->bytes, bytes, size);
    pthread_mutex_lock(&worker->lock);
    *worker->end = added;
    worker->end = &added->next;
    worker->queued++;
    see_to_jobs(worker);
    pthread_mutex_unlock(&worker->lock);
}

typedef struct {
    worker_job *job;
    void *argument;
    completion *done;
} awaited_job;

static void run_awaited(void *argument) {
    const awaited_job *awaited = argument;
    if (awaited->job)
        awaited->job(awaited->argument);
    completion_signal(awaited->done);
}

void worker_call(worker *worker, worker_job *job, void *argument) {
    completion done;
    completion_init(&done);
    worker_post(worker, run_awaited, &(awaited_job){job, argument, &done}, sizeof(awaited_job));
    completion_wait(&done);
}

void completion_init(completion *completion) {
    sem_init(&completion->semaphore, 0, 0);
}

void completion_signal(completion *completion) {
    sem_post(&completion->semaphore);
}

static void set_waiting(worker *worker, bool waiting) {
    pthread_mutex_lock(&worker->lock);
    worker->waiting += waiting ? 1 : -1;
    see_to_jobs(worker);
    pthread_mutex_unlock(&worker->lock);
    (waiting ? pthread_mutex_unlock : pthread_mutex_lock)(&worker->running);
}

void completion_wait(completion *completion) {
    worker *yielding = own_worker && own_worker->options.most_waiting ? own_worker : NULL;
    if (yielding)
        set_waiting(yielding, true);
    while (sem_wait(&completion->semaphore) != 0)
        ; // A signal interrupted it.
    if (yielding)
        set_waiting(yielding, false);
}
