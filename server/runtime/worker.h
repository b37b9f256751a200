// A background worker: it runs jobs one at a time, in the order that they were posted. All work
// that may block goes to one, so that neither a tick nor an I/O thread waits for it.
#pragma once

#include <semaphore.h>
#include <stddef.h>

#include "base/failure.h"

typedef struct worker worker;

typedef void worker_job(void *argument);

// Does any work that is due by time, and returns when to call it next, on clock_now's scale. It is
// also called after each run of jobs, and never beside a job. Once the worker is `stopping`,
// INFINITY ends it.
typedef double worker_timer(void *context, bool stopping);

typedef struct {
    const char *name;    // Of its threads.
    worker_timer *timer; // May be NULL.
    void *context;
    // How many jobs may be in completion_wait while later ones go ahead. Each keeps a thread.
    // The timer may be late while they wait.
    size_t most_waiting;
} worker_options;

// Returns NULL and fills `error` when it cannot.
worker *worker_start(worker_options options, failure *error);

// Finishes the jobs that have been posted, and frees the worker. NULL is allowed.
void worker_stop(worker *worker);

// Returns at once. The job gets a copy of the bytes, which lasts as long as it runs. A NULL job
// only has the timer called.
void worker_post(worker *worker, worker_job *job, const void *bytes, size_t size);

// Returns once the job has run, and so have all that were posted before it. The job may be NULL.
void worker_call(worker *worker, worker_job *job, void *argument);

// Lets one thread wait for another. It can be used again after each wait, and needs no clean-up.
typedef struct {
    sem_t semaphore;
} completion;

void completion_init(completion *completion);
void completion_signal(completion *completion);
void completion_wait(completion *completion);
