#include "server/runtime/worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/clock.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"
#include "server/runtime/thread.h"

// A worker's threads take turns: only the one that has the turn runs jobs. When its job has to
// wait, it gives the turn to a spare thread, and afterwards queues for it like a new job.
enum { MOST_SPARE_THREADS = 4 };

typedef struct queued_job {
    struct queued_job *next;
    worker_job *job;
    sem_t *resume; // In place of a job: a thread that wants the turn back.
    _Alignas(max_align_t) char bytes[];
} queued_job;

struct worker {
    worker_options options;
    pthread_mutex_t lock;
    pthread_cond_t posted, turn_free;
    queued_job *first, **end;
    size_t queued, threads, spare_threads;
    bool turn_taken, stopping;
};

static _Thread_local worker *own_worker;

// ---- These are called with the lock held

static queued_job *enqueue(worker *worker, size_t size) {
    queued_job *added = *worker->end = memory_zeroed(1, sizeof *added + size);
    worker->end = &added->next;
    worker->queued++;
    pthread_cond_signal(&worker->posted);
    return added;
}

// Returns false if the turn has gone to another thread.
static bool run_first(worker *worker) {
    queued_job *first = worker->first;
    worker->first = first->next;
    worker->end = --worker->queued ? worker->end : &worker->first;
    pthread_mutex_unlock(&worker->lock);
    bool keeps_turn = !first->resume;
    if (first->resume)
        sem_post(first->resume);
    else if (first->job)
        first->job(first->bytes);
    free(first);
    pthread_mutex_lock(&worker->lock);
    return keeps_turn;
}

static double run_timer(worker *worker, bool stopping) {
    if (!worker->options.timer)
        return INFINITY;
    pthread_mutex_unlock(&worker->lock);
    double due = worker->options.timer(worker->options.context, stopping);
    pthread_mutex_lock(&worker->lock);
    return due;
}

// Returns true if it has passed the turn on, and false once the worker has stopped.
static bool take_turn(worker *worker) {
    worker->turn_taken = true;
    for (;;) {
        bool stopping = worker->stopping;
        for (size_t left = worker->queued; left && worker->first; left--)
            if (!run_first(worker))
                return true;
        double due = run_timer(worker, stopping);
        if (worker->first || stopping != worker->stopping)
            continue;
        if (stopping && due == INFINITY)
            return worker->turn_taken = false;
        clock_wait(&worker->posted, &worker->lock, due);
    }
}

static void *run(void *argument) {
    worker *worker = own_worker = argument;
    pthread_setname_np(pthread_self(), worker->options.name);
    pthread_mutex_lock(&worker->lock);
    for (;; worker->spare_threads++) {
        while (worker->turn_taken && !worker->stopping)
            pthread_cond_wait(&worker->turn_free, &worker->lock);
        worker->spare_threads--;
        if (worker->turn_taken || !take_turn(worker) || worker->spare_threads >= MOST_SPARE_THREADS)
            break;
    }
    worker->threads--;
    pthread_cond_broadcast(&worker->turn_free);
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static bool add_thread(worker *worker, failure *error) {
    pthread_t thread;
    if (!thread_start(&thread, run, worker, worker->options.name, error))
        return false;
    pthread_detach(thread);
    worker->threads++;
    worker->spare_threads++;
    return true;
}

// ----

worker *worker_start(worker_options options, failure *error) {
    worker *worker = memory_zeroed(1, sizeof *worker);
    *worker = (struct worker){options, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                              PTHREAD_COND_INITIALIZER, .end = &worker->first};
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
    pthread_cond_signal(&worker->posted);
    pthread_cond_broadcast(&worker->turn_free);
    while (worker->threads)
        pthread_cond_wait(&worker->turn_free, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
    free(worker);
}

void worker_post(worker *worker, worker_job *job, const void *bytes, size_t size) {
    pthread_mutex_lock(&worker->lock);
    queued_job *added = enqueue(worker, size);
    added->job = job;
    if (size)
        memcpy(added->bytes, bytes, size);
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

static void await_semaphore(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0)
        ; // A signal interrupted it.
}

// If no thread can be added, later jobs wait for the first that has finished waiting.
static void yield_turn(worker *worker) {
    failure error;
    pthread_mutex_lock(&worker->lock);
    worker->turn_taken = false;
    pthread_cond_broadcast(&worker->turn_free);
    if (!worker->spare_threads && worker->threads <= worker->options.most_waiting &&
        !add_thread(worker, &error))
        LOG(LOG_NOTICE, "thread_refused", log_text("message", error.message));
    pthread_mutex_unlock(&worker->lock);
}

static void regain_turn(worker *worker, sem_t *resume) {
    pthread_mutex_lock(&worker->lock);
    bool queues = worker->turn_taken;
    if (queues)
        enqueue(worker, 0)->resume = resume;
    worker->turn_taken = true;
    pthread_mutex_unlock(&worker->lock);
    if (queues)
        await_semaphore(resume);
}

void completion_wait(completion *completion) {
    bool yields = own_worker && own_worker->options.most_waiting;
    if (yields)
        yield_turn(own_worker);
    await_semaphore(&completion->semaphore);
    sem_t resume;
    sem_init(&resume, 0, 0);
    if (yields)
        regain_turn(own_worker, &resume);
}
